package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
	"github.com/troupe-array/troupe/tiles"
)

// ReduceOptions are the options of NumPy's reductions.
type ReduceOptions struct {
	// Axes are the axes to reduce. Nil means all of them, and an empty list none.
	Axes []int
	// KeepDims leaves the reduced axes, with length 1.
	KeepDims bool
	// DType, if set, is that of a sum, product, mean, variance or deviation.
	DType tiles.DType
	// DDof is taken from the count by which a variance divides.
	DDof float64
}

// Reduce is the reduction that NumPy has by this name: "sum", "prod", "mean", "var", "std",
// "min", "max", "argmin", "argmax", each of those with the prefix "nan", and "any", "all",
// "count_nonzero" and "ptp". The common ones are methods too.
func (a Array) Reduce(name string, opts ReduceOptions) Array {
	opts.Axes = slices.Clone(opts.Axes)
	return op(name, opts).on(a, func(x *node) *node { return ops.Reduce(name, x, ops.ReduceOptions(opts)) })
}

func (c call) reduce(a Array, axes []int) Array {
	opts := ops.ReduceOptions{Axes: allIfNone(axes)}
	c.params = []any{ReduceOptions(opts)}
	return c.on(a, func(x *node) *node { return ops.Reduce(c.name, x, opts) })
}

// allIfNone copies variadic axes, and gives nil for none.
func allIfNone(axes []int) []int { return append([]int(nil), axes...) }

// Sum adds over axes. Booleans and integers add in 64 bits.
func (a Array) Sum(axes ...int) Array { return op("sum").reduce(a, axes) }

// Prod multiplies over axes.
func (a Array) Prod(axes ...int) Array { return op("prod").reduce(a, axes) }

// Mean is the average over axes.
func (a Array) Mean(axes ...int) Array { return op("mean").reduce(a, axes) }

// Var is the variance over axes, which divides by the count.
func (a Array) Var(axes ...int) Array { return op("var").reduce(a, axes) }

// Std is the square root of Var.
func (a Array) Std(axes ...int) Array { return op("std").reduce(a, axes) }

// Min is the least element over axes, or NaN if there is one.
func (a Array) Min(axes ...int) Array { return op("min").reduce(a, axes) }

// Max is the greatest element over axes, or NaN if there is one.
func (a Array) Max(axes ...int) Array { return op("max").reduce(a, axes) }

// ArgMin is the row-major position, among the axes, of the first least element.
func (a Array) ArgMin(axes ...int) Array { return op("argmin").reduce(a, axes) }

// ArgMax is the row-major position, among the axes, of the first greatest element.
func (a Array) ArgMax(axes ...int) Array { return op("argmax").reduce(a, axes) }

// Any tests whether some element over axes is not zero.
func (a Array) Any(axes ...int) Array { return op("any").reduce(a, axes) }

// All tests whether no element over axes is zero.
func (a Array) All(axes ...int) Array { return op("all").reduce(a, axes) }

// Average is the mean with optional weights, and the options Axes and KeepDims.
// The weights have a's shape, or the lengths of those axes.
func (a Array) Average(weights Array, opts ReduceOptions) Array {
	opts.Axes = slices.Clone(opts.Axes)
	return op("average", opts).pair(a, optional(weights), func(x, w *node) *node { return ops.Average(x, w, ops.ReduceOptions(opts)) })
}

// Norm is the vector norm of an order, which may be 0 or infinite, with the options Axes and KeepDims.
// Order 2 over two axes is the Frobenius norm.
func (a Array) Norm(order float64, opts ReduceOptions) Array {
	opts.Axes = slices.Clone(opts.Axes)
	return op("norm", order, opts).on(a, func(x *node) *node { return ops.Norm(x, order, ops.ReduceOptions(opts)) })
}

// Scan is a running "cumsum", "cumprod", "cummax", "cummin", "cumfmax" or "cumfmin" along an axis.
// The prefix "nan" skips NaN. A dtype of 0 is that of the matching reduction.
func (a Array) Scan(name string, axis int, dtype tiles.DType) Array {
	return op(name, axis, dtype).on(a, func(x *node) *node { return ops.Scan(name, x, axis, dtype) })
}

// ReduceAt reduces by "add", "multiply", "maximum", "minimum", "fmax" or "fmin" along an axis, from each of some starts up to the next.
// Where a is more than one tile, the starts must not fall.
func (a Array) ReduceAt(ufunc string, starts Array, axis int) Array {
	return op("reduceat", ufunc, axis).pair(a, starts, func(x, starts *node) *node { return sorting.ReduceAt(ufunc, x, starts, axis) })
}

// CumSum is the running sum along an axis.
func (a Array) CumSum(axis int) Array {
	return op("cumsum", axis, tiles.DType(0)).on(a, func(x *node) *node { return ops.Scan("cumsum", x, axis, 0) })
}

// BinCount counts each value in a vector of integers, or sums its optional weights.
// The result is long enough for the largest value, so its shape depends on the data.
func (a Array) BinCount(weights Array, minLength int) Array {
	return op("bincount", minLength).pair(a, optional(weights), func(x, w *node) *node { return ops.BinCount(x, w, minLength) })
}

// BinEdges is the edges of equal bins between two bounds, or between a's extremes if there are none.
func (a Array) BinEdges(bins int, bounds ...float64) Array {
	bounds = append([]float64(nil), bounds...)
	return op("bin_edges", bins, bounds).on(a, func(x *node) *node { return ops.BinEdges(x, bins, bounds) })
}

// Histogram counts the elements from each edge up to the next, or sums their optional weights. Only
// the last bin includes its upper edge. With density set, the result integrates to 1.
func (a Array) Histogram(edges, weights Array, density bool) Array {
	return op("histogram", density).of([]Array{a, edges, optional(weights)}, func(x []*node) *node {
		return ops.Histogram(x[0], x[1], x[2], density)
	})
}

// Digitize numbers the bin of each element, among edges that ascend or descend; bin 0 lies
// before the first edge. A bin holds its lower edge, or with right set, its upper one.
func (a Array) Digitize(edges Array, right bool) Array {
	return op("digitize", right).pair(a, edges, func(x, e *node) *node { return sorting.Digitize(x, e, right) })
}

// WhereOptions are the options of [Array.ReduceWhere].
type WhereOptions struct {
	ReduceOptions
	// Initial is an optional value to start from. An extreme with a mask needs it, and a mean, variance or deviation takes none.
	Initial Array
}

// ReduceWhere is [Array.Reduce] over the elements where a mask is true, or over all if the mask is left out.
// It is a sum, a product, an extreme, "any", "all", a mean, a variance or a deviation.
func (a Array) ReduceWhere(name string, mask Array, opts WhereOptions) Array {
	o := opts.ReduceOptions
	o.Axes = slices.Clone(o.Axes)
	return op(name, o).of([]Array{a, optional(mask), optional(opts.Initial)}, func(x []*node) *node {
		return ops.ReduceWhere(name, x[0], x[1], x[2], ops.ReduceOptions(o))
	})
}

// TotalWeight is the sum of the weights by which [Array.Average] divides, or the count if there are none.
func (a Array) TotalWeight(weights Array, opts ReduceOptions) Array {
	opts.Axes = slices.Clone(opts.Axes)
	return op("total_weight", opts).pair(a, optional(weights), func(x, w *node) *node { return ops.TotalWeight(x, w, ops.ReduceOptions(opts)) })
}
