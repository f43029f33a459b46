package expr

import "github.com/troupe-array/troupe/plans/internal/ops"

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
