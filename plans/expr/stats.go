package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/stats"
)

// summary builds a statistic from a copy of the options.
func (c call) summary(a Array, opts ReduceOptions, build func(x *node, opts ops.ReduceOptions) *node) Array {
	opts.Axes = slices.Clone(opts.Axes)
	c.params = append(c.params, opts)
	return c.on(a, func(x *node) *node { return build(x, ops.ReduceOptions(opts)) })
}

// ZScore is each element's distance from the mean, in standard deviations, with the options Axes and DDof.
func (a Array) ZScore(opts ReduceOptions) Array { return op("zscore").summary(a, opts, stats.ZScore) }

// StandardError is that of the mean. SciPy's sem has a DDof of 1.
func (a Array) StandardError(opts ReduceOptions) Array {
	return op("sem").summary(a, opts, stats.StandardError)
}

// StandardMoment is the mean of a power of the z-scores: the skewness for order 3, and Pearson's kurtosis for 4.
func (a Array) StandardMoment(order int, opts ReduceOptions) Array {
	return op("moment", order).summary(a, opts, func(x *node, o ops.ReduceOptions) *node { return stats.StandardMoment(x, order, o) })
}

// Ranks numbers the flattened elements in ascending order from 1, and gives ties their average. One NaN makes all NaN.
func (a Array) Ranks() Array { return op("rankdata").on(a, stats.Ranks) }

// Pearson is the correlation of two vectors of three or more elements, and its two-sided p-value.
func (a Array) Pearson(b Array) (r, p Array) {
	parts := op("pearsonr").several(2, []Array{a, b}, func(x []*node) []*node { return stats.Pearson(x[0], x[1]) })
	return parts[0], parts[1]
}

// Spearman is [Array.Pearson] for the ranks.
func (a Array) Spearman(b Array) (r, p Array) {
	parts := op("spearmanr").several(2, []Array{a, b}, func(x []*node) []*node { return stats.Spearman(x[0], x[1]) })
	return parts[0], parts[1]
}

// A Regression is a line of least squares, with the results of [Array.Pearson] and its standard errors.
type Regression struct {
	Slope, Intercept           Array
	R, PValue                  Array
	SlopeError, InterceptError Array
}

// Regress fits a line to the points whose coordinates are a and y.
func (a Array) Regress(y Array) Regression {
	p := op("linregress").several(6, []Array{a, y}, func(x []*node) []*node { return stats.Regress(x[0], x[1]) })
	return Regression{p[0], p[1], p[2], p[3], p[4], p[5]}
}

// A TTestResult is Student's t, its two-sided p-value and its degrees of freedom.
type TTestResult struct{ Statistic, PValue, Freedom Array }

func (c call) tTest(a, b Array, opts ReduceOptions, build func(x, y *node, opts ops.ReduceOptions) []*node) TTestResult {
	o := ops.ReduceOptions{Axes: slices.Clone(opts.Axes), KeepDims: opts.KeepDims}
	c.params = append(c.params, o)
	p := c.several(3, []Array{a, b}, func(x []*node) []*node { return build(x[0], x[1], o) })
	return TTestResult{p[0], p[1], p[2]}
}

// TTest tests whether a has an expected mean, with the options Axes and KeepDims.
func (a Array) TTest(mean Array, opts ReduceOptions) TTestResult {
	return op("ttest_1samp").tTest(a, mean, opts, stats.TTest)
}

// PairedTTest tests whether the mean of a - b is zero.
func (a Array) PairedTTest(b Array, opts ReduceOptions) TTestResult {
	return op("ttest_rel").tTest(a, b, opts, stats.PairedTTest)
}

// IndependentTTest tests whether two samples of one variance have the same mean.
func (a Array) IndependentTTest(b Array, opts ReduceOptions) TTestResult {
	return op("ttest_ind").tTest(a, b, opts, func(x, y *node, o ops.ReduceOptions) []*node { return stats.IndependentTTest(x, y, true, o) })
}

// WelchTTest is IndependentTTest for variances that may differ, as with SciPy's equal_var=False.
func (a Array) WelchTTest(b Array, opts ReduceOptions) TTestResult {
	return op("ttest_welch").tTest(a, b, opts, func(x, y *node, o ops.ReduceOptions) []*node { return stats.IndependentTTest(x, y, false, o) })
}

// CDist is the distance from each row of a to each row of b, in float64.
// The metric is "euclidean", "sqeuclidean", "cityblock", "chebyshev" or "cosine".
func (a Array) CDist(b Array, metric string) Array {
	return op("cdist", metric).pair(a, b, func(x, y *node) *node { return stats.CDist(x, y, metric) })
}

// PDist lists the distances of [Array.CDist] from each row of a to each later one. Its shape is found at evaluation.
func (a Array) PDist(metric string) Array {
	return op("pdist", metric).on(a, func(x *node) *node { return stats.PDist(x, metric) })
}

// SquareForm turns a result of [Array.PDist] into a symmetric matrix, or such a matrix into the list.
func (a Array) SquareForm() Array { return op("squareform").on(a, stats.SquareForm) }

// FindPeaks is the positions of a vector's local maxima that reach a height, which may be -Inf. Of two that are
// nearer than a distance, which is at least 1, the lower is dropped. The vector must fit in memory.
func (a Array) FindPeaks(height, distance float64) Array {
	return op("find_peaks", height, distance).on(a, func(x *node) *node { return stats.Peaks(x, height, distance) })
}

// EstimatedBinEdges is [Array.BinEdges] for as many bins as a rule finds: "auto", "fd", "rice", "scott", "sqrt" or "sturges".
func (a Array) EstimatedBinEdges(rule string) Array {
	return op("estimated_bin_edges", rule).on(a, func(x *node) *node { return stats.EstimatedBinEdges(x, rule) })
}
