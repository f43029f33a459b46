package ops

import (
	"fmt"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// BinCount counts each value of a vector, or sums its weights unless they are nil.
func BinCount(x, weights *Node, minLength int) *Node {
	switch {
	case x.Rank() == 0:
		graph.Fail(tiles.ErrValue, "object of too small depth for desired array")
	case x.Rank() > 1:
		graph.Fail(tiles.ErrValue, "object too deep for desired array")
	case IsInexact(x.DType) && x.Size() > 0:
		graph.Fail(tiles.ErrType, "Cannot cast array data from dtype('%v') to dtype('int64') according to the rule 'safe'", x.DType)
	case minLength < 0:
		graph.Fail(tiles.ErrValue, "'minlength' must not be negative")
	case weights != nil && !slices.Equal(weights.Shape, x.Shape):
		graph.Fail(tiles.ErrValue, "The weights and list don't have the same length.")
	case x.Size() == 0:
		return Zeros(tiles.Int64, []int{minLength})
	}
	args := []*Node{Cast(x, tiles.Int64)}
	if weights != nil {
		args = append(args, Cast(weights, tiles.Float64))
	}
	return graph.Unshaped("bincount", fmt.Sprint(minLength), args, func(e graph.Expander, args []*Node) *Node {
		known := e.Values(Reduce("min", args[0], ReduceOptions{}), Reduce("max", args[0], ReduceOptions{}))
		if known[0].Int64(0) < 0 {
			graph.Fail(tiles.ErrValue, "'list' argument must have no negative elements")
		}
		var weights *Node
		if len(args) > 1 {
			weights = args[1]
		}
		return tally(args[0], weights, max(int(min(known[1].Int64(0), math.MaxInt64-1))+1, minLength))
	})
}

// BinEdges divides a range into equal bins. Without bounds, it is the range of x.
func BinEdges(x *Node, bins int, bounds []float64) *Node {
	NeedReal("histogram", x)
	t := Inexact(x.DType)
	switch {
	case bins < 1:
		graph.Fail(tiles.ErrValue, "`bins` must be positive, when an integer")
	case bounds == nil && x.Size() == 0:
		bounds = []float64{0, 1}
	case bounds == nil:
		return graph.Composite("bin_edges", "", t, []int{bins + 1}, []*Node{x}, func(e graph.Expander, args []*Node) *Node {
			known := e.Values(Reduce("min", args[0], ReduceOptions{}), Reduce("max", args[0], ReduceOptions{}))
			return evenEdges("autodetected", t, known[0].Float64(0), known[1].Float64(0), bins)
		})
	case len(bounds) != 2:
		graph.Fail(tiles.ErrValue, "a range has 2 bounds, not %d", len(bounds))
	}
	return Cast(evenEdges("supplied", tiles.Float64, bounds[0], bounds[1], bins), t)
}

func evenEdges(origin string, t tiles.DType, lo, hi float64, bins int) *Node {
	switch {
	case lo > hi:
		graph.Fail(tiles.ErrValue, "max must be larger than min in range parameter.")
	case math.IsNaN(lo) || math.IsNaN(hi) || math.IsInf(lo, 0) || math.IsInf(hi, 0):
		graph.Fail(tiles.ErrValue, "%s range of [%v, %v] is not finite", origin, lo, hi)
	case lo == hi:
		lo, hi = lo-0.5, hi+0.5
	}
	return Linspace(Const(t, lo), Const(t, hi), bins+1, true)
}

// Histogram counts the elements between each two edges, or sums their weights unless
// they are nil. Only the last bin includes its upper edge.
func Histogram(x, edges, weights *Node, density bool) *Node {
	found, widths := binned(x, edges)
	t := tiles.Int64
	if weights != nil {
		if !slices.Equal(weights.Shape, x.Shape) {
			graph.Fail(tiles.ErrValue, "weights should have the same shape as a.")
		}
		t = weights.DType
		weights = Cast(Ravel(weights), Promote(t, tiles.Int64))
	}
	counts := increasing(Cast(tally(found, weights, widths.Size()), t), widths)
	if density {
		return Div(Div(counts, widths), Sum(counts))
	}
	return counts
}

// binned gives the bin of each element of x, in row-major order, and the width of each bin.
func binned(x, edges *Node) (found, widths *Node) {
	if edges.Rank() != 1 || edges.Size() == 0 {
		graph.Fail(tiles.ErrValue, "`bins` must be 1d, when an array")
	}
	edges = Cast(edges, tiles.Float64)
	return graph.Call(calls.Builtin("bin"), tiles.Int64, []int{x.Size()}, graph.Hints{Cost: 8},
		calls.Aligned(Cast(Ravel(x), tiles.Float64)),
		graph.Arg{Node: graph.Hinted("bin_edges", edges, graph.Hints{Stored: true}), Spans: graph.All(edges.Shape)}), Diff(edges, 1, 0)
}

// increasing is counts, if the edges that gave the widths increase.
func increasing(counts, widths *Node) *Node {
	return Require(counts, Apply("greater_equal", widths, Int(0)), "`bins` must increase monotonically, when an array")
}
