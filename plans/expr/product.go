package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ops"
)

// MatMul is a @ b: the product of matrices, or of stacks of them that broadcast.
// A vector counts as a row on the left, and as a column on the right.
func (a Array) MatMul(b Array) Array { return op("matmul").pair(a, b, ops.MatMul) }

// Dot sums products over a's last axis, and b's last but one or only one. For vectors and matrices it is MatMul.
func (a Array) Dot(b Array) Array { return op("dot").pair(a, b, ops.Dot) }

// Outer is the matrix of each element of a times each element of b.
func (a Array) Outer(b Array) Array { return op("outer").pair(a, b, ops.Outer) }

// TensorDot sums products over pairs of axes. The other axes of a remain, and then those of b.
func (a Array) TensorDot(b Array, axesA, axesB []int) Array {
	axesA, axesB = slices.Clone(axesA), slices.Clone(axesB)
	return op("tensordot", axesA, axesB).pair(a, b, func(x, y *node) *node { return ops.TensorDot(x, y, axesA, axesB) })
}

// Einsum sums products in Einstein's notation, such as "bij,bkj->bik". It runs
// as matrix products, of the pair with the smallest result first.
func Einsum(subscripts string, operands ...Array) Array {
	return op("einsum", subscripts).of(operands, func(x []*node) *node { return ops.Einsum(subscripts, x) })
}

// Inner sums the products over the last axis of each. With a scalar it only multiplies.
func (a Array) Inner(b Array) Array { return op("inner").pair(a, b, ops.Inner) }

// VecDot is the dot products of the vectors along an axis, with those of a conjugated. The other axes broadcast.
func (a Array) VecDot(b Array, axis int) Array {
	return op("vecdot", axis).pair(a, b, func(x, y *node) *node { return ops.VecDot(x, y, axis) })
}
