package stats

import (
	"math"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// CDist is the distance from each row of a to each row of b.
func CDist(a, b *node, metric string) *node {
	if a.Rank() != 2 || b.Rank() != 2 || a.Shape[1] != b.Shape[1] {
		graph.Fail(tiles.ErrValue, "distances are between the rows of 2-dimensional arrays with the same number of columns")
	}
	a, b = ops.Doubles("a distance", a), ops.Doubles("a distance", b)
	size := func(gap *node) *node { return ops.Apply("absolute", gap) }
	switch metric {
	case "euclidean":
		return sqrt(overGaps("sum", square, a, b))
	case "sqeuclidean":
		return overGaps("sum", square, a, b)
	case "cityblock":
		return overGaps("sum", size, a, b)
	case "chebyshev":
		return overGaps("max", size, a, b)
	case "cosine":
		lengths := ops.Outer(sqrt(ops.Sum(square(a), 1)), sqrt(ops.Sum(square(b), 1)))
		return complement(ops.Clip(ops.Div(ops.MatMul(a, ops.SwapAxes(b, 0, 1)), lengths), ops.Int(-1), ops.Int(1)))
	}
	graph.Fail(tiles.ErrValue, "there is no metric %q; use euclidean, sqeuclidean, cityblock, chebyshev or cosine", metric)
	return nil
}

// overGaps reduces a function of the differences between each row of a and each of b.
// A few columns are joined one by one, since vectors would run half empty along them.
func overGaps(reduction string, term func(gap *node) *node, a, b *node) *node {
	const few = 16
	if columns := a.Shape[1]; columns == 0 || columns > few {
		return ops.Reduce(reduction, term(ops.Sub(ops.ExpandDims(a, 1), b)), ops.ReduceOptions{Axes: []int{2}})
	}
	turned, join := graph.Map("positive", b.DType, ops.SwapAxes(b, 0, 1)), map[string]string{"sum": "add", "max": "maximum"}[reduction]
	column := func(k int) *node { return term(ops.Sub(ops.Range(a, 1, k, k+1), ops.Range(turned, 0, k, k+1))) }
	total := column(0)
	for k := 1; k < a.Shape[1]; k++ {
		total = ops.Apply(join, total, column(k))
	}
	return total
}

// PDist is the distance between each row and each later one.
func PDist(x *node, metric string) *node {
	all := CDist(x, x, metric)
	return ops.Index(all, aboveDiagonal(x.Shape[0]))
}

func aboveDiagonal(n int) []ops.Item {
	return ops.Along(0, ops.Triangle(ops.Full(ops.Bool(true), []int{n, n}), 1, true))
}

// SquareForm turns a result of PDist into a symmetric matrix, or the reverse.
func SquareForm(x *node) *node {
	if x.Rank() != 1 {
		return condensed(x)
	}
	n := max(int(math.Ceil(math.Sqrt(2*float64(x.Size())))), 1)
	if n*(n-1)/2 != x.Size() {
		graph.Fail(tiles.ErrValue, "Incompatible vector size. It must be a binomial coefficient n choose 2 for some integer n >= 2.")
	}
	if n == 1 {
		return ops.Zeros(x.DType, []int{1, 1})
	}
	// The distance from point i to a later point j is at origins[i] + j.
	j := graph.Iota(n)
	origins := ops.Sub(ops.Apply("right_shift", ops.Mul(j, ops.Sub(ops.Int(2*n-3), j)), ops.Int(1)), ops.Int(1))
	i := ops.ExpandDims(j, 1)
	positions := ops.Where(ops.Apply("less", i, j), ops.Add(ops.ExpandDims(origins, 1), j), ops.Add(origins, i))
	return ops.Where(ops.Apply("equal", i, j), ops.Zeros(x.DType, nil), ops.TakeWithin(x, ops.Apply("maximum", positions, ops.Int(0)), 0))
}

func condensed(x *node) *node {
	const rule = "a distance matrix must be symmetric, with zeros on its diagonal"
	if x.Rank() != 2 || x.Shape[0] != x.Shape[1] {
		graph.Fail(tiles.ErrValue, rule)
	}
	return graph.Unshaped("squareform", "", []*node{x}, func(e graph.Expander, args []*node) *node {
		x := args[0]
		found := e.Values(ops.ArrayEqual(x, ops.SwapAxes(x, 0, 1), false), overAll("any", ops.Diag(x, 0)))
		if found[0].Int64(0) == 0 || found[1].Int64(0) != 0 {
			graph.Fail(tiles.ErrValue, rule)
		}
		return ops.Index(x, aboveDiagonal(x.Shape[0]))
	})
}
