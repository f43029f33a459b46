package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/sorting"
)

// SortOptions are the options of NumPy's sorts. NaN always comes last.
type SortOptions struct {
	// Stable keeps -0 and +0 in their order, where -0 would come first. Indices are always stable.
	Stable bool
	// Descending puts the largest first.
	Descending bool
}

// Sort orders the elements along an axis, which may be longer than memory.
func (a Array) Sort(axis int, opts SortOptions) Array {
	return op("sort", axis, opts).on(a, func(x *node) *node { return sorting.Sort(x, axis, sorting.Options(opts)) })
}

// ArgSort is the indices that order the elements along an axis.
func (a Array) ArgSort(axis int, opts SortOptions) Array {
	return op("argsort", axis, opts).on(a, func(x *node) *node { return sorting.ArgSort(x, axis, sorting.Options(opts)) })
}

// LexSort is the indices that order arrays of one shape along an axis: by the last array,
// then by the one before it, and so on.
func LexSort(axis int, keys ...Array) Array {
	return op("lexsort", axis).of(keys, func(x []*node) *node { return sorting.LexSort(x, axis) })
}

// Partition puts the elements of some ranks where Sort would, with no larger element
// before each and no smaller one after it. The order is otherwise unspecified.
func (a Array) Partition(ranks []int, axis int) Array {
	ranks = slices.Clone(ranks)
	return op("partition", ranks, axis).on(a, func(x *node) *node { return sorting.Partition(x, ranks, axis) })
}

// ArgPartition is the indices that partition the elements along an axis.
func (a Array) ArgPartition(ranks []int, axis int) Array {
	ranks = slices.Clone(ranks)
	return op("argpartition", ranks, axis).on(a, func(x *node) *node { return sorting.ArgPartition(x, ranks, axis) })
}

// SearchSorted is where each value would go in a, a sorted vector: before its equals, or with right set, after them.
func (a Array) SearchSorted(values Array, right bool) Array {
	return op("searchsorted", right).pair(a, values, func(x, v *node) *node { return sorting.SearchSorted(x, v, right) })
}

// IsIn tests whether each element equals some element of a set.
func (a Array) IsIn(set Array) Array { return op("isin").pair(a, set, sorting.IsIn) }

// UniqueOptions are the options of [Array.Unique].
type UniqueOptions struct {
	// Slices compares the slices at each index of Axis, and not single elements.
	Slices bool
	Axis   int
	// NaNsApart keeps every NaN as an element of its own.
	NaNsApart bool
}

// Unique is the distinct elements in order, the first index of each, the indices that
// make a from them, and their counts. Their shapes depend on the data. Only those
// that are evaluated cost anything.
func (a Array) Unique(opts UniqueOptions) (values, index, inverse, counts Array) {
	parts := op("unique", opts).several(4, []Array{a}, func(x []*node) []*node {
		if opts.Slices {
			return sorting.UniqueAlong(x[0], opts.Axis, opts.NaNsApart)
		}
		return sorting.Unique(x[0], opts.NaNsApart)
	})
	return parts[0], parts[1], parts[2], parts[3]
}

// QuantileOptions are the options of medians, quantiles and percentiles.
type QuantileOptions struct {
	// Axes are the axes to reduce. Nil means all of them.
	Axes []int
	// KeepDims leaves the reduced axes, with length 1.
	KeepDims bool
	// SkipNaN leaves NaNs out. Otherwise one makes the result NaN.
	SkipNaN bool
	// Method is any of NumPy's definitions of a quantile. Empty means "linear". A median takes none.
	Method string
}

func (o QuantileOptions) cloned() sorting.QuantileOptions {
	o.Axes = slices.Clone(o.Axes)
	return sorting.QuantileOptions(o)
}

// Median is the middle element, or the mean of the two in the middle. It is exact,
// and takes a few passes over an array that is larger than memory.
func (a Array) Median(opts QuantileOptions) Array {
	o := opts.cloned()
	return op("median", o).on(a, func(x *node) *node { return sorting.Median(x, o) })
}

// Quantile is the values below which lie fractions q of the elements. The axes of q come first.
func (a Array) Quantile(q Array, opts QuantileOptions) Array {
	o := opts.cloned()
	return op("quantile", o).pair(a, q, func(x, q *node) *node { return sorting.Quantile(x, q, o) })
}

// Percentile is Quantile for q in percent.
func (a Array) Percentile(q Array, opts QuantileOptions) Array {
	o := opts.cloned()
	return op("percentile", o).pair(a, q, func(x, q *node) *node { return sorting.Percentile(x, q, o) })
}
