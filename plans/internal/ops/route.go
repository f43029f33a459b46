package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// A route brings positions to the chunks of an axis that they name, where no task can hold that axis.
//
// It deals each batch of positions into a bucket for each chunk. The buckets are padded to one size, so
// that they make an array (batches, chunks, room), and regrouping them by chunk is a change of tiles.
type route struct {
	// positions has a row for each batch, and is padded with -1.
	positions     *Node
	length, chunk int
	room          int
}

// mostPadding is how many times a batch's own size its buckets may take.
const mostPadding = 3

// rowBytes is the size of a run of x's later axes that is long enough to read well.
func rowBytes(x *Node, axis int) int {
	return max(min(graph.Count(x.Shape[axis+1:]), graph.LongRun)*x.DType.Size(), 1)
}

// heldRows is how much of an axis a task can hold beside its other work.
func heldRows(e graph.Expander, x *Node, axis int) int {
	return max(e.TaskBytes()/2/rowBytes(x, axis), 4)
}

// planRoute routes a vector of positions along x's first axis. It gives nil if they crowd into few buckets.
func planRoute(e graph.Expander, positions, x *Node) *route {
	// With many chunks, only long batches spread evenly over them.
	longest := e.TaskBytes() / mostPadding / max(rowBytes(x, 0), 8)
	if r := routeInBatches(e, positions, x, longest/4); r != nil {
		return r
	}
	return routeInBatches(e, positions, x, longest)
}

func routeInBatches(e graph.Expander, positions, x *Node, batch int) *route {
	batch = min(max(batch, 2), positions.Size())
	padded := Pad(positions, [][2]int{{0, (batch - positions.Size()%batch) % batch}}, "constant", Int(-1))
	r := &route{positions: Reshape(padded, []int{-1, batch}), length: x.Shape[0], chunk: heldRows(e, x, 0) / 2, room: batch}
	r.room = max(int(e.Values(Reduce("max", r.call("bucket_sizes"), ReduceOptions{}))[0].Int64(0)), 1)
	if r.chunks()*r.room > mostPadding*batch {
		return nil
	}
	return r
}

func (r *route) chunks() int { return calls.CeilDiv(r.length, r.chunk) }

func (r *route) call(name string, item ...int) *Node {
	return calls.Batched(calls.Builtin(name, r.length, r.chunk, r.room), tiles.Int64, 1, item, 8, r.positions)
}

// deal puts rows, one for each position, into the buckets. Unless blank is nil, it fills the rest of them.
func (r *route) deal(rows, blank *Node) *Node {
	batches, rest := r.positions.Shape, rows.Shape[1:]
	shape := slices.Concat([]int{batches[0], r.chunks(), r.room}, rest)
	if rows.IsConst() && blank == nil {
		return Full(graph.Scalar(rows.Constant()), shape)
	}
	rows = Pad(rows, calls.With(make([][2]int, rows.Rank()), 0, [2]int{0, graph.Count(batches) - rows.Shape[0]}), "constant", nil)
	rows = graph.Reshape(rows, slices.Concat([]int{batches[0], 1, batches[1]}, rest))
	sources := alongAxis(r.call("buckets", r.chunks(), r.room), 0, len(shape))
	dealt := gatherCall(rows, Apply("maximum", sources, Int(0)), 2, graph.Fixed(0, batches[1]), graph.Hints{})
	if blank != nil {
		dealt = Where(Apply("less", sources, Int(0)), blank, dealt)
	}
	return r.stored(dealt, 1, r.chunks())
}

// stored keeps buckets in tiles of some batches and chunks. The planner changes them to those that readers want.
func (r *route) stored(buckets *Node, batches, chunks int) *Node {
	return graph.Hinted("route", buckets, graph.Hints{Tile: append([]int{batches, chunks, r.room}, rowTile(buckets, 2)...), Stored: true})
}

// rowTile is the part of the axes after one that rowBytes counts.
func rowTile(x *Node, axis int) []int {
	tile, room := slices.Clone(x.Shape[axis+1:]), graph.LongRun
	for i, length := range slices.Backward(tile) {
		tile[i] = min(length, room)
		room /= tile[i]
	}
	return tile
}

// take is the rows of x that the positions name, and after them some for the padding.
func (r *route) take(x *Node) *Node {
	first := alongAxis(Mul(graph.Iota(r.chunks()), Int(r.chunk)), 1, 3)
	wanted := Apply("maximum", r.deal(Ravel(r.positions), Int(0)), first)
	x = graph.Hinted("chunks", x, graph.Hints{Tile: append([]int{r.chunk}, rowTile(x, 0)...)})
	x = ExpandDims(x, 0, 1)
	wholeRows := graph.Hints{Align: append(calls.Ones(3), rowTile(x, 2)...)}
	answers := gatherCall(x, alongAxis(wanted, 0, x.Rank()), 2, graph.Window(1, r.chunk, 0, r.chunk), wholeRows)
	answers = r.stored(answers, min(answers.Shape[0], r.chunks()), 1)
	answers = graph.Reshape(answers, slices.Concat([]int{answers.Shape[0], r.chunks() * r.room}, x.Shape[3:]))
	slots := alongAxis(r.call("slots", r.positions.Shape[1]), 0, answers.Rank())
	hints := graph.Hints{Tile: slices.Concat([]int{1, slots.Shape[1]}, rowTile(answers, 1)), Stored: true}
	rows := gatherCall(answers, slots, 1, graph.Fixed(0, answers.Shape[1]), hints)
	return graph.Reshape(rows, slices.Concat([]int{r.positions.Size()}, x.Shape[3:]))
}

// byChunk is deal, with a row of all the buckets of each chunk.
func (r *route) byChunk(rows, blank *Node) *Node {
	dealt := SwapAxes(r.deal(rows, blank), 0, 1)
	return graph.Reshape(dealt, slices.Concat([]int{r.chunks(), dealt.Shape[1] * r.room}, rows.Shape[1:]))
}

// ChunkStarts gives, if a vector of positions ascends, the index of the first in each chunk of an axis, and else nil.
// A last entry ends the last chunk.
func ChunkStarts(e graph.Expander, positions *Node, length, chunk int) []int {
	chunks, count := calls.CeilDiv(length, chunk), positions.Size()
	owners := Apply("floor_divide", positions, Int(chunk))
	ascending := Reduce("all", Apply("less_equal", Range(owners, 0, 0, count-1), Range(owners, 0, 1, count)), ReduceOptions{})
	known := e.Values(ascending, tally(Add(Apply("maximum", owners, Int(-1)), Int(1)), nil, chunks+1))
	if known[0].Int64(0) == 0 {
		return nil
	}
	return offsets(tiles.Values[int64](known[1]))[1:]
}
