package ndarray

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// A Layout says which elements of a buffer an array shows, for a front end that keeps its own views.
// The offset and the strides count elements of the dtype.
type Layout struct {
	DType          tiles.DType
	Offset         int
	Shape, Strides []int
	ReadOnly       bool
}

// Layout is a's own.
func (a *Array) Layout() Layout { return Layout{a.dtype, a.offset, a.shape, a.strides, a.readOnly} }

// Memory shows all of a's buffer, in the shape in which that is row-major.
func (a *Array) Memory() *Array {
	b := a.buffer
	v := a.space.header(b, b.dtype, len(b.shape))
	copy(v.shape, b.memoryShape())
	Order(nil).fill(v.strides, v.shape)
	v.size = b.size
	return v
}

// At is a view of a's buffer. Its dtype is the buffer's, or that of the parts of its complex numbers.
func (a *Array) At(l Layout) *Array {
	if l.DType != a.buffer.dtype && l.DType != a.buffer.dtype.Part() || len(l.Shape) != len(l.Strides) {
		Check(fmt.Errorf("%w: %v is no view of an array of %v", tiles.ErrValue, l, a.buffer.dtype))
	}
	v := a.with(l.Offset, l.Shape, l.Strides)
	v.dtype, v.readOnly = l.DType, l.ReadOnly
	v.checkReach()
	v.tangled = !v.nests()
	return v
}

// IsAnnotated reports whether a file has said something of a, such as its geometry, that its elements do not.
func (a *Array) IsAnnotated() bool { return a.buffer.annotation != nil }

// IsHinted reports whether a is computed in a way of its own, which another view of the same elements would not know.
func (a *Array) IsHinted() bool { return a.own != nil && a.own.version == a.buffer.version }

// Rewritten is a new buffer like a's, with the same annotation, whose memory write fills.
func (a *Array) Rewritten(write func(data []byte)) *Array {
	b := a.buffer
	fresh := a.space.empty(b.dtype, b.shape, b.order)
	fresh.buffer.annotation = b.annotation
	write(fresh.buffer.data)
	return fresh
}

// Forked is a new buffer with the present value of a's. It copies nothing until one of them is written.
func (a *Array) Forked() *Array {
	owner := a.space.ownerOf(a.buffer)
	defer owner.Release()
	return a.space.lazy(owner.Snapshot(), a.buffer.order)
}

// checkReach fails if a shows anything outside its buffer.
func (a *Array) checkReach() {
	if !slices.Equal(a.shape, a.buffer.shape) {
		Check(expr.Zeros(a.dtype, a.shape...).Err())
	}
	lowest, highest := float64(a.offset), float64(a.offset)
	for axis, stride := range a.strides {
		reach := float64(a.shape[axis]-1) * float64(stride)
		lowest, highest = lowest+min(reach, 0), highest+max(reach, 0)
	}
	if size := a.buffer.bytes() / a.dtype.Size(); a.size > 0 && (lowest < 0 || highest >= float64(size)) {
		Check(fmt.Errorf("%w: the strides reach elements %.0f to %.0f, outside the array's memory of %d", tiles.ErrValue, lowest, highest, size))
	}
}
