package ndarray

import (
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// An Array shows some elements of a buffer. Its layout never changes.
type Array struct {
	space  *Space
	buffer *buffer
	// The offset and the strides count elements.
	shape, strides []int
	offset, size   int
	holders        int
	dtype          tiles.DType
	readOnly       bool
	// tangled is set if several indices may name one element.
	tangled bool
	// own, if set, is what a hint has made of this view alone.
	own  *ownValue
	dims [2 * inlineRank]int
}

// An ownValue stands for a view until its buffer changes.
type ownValue struct {
	value   expr.Array
	version int
}

// inlineRank is the most axes whose lengths take no allocation of their own.
const inlineRank = 4

// A Value is an array, or else one number. The zero Value is how an operation declines.
type Value struct {
	Array *Array
	Bits  resident.Bits
	DType tiles.DType
	// Weak marks a number that, like Python's, takes the dtype of what it meets.
	Weak bool
	// Last promises that the caller releases the array straight after this use.
	Last bool
}

// OK reports whether v is a value.
func (v *Value) OK() bool { return v.DType != 0 }

// Value is a as an operand.
func (a *Array) Value() Value { return Value{Array: a, DType: a.dtype} }

// DType is the type of the elements.
func (a *Array) DType() tiles.DType { return a.dtype }

// Shape is the length of each axis. It must not be changed, nor used once a is released.
func (a *Array) Shape() []int { return a.shape }

// Strides are as [Array.Shape], and count elements.
func (a *Array) Strides() []int { return a.strides }

// Size is the number of elements.
func (a *Array) Size() int { return a.size }

// Writable reports whether the elements may be changed through a.
func (a *Array) Writable() bool { return !a.readOnly }

// IsLazy reports whether a job may be needed for the elements.
func (a *Array) IsLazy() bool { return a.buffer.isLazy() }

// SharesBuffer reports whether two arrays are views of the same one.
func (a *Array) SharesBuffer(b *Array) bool { return a.buffer == b.buffer }

// IsSame reports whether two arrays show the same elements of the same buffer.
func (a *Array) IsSame(b *Array) bool {
	return a == b || a.buffer == b.buffer && a.offset == b.offset && a.dtype == b.dtype && slices.Equal(a.shape, b.shape) && slices.Equal(a.strides, b.strides)
}

// Version changes whenever an element of a's buffer does.
func (a *Array) Version() int { return a.buffer.version }

func (a *Array) bytes() int { return a.size * a.dtype.Size() }

// Hold adds a holder, and returns a.
func (a *Array) Hold() *Array {
	a.holders++
	return a
}

// Release takes a holder away.
func (a *Array) Release() {
	if a.holders--; a.holders > 0 {
		return
	}
	s, b := a.space, a.buffer
	if a.buffer, a.own = nil, nil; len(s.spareArrays) < maxSpare {
		s.spareArrays = append(s.spareArrays, a)
	}
	if b.holders--; b.holders == 0 {
		s.recycle(b)
	}
}

// header is an array on b, whose layout the caller fills in.
func (s *Space) header(b *buffer, dtype tiles.DType, rank int) *Array {
	a := take(&s.spareArrays, b.size >= bulky && b.data == nil)
	dims := a.dims[:]
	if rank > inlineRank {
		dims = make([]int, 2*rank)
	}
	a.space, a.buffer, a.shape, a.strides = s, b, dims[:rank:rank], dims[rank:2*rank:2*rank]
	a.offset, a.holders, a.dtype, a.readOnly, a.tangled = 0, 1, dtype, false, false
	b.holders++
	return a
}

// derived is a view of a, whose shape, strides and size the caller fills in.
func (a *Array) derived(rank int) *Array {
	v := a.space.header(a.buffer, a.dtype, rank)
	v.offset, v.readOnly, v.tangled = a.offset, a.readOnly, a.tangled
	return v
}

// with is a view of a's buffer.
func (a *Array) with(offset int, shape, strides []int) *Array {
	v := a.derived(len(shape))
	v.offset, v.size = offset, 1
	for axis, length := range shape {
		v.shape[axis], v.strides[axis], v.size = length, strides[axis], v.size*length
	}
	return v
}

// blank is a new array whose buffer has no state yet.
func (s *Space) blank(dtype tiles.DType, shape []int, order Order) *Array {
	return s.ownerOf(s.newBuffer(dtype, shape, order))
}

// ownerOf shows all of a buffer, as it was made.
func (s *Space) ownerOf(b *buffer) *Array {
	a := s.header(b, b.dtype, len(b.shape))
	a.size = b.size
	for axis, length := range b.shape { //nolint:staticcheck // for a few axes, this is quicker than a call of copy
		a.shape[axis] = length
	}
	b.order.fill(a.strides, a.shape)
	return a
}

// isOwner reports whether a shows its buffer as [Space.ownerOf] does.
func (a *Array) isOwner() bool {
	b := a.buffer
	return a.size == b.size && a.dtype == b.dtype && slices.Equal(a.shape, b.shape) && b.order.packs(a.shape, a.strides)
}

// empty is a resident array whose elements the caller must set.
func (s *Space) empty(dtype tiles.DType, shape []int, order Order) *Array {
	a := s.blank(dtype, shape, order)
	s.allocate(a.buffer)
	return a
}

// show sets v to a's elements, which are ready, and returns it.
func (a *Array) show(v *resident.View) *resident.View {
	v.DType, v.Data, v.Offset, v.Shape, v.Strides = resident.DType(a.dtype), a.buffer.data, a.offset, a.shape, a.strides
	return v
}

// FromDense is an array that takes over d.
func (s *Space) FromDense(d *tiles.Dense) *Array {
	a := s.blank(d.DType(), d.Shape(), nil)
	s.adopt(a.buffer, d.Bytes())
	return a
}

// Dense is v's elements, which must be at hand, in memory of their own.
func (v *Value) Dense() *tiles.Dense {
	if v.Array != nil {
		return v.Array.copied()
	}
	d := tiles.NewDense(v.DType)
	copy(d.Bytes(), v.Bits.Bytes())
	return d
}

// NumberOf is element i of d.
func NumberOf(d *tiles.Dense, i int) Value {
	return Value{DType: d.DType(), Bits: resident.Load(d.Bytes(), i, d.DType().Size())}
}

// copied is the elements of a, which is not lazy, in memory of their own.
func (a *Array) copied() *tiles.Dense {
	a.buffer.fetch(a.space)
	s, d := a.space, tiles.NewDense(a.dtype, a.shape...)
	s.views[0] = resident.ViewOf(d)
	s.evaluator.Copy(&s.views[0], a.show(&s.views[1]))
	return d
}
