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

// fanIn is the most runs that a round merges into one.
const fanIn = 8

// mergeSort sorts the last axis as records, and gives the last word of each.
//
// It sorts runs as long as a task allows, and stores them in chunks. Each round then merges them. Its
// tasks make one chunk each, from under 2*fanIn that they fetch and that the chunks' first keys identify.
func mergeSort(e graph.Expander, x *node, words int) *node {
	const chunksInTask = 2*fanIn + 2
	axis := x.Rank() - 1
	length, shape := x.Shape[axis], slices.Concat(x.Shape, []int{words})
	chunk := max(min(e.TileBytes(), e.TaskBytes()/chunksInTask)/8/words, 4)
	chunks := calls.CeilDiv(length, chunk)
	run := calls.CeilDiv(chunks, calls.CeilDiv(chunks, max(longestLane(e)/words/chunk, 1)))
	inTiles := func(length int) graph.Hints {
		tile := append(calls.Ones(axis), length, words)
		return graph.Hints{Align: tile, Tile: tile, Stored: true, Cost: sortCost(length)}
	}
	records := graph.Call(calls.Builtin("sort_run"), tiles.Int64, shape, inTiles(run*chunk), calls.Aligned(x))
	records = graph.Hinted("chunks", records, inTiles(chunk))
	for ; run < chunks; run *= fanIn {
		kept := e.Keep(records, graph.Slice(word(records, 0), axis, 0, chunk, chunks))
		group := graph.Along(axis)
		group.Divisor, group.Chunk = chunk, fanIn*run
		records = graph.Call(calls.Builtin("merge", chunk, run, min(fanIn, calls.CeilDiv(chunks, run))), tiles.Int64, shape, inTiles(chunk),
			graph.Arg{Node: kept[0], Fetched: true}, calls.AlignedBut(kept[1], axis, group))
	}
	return word(records, words-1)
}

// word takes one index of the last axis.
func word(x *node, i int) *node { return ops.Squeeze(ops.Range(x, x.Rank()-1, i, i+1), []int{-1}) }
