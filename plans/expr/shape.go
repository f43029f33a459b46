package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ops"
)

// Reshape arranges a's elements, in row-major order, in another shape. One length may be -1.
func (a Array) Reshape(shape ...int) Array {
	shape = slices.Clone(shape)
	return op("reshape", shape).on(a, func(x *node) *node { return ops.Reshape(x, shape) })
}

// Ravel is a's elements as a vector, in row-major order.
func (a Array) Ravel() Array { return op("ravel").on(a, ops.Ravel) }

// T reverses the order of the axes.
func (a Array) T() Array {
	return op("transpose").on(a, func(x *node) *node { return ops.Transpose(x, nil) })
}

// Transpose makes axis order[i] the result's axis i. Without an order it is T.
func (a Array) Transpose(order ...int) Array {
	order = allIfNone(order)
	return op("transpose", order).on(a, func(x *node) *node { return ops.Transpose(x, order) })
}

// SwapAxes exchanges two axes.
func (a Array) SwapAxes(i, j int) Array {
	return op("swapaxes", i, j).on(a, func(x *node) *node { return ops.SwapAxes(x, i, j) })
}

// MoveAxes moves each axis from[i] to position to[i]. The others keep their order.
func (a Array) MoveAxes(from, to []int) Array {
	from, to = append([]int{}, from...), append([]int{}, to...)
	return op("moveaxis", from, to).on(a, func(x *node) *node { return ops.MoveAxes(x, from, to) })
}

// Squeeze drops axes of length 1.
func (a Array) Squeeze(axes ...int) Array {
	axes = allIfNone(axes)
	return op("squeeze", axes).on(a, func(x *node) *node { return ops.Squeeze(x, axes) })
}

// ExpandDims adds axes of length 1, at the given positions of the result.
func (a Array) ExpandDims(positions ...int) Array {
	positions = slices.Clone(positions)
	return op("expand_dims", positions).on(a, func(x *node) *node { return ops.ExpandDims(x, positions...) })
}

// BroadcastTo stretches a's axes of length 1, and adds leading ones, to make a shape.
func (a Array) BroadcastTo(shape ...int) Array {
	shape = slices.Clone(shape)
	return op("broadcast_to", shape).on(a, func(x *node) *node { return ops.BroadcastTo(x, shape) })
}

// Flip reverses the elements along axes.
func (a Array) Flip(axes ...int) Array {
	axes = allIfNone(axes)
	return op("flip", axes).on(a, func(x *node) *node { return ops.Flip(x, axes) })
}

// Roll moves elements along an axis. Those that leave at one end enter at the other.
func (a Array) Roll(shift, axis int) Array {
	return op("roll", shift, axis).on(a, func(x *node) *node { return ops.Roll(x, shift, axis) })
}

// Diagonal takes the elements whose index along axis j is offset more than along axis i. They make the last axis.
func (a Array) Diagonal(offset, i, j int) Array {
	return op("diagonal", offset, i, j).on(a, func(x *node) *node { return ops.Diagonal(x, offset, i, j) })
}

// Trace is the sum of a Diagonal.
func (a Array) Trace(offset, i, j int) Array {
	return op("trace", offset, i, j).on(a, func(x *node) *node { return ops.Sum(ops.Diagonal(x, offset, i, j), -1) })
}

// Diag takes a diagonal of a matrix, or makes a matrix with a vector on that diagonal.
func (a Array) Diag(offset int) Array {
	return op("diag", offset).on(a, func(x *node) *node { return ops.Diag(x, offset) })
}

// Triu zeroes the elements below a diagonal of the last two axes.
func (a Array) Triu(offset int) Array {
	return op("triu", offset).on(a, func(x *node) *node { return ops.Triangle(x, offset, true) })
}

// Tril zeroes the elements above a diagonal of the last two axes.
func (a Array) Tril(offset int) Array {
	return op("tril", offset).on(a, func(x *node) *node { return ops.Triangle(x, offset, false) })
}
