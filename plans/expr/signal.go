package expr

import (
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
)

// Diff takes the differences of neighbours along an axis, a number of times.
func (a Array) Diff(times, axis int) Array {
	return op("diff", times, axis).on(a, func(x *node) *node { return ops.Diff(x, times, axis) })
}

// Gradient is the derivative along an axis, by central differences, and at the ends by one-sided ones of
// order 1 or 2. The optional spacing is a scalar, or a vector with the coordinate of each index.
func (a Array) Gradient(spacing Array, axis, edgeOrder int) Array {
	return op("gradient", axis, edgeOrder).pair(a, optional(spacing), func(x, s *node) *node { return ops.Gradient(x, s, axis, edgeOrder) })
}

// Windows is every run of a length along an axis, as NumPy's sliding_window_view gives them: along a new last axis.
func (a Array) Windows(length, axis int) Array {
	return op("windows", length, axis).on(a, func(x *node) *node { return ops.Windows(x, length, axis) })
}

// Convolve is the convolution of two vectors, in NumPy's mode "full", "same" or "valid".
func (a Array) Convolve(v Array, mode string) Array {
	return op("convolve", mode).pair(a, v, func(x, y *node) *node { return ops.Convolve(x, y, mode) })
}

// CrossCorrelate is np.correlate: the sums of a's products with v at each shift, in the modes of Convolve.
func (a Array) CrossCorrelate(v Array, mode string) Array {
	return op("correlate", mode).pair(a, v, func(x, y *node) *node { return ops.Correlate(x, y, mode) })
}

// Interp evaluates at a's elements the straight lines that join the points (xp, fp), with xp
// ascending. Beyond the points it is the optional scalars left and right, or the nearest fp.
func (a Array) Interp(xp, fp, left, right Array) Array {
	return op("interp").of([]Array{a, xp, fp, optional(left), optional(right)}, func(x []*node) *node {
		return sorting.Interp(x[0], x[1], x[2], x[3], x[4])
	})
}
