package programs

import "slices"

// naive is a whole array of integers, computed one element at a time with nothing of the engine's.
type naive struct {
	shape []int
	data  []int64
}

func count(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// tabulate calls element for each index in row-major order. The index is its own to change.
func tabulate(shape []int, element func(index []int) int64) naive {
	a := naive{slices.Clone(shape), make([]int64, count(shape))}
	index := make([]int, len(shape))
	for i := range a.data {
		rest := i
		for axis := len(shape) - 1; axis >= 0; axis-- {
			index[axis], rest = rest%shape[axis], rest/shape[axis]
		}
		a.data[i] = element(index)
	}
	return a
}

// at is the element at an index, with broadcasting.
func (a naive) at(index []int) int64 {
	flat := 0
	for axis, length := range a.shape {
		flat = flat*length + index[len(index)-len(a.shape)+axis]%length
	}
	return a.data[flat]
}

// line is the elements along one axis, through an index.
func (a naive) line(index []int, axis int) []int64 {
	index = slices.Clone(index)
	line := make([]int64, a.shape[axis])
	for i := range line {
		index[axis] = i
		line[i] = a.at(index)
	}
	return line
}

// along makes an array that differs from a in one axis, whose elements come from a's lines.
// The elements of a line are asked for in order, and may change it.
func (a naive) along(axis, length int, element func(line []int64, i int) int64) naive {
	out := tabulate(with(a.shape, axis, length), func([]int) int64 { return 0 })
	inner, lines := count(a.shape[axis+1:]), 0
	tabulate(with(a.shape, axis, 1), func(index []int) int64 {
		line := a.line(index, axis)
		for i := range length {
			out.data[(lines/inner*length+i)*inner+lines%inner] = element(line, i)
		}
		lines++
		return 0
	})
	return out
}

func with(shape []int, axis, length int) []int {
	shape = slices.Clone(shape)
	shape[axis] = length
	return shape
}

func sum(values []int64) (total int64) {
	for _, v := range values {
		total += v
	}
	return total
}
