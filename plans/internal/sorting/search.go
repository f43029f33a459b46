package sorting

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// SearchSorted gives where each value would go in a sorted vector: before its equals, or with right set, after them.
func SearchSorted(sorted, values *node, right bool) *node {
	switch {
	case sorted.Rank() == 0:
		graph.Fail(tiles.ErrValue, "object of too small depth for desired array")
	case sorted.Rank() > 1:
		graph.Fail(tiles.ErrValue, "object too deep for desired array")
	case sorted.Size() == 0 || values.Size() == 0:
		return ops.Zeros(tiles.Int64, values.Shape)
	}
	t, side := ops.Promote(sorted.DType, values.DType), 0
	if t.IsComplex() {
		return searchComplex(ops.Cast(sorted, t), ops.Cast(values, t), right)
	}
	if right {
		side = 1
	}
	args := []*node{toKeys(ops.Cast(sorted, t), tiedKeys), toKeys(ops.Cast(ops.Strong(values), t), tiedKeys)}
	return graph.Composite("searchsorted", fmt.Sprint(side), tiles.Int64, values.Shape, args, func(e graph.Expander, args []*node) *node {
		sorted, values := args[0], args[1]
		// The counts in the chunks of a long vector add up.
		chunk := min(longestLane(e), sorted.Size())
		shape := slices.Concat([]int{calls.CeilDiv(sorted.Size(), chunk)}, values.Shape)
		stored := graph.Hinted("sorted", sorted, graph.Hints{Stored: true, Tile: []int{chunk}})
		counts := graph.Call(calls.Builtin("search", chunk, side), tiles.Int64, shape, graph.Hints{Cost: 2 * sortCost(chunk)},
			calls.AlignedBut(stored, 0, graph.Window(0, chunk, 0, chunk)), calls.Aligned(graph.Broadcast(values, shape)))
		if shape[0] == 1 {
			return graph.Reshape(counts, values.Shape)
		}
		return ops.Sum(counts, 0)
	})
}

// IsIn tests whether each element of x equals some element of a set.
func IsIn(x, set *node) *node {
	const fewEnoughToCompare = 8
	x, set = ops.Strong(x), ops.Ravel(ops.Strong(set))
	if set.Size() <= fewEnoughToCompare {
		found := ops.Zeros(tiles.Bool, x.Shape)
		for i := range set.Size() {
			found = ops.Apply("logical_or", found, ops.Apply("equal", x, word(set, i)))
		}
		return found
	}
	set = Sort(set, 0, Options{})
	place := ops.Apply("minimum", SearchSorted(set, x, false), ops.Int(set.Size()-1))
	return ops.Apply("equal", ops.Take(set, place, 0), x)
}
