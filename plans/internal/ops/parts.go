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

// Each of fewParts may look through all the positions, if a row has up to shortRow bytes.
const fewParts, shortRow = 4, 32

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
	return 2*count >= x.Shape[0] || count > fewPositions || isPickedWhereItLies(x, count)
}

// isPickedWhereItLies reports whether the workers have x, and so many picks would read all its tiles anyway.
func isPickedWhereItLies(x *Node, count int) bool {
	const manyPicks = 4 << 10
	return count > manyPicks && x.OrderedBehind().Kept != nil
}

// takeInParts takes rows of an array that is a few times what a task can hold. A job for each part keeps the rows
// that are wanted of it, in the order in which they are wanted. One more pass then reads those side by side.
func takeInParts(e graph.Expander, x *Node, positions []int64, rows int) *Node {
	const chunksPerTile = 32
	column := func(values []int64) *Node {
		return alongAxis(graph.FromDense(tiles.Wrap(values, len(values))), 0, x.Rank())
	}
	x = readyForParts(e, x, rows)
	partTile := max(tileRows(e, x)/calls.CeilDiv(x.Shape[0], rows), 1)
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

// isSought reports whether x has rows so short, and parts so few, that to seek every position in each part costs less than to deal them.
func isSought(e graph.Expander, x *Node) bool {
	return x.Bytes() <= shortRow*x.Shape[0] && x.Bytes() > pickedBytes(e) && x.Bytes() <= fewParts*pickedBytes(e) && tileRows(e, x) > 0
}

// seekInParts has a job for each part, which takes the rows that lie there, and the nearest one for any other position.
func seekInParts(e graph.Expander, x, positions *Node) (taken *Node) {
	rows := pickedBytes(e) / (x.Bytes() / x.Shape[0])
	x, positions = readyForParts(e, x, rows), alongAxis(e.Keep(positions)[0], 0, x.Rank())
	for lo := 0; lo < x.Shape[0]; lo += rows {
		hi := min(lo+rows, x.Shape[0])
		own := gatherCall(x, Apply("maximum", Apply("minimum", positions, Int(hi-1)), Int(lo)), 0, graph.Fixed(lo, hi), graph.Hints{})
		if taken != nil {
			own = Where(Apply("less", positions, Int(lo)), e.Keep(taken)[0], own)
		}
		taken = own
	}
	return taken
}

func tileRows(e graph.Expander, x *Node) int { return e.TileBytes() / (x.Bytes() / x.Shape[0]) }

// readyForParts keeps x, unless it can be read so many rows at a time.
func readyForParts(e graph.Expander, x *Node, rows int) *Node {
	if isReadByParts(x, calls.CeilDiv(x.Shape[0], rows)) {
		return x
	}
	return e.Keep(graph.Hinted("rows", x, graph.Hints{Tile: calls.With(x.Shape, 0, tileRows(e, x))}))[0]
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
