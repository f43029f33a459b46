package ops

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// A route brings positions to the chunks of an axis that they name, where no task can hold that axis.
//
// It deals each batch of positions into a bucket for each part of the axis. The buckets are padded to one size, so
// that they make an array (groups, batches, fan, room), and regrouping them by part is a change of tiles.
// Where a bucket for each chunk would be a crumb, the parts are longer, and each is a group of the next route.
type route struct {
	// positions has a row for each batch of each group, and is padded with -1.
	positions *Node
	// Each group has count positions.
	groups, count int
	length, chunk int
	// A group's range has fan parts, each of a span.
	fan, span, room int
	// most bounds the places in all the buckets, since padding upon padding could grow with the number of chunks.
	most int
	// held is the places that one task can fill, each with a row and its index.
	held int
	next *route
}

const (
	// mostPadding is how many times a batch's own size its buckets may take.
	mostPadding = 6
	// A further route costs less than the padding of buckets that have fewer rows, or the tasks of those that have fewer bytes.
	bucketRows, bucketBytes = 32, 32 << 10
	leastFan                = 4
)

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
	row, chunk := max(rowBytes(x, 0), 8), heldRows(e, x, 0)/2
	longest, chunks := longestBatch(e, x), calls.CeilDiv(x.Shape[0], chunk)
	crumb := max(min(bucketBytes, e.TileBytes()/16), 1)
	widest := func(batch int) int { return max(min(batch/bucketRows, batch*row/crumb), leastFan) }
	whole := route{groups: 1, count: positions.Size(), length: x.Shape[0], chunk: chunk, fan: chunks, span: chunk, held: e.TaskBytes() / (row + 8)}
	positions = ExpandDims(positions, 0)
	if chunks <= widest(longest/2) {
		if r := whole.inBatches(e, positions, max(longest/2, 2)); r != nil {
			return r
		}
	}
	levels := 1
	for reach := widest(longest); reach < chunks; reach *= widest(longest) {
		levels++
	}
	if levels > 1 {
		whole.fan = int(math.Pow(float64(chunks), 1/float64(levels)))
		for raised(whole.fan, levels) < chunks {
			whole.fan++
		}
		whole.chunk = calls.CeilDiv(whole.length, raised(whole.fan, levels))
		whole.span = whole.chunk * raised(whole.fan, levels-1)
	}
	return whole.inBatches(e, positions, longest)
}

// waysToMix interleaves positions so finely that each batch of a route has some from all over. Then
// those that descend, or crowd into another part of the axis from one batch to the next, can be routed.
func waysToMix(e graph.Expander, positions, x *Node) int {
	return calls.CeilDiv(positions.Size(), max(longestBatch(e, x)/8, 1))
}

// interleaved has every so many of x's rows, from the first, and then likewise from the second, and so on. Blanks make those runs equal.
func interleaved(e graph.Expander, x *Node, ways int, blank *Node) *Node {
	run, rest := calls.CeilDiv(x.Shape[0], ways), x.Shape[1:]
	if ways == 1 || run == 1 {
		return x
	}
	grid := Reshape(padRows(ExpandDims(x, 0), run*ways, blank), slices.Concat([]int{run, ways}, rest))
	// A tile of a few of the grid's columns would read all of x.
	rows := chunkLength(e, x, 0)
	grid = graph.Hinted("route", grid, inTiles(grid, min(max(rows/ways, 1), run), min(rows, ways)))
	return Reshape(SwapAxes(grid, 0, 1), slices.Concat([]int{run * ways}, rest))
}

func longestBatch(e graph.Expander, x *Node) int {
	return max(e.TaskBytes()/mostPadding/max(rowBytes(x, 0), 8), 2)
}

func raised(base, exponent int) int { return graph.Count(slices.Repeat([]int{base}, exponent)) }

// inBatches completes a route, given a row of positions for each group.
func (r route) inBatches(e graph.Expander, positions *Node, batch int) *route {
	longest := batch
	batch = min(batch, r.count)
	r.room = batch
	r.positions = Reshape(padRows(positions, calls.CeilDiv(r.count, batch)*batch, Int(-1)), []int{-1, batch})
	if r.groups > 1 {
		r.positions = e.Keep(graph.Hinted("route", r.positions, graph.Hints{Tile: []int{1, batch}, Stored: true}))[0]
	}
	r.room = max(int(e.Values(Reduce("max", r.call("bucket_sizes"), ReduceOptions{}))[0].Int64(0)), 1)
	if r.groups == 1 {
		// Without a route, each position is sought in every chunk.
		r.most = min(max(calls.CeilDiv(r.length, r.chunk)/4, mostPadding/2), 2*mostPadding) * r.positions.Size()
	}
	if r.fan*r.room > min(mostPadding*longest, r.held) || r.positions.Shape[0]*r.fan*r.room > r.most {
		return nil
	}
	if r.span == r.chunk {
		return &r
	}
	// The next batches are whole buckets, and about equal.
	next, buckets := r, calls.CeilDiv(r.batches(), calls.CeilDiv(r.batches(), max(longest/r.room, 1)))
	next.groups, next.count, next.span = r.groups*r.fan, r.batches()*r.room, r.span/r.fan
	if r.next = next.inBatches(e, r.regrouped(r.dealtPositions(Int(-1))), buckets*r.room); r.next == nil {
		return nil
	}
	return &r
}

// padRows makes the second axis so long.
func padRows(x *Node, length int, blank *Node) *Node {
	return Pad(x, calls.With(make([][2]int, x.Rank()), 1, [2]int{0, length - x.Shape[1]}), "constant", blank)
}

func (r *route) batch() int   { return r.positions.Shape[1] }
func (r *route) batches() int { return r.positions.Shape[0] / r.groups }

// call has an item for each batch of each group.
func (r *route) call(name string, item ...int) *Node {
	items := calls.Batched(calls.Builtin(name, r.length, r.span, r.room, r.fan), tiles.Int64, 1, item, 8, r.positions)
	return graph.Reshape(items, slices.Concat([]int{r.groups, r.batches()}, item))
}

func (r *route) dealtPositions(blank *Node) *Node {
	return r.deal(graph.Reshape(r.positions, []int{r.groups, r.batches() * r.batch()}), blank)
}

// deal puts rows, one for each position of each group, into the buckets. Unless blank is nil, it fills the rest of them.
func (r *route) deal(rows, blank *Node) *Node {
	rest := rows.Shape[2:]
	shape := slices.Concat([]int{r.groups, r.batches(), r.fan, r.room}, rest)
	if rows.IsConst() && blank == nil {
		return Full(graph.Scalar(rows.Constant()), shape)
	}
	rows = graph.Reshape(padRows(rows, r.batches()*r.batch(), nil), slices.Concat([]int{r.groups, r.batches(), 1, r.batch()}, rest))
	sources := alongAxis(r.call("buckets", r.fan, r.room), 0, len(shape))
	dealt := gatherCall(rows, Apply("maximum", sources, Int(0)), 3, graph.Fixed(0, r.batch()), graph.Hints{})
	if blank != nil {
		dealt = Where(Apply("less", sources, Int(0)), blank, dealt)
	}
	return graph.Hinted("route", dealt, inTiles(dealt, 1, 1, r.fan, r.room))
}

// regrouped has a row of all the buckets of each part.
func (r *route) regrouped(buckets *Node) *Node {
	return graph.Reshape(SwapAxes(buckets, 1, 2), slices.Concat([]int{r.groups * r.fan, r.batches() * r.room}, buckets.Shape[4:]))
}

// inTiles stores an array like x in tiles of some leading lengths. The planner changes them to those that readers want.
func inTiles(x *Node, lengths ...int) graph.Hints {
	return graph.Hints{Tile: append(lengths, rowTile(x, len(lengths)-1)...), Stored: true}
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

// take is the rows of x that the positions name. Its leading axes count groups, batches and positions, and some are padding.
// They are not merged, since that would cost a copy.
func (r *route) take(x *Node) *Node {
	rest, slots := x.Shape[1:], r.call("slots", r.batch())
	var answers *Node
	if next := r.next; next == nil {
		answers = r.answers(x)
	} else {
		buckets, rows := next.batch()/r.room, next.take(x)
		rows = Range(Reshape(rows, slices.Concat([]int{next.groups, -1, next.batch()}, rest)), 1, 0, next.batches())
		answers = MoveAxis(graph.Reshape(rows, slices.Concat([]int{r.groups, r.fan, next.batches(), buckets, r.room}, rest)), 1, 3)
		slots = padRows(slots, next.batches()*buckets, nil)
	}
	batches := slices.DeleteFunc(slices.Clone(answers.Shape[:answers.Rank()-len(rest)-2]), func(length int) bool { return length == 1 })
	answers = graph.Reshape(answers, slices.Concat(batches, []int{r.fan * r.room}, rest))
	slots = graph.Reshape(slots, slices.Concat(batches, []int{r.batch()}, calls.Ones(len(rest))))
	return gatherCall(answers, slots, len(batches), graph.Fixed(0, r.fan*r.room), inTiles(answers, append(calls.Ones(len(batches)), r.batch())...))
}

// answers fills the last route's buckets with the rows that they name.
func (r *route) answers(x *Node) *Node {
	// A task fills about twice the chunk's size. Each place has a position too, which may be larger than its row.
	chunks, places := r.groups*r.fan, 2*r.chunk*min(rowBytes(x, 0), 8)/8
	if r.length <= (chunks-1)*r.chunk {
		x = Pad(x, calls.With(make([][2]int, x.Rank()), 0, [2]int{0, chunks*r.chunk - r.length}), "constant", nil)
	}
	x = ExpandDims(graph.Hinted("chunks", x, graph.Hints{Tile: append([]int{r.chunk}, rowTile(x, 0)...)}), 0, 1, 2)
	first := graph.Reshape(Mul(graph.Iota(chunks), Int(r.chunk)), []int{r.groups, 1, r.fan, 1})
	wanted := alongAxis(Apply("maximum", r.dealtPositions(Int(0)), first), 0, x.Rank())
	own := graph.Span{Terms: []graph.Term{{Axis: 0, Step: r.fan * r.chunk}, {Axis: 2, Step: r.chunk}}, Hi: r.chunk}
	hints := inTiles(x, 1, min(r.batches(), max(r.fan, places/r.room)), 1, r.room)
	hints.Align = append(calls.Ones(4), rowTile(x, 3)...)
	return gatherCall(x, wanted, 3, own, hints)
}

// byChunk has a row for each chunk, of the rows that its positions bring there. Unless blank is nil, it fills the rest.
func (r *route) byChunk(rows, blank *Node) *Node {
	chunks := calls.CeilDiv(r.length, r.chunk)
	for rows = ExpandDims(rows, 0); r != nil; r = r.next {
		rows = r.regrouped(r.deal(rows, blank))
	}
	return Range(rows, 0, 0, chunks)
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
