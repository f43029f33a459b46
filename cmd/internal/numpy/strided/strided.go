// Package strided places the elements of a view in the memory of its base, as NumPy's strides do.
//
// Lazy arrays have no memory, but whether a reshape is a view or a copy depends on
// these strides, and they reach single elements of an array that has been gathered.
package strided

import (
	"iter"
	"slices"

	"github.com/troupe-array/troupe/tiles"
)

// A Layout maps an index to a position in row-major memory. It counts elements, not bytes.
type Layout struct {
	Offset         int
	Shape, Strides []int
}

// Packed is the layout of a whole row-major array.
func Packed(shape []int) Layout {
	strides, stride := make([]int, len(shape)), 1
	for axis, length := range slices.Backward(shape) {
		strides[axis], stride = stride, stride*length
	}
	return Layout{Shape: shape, Strides: strides}
}

// Count is the number of elements in a shape.
func Count(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// With is l with one more axis at the end. It may reuse l's slices.
func (l Layout) With(length, stride int) Layout {
	return Layout{l.Offset, append(l.Shape, length), append(l.Strides, stride)}
}

// Equal reports whether two layouts are the same.
func (l Layout) Equal(other Layout) bool {
	return l.Offset == other.Offset && slices.Equal(l.Shape, other.Shape) && slices.Equal(l.Strides, other.Strides)
}

// Permute makes axis order[i] the result's axis i.
func (l Layout) Permute(order []int) Layout {
	out := Layout{Offset: l.Offset}
	for _, axis := range order {
		out = out.With(l.Shape[axis], l.Strides[axis])
	}
	return out
}

// Squeezed drops the axes of length 1.
func (l Layout) Squeezed() Layout {
	out := Layout{Offset: l.Offset}
	for axis, length := range l.Shape {
		if length != 1 {
			out = out.With(length, l.Strides[axis])
		}
	}
	return out
}

// IsPacked reports whether the elements follow each other in memory, in row-major order.
func (l Layout) IsPacked() bool {
	next := 1
	for axis, length := range slices.Backward(l.Shape) {
		if length != 1 && l.Strides[axis] != next {
			return Count(l.Shape) == 0
		}
		next *= length
	}
	return true
}

// IsRowMajor reports whether later axes take shorter steps through memory.
func (l Layout) IsRowMajor() bool {
	shortest := 0
	for axis, length := range slices.Backward(l.Shape) {
		if stride := max(l.Strides[axis], -l.Strides[axis]); length > 1 && stride != 0 {
			if stride < shortest {
				return false
			}
			shortest = stride
		}
	}
	return true
}

// Reshape gives the same elements another shape of their size. It is not ok if no strides
// can do that, and merges reports whether it relies on one axis following another in memory.
func (l Layout) Reshape(shape []int) (out Layout, merges, ok bool) {
	out = Packed(shape)
	out.Offset = l.Offset
	if Count(shape) == 0 {
		return out, false, true
	}
	l = l.Squeezed()
	// Each round takes the fewest old and new axes that hold equally many elements.
	for from, to := 0, 0; from < len(l.Shape); from++ {
		first, have, want := to, l.Shape[from], 1
		for have != want {
			if want < have {
				want, to = want*shape[to], to+1
				continue
			}
			if from++; l.Strides[from-1] != l.Strides[from]*l.Shape[from] {
				return Layout{}, true, false
			}
			have, merges = have*l.Shape[from], true
		}
		for axis := first; axis < to; axis++ {
			want /= shape[axis]
			out.Strides[axis] = want * l.Strides[from]
		}
	}
	return out, merges, true
}

// Positions yields the number of each element in row-major order, and its position in memory.
func (l Layout) Positions() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		index, at := make([]int, len(l.Shape)), l.Offset
		for i := range Count(l.Shape) {
			if !yield(i, at) {
				return
			}
			for axis := len(index) - 1; axis >= 0; axis-- {
				index[axis]++
				if at += l.Strides[axis]; index[axis] < l.Shape[axis] {
					break
				}
				index[axis], at = 0, at-l.Strides[axis]*l.Shape[axis]
			}
		}
	}
}

// Read copies the layout's elements out of memory.
func (l Layout) Read(memory *tiles.Dense) *tiles.Dense {
	out, size := tiles.NewDense(memory.DType(), l.Shape...), memory.DType().Size()
	to, from := out.Bytes(), memory.Bytes()
	if l.IsPacked() && len(to) > 0 {
		copy(to, from[l.Offset*size:])
		return out
	}
	for i, at := range l.Positions() {
		copy(to[i*size:(i+1)*size], from[at*size:])
	}
	return out
}

// Write copies values into memory. They have its dtype, and there is one for each element, or one for all.
func (l Layout) Write(memory, values *tiles.Dense) {
	to, from, size := memory.Bytes(), values.Bytes(), memory.DType().Size()
	step := size
	if len(from) == size {
		step = 0
	}
	for i, at := range l.Positions() {
		copy(to[at*size:(at+1)*size], from[i*step:])
	}
}
