package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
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
	args := []*Node{x, positions, values}
	return graph.Composite("put", "", x.DType, x.Shape, args, func(e graph.Expander, args []*Node) *Node {
		x, positions, values := args[0], args[1], args[2]
		if count := positions.Size(); count <= updatesPerTask(e) {
			all := graph.Fixed(0, count)
			return graph.Call(calls.Builtin("put"), x.DType, x.Shape, graph.Hints{Stored: true},
				calls.AlignedBut(positions, 0, all), calls.AlignedBut(values, 0, all), calls.Aligned(x))
		}
		last := ScatterReduce("max", positions, graph.Iota(positions.Size()), x.Shape[0])
		written := alongAxis(Apply("greater_equal", last, Int(0)), 0, x.Rank())
		if bits, ok := values.ConstBits(); ok {
			return Where(written, graph.Const(x.DType, bits), x)
		}
		return Where(written, takeChecked(values, Apply("maximum", last, Int(0)), 0), x)
	})
}

// updatesPerTask leaves half of what a task may read for other columns and arguments.
func updatesPerTask(e graph.Expander) int { return max(e.TaskBytes()/32, 2) }

// ScatterReduce has length rows, each the reduction of the rows of values whose int64 position
// names it. The op is "sum", "prod", "min", "max", "fmin" or "fmax", and values are not float16.
func ScatterReduce(op string, positions, values *Node, length int) *Node {
	t, shape := values.DType, calls.With(values.Shape, 0, length)
	op = native(op, t)
	if graph.Count(shape) == 0 || positions.Size() == 0 {
		return Full(identity(op, t), shape)
	}
	return graph.Composite("scatter", op, t, shape, []*Node{positions, values}, func(e graph.Expander, args []*Node) *Node {
		positions, values := args[0], args[1]
		// Short chunks run side by side, but each costs a partial result.
		chunk := min(max(chunkLength(e, values, 0), 4*length), updatesPerTask(e))
		chunks := calls.CeilDiv(positions.Size(), chunk)
		updates := graph.Window(0, chunk, 0, chunk)
		spans := calls.With(graph.Same(len(shape) + 1)[1:], 0, updates)
		blank, _ := identity(op, t).ConstBits()
		call := calls.Builtin("scatter", chunk, int(blank))
		call.Data = []byte(op)
		hints := graph.Hints{Stored: true, Tile: calls.With(make([]int, len(shape)+1), 0, 1), Cost: 2 * float64(chunk) / float64(length)}
		partials := graph.Call(call, t, slices.Concat([]int{chunks}, shape), hints,
			calls.AlignedBut(positions, 0, updates), graph.Arg{Node: values, Spans: spans})
		if chunks > 1 {
			partials = graph.Reduce(op, partials, []int{0})
		}
		return graph.Reshape(partials, shape)
	})
}

// tally counts each position below length, or sums its weights.
func tally(positions, weights *Node, length int) *Node {
	if weights == nil {
		weights = Full(Int(1), positions.Shape)
	}
	return ScatterReduce("sum", positions, weights, length)
}
