package sorting

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// A census has a row for each distinct exact key of a vector, in order, with these words.
const (
	censusKey = iota
	censusCount
	censusFirst
	censusWords
)

// census counts a long vector's distinct elements in one pass. It gives nil if they are too many for that to pay.
func census(e graph.Expander, x *node) *node {
	// A chunk's census is made of up to perRow elements for each of its rows, and of at least fewest.
	const perRow, fewest, leastRoom = 128, 8, 512
	longest := max(e.TileBytes()/8, 4*fewest)
	most := min(longest, x.Size()/2) / fewest
	if x.Size() < min(longest, perRow*leastRoom) || !isReal(x.DType) {
		return nil
	}
	attempt := func(x *node, room int) [][censusWords]int64 {
		for chunk := min(perRow*room, longest); x.Rank() == 1 || x.Shape[0] > 1; chunk = max(longest/censusWords/room, 2) {
			shape := []int{calls.CeilDiv(x.Shape[0], chunk), room, censusWords}
			hints := graph.Hints{Align: []int{1, room, censusWords}, Cost: 16 * float64(x.Size()) / float64(graph.Count(shape))}
			x = graph.Call(calls.Builtin("census", chunk), tiles.Int64, shape, hints,
				graph.Arg{Node: x, Spans: calls.With(graph.All(x.Shape), 0, graph.Window(0, chunk, 0, chunk))})
		}
		var rows [][censusWords]int64
		for row := range slices.Chunk(tiles.Values[int64](e.Values(x)[0]), censusWords) {
			if row[censusCount] < 0 {
				return nil
			} else if row[censusCount] > 0 {
				rows = append(rows, [censusWords]int64(row))
			}
		}
		return rows
	}
	// The start shows cheaply that most vectors have too many, and how many the others may have.
	rows := attempt(ops.Range(x, 0, 0, 2*most), most)
	if rows == nil {
		return nil
	}
	room := min(max(2*len(rows), leastRoom), most)
	if rows = attempt(x, room); rows == nil && room < most {
		rows = attempt(x, most)
	}
	if rows == nil {
		return nil
	}
	slices.SortFunc(rows, func(a, b [censusWords]int64) int { return cmp.Compare(a[censusKey], b[censusKey]) })
	words := make([]int64, 0, censusWords*len(rows))
	for _, row := range rows {
		words = append(words, row[:]...)
	}
	return graph.FromDense(tiles.Wrap(words, len(rows), censusWords))
}

// FewDistinct is a large array's distinct elements in order. It is empty if they are over a limit, or if finding them would take a sort.
func FewDistinct(x *node, most int) *node {
	return graph.Unshaped("few_distinct", fmt.Sprint(most), []*node{ops.Ravel(x)}, func(e graph.Expander, args []*node) *node {
		counted := census(e, args[0])
		if counted == nil || counted.Shape[0] > most {
			return ops.Zeros(args[0].DType, []int{0})
		}
		return Unique(fromKeys(word(counted, censusKey), args[0].DType), false)[0]
	})
}
