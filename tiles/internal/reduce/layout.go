package reduce

import (
	"bytes"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// axis is one axis of a block, or several that were joined.
type axis struct {
	n       int
	reduced bool
	stride  int // in the block
	state   int // the stride in the state; 0 if reduced
	weight  int // the stride in the index that argmin and argmax give; else 0
}

// plane is rows of adjacent elements, of which either each row or each column
// is reduced.
type plane struct {
	data                  []byte
	offset                int
	rows, columns, stride int
	down                  bool // each column is reduced
	// Element i of a reduced row or column has index first + i*weight.
	first, weight int
}

func (p *plane) results() int {
	if p.down {
		return p.columns
	}
	return p.rows
}

// length is the number of elements behind each result.
func (p *plane) length() int {
	if p.down {
		return p.rows
	}
	return p.columns
}

// smallPlane is the number of elements below which the calls for many planes
// cost more than rearranging the block into one.
const smallPlane = 128

// arrange sees a block as planes along outer axes. The planes follow from the
// shape alone, and the block is copied if its strides do not suit them.
func (r *Reducer) arrange(block nd.View, at Position) (p plane, outer []axis) {
	if r.thinner != nil {
		block = r.thinner.thin(block, at.Axes)
	}
	p.first = r.describe(block.Shape, block.Strides, at)
	if r.extreme != nil && len(at.Axes) == len(block.Shape) && block.Len() >= thinning*thinnest && block.IsPacked() {
		r.narrowToExtreme(&block, &p, at)
	}
	p.data, p.offset = block.Data, block.Offset
	if groups, plane := measure(r.axes); groups > 2 && plane < smallPlane {
		slices.SortStableFunc(r.axes, func(a, b axis) int { return min(a.state, 1) - min(b.state, 1) })
	}
	if r.widen != nil || !suited(r.axes) {
		p.data, p.offset = r.pack(block), 0
	}
	r.axes = coalesce(r.axes, func(_, _ axis) bool { return true })
	outer, p.rows, p.columns = r.axes, 1, 1
	if len(outer) == 0 {
		return p, nil
	}
	inner := outer[len(outer)-1]
	outer, p.columns, p.down, p.weight = outer[:len(outer)-1], inner.n, !inner.reduced, inner.weight
	if last := len(outer) - 1; last >= 0 && outer[last].reduced != inner.reduced {
		p.rows, p.stride, p.weight = outer[last].n, outer[last].stride, p.weight+outer[last].weight
		outer = outer[:last]
	}
	return p, outer
}

// narrowToExtreme leaves of a block of bytes only its first extreme, so that the others need not be widened.
func (r *Reducer) narrowToExtreme(block *nd.View, p *plane, at Position) {
	value := scratchView(&r.block, &r.packed, block.DType, nil)
	r.extreme.Reduce(value, *block, at)
	place := bytes.IndexByte(block.Bytes(), value.Data[0])
	block.Offset += place
	for _, a := range slices.Backward(r.axes) {
		p.first, place = p.first+place%a.n*a.weight, place/a.n
	}
	r.axes = r.axes[:0]
}

// describe sets r.axes to the axes longer than 1, and returns the index of the
// first element.
func (r *Reducer) describe(shape, strides []int, at Position) (first int) {
	r.axes = r.axes[:0]
	state, weight, space := 1, 0, at.Space
	if r.indexed {
		weight = 1
	}
	if space == nil {
		space = shape
	}
	for i := len(shape) - 1; i >= 0; i-- {
		a := axis{n: shape[i], stride: strides[i], reduced: slices.Contains(at.Axes, i)}
		if a.reduced {
			a.weight, weight = weight, weight*space[i]
		} else {
			a.state, state = state, state*a.n
		}
		if at.Origin != nil {
			first += at.Origin[i] * a.weight
		}
		if a.n > 1 {
			r.axes = append(r.axes, a)
		}
	}
	slices.Reverse(r.axes)
	return first
}

// alike reports whether two neighbouring axes act as one in the result.
func alike(outer, inner axis) bool {
	return outer.reduced == inner.reduced && outer.weight == inner.n*inner.weight
}

// measure counts the groups of alike axes, and the elements in the last two.
func measure(axes []axis) (groups, plane int) {
	plane = 1
	for i := len(axes) - 1; i >= 0; i-- {
		if i == len(axes)-1 || !alike(axes[i], axes[i+1]) {
			groups++
		}
		if groups <= 2 {
			plane *= axes[i].n
		}
	}
	return groups, plane
}

// suited reports whether alike axes can be joined, and rows are then adjacent elements.
func suited(axes []axis) bool {
	for i := 1; i < len(axes); i++ {
		if alike(axes[i-1], axes[i]) && axes[i-1].stride != axes[i].n*axes[i].stride {
			return false
		}
	}
	return len(axes) == 0 || axes[len(axes)-1].stride == 1
}

// coalesce joins the alike neighbours that also satisfy may.
func coalesce(axes []axis, may func(outer, inner axis) bool) []axis {
	joined := axes[:0]
	for _, a := range axes {
		if last := len(joined) - 1; last >= 0 && alike(joined[last], a) && may(joined[last], a) {
			a.n *= joined[last].n
			joined = joined[:last]
		}
		joined = append(joined, a)
	}
	return joined
}

// pack copies a block to scratch memory, in the working dtype and the order of r.axes.
func (r *Reducer) pack(block nd.View) []byte {
	block.Shape, block.Strides = sized(&r.shape, len(r.axes)), sized(&r.strides, len(r.axes))
	for i, a := range r.axes {
		block.Shape[i], block.Strides[i] = a.n, a.stride
	}
	packed := scratchView(&r.block, &r.packed, r.working, block.Shape)
	r.convert(r.widen, packed, block)
	for i, stride := range packed.Strides {
		r.axes[i].stride = stride
	}
	return packed.Data
}
