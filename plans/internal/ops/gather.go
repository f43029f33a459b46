package ops

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// CheckedIndices is indices as int64, counted from the start of an axis.
// One that is out of bounds fails now if it is known, and otherwise when it is evaluated.
func CheckedIndices(indices *Node, axis, length int) *Node {
	if IsInexact(indices.DType) {
		graph.Fail(tiles.ErrType, "Cannot cast array data from dtype('%v') to dtype('int64') to use it as indices", indices.DType)
	}
	if indices.Size() == 0 {
		return Zeros(tiles.Int64, indices.Shape)
	}
	if known := Constant(indices); known != nil {
		return Full(Int(checkIndex(known, 0, axis, length)), indices.Shape)
	}
	if length == 0 {
		graph.Fail(tiles.ErrIndex, "every index is out of bounds for axis %d with size 0", axis)
	}
	if literal := indices.Op.GetLiteral(); literal != nil {
		known := tiles.WrapBytes(indices.DType, literal.GetData(), indices.Size())
		positions := make([]int, known.Size())
		for i := range positions {
			positions[i] = checkIndex(known, i, axis, length)
		}
		return graph.Reshape(Ints(positions), indices.Shape)
	}
	if isIota(indices) && indices.Size() <= length {
		return indices
	}
	return graph.Call(calls.Builtin("check_index", axis, length), tiles.Int64, indices.Shape, graph.Hints{},
		calls.Aligned(Cast(indices, tiles.Int64)))
}

func isIota(x *Node) bool {
	return x.Op.GetCall().GetName() == "iota" && x.Op.GetCall().GetVersion() == ""
}

// Take picks along one axis, which the axes of the indices replace.
func Take(x, indices *Node, axis int) *Node {
	axis = Axis(axis, x.Rank())
	return TakeWithin(x, CheckedIndices(indices, axis, x.Shape[axis]), axis)
}

// TakeAlongAxis picks along one axis, with indices of x's rank that broadcast against its other axes.
func TakeAlongAxis(x, indices *Node, axis int) *Node {
	if !isInteger(indices.DType) {
		graph.Fail(tiles.ErrIndex, "`indices` must be an integer array")
	}
	if indices.Rank() != x.Rank() {
		graph.Fail(tiles.ErrValue, "`indices` and `arr` must have the same number of dimensions")
	}
	axis = Axis(axis, x.Rank())
	var shape []int
	if graph.Catch(func() { shape = gatheredShape(x, indices, axis) }) != nil {
		graph.Fail(tiles.ErrIndex, "shape mismatch: indices of shape %s do not fit an array of shape %s along axis %d",
			graph.ShapeString(indices.Shape), graph.ShapeString(x.Shape), axis)
	}
	if graph.Count(shape) == 0 {
		return Zeros(x.DType, shape)
	}
	args := []*Node{x, CheckedIndices(indices, axis, x.Shape[axis])}
	return graph.Composite("take_along_axis", fmt.Sprint(axis), x.DType, shape, args, func(e graph.Expander, args []*Node) *Node {
		return gatherAnywhere(e, args[0], args[1], axis)
	})
}

func gatheredShape(x, positions *Node, axis int) []int {
	return graph.BroadcastShape(&Node{Shape: calls.With(x.Shape, axis, 1)}, positions)
}

// TakeWithin is Take for int64 positions that are in range.
func TakeWithin(x, positions *Node, axis int) *Node {
	shape := slices.Concat(x.Shape[:axis], positions.Shape, x.Shape[axis+1:])
	if graph.Count(shape) == 0 {
		return Zeros(x.DType, shape)
	}
	if isIota(x) {
		return positions
	}
	if axis == 0 && isIdentity(x) {
		return Cast(Apply("equal", ExpandDims(positions, -1), graph.Iota(x.Shape[0])), x.DType)
	}
	return graph.Composite("take", fmt.Sprint(axis), x.DType, shape, []*Node{x, positions}, func(e graph.Expander, args []*Node) *Node {
		x, positions := args[0], args[1]
		if mayTakeRuns(e, x, positions, axis) && x.Kept == nil {
			var known *tiles.Dense
			positions, known = listed(e, positions)
			if rows := takeRuns(e, x, runsAt(known), axis); rows != nil {
				return graph.Reshape(rows, shape)
			}
		}
		if axis == 0 && isSought(e, x) && isPickedWhereItLies(x, positions.Size()) && positions.Size() <= mostDealt {
			return graph.Reshape(seekInParts(e, x, Ravel(positions)), shape)
		}
		if rows := partRows(e, x, positions.Size()); axis == 0 && rows > 0 && isWorthHolding(x, positions.Size()) {
			if known := tiles.Values[int64](e.Values(positions)[0]); !slices.IsSorted(known) {
				return graph.Reshape(takeInParts(e, x, known, rows), shape)
			}
		}
		// A few rows of many are not worth making all the others.
		if length := x.Shape[axis]; length > heldRows(e, x, axis) || (length > 4*chunkLength(e, x, axis) && positions.Size() < min(length/64, fewPositions)) {
			return graph.Reshape(takeFromLarge(e, x, Ravel(positions), axis), shape)
		}
		if axis == 0 && x.Bytes() > e.TileBytes() {
			return graph.Reshape(gatherAnywhere(e, x, alongAxis(Ravel(positions), 0, x.Rank()), 0), shape)
		}
		// The positions keep their axes, for which x gains some of length 1.
		positions = AtLeast(positions, 1)
		x = ExpandDims(x, interval(axis+1, axis+positions.Rank())...)
		return graph.Reshape(gatherAnywhere(e, x, alongAxis(positions, axis, x.Rank()), axis), shape)
	})
}

// isIdentity reports whether x is what Eye makes, whose rows are known without it.
func isIdentity(x *Node) bool {
	if x.Rank() != 2 || x.Shape[0] != x.Shape[1] {
		return false
	}
	eye := Eye(x.DType, x.Shape[0], x.Shape[0], 0)
	return x.Depth == eye.Depth && graph.HashOf(x) == graph.HashOf(eye)
}

// alongAxis surrounds x's axes by others of length 1, so that they begin at axis.
func alongAxis(x *Node, axis, rank int) *Node {
	return graph.Reshape(x, slices.Concat(calls.Ones(axis), x.Shape, calls.Ones(rank-axis-x.Rank())))
}

// gatherCall reads x along axis through a span, at positions of x's rank.
func gatherCall(x, positions *Node, axis int, span graph.Span, hints graph.Hints, params ...int) *Node {
	shape := gatheredShape(x, positions, axis)
	source := graph.Arg{Node: x, Spans: calls.With(graph.Broadcasting(x.Shape, shape), axis, span)}
	call := calls.Builtin("gather", append([]int{axis}, params...)...)
	if hints.Cost, hints.Piecewise = 4, picksRows(positions, axis); hints.Piecewise {
		call = calls.Builtin("take_rows")
	}
	return graph.Call(call, x.DType, shape, hints, source, graph.Arg{Node: positions, Spans: graph.Broadcasting(positions.Shape, shape)})
}

func picksRows(positions *Node, axis int) bool {
	return axis == 0 && positions.Size() == positions.Shape[0]
}

// gatherAnywhere assumes nothing about the positions. If a task cannot read the whole axis, each
// chunk of it answers the positions that it holds, and a reduction drops the other chunks' blanks.
func gatherAnywhere(e graph.Expander, x, positions *Node, axis int) *Node {
	length, chunk, tile := x.Shape[axis], max(e.TaskBytes()/2/x.DType.Size(), 1), make([]int, x.Rank())
	if graph.Count(positions.Shape[axis+1:]) == 1 {
		chunk = heldRows(e, x, axis)
		copy(tile[axis+1:], rowTile(x, axis))
	}
	if length > chunk && x.DType.IsComplex() { // no complex number is a blank that every other displaces
		return Partwise(x, func(part *Node) *Node { return gatherAnywhere(e, part, positions, axis) })
	}
	if length > chunk && x.DType.IsTime() {
		return relabel(gatherAnywhere(e, counts(x), positions, axis), x.DType)
	}
	held := picksRows(positions, axis) && x.Bytes() <= pickedBytes(e)
	if held && isWorthJoining(e, x, positions.Size()) {
		return gatherCall(graph.Hinted("joined", x, graph.Hints{Tile: x.Shape, Stored: true}), positions, axis, graph.Fixed(0, length), graph.Hints{})
	}
	if tile[axis] = min(length, chunk); length*rowBytes(x, axis) > e.TileBytes() && !held || length > chunk {
		// Every block reads all of a chunk, which would else be copied from its tiles each time.
		x = graph.Hinted("chunks", x, graph.Hints{Tile: tile, Stored: true})
	}
	if length <= chunk {
		return gatherCall(x, positions, axis, graph.Fixed(0, length), graph.Hints{})
	}
	t, op := Widened(x.DType), "max"
	if isFloat(t) {
		op = "fmax"
	}
	blank, _ := identity(op, t).ConstBits()
	stacked := graph.Broadcast(positions, slices.Concat([]int{calls.CeilDiv(length, chunk)}, positions.Shape))
	answers := gatherCall(ExpandDims(Cast(x, t), 0), stacked, axis+1, graph.Window(0, chunk, 0, chunk), graph.Hints{}, chunk, int(blank))
	return Cast(Squeeze(graph.Reduce(op, answers, []int{0}), []int{0}), x.DType)
}

// isWorthJoining reports whether to copy x into one tile costs less than to find the tile of each of some picks.
func isWorthJoining(e graph.Expander, x *Node, picks int) bool {
	const findingBytes, mostTiles, oneTile = 8, 4, 256 << 10
	return x.Bytes() > oneTile && x.Bytes() <= min(findingBytes*picks/2, mostTiles*e.TileBytes())
}

// chunkLength is how much of an axis fills a tile, together with a run of the later axes that is long enough to read well.
func chunkLength(e graph.Expander, x *Node, axis int) int {
	run := min(graph.Count(x.Shape[axis+1:]), graph.LongRun) * max(x.DType.Size(), 4)
	return max(e.TileBytes()/max(run, 1), 2)
}

// takeFromLarge reads each chunk of x once, for a vector of positions that
// are few enough to be sorted while planning, or ascend, or spread evenly.
func takeFromLarge(e graph.Expander, x, positions *Node, axis int) *Node {
	chunk, count := chunkLength(e, x, axis), positions.Size()
	if count <= min(e.TaskBytes()/16, fewPositions) {
		return takeFew(e, x, tiles.Values[int64](e.Values(positions)[0]), axis, chunk)
	}
	if starts := ChunkStarts(e, positions, x.Shape[axis], chunk); starts != nil {
		return takeAscending(x, positions, axis, chunk, starts)
	}
	return takeMany(e, x, positions, axis)
}

// takeMany routes a vector of positions if it must and can.
func takeMany(e graph.Expander, x, positions *Node, axis int) *Node {
	if axis == 0 && isSought(e, x) {
		return seekInParts(e, x, positions)
	}
	if rows := MoveAxis(x, axis, 0); x.Shape[axis] > heldRows(e, x, axis) {
		for _, ways := range slices.Compact([]int{1, waysToMix(e, positions, rows)}) {
			mixed := interleaved(e, positions, ways, Int(-1))
			if r := planRoute(e, mixed, rows); r != nil {
				rows = Range(Reshape(r.take(rows), calls.With(rows.Shape, 0, -1)), 0, 0, mixed.Size())
				return MoveAxis(Range(interleaved(e, rows, mixed.Size()/ways, nil), 0, 0, positions.Size()), 0, axis)
			}
		}
	}
	return gatherAnywhere(e, x, alongAxis(positions, axis, x.Rank()), axis)
}

// fewPositions is the most that are worth sorting on one thread.
const fewPositions = 1 << 18

// takeFew reads each distinct position once, in order, and then arranges them.
func takeFew(e graph.Expander, x *Node, positions []int64, axis, chunk int) *Node {
	distinct := slices.Compact(slices.Sorted(slices.Values(positions)))
	if slices.IsSorted(positions) {
		distinct = positions
	}
	counts := make([]int64, calls.CeilDiv(x.Shape[axis], chunk))
	for _, p := range distinct {
		counts[int(p)/chunk]++
	}
	rows := takeAscending(x, graph.FromDense(tiles.Wrap(distinct, len(distinct))), axis, chunk, offsets(counts))
	if slices.IsSorted(positions) {
		return rows
	}
	order := make([]int64, len(positions))
	for i, p := range positions {
		at, _ := slices.BinarySearch(distinct, p)
		order[i] = int64(at)
	}
	if part := partRows(e, rows, len(order)); axis == 0 && part > 0 {
		return takeInParts(e, rows, order, part)
	}
	return takeMany(e, rows, graph.FromDense(tiles.Wrap(order, len(order))), axis)
}

// takeAscending gathers positions of which those from starts[c] up to starts[c+1] lie in chunk c.
func takeAscending(x, positions *Node, axis, chunk int, starts []int) *Node {
	span, hints := ByChunk(x, axis, chunk, starts)
	return gatherCall(x, alongAxis(positions, axis, x.Rank()), axis, span, hints)
}

// ByChunk reads chunk c of x for the indices from starts[c] up to starts[c+1],
// and cuts the reader so that a tile reads one chunk and is no longer than it.
func ByChunk(x *Node, axis, chunk int, starts []int) (graph.Span, graph.Hints) {
	span := graph.Along(axis)
	span.Chunk, span.Cuts = chunk, starts
	var cuts []int
	for c, end := range starts[1:] {
		for at := starts[c]; at < end; at += chunk {
			cuts = append(cuts, at)
		}
	}
	cuts = append(cuts, starts[len(starts)-1])
	return span, graph.Hints{Cuts: calls.With(make([][]int, x.Rank()), axis, cuts), Stored: true}
}

// offsets gives where each of some consecutive runs begins, and where the last ends.
func offsets(counts []int64) []int {
	starts := make([]int, len(counts)+1)
	for i, count := range counts {
		starts[i+1] = starts[i] + int(count)
	}
	return starts
}
