package ndarray

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// ReadOnly is a view through which nothing can be written.
func (a *Array) ReadOnly() *Array {
	v := a.with(a.offset, a.shape, a.strides)
	v.readOnly = true
	return v
}

// Repeated is a read-only view that shows a's first element all over a shape.
func (a *Array) Repeated(shape []int) *Array {
	v := a.with(a.offset, shape, make([]int, len(shape)))
	v.readOnly, v.tangled = true, v.size > 1
	return v
}

// Through is the view that a function of expressions gives, such as a diagonal or a broadcast.
func (a *Array) Through(function func(expr.Array) expr.Array) *Array {
	to := must(a.space.evaluator.Through(func(x expr.Array) expr.Array { return a.space.Placed(function(x)) }, a.show(&resident.View{})))
	return a.with(to.Offset, to.Shape, to.Strides)
}

// Transposed reverses the axes.
func (a *Array) Transposed() *Array {
	v, last := a.derived(len(a.shape)), len(a.shape)-1
	for axis, length := range a.shape {
		v.shape[last-axis], v.strides[last-axis] = length, a.strides[axis]
	}
	v.size = a.size
	return v
}

// Diagonal is that of a matrix.
func (a *Array) Diagonal() *Array {
	return a.with(a.offset, []int{min(a.shape[0], a.shape[1])}, []int{a.strides[0] + a.strides[1]})
}

// Permuted makes axis order[i] the view's axis i. It is nil unless they name each axis once.
func (a *Array) Permuted(order []int) *Array {
	rank, seen := len(a.shape), uint64(0)
	if len(order) != rank {
		return nil
	}
	v := a.derived(rank)
	for i, axis := range order {
		if axis = fromStart(axis, rank); axis < 0 || seen&(1<<axis) != 0 {
			v.Release()
			return nil
		}
		v.shape[i], v.strides[i], seen = a.shape[axis], a.strides[axis], seen|1<<axis
	}
	v.size = a.size
	return v
}

// fromStart counts an index from the start, and is negative if that is out of range.
func fromStart(index, length int) int {
	if index < 0 {
		return index + length
	}
	if index >= length {
		return -1
	}
	return index
}

// Reshaped is a in another shape of its size. It is nil if no strides can do that.
func (a *Array) Reshaped(shape []int) *Array {
	v := a.derived(len(shape))
	v.size = a.size
	copy(v.shape, shape)
	if Order(nil).fill(v.strides, shape); a.IsPacked(nil) {
		return v
	}
	// Each round takes the fewest old and new axes that hold equally many elements.
	for from, to := a.nextLong(0), 0; from < len(a.shape); from = a.nextLong(from + 1) {
		first, have, want := to, a.shape[from], 1
		for have != want {
			if want < have {
				want, to = want*shape[to], to+1
				continue
			}
			outer := a.strides[from]
			if from = a.nextLong(from + 1); outer != a.strides[from]*a.shape[from] {
				v.Release()
				return nil
			}
			have *= a.shape[from]
		}
		for axis := first; axis < to; axis++ {
			want /= shape[axis]
			v.strides[axis] = want * a.strides[from]
		}
	}
	return v
}

// nextLong is the first axis from some one on whose length is not 1.
func (a *Array) nextLong(axis int) int {
	for axis < len(a.shape) && a.shape[axis] == 1 {
		axis++
	}
	return axis
}

// WithAxis has a new axis of length 1 at a place, unless that is negative.
func (a *Array) WithAxis(place int) *Array {
	if place < 0 {
		return a.Hold()
	}
	v := a.derived(len(a.shape) + 1)
	v.shape[place], v.strides[place], v.size = 1, 0, a.size
	for axis, length := range a.shape {
		to := axis + min(max(axis+1-place, 0), 1)
		v.shape[to], v.strides[to] = length, a.strides[axis]
	}
	return v
}

// Strided is any layout from a's first element that stays inside a's buffer.
func (a *Array) Strided(shape, strides []int) *Array {
	v := a.with(a.offset, shape, strides)
	if v.checkReach(); a.isComplexPart() { // the strides may cross to the other part
		a.Pin()
	}
	v.tangled = !v.nests()
	return v
}

// nests reports whether each axis steps over all that the axes with shorter strides reach.
func (a *Array) nests() bool {
	order, reach := count(len(a.shape)), 0
	slices.SortFunc(order, func(i, j int) int { return abs(a.strides[i]) - abs(a.strides[j]) })
	for _, axis := range order {
		if a.shape[axis] > 1 && abs(a.strides[axis]) <= reach {
			return false
		}
		reach += abs(a.strides[axis]) * max(a.shape[axis]-1, 0)
	}
	return true
}

// Reinterpreted reads a's bytes as another dtype. If that has another size, the last axis changes its length.
func (a *Array) Reinterpreted(dtype tiles.DType) *Array {
	v, last := a.with(a.offset, a.shape, a.strides), len(a.shape)-1
	if dtype == a.dtype {
		return v
	}
	refuse := func(reason string) { Check(fmt.Errorf("%w: %s", tiles.ErrValue, reason)) }
	old, size := a.dtype.Size(), dtype.Size()
	switch {
	case dtype == tiles.Bool:
		refuse("a view as bool could hold bytes other than 0 and 1; compare with 0 instead")
	case old == size:
	case last < 0:
		refuse("Changing the dtype of a 0d array is only supported if the itemsize is unchanged")
	case a.size > 0 && a.shape[last] != 1 && a.strides[last] != 1:
		refuse("To change to a dtype of a different size, the last axis must be contiguous")
	case a.shape[last]*old%size != 0:
		refuse("When changing to a larger dtype, its size must be a divisor of the total size in bytes of the last axis of the array.")
	default:
		v.shape[last], v.strides[last], v.size = a.shape[last]*old/size, 1, a.size*old/size
		aligned := a.offset * old % size
		for axis, stride := range a.strides[:last] {
			if v.strides[axis] = stride * old / size; a.shape[axis] > 1 {
				aligned |= stride * old % size
			}
		}
		if v.offset = a.offset * old / size; aligned != 0 {
			refuse("the elements would not be aligned; take a .copy() first")
		}
	}
	a.Pin()
	// A byte that is neither 0 nor 1 would be no bool.
	v.dtype, v.readOnly = dtype, a.readOnly || a.buffer.dtype == tiles.Bool
	return v
}

// extent is the first and the last byte that a, which is not empty, shows, and a divisor of its strides in bytes.
func (a *Array) extent() (first, last, period int) {
	first, last = a.offset, a.offset
	for axis, stride := range a.strides {
		if reach := (a.shape[axis] - 1) * stride; reach != 0 {
			first, last, period = first+min(reach, 0), last+max(reach, 0), gcd(period, abs(stride))
		}
	}
	size := a.dtype.Size()
	return first * size, (last+1)*size - 1, period * size
}

func gcd(a, b int) int {
	if a == 1 || b == 1 {
		return 1
	}
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// Spans reports whether the stretches of memory that two arrays cover meet.
func (a *Array) Spans(b *Array) bool {
	if a.buffer != b.buffer || a.size == 0 || b.size == 0 {
		return false
	}
	first, last, _ := a.extent()
	from, to, _ := b.extent()
	return first <= to && from <= last
}

// mayOverlap is false only if two arrays have no byte in common.
func (a *Array) mayOverlap(b *Array) bool {
	if a.buffer != b.buffer || a.size == 0 || b.size == 0 {
		return false
	}
	first, last, own := a.extent()
	from, to, theirs := b.extent()
	period := gcd(own, theirs)
	return first <= to && from <= last && (a.dtype != b.dtype || period == 0 || (first-from)%period == 0)
}

// Overlaps reports whether two arrays have a byte in common. It may look at every element's place.
func (a *Array) Overlaps(b *Array) bool {
	if !a.mayOverlap(b) {
		return false
	}
	// The longer stride is split, until the ranges alone tell.
	axis, stride := a.longestStep()
	if _, theirs := b.longestStep(); theirs > stride {
		return b.Overlaps(a)
	} else if stride == 0 {
		return true
	}
	head, tail := a.with(a.offset, a.shape, a.strides), a.with(a.offset, a.shape, a.strides)
	defer head.Release()
	defer tail.Release()
	head.shape[axis] /= 2
	tail.shape[axis], tail.offset = a.shape[axis]-head.shape[axis], a.offset+head.shape[axis]*a.strides[axis]
	return head.Overlaps(b) || tail.Overlaps(b)
}

func (a *Array) longestStep() (axis, bytes int) {
	for i := range a.shape {
		if step := abs(a.step(i, len(a.shape))) * a.dtype.Size(); step > bytes {
			axis, bytes = i, step
		}
	}
	return axis, bytes
}
