package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// A task of the last pass holds a tile of each part, so beyond mostParts those would be crumbs.
// Beyond mostDealt positions, one thread would take too long to deal them.
const mostParts, mostDealt = 32, 1 << 22

// pickedBytes is the size of the largest array from whose own tiles every task may pick rows.
func pickedBytes(e graph.Expander) int {
	const mostTiles = 64
	return min(e.TaskBytes()/2, mostTiles*e.TileBytes())
}

// partRows is the length of the parts in which to take some of x's rows. It is 0 if x needs no parts, or too many.
func partRows(e graph.Expander, x *Node, count int) int {
	row := x.Bytes() / x.Shape[0]
	rows := pickedBytes(e) / row
	if row > e.TileBytes() || x.Shape[0] <= rows || x.Shape[0] > min(mostParts, rows/2)*rows || count > min(mostDealt, e.TaskBytes()/64) {
		return 0
	}
	return rows
}

// isWorthHolding reports whether so many picks cost more to sort than x's parts do to hold.
func isWorthHolding(x *Node, count int) bool {
	const manyPicks = 4 << 10
	return 2*count >= x.Shape[0] || count > fewPositions || count > manyPicks && x.OrderedBehind().Kept != nil
}

// takeInParts takes rows of an array that is a few times what a task can hold. A job for each part keeps the rows
// that are wanted of it, in the order in which they are wanted. One more pass then reads those side by side.
func takeInParts(e graph.Expander, x *Node, positions []int64, rows int) *Node {
	const chunksPerTile = 32
	column := func(values []int64) *Node {
		return alongAxis(graph.FromDense(tiles.Wrap(values, len(values))), 0, x.Rank())
	}
	tile, count := e.TileBytes()/(x.Bytes()/x.Shape[0]), calls.CeilDiv(x.Shape[0], rows)
	if !isReadByParts(x, count) {
		x = e.Keep(graph.Hinted("rows", x, graph.Hints{Tile: calls.With(x.Shape, 0, tile)}))[0]
	}
	partTile := max(tile/count, 1)
	chunk := max(partTile/chunksPerTile, 1)
	parts, slots := dealToParts(positions, x.Shape[0], rows, chunk)

	shape := calls.With(x.Shape, 0, len(positions))
	args := []graph.Arg{{Node: column(slots)}}
	args[0].Spans = graph.Broadcasting(args[0].Node.Shape, shape)
	for _, p := range parts {
		hints := graph.Hints{Tile: calls.With(x.Shape, 0, min(partTile, len(p.positions))), Stored: true}
		kept := e.Keep(gatherCall(x, column(p.positions), 0, graph.Fixed(p.first, min(p.first+rows, x.Shape[0])), hints))[0]
		spans := graph.Same(x.Rank())
		spans[0].Chunk, spans[0].Cuts = chunk, append(p.starts, len(positions))
		args = append(args, graph.Arg{Node: kept, Spans: spans})
	}
	hints := graph.Hints{Align: calls.With(x.Shape, 0, 1), Stored: true, InBlocks: true}
	return graph.Call(calls.Builtin("merge_rows"), x.DType, shape, hints, args...)
}

// isReadByParts reports whether jobs that each read one of so many parts of x repeat next to nothing of each other's work.
func isReadByParts(x *Node, parts int) bool {
	const leastChunks = 4
	return !slices.ContainsFunc(graph.Sorted(x), func(n *Node) bool {
		if n.Source == nil {
			return n.Kept == nil && !n.KeepsOrder() && n.Op.GetMap() == nil && n.Op.GetLiteral() == nil
		}
		chunk := n.Source.Chunk()
		return n.Size() == x.Size() && (n.ColumnMajor || chunk != nil && leastChunks*parts*chunk[0] > n.Shape[0])
	})
}

// A rowPart is a run of rows, and the positions that lie in it.
type rowPart struct {
	first     int
	positions []int64
	// starts has, for each chunk of those, where it begins among all the positions.
	starts []int
}

// dealToParts gives the parts that have any positions, and for each position its slot: its part in the high half, and its place there in the low one.
func dealToParts(positions []int64, length, rows, chunk int) (parts []*rowPart, slots []int64) {
	turns := make([]int64, calls.CeilDiv(length, rows)) // each one's number, from 1
	slots = make([]int64, len(positions))
	for i, position := range positions {
		turn := &turns[int(position)/rows]
		if *turn == 0 {
			parts = append(parts, &rowPart{first: int(position) / rows * rows, starts: []int{0}})
			*turn = int64(len(parts))
		}
		p := parts[*turn-1]
		if len(p.positions) == len(p.starts)*chunk {
			p.starts = append(p.starts, i)
		}
		slots[i], p.positions = (*turn-1)<<32|int64(len(p.positions)), append(p.positions, position)
	}
	return parts, slots
}
