package ops

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// combiners gives the reduction that merges the updates of each ufunc.
var combiners = map[string]string{
	"add": "sum", "subtract": "sum", "multiply": "prod", "maximum": "max", "minimum": "min", "fmax": "fmax", "fmin": "fmin",
}

// Scatter updates row positions[i] of x by row i of values, for each i, and skips int64 positions
// that are out of range. The ufunc combines updates with x; if it is empty the last one wins.
func Scatter(x, positions, values *Node, ufunc string) *Node {
	if x.Size() == 0 || positions.Size() == 0 {
		return x
	}
	if ufunc != "" {
		t := Widened(Apply(ufunc, Zeros(x.DType, nil), Zeros(values.DType, nil)).DType)
		return combine(ufunc, x, ScatterReduce(combiners[ufunc], positions, Cast(values, t), x.Shape[0]))
	}
	const mostRuns = 8
	args := []*Node{x, positions, values}
	return graph.Composite("put", "", x.DType, x.Shape, args, func(e graph.Expander, args []*Node) *Node {
		x, positions, values := args[0], args[1], args[2]
		if isPickedQuickly(e, values, x.Shape[0]) {
			return byLastWriters(x, positions, values, Int(0))
		}
		// A few runs of updates follow one another.
		u, run := groupUpdates(e, positions, values, x.Shape[0]), updatesPerTask(e, values)
		if u.count() <= run || u.count() <= mostRuns*run && !u.isCrowded {
			for first := 0; first < u.count(); first += run {
				reads := u.reads(0, graph.Fixed(first, min(first+run, u.count())))
				x = graph.Call(calls.Builtin("put"), x.DType, x.Shape, graph.Hints{Stored: true, Tile: u.tile}, reads[0], reads[1], calls.Aligned(x))
			}
			return x
		}
		// The other rows pick from all over, since picks that crowd together cannot be routed.
		stride := int(float64(positions.Size())/math.Phi) | 1
		return byLastWriters(x, positions, values, Apply("remainder", Mul(graph.Iota(x.Shape[0]), Int(stride)), Int(positions.Size())))
	})
}

// isPickedQuickly reports whether many long rows are better picked by the rows of an axis than sent to them.
func isPickedQuickly(e graph.Expander, values *Node, length int) bool {
	const longRow = 128
	row := rowBytes(values, 0)
	if row < longRow || length <= chunkLength(e, values, 0) || areFewUpdates(e, values) {
		return false
	}
	return values.IsConst() || values.Bytes() <= pickedBytes(e) || partRows(e, values, length) > 0
}

// areFewUpdates reports whether it costs a tile little to look through all the updates.
func areFewUpdates(e graph.Expander, values *Node) bool {
	return values.Shape[0] <= chunkLength(e, values, 0)/8
}

// byLastWriters has each row of x pick the last update that names it. A row that has none picks an idle one, and drops it.
func byLastWriters(x, positions, values, idle *Node) *Node {
	last := ScatterReduce("max", positions, graph.Iota(positions.Size()), x.Shape[0])
	named := Apply("greater_equal", last, Int(0))
	written := alongAxis(named, 0, x.Rank())
	if values.IsConst() {
		return Where(written, graph.Scalar(values.Constant()), x)
	}
	return Where(written, TakeWithin(values, Where(named, last, idle), 0), x)
}

// updatesPerTask leaves room for the rows that they change, and for a copy of the updates.
func updatesPerTask(e graph.Expander, values *Node) int {
	if values.IsConst() {
		return max(e.TaskBytes()/3/8, 2)
	}
	return max(e.TaskBytes()/3/(rowBytes(values, 0)+8), 2)
}

// ScatterReduce has length rows, each the reduction of the rows of values whose int64 position
// names it. The op is "sum", "prod", "min", "max", "fmin" or "fmax", and values are not float16.
func ScatterReduce(op string, positions, values *Node, length int) *Node {
	if values.DType.IsTime() {
		return foldTimes(op, values, func(op string, values *Node) *Node { return ScatterReduce(op, positions, values, length) })
	}
	t, shape := values.DType, calls.With(values.Shape, 0, length)
	op = native(op, t)
	if graph.Count(shape) == 0 || positions.Size() == 0 {
		return Full(identity(op, t), shape)
	}
	return graph.Composite("scatter", op, t, shape, []*Node{positions, values}, func(e graph.Expander, args []*Node) *Node {
		u := groupUpdates(e, args[0], args[1], length)
		if u.isCrowded {
			ways := waysToMix(e, args[0], args[1])
			if mixed := groupUpdates(e, interleaved(e, args[0], ways, Int(-1)), interleaved(e, args[1], ways, nil), length); !mixed.isCrowded {
				u = mixed
			}
		}
		// Short runs of updates go side by side, but each costs a partial result.
		run := min(max(chunkLength(e, args[1], 0), 4*u.tile[0]), updatesPerTask(e, args[1]))
		runs := calls.CeilDiv(u.count(), run)
		call := calls.Builtin("scatter", append([]int{run}, words(identity(op, t))...)...)
		call.Data = []byte(op)
		hints := graph.Hints{Stored: true, Tile: append([]int{1}, u.tile...), Cost: 2 * float64(min(run, u.count())) / float64(u.tile[0])}
		partials := graph.Call(call, t, slices.Concat([]int{runs}, shape), hints, u.reads(1, graph.Window(0, run, 0, run))...)
		if runs > 1 {
			partials = graph.Reduce(op, partials, []int{0})
		}
		return graph.Reshape(partials, shape)
	})
}

// words is the bits of a constant, 64 at a time.
func words(x *Node) []int {
	padded := tiles.NewDense(tiles.Int64, calls.CeilDiv(x.DType.Size(), 8))
	copy(padded.Bytes(), x.Constant().Bytes())
	all := make([]int, padded.Size())
	for i := range all {
		all[i] = int(padded.Int64(i))
	}
	return all
}

// updates are positions and values, with a first axis that groups them by the tile that they change.
// If that axis has one index, every tile looks through all of them.
type updates struct {
	positions, values *Node
	tile              []int
	// isCrowded is set if they are for many tiles, and could not be grouped.
	isCrowded bool
}

func (u updates) count() int { return u.positions.Shape[1] }

// reads are the arguments of a call whose rows lie along an axis, and that takes a span of each group.
func (u updates) reads(axis int, span graph.Span) []graph.Arg {
	group := graph.Fixed(0, 1)
	if u.positions.Shape[0] > 1 {
		group = graph.Along(axis)
		group.Divisor = u.tile[0]
	}
	spans := []graph.Span{group, span}
	columns := graph.Same(axis + len(u.tile))[axis+1:]
	return []graph.Arg{{Node: u.positions, Spans: spans}, {Node: u.values, Spans: slices.Concat(spans, columns)}}
}

// groupUpdates spares each tile of a long axis from looking through many updates that are not its own.
func groupUpdates(e graph.Expander, positions, values *Node, length int) updates {
	chunk := min(heldRows(e, values, 0)/2, length)
	u := updates{positions: ExpandDims(positions, 0), values: ExpandDims(values, 0), tile: append([]int{chunk}, rowTile(values, 0)...)}
	if areFewUpdates(e, values) {
		u.tile[0] = min(chunk, chunkLength(e, values, 0))
		return u
	}
	if length <= 2*chunk || rowBytes(values, 0) <= shortRow && length <= fewParts*chunk {
		return u
	}
	if r := planRoute(e, positions, &Node{DType: values.DType, Shape: calls.With(values.Shape, 0, length)}); r != nil {
		u.positions, u.values, u.tile[0] = r.byChunk(positions, Int(-1)), r.byChunk(values, nil), r.chunk
	} else if starts := ChunkStarts(e, positions, length, chunk); starts != nil {
		u.cutAt(starts, positions, values)
	} else {
		u.isCrowded = true
	}
	return u
}

// cutAt groups updates that ascend, of which those from starts[c] up to starts[c+1] are for tile c.
func (u *updates) cutAt(starts []int, positions, values *Node) {
	most := 1
	for c, end := range starts[1:] {
		most = max(most, end-starts[c])
	}
	ends := ExpandDims(Ints(starts[1:]), 1)
	sources := Add(ExpandDims(Ints(starts[:len(starts)-1]), 1), graph.Iota(most))
	ascending := Apply("minimum", sources, Apply("minimum", ends, Int(positions.Size()-1)))
	u.positions = Where(Apply("less", sources, ends), TakeWithin(positions, ascending, 0), Int(-1))
	u.values = TakeWithin(values, ascending, 0)
}

// tally counts each position below length, or sums its weights.
func tally(positions, weights *Node, length int) *Node {
	const manyBins = 1 << 16
	if weights != nil {
		return ScatterReduce("sum", positions, weights, length)
	}
	one := Int(1)
	if length > manyBins && positions.Size() <= math.MaxInt32 {
		one = Const(tiles.Int32, 1) // which halves the partial results, where they cost more than the counting
	}
	return Cast(ScatterReduce("sum", positions, Full(one, positions.Shape), length), tiles.Int64)
}
