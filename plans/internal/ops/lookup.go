package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Lookup picks rows of a matrix, which holds those from first on of a larger table, and gives
// zeros for the rest. It fetches the rows while it runs, so its plan does not depend on the ids.
func Lookup(rows, ids *Node, first int) *Node {
	if rows.Rank() != 2 || ids.DType != tiles.Int64 {
		graph.Fail(tiles.ErrValue, "a lookup takes a matrix and int64 ids, not shape %s and %v", graph.ShapeString(rows.Shape), ids.DType)
	}
	shape := append(slices.Clone(ids.Shape), rows.Shape[1])
	if rows.Size() == 0 || ids.Size() == 0 {
		return Zeros(rows.DType, shape)
	}
	// A task may hold a tile of the table for each of its ids, so it takes few.
	const idsAtOnce = 4
	hints := graph.Hints{Align: calls.With(calls.Ones(len(shape)), ids.Rank(), rows.Shape[1])}
	if ids.Size() > idsAtOnce {
		hints.Tile = calls.With(hints.Align, ids.Rank()-1, idsAtOnce)
	}
	return graph.Call(calls.Builtin("lookup", first), rows.DType, shape, hints, graph.Arg{Node: rows, Fetched: true}, calls.Aligned(ids))
}
