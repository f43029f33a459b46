package sorting

import (
	"fmt"
	"slices"
	"strings"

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
	args := []*node{ops.Cast(sorted, t), toKeys(ops.Cast(ops.Strong(values), t), tiedKeys)}
	return graph.Composite("searchsorted", fmt.Sprint(side), tiles.Int64, values.Shape, args, func(e graph.Expander, args []*node) *node {
		const probeCost = 256
		if sorted, values := args[0], args[1]; values.Size() <= sorted.Size()/probeCost && sorted.Size() <= longestLane(e) {
			return probe(sorted, values, side)
		}
		sorted, values := toKeys(args[0], tiedKeys), args[1]
		// Every value may be sought in every chunk while they are few, or while that costs less than a pass over them.
		const fewChunks, searchCost = 3, 32
		chunks := calls.CeilDiv(sorted.Size(), longestLane(e))
		if chunks <= fewChunks || values.Size() <= max(longestLane(e)/searchCost, 1) {
			return searchEveryChunk(e, sorted, values, side)
		}
		return graph.Reshape(searchOneChunk(e, sorted, ops.Ravel(values), side), values.Shape)
	})
}

// probe seeks a few keys among elements, and spares making keys of all those.
func probe(sorted, values *node, side int) *node {
	bias := 0
	if sorted.DType.IsTime() {
		bias = 1 // as in ops.TimeKeys
	}
	sorted = graph.Hinted("sorted", sorted, graph.Hints{Stored: true, Tile: sorted.Shape})
	return graph.Call(calls.Builtin("probe", bias, side), tiles.Int64, values.Shape, graph.Hints{Cost: 8 * sortCost(sorted.Size())},
		graph.Arg{Node: sorted, Spans: graph.All(sorted.Shape)}, calls.Aligned(values))
}

// searchEveryChunk adds up the counts in the chunks of a vector of keys.
func searchEveryChunk(e graph.Expander, sorted, values *node, side int) *node {
	chunk := min(longestLane(e), sorted.Size())
	shape := slices.Concat([]int{calls.CeilDiv(sorted.Size(), chunk)}, values.Shape)
	stored := graph.Hinted("sorted", sorted, graph.Hints{Stored: true, Tile: []int{chunk}})
	counts := graph.Call(calls.Builtin("search", chunk, side), tiles.Int64, shape, graph.Hints{Cost: 2 * sortCost(chunk)},
		calls.AlignedBut(stored, 0, graph.Window(0, chunk, 0, chunk)), calls.Aligned(graph.Broadcast(values, shape)))
	if shape[0] == 1 {
		return graph.Reshape(counts, values.Shape)
	}
	return ops.Sum(counts, 0)
}

// searchOneChunk seeks each key of a vector only in the chunk that the chunks' first keys point to.
// The keys must come chunk by chunk for that, so it sorts them unless they do.
func searchOneChunk(e graph.Expander, sorted, values *node, side int) *node {
	chunk := max(min(e.TileBytes()/8, longestLane(e)), 2)
	firsts := e.Keep(graph.Slice(sorted, 0, chunk, chunk, (sorted.Size()-1)/chunk))[0]
	var order *node
	for {
		before := ops.Mul(SearchSorted(firsts, values, side == 1), ops.Int(chunk))
		starts := ops.ChunkStarts(e, before, sorted.Size(), chunk)
		if starts == nil && order == nil {
			order, values = ArgSort(values, 0, Options{}), Sort(values, 0, Options{})
			continue
		}
		row := ops.ExpandDims(values, 0)
		span, hints := ops.ByChunk(row, 1, chunk, starts)
		hints.Cost = 2 * sortCost(chunk)
		stored := graph.Hinted("sorted", sorted, graph.Hints{Stored: true, Tile: []int{chunk}})
		within := graph.Call(calls.Builtin("search", chunk, side), tiles.Int64, row.Shape, hints, calls.AlignedBut(stored, 0, span), calls.Aligned(row))
		places := ops.Add(before, ops.Ravel(within))
		if order == nil {
			return places
		}
		return ops.Scatter(ops.Zeros(tiles.Int64, values.Shape), order, places, "")
	}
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
	t := ops.Promote(x.DType, set.DType)
	if !isReal(t) {
		return isInSorted(x, set)
	}
	return graph.Composite("isin", "", tiles.Bool, x.Shape, []*node{ops.Cast(x, t), ops.Cast(set, t)}, func(e graph.Expander, args []*node) *node {
		return isInTable(e, args[0], args[1])
	})
}

func isReal(t tiles.DType) bool { return strings.ContainsRune("biuf", rune(t.Kind())) }

// isInTable looks x up in a bitmap of the set, or in a hash table of each part of it that a task can hold, unless those are many.
func isInTable(e graph.Expander, x, set *node) *node {
	room := max(e.TaskBytes()/2/8, 8) // in words
	if set.Size() <= room {
		set = e.Keep(set)[0]
	}
	keys := toKeys(set, tiedKeys)
	ends := e.Values(ops.Reduce("min", keys, ops.ReduceOptions{}), ops.Reduce("max", keys, ops.ReduceOptions{}))
	least, greatest := int(ends[0].Int64(0)), int(ends[1].Int64(0))
	// Most misses end at once in a sparse table, while that fits the cache.
	const sparse, cached, mostTables = 16, 32 << 10, 16
	words := min(max(2*set.Size(), min(sparse*set.Size(), cached)), room)
	bitmap := uint64(greatest-least)/64 + 1
	isBitmap, parts := bitmap <= uint64(words), calls.CeilDiv(set.Size(), words*3/4)
	if isBitmap {
		words, parts = int(bitmap), calls.CeilDiv(set.Size(), room)
	} else if parts > mostTables {
		return isInSorted(x, set)
	}
	whole := graph.Hints{Stored: true, Align: []int{words}, Tile: []int{words}}
	var tables []*node
	for _, part := range ops.Split(set, parts, 0) {
		tables = append(tables, graph.Call(calls.Builtin("set", least, greatest), tiles.Uint64, []int{words}, whole, graph.Arg{Node: part, Spans: graph.All(part.Shape)}))
	}
	if isBitmap && parts > 1 {
		tables = []*node{graph.Hinted("set", union(tables), whole)}
	}
	for i, table := range tables {
		tables[i] = graph.Call(calls.Builtin("in_set", least, greatest), tiles.Bool, x.Shape, graph.Hints{Cost: 16},
			calls.Aligned(x), graph.Arg{Node: table, Spans: graph.All(table.Shape)})
		if len(tables) > 1 { // One table after another, or their tasks would push each other's out of memory.
			tables[i] = e.Keep(union(tables[max(i-1, 0) : i+1]))[0]
		}
	}
	found := tables[len(tables)-1]
	if x.DType.Kind() == 'f' { // all NaNs have one key
		return ops.Apply("logical_and", found, ops.Apply("equal", x, x))
	}
	return found
}

func union(sets []*node) *node {
	if len(sets) == 1 {
		return sets[0]
	}
	return ops.Apply("bitwise_or", union(sets[:len(sets)/2]), union(sets[len(sets)/2:]))
}

func isInSorted(x, set *node) *node { return IsAmong(x, calls.Held(Sort(set, 0, Options{}))) }

// IsAmong is IsIn for a vector that is in order. It is the quicker if x is in order too.
func IsAmong(x, set *node) *node {
	if set.Size() == 0 {
		return ops.Zeros(tiles.Bool, x.Shape)
	}
	place := ops.Apply("minimum", SearchSorted(set, x, false), ops.Int(set.Size()-1))
	return ops.Apply("equal", ops.Take(set, place, 0), x)
}
