package sorting

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// The words in a record: a key, or a key and its index.
const (
	keyRecord     = 1
	indexedRecord = 2
)

// mergeSort sorts the last axis as records, and gives the last word of each.
//
// It sorts chunks, and then doubles the length of the sorted runs in each round. A task of a round
// makes one chunk from three that it fetches, which the first keys of the chunks identify.
func mergeSort(e graph.Expander, x *node, words int) *node {
	axis := x.Rank() - 1
	length := x.Shape[axis]
	chunks := calls.CeilDiv(length, longestLane(e)/words/2)
	chunk := calls.CeilDiv(length, chunks)
	chunks = calls.CeilDiv(length, chunk)
	shape, tile := slices.Concat(x.Shape, []int{words}), append(calls.Ones(axis), chunk, words)
	hints := graph.Hints{Align: tile, Tile: tile, Stored: true, Cost: sortCost(chunk)}
	records := graph.Call(calls.Builtin("sort_chunk"), tiles.Int64, shape, hints, calls.Aligned(x))
	hints.Cost = 20
	for run := 1; run < chunks; run *= 2 {
		records = e.Keep(records)[0]
		heads := e.Keep(graph.Slice(word(records, 0), axis, 0, chunk, chunks))[0]
		pair := graph.Along(axis)
		pair.Divisor, pair.Chunk = chunk, 2*run
		records = graph.Call(calls.Builtin("merge", chunk, run), tiles.Int64, shape, hints,
			graph.Arg{Node: records, Fetched: true}, calls.AlignedBut(heads, axis, pair))
	}
	return word(records, words-1)
}

// word takes one index of the last axis.
func word(x *node, i int) *node { return ops.Squeeze(ops.Range(x, x.Rank()-1, i, i+1), []int{-1}) }
