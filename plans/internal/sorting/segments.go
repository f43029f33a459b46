package sorting

import (
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// segmentFolds has the reduction that repeats each ufunc.
var segmentFolds = map[string]string{"add": "sum", "multiply": "prod", "maximum": "max", "minimum": "min", "fmax": "nanmax", "fmin": "nanmin"}

// ReduceAt is NumPy's ufunc.reduceat: a reduction from each of some starts along an axis, up to the next.
func ReduceAt(ufunc string, x, starts *node, axis int) *node {
	fold, known := segmentFolds[ufunc]
	switch kind := starts.DType.Kind(); {
	case !known:
		graph.Fail(tiles.ErrValue, "segments are reduced by add, multiply, maximum, minimum, fmax or fmin, not %q", ufunc)
	case starts.Rank() != 1:
		graph.Fail(tiles.ErrValue, "the indices of reduceat must be a vector, not of shape %s", graph.ShapeString(starts.Shape))
	case kind != 'i' && kind != 'u' && kind != 'b':
		graph.Fail(tiles.ErrType, "Cannot cast array data from dtype('%v') to dtype('int64') according to the rule 'safe'", starts.DType)
	}
	axis = ops.Axis(axis, x.Rank())
	dtype := ops.Reduce(fold, ops.Zeros(x.DType, []int{1}), ops.ReduceOptions{}).DType
	x, starts = ops.Cast(ops.SwapAxes(x, 0, axis), ops.Widened(dtype)), ops.Cast(starts, tiles.Int64)
	shape := calls.With(x.Shape, 0, starts.Size())
	if graph.Count(shape) == 0 {
		return ops.SwapAxes(ops.Zeros(dtype, shape), 0, axis)
	}
	// A negative start does not count from the end.
	starts = ops.CheckedIndices(ops.Where(ops.Apply("less", starts, ops.Int(0)), ops.Sub(starts, ops.Int(x.Shape[0])), starts), axis, x.Shape[0])
	totals := graph.Composite("reduceat", ufunc, x.DType, shape, []*node{x, starts}, func(e graph.Expander, args []*node) *node {
		if x, starts := args[0], args[1]; x.Bytes() <= e.TileBytes() && !x.DType.IsTime() {
			return segmentsAtOnce(ufunc, x, starts, shape)
		}
		return segmentsByScatter(ufunc, args[0], args[1])
	})
	return ops.SwapAxes(ops.Cast(totals, dtype), 0, axis)
}

func segmentsAtOnce(ufunc string, x, starts *node, shape []int) *node {
	call := calls.Builtin("segments")
	if call.Data = []byte(segmentFolds[ufunc]); ufunc[0] == 'f' {
		call.Data = []byte(ufunc)
	}
	bounds := ops.Pad(starts, [][2]int{{0, 1}}, "constant", ops.Int(x.Shape[0]))
	return graph.Call(call, x.DType, shape, graph.Hints{Cost: 2 + float64(x.Shape[0])/float64(shape[0])},
		calls.AlignedBut(x, 0, graph.Fixed(0, x.Shape[0])), graph.Arg{Node: bounds, Spans: []graph.Span{graph.Window(0, 1, 0, 2)}})
}

// segmentsByScatter starts each result with its segment's first row, and scatters the others onto it.
func segmentsByScatter(ufunc string, x, starts *node) *node {
	rising := ops.Reduce("all", ops.Apply("greater_equal", ops.Diff(starts, 1, 0), ops.Int(0)), ops.ReduceOptions{})
	starts = ops.Require(starts, rising, "reduceat of an array of more than one tile takes only indices that do not fall")
	at := graph.Iota(x.Shape[0])
	after := SearchSorted(starts, at, true)
	// A position out of range is skipped.
	segment := ops.Where(ops.Apply("equal", after, SearchSorted(starts, at, false)), ops.Sub(after, ops.Int(1)), ops.Int(-1))
	return ops.Scatter(ops.Take(x, starts, 0), segment, x, ufunc)
}
