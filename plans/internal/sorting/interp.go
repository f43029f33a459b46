package sorting

import (
	"cmp"
	"fmt"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Interp evaluates at x the straight lines that join the points (xp, fp), with xp ascending.
// Beyond them it is left and right, or the nearest fp where those are nil.
func Interp(x, xp, fp, left, right *node) *node {
	switch {
	case xp.Rank() != 1 || fp.Rank() != 1:
		graph.Fail(tiles.ErrValue, "xp and fp must be vectors, not of shapes %s and %s", graph.ShapeString(xp.Shape), graph.ShapeString(fp.Shape))
	case xp.Size() != fp.Size():
		graph.Fail(tiles.ErrValue, "fp and xp are not of the same length.")
	case xp.Size() == 0:
		graph.Fail(tiles.ErrValue, "array of sample points is empty")
	case fp.DType.IsComplex():
		along := func(part func(*node) *node) *node {
			return Interp(x, xp, part(fp), part(cmp.Or(left, ops.Range(fp, 0, 0, 1))), part(cmp.Or(right, ops.Range(fp, 0, fp.Size()-1, fp.Size()))))
		}
		return ops.FromParts(along(ops.Real), along(ops.Imag))
	}
	x, xp, fp = ops.Cast(x, tiles.Float64), ops.Cast(xp, tiles.Float64), ops.Cast(fp, tiles.Float64)
	end := func(value *node, at int) *node {
		return ops.Reshape(ops.Cast(cmp.Or(value, ops.Range(fp, 0, at, at+1)), tiles.Float64), nil)
	}
	args := []*node{x, xp, fp, end(left, 0), end(right, fp.Size()-1)}
	return graph.Composite("interp", "", tiles.Float64, x.Shape, args, func(e graph.Expander, args []*node) *node {
		if 2*args[1].Bytes() > e.TileBytes() {
			return interpInTiles(args[0], args[1], args[2], args[3], args[4])
		}
		reads := []graph.Arg{calls.Aligned(args[0])}
		for _, whole := range args[1:] {
			reads = append(reads, graph.Arg{Node: whole, Spans: graph.All(whole.Shape)})
		}
		return graph.Call(calls.Builtin("interp"), tiles.Float64, args[0].Shape, graph.Hints{Cost: 12}, reads...)
	})
}

// interpInTiles gives the kernel's values, for points that no task could hold.
func interpInTiles(x, xp, fp, left, right *node) *node {
	segment := ops.Apply("maximum", ops.Sub(SearchSorted(xp, x, true), ops.Int(1)), ops.Int(0))
	// Planning each pick from long vectors looks at the segments.
	long := xp.Bytes()
	segment = graph.Composite("segments", fmt.Sprint(long), segment.DType, segment.Shape, []*node{segment}, func(e graph.Expander, args []*node) *node {
		if long > e.TaskBytes()/2 {
			return e.Keep(args[0])[0]
		}
		return args[0]
	})
	run, start := ops.Sub(x, ops.Take(xp, segment, 0)), ops.Take(fp, segment, 0)
	y := ops.Where(ops.Apply("equal", run, ops.Int(0)), start, ops.Add(ops.Mul(ops.Take(slopes(xp, fp), segment, 0), run), start))
	beyond := func(y *node, comparison string, end int, value *node) *node {
		return ops.Where(ops.Apply(comparison, x, ops.Reshape(ops.Range(xp, 0, end, end+1), nil)), value, y)
	}
	return beyond(beyond(y, "less", 0, left), "greater", xp.Size()-1, right)
}

// slopes has the slope after each point. A line from an infinite value stays there, unless it ends in another or NaN.
func slopes(xp, fp *node) *node {
	from, to := ops.Range(fp, 0, 0, fp.Size()-1), ops.Range(fp, 0, 1, fp.Size())
	stays := ops.Apply("logical_or", ops.Apply("equal", from, to), ops.Apply("logical_and", ops.Apply("isinf", from), ops.Apply("isfinite", to)))
	return ops.Pad(ops.Where(stays, ops.Int(0), ops.Div(ops.Sub(to, from), ops.Diff(xp, 1, 0))), [][2]int{{0, 1}}, "constant", nil)
}

// Digitize numbers the bin of each element, among edges that ascend or descend.
// A bin holds its lower edge, or with right set, its upper one.
func Digitize(x, edges *node, right bool) *node {
	if ops.NeedReal("digitize", x, edges); edges.Rank() != 1 {
		graph.Fail(tiles.ErrValue, "bins must be a vector, not of shape %s", graph.ShapeString(edges.Shape))
	}
	count := edges.Size()
	ever := func(comparison string, edges *node) *node {
		return ops.Reduce("any", ops.Apply(comparison, ops.Range(edges, 0, 0, count-1), ops.Range(edges, 0, 1, count)), ops.ReduceOptions{})
	}
	if count > 2 {
		monotonic := ops.Apply("logical_not", ops.Apply("logical_and", ever("greater", edges), ever("less", edges)))
		edges = ops.Require(edges, ops.BroadcastTo(monotonic, edges.Shape), "bins must be monotonically increasing or decreasing")
	}
	args := []*node{ops.Strong(x), edges}
	return graph.Composite("digitize", fmt.Sprint(right), tiles.Int64, x.Shape, args, func(e graph.Expander, args []*node) *node {
		x, edges := args[0], args[1]
		if falls := e.Values(ever("greater", edges))[0].Int64(0) != 0; !falls {
			return SearchSorted(edges, x, !right)
		}
		return ops.Sub(ops.Int(count), SearchSorted(ops.Flip(edges, nil), x, !right))
	})
}
