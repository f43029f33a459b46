package ndtest

import (
	"math/rand/v2"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// anyLayout is a zeroed view that is packed, or else has its axes in any order, some reversed and some with gaps.
func anyLayout(rng *rand.Rand, t nd.DType, shape ...int) nd.View {
	if rng.IntN(3) == 0 {
		return nd.Packed(t, nd.Aligned(nd.Count(shape)*t.Size()), slices.Clone(shape)...)
	}
	v, size := nd.View{DType: t, Offset: rng.IntN(3), Shape: slices.Clone(shape), Strides: make([]int, len(shape))}, 1
	for _, axis := range rng.Perm(len(shape)) {
		v.Strides[axis] = size * (1 + rng.IntN(3)/2)
		if size = v.Strides[axis] * max(shape[axis], 1); rng.IntN(4) == 0 {
			v.Offset, v.Strides[axis] = v.Offset+size-v.Strides[axis], -v.Strides[axis]
		}
	}
	v.Data = nd.Aligned((size + 3) * t.Size())
	return v
}

// Filled is a view in any layout, with values in all of its memory.
func Filled[T nd.Element](rng *rand.Rand, t nd.DType, value func() T, shape ...int) nd.View {
	v := anyLayout(rng, t, shape...)
	for i := range nd.As[T](v.Data) {
		nd.As[T](v.Data)[i] = value()
	}
	return v
}

// Twin is v, in the same layout in memory of its own.
func Twin(v nd.View) nd.View {
	data := nd.Aligned(len(v.Data))
	copy(data, v.Data)
	v.Data = data
	return v
}

// Each visits a shape's indices in row-major order.
func Each(shape []int, visit func(index []int)) {
	index := make([]int, len(shape))
	for range nd.Count(shape) {
		visit(index)
		for axis := len(shape) - 1; axis >= 0; axis-- {
			if index[axis]++; index[axis] < shape[axis] {
				break
			}
			index[axis] = 0
		}
	}
}

// Offset is that of an element of v, whose axes of length 1 broadcast.
func Offset(v nd.View, index []int) int {
	at := v.Offset
	for axis, length := range v.Shape {
		if length != 1 {
			at += index[axis] * v.Strides[axis]
		}
	}
	return at
}

// At is the element at [Offset].
func At[T nd.Element](v nd.View, index []int) *T { return &nd.As[T](v.Data)[Offset(v, index)] }
