package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ops"
)

// Trapezoid integrates a along an axis. The spacing is a scalar, or the coordinates of the samples.
func (a Array) Trapezoid(spacing Array, axis int) Array {
	return op("trapezoid", axis).pair(a, spacing, func(y, s *node) *node { return ops.Trapezoid(y, s, axis) })
}

// Unwrap undoes the jumps of a quantity that has a period, such as a phase, along an axis.
// A step is a jump if it is longer than half the period, and no shorter than the limit.
func (a Array) Unwrap(period, limit float64, axis int) Array {
	return op("unwrap", period, limit, axis).on(a, func(x *node) *node { return ops.Unwrap(x, period, limit, axis) })
}

// Sinc is sin(πa) / πa, and 1 at 0.
func (a Array) Sinc() Array { return op("sinc").on(a, ops.Sinc) }

// CosineWindow is a symmetric window that sums cosines of 0, 1, 2 and more cycles, with these weights. Hann's are 0.5 and 0.5.
func CosineWindow(length int, weights ...float64) Array {
	return op("window").leaf(func() *node { return ops.CosineWindow(length, weights) })
}

// Cross is the cross product of vectors of three elements, which lie along an axis.
func (a Array) Cross(b Array, axis int) Array {
	return op("cross", axis).pair(a, b, func(x, y *node) *node { return ops.Cross(x, y, axis) })
}

// Kron is the Kronecker product.
func (a Array) Kron(b Array) Array { return op("kron").pair(a, b, ops.Kron) }

// LogSumExp is the logarithm of the sum of a's exponentials, without overflow. It takes the options Axes and KeepDims.
func (a Array) LogSumExp(opts ReduceOptions) Array {
	opts.Axes = slices.Clone(opts.Axes)
	return op("logsumexp", opts).on(a, func(x *node) *node { return ops.LogSumExp(x, ops.ReduceOptions(opts)) })
}

// Histogram2D is [Array.Histogram] for the points whose coordinates are x and y. The result is float64.
func Histogram2D(x, y, xEdges, yEdges, weights Array, density bool) Array {
	return op("histogram2d", density).of([]Array{x, y, xEdges, yEdges, optional(weights)}, func(n []*node) *node {
		return ops.Histogram2D(n[0], n[1], n[2], n[3], n[4], density)
	})
}
