package stats

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
	"github.com/troupe-array/troupe/tiles"
)

// EstimatedBinEdges divides the range of x into as many equal bins as one of NumPy's rules finds.
func EstimatedBinEdges(x *node, rule string) *node {
	if rules := []string{"auto", "fd", "rice", "scott", "sqrt", "sturges"}; !slices.Contains(rules, rule) {
		graph.Fail(tiles.ErrValue, "there is no rule %q for the number of bins; use one of %q", rule, rules)
	}
	if x.Size() == 0 {
		return ops.BinEdges(x, 1, nil)
	}
	return graph.Unshaped("estimated_bin_edges", rule, []*node{x, ops.Doubles("a histogram", x)}, func(e graph.Expander, args []*node) *node {
		x, wide := args[0], args[1]
		found := e.Values(sorting.Percentile(wide, ops.Ints([]int{0, 25, 75, 100}), sorting.QuantileOptions{}), overAll("std", wide))
		q := tiles.Values[float64](found[0])
		span := q[3] - q[0]
		width := binWidth(rule, float64(x.Size()), span, q[2]-q[1], found[1].Float64(0))
		if width == 0 || math.IsNaN(width) || math.IsInf(span, 0) {
			return ops.BinEdges(x, 1, nil)
		}
		if kind := x.DType.Kind(); kind == 'i' || kind == 'u' {
			width = max(width, 1)
		}
		return ops.BinEdges(x, int(math.Ceil(span/width)), nil)
	})
}

// binWidth is for n values with a span, a distance between the quartiles, and a standard deviation.
func binWidth(rule string, n, span, quartiles, deviation float64) float64 {
	widths := map[string]float64{
		"fd": 2 * quartiles / math.Cbrt(n), "rice": span / (2 * math.Cbrt(n)), "sqrt": span / math.Sqrt(n),
		"scott": math.Cbrt(24*math.SqrtPi/n) * deviation, "sturges": span / (math.Log2(n) + 1),
	}
	widths["auto"] = min(max(widths["fd"], widths["sqrt"]/2), widths["sturges"])
	return widths[rule]
}
