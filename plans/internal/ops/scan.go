package ops

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Scan is "cumsum", "cumprod", their "nan" forms, "cummax" or "cummin" along an axis. A dtype of 0 is NumPy's choice.
func Scan(name string, x *Node, axis int, dtype tiles.DType) *Node {
	x = AtLeast(Strong(x), 1)
	axis = Axis(axis, x.Rank())
	plain, skipNaN := strings.CutPrefix(name, "nan")
	switch plain {
	case "cumsum", "cumprod":
		dtype = cmp.Or(dtype, accumulator(x.DType))
	case "cummax", "cummin":
		dtype = cmp.Or(dtype, x.DType)
	default:
		graph.Fail(tiles.ErrValue, "there is no scan %q", name)
	}
	op := strings.TrimPrefix(plain, "cum")
	x = reduction{skipNaN: skipNaN && isFloat(x.DType)}.withoutNaN(x, identity(op, x.DType))
	x = Cast(Cast(x, dtype), Widened(dtype))
	if x.Size() > 0 && x.Shape[axis] > 1 {
		x = graph.Composite(plain, fmt.Sprint(axis), x.DType, x.Shape, []*Node{x}, func(e graph.Expander, args []*Node) *Node {
			return scan(e, native(op, dtype), args[0], axis)
		})
	}
	return Cast(x, dtype)
}

// scan starts each chunk of a long axis from the scanned totals of the chunks before it.
func scan(e graph.Expander, op string, x *Node, axis int) *Node {
	chunk := min(chunkLength(e, x, axis), x.Shape[axis])
	call := calls.Builtin("scan", axis, chunk)
	call.Data = []byte(op)
	hints := graph.Hints{Align: calls.With(calls.Ones(x.Rank()), axis, chunk), Cost: 3}
	chunks := calls.CeilDiv(x.Shape[axis], chunk)
	if chunks == 1 {
		return graph.Call(call, x.DType, x.Shape, hints, calls.Aligned(x))
	}
	carries := scan(e, op, chunkTotals(op, x, axis, chunk, chunks-1), axis)
	carries = Concatenate([]*Node{Full(identity(op, x.DType), calls.With(x.Shape, axis, 1)), carries}, axis)
	own := graph.Along(axis)
	own.Divisor = chunk
	return graph.Call(call, x.DType, x.Shape, hints, calls.Aligned(x), calls.AlignedBut(graph.Hinted("carry", carries, graph.Hints{Stored: true}), axis, own))
}

// Diff takes differences of neighbours along an axis, a number of times.
func Diff(x *Node, times, axis int) *Node {
	switch {
	case times == 0:
		return x
	case times < 0:
		graph.Fail(tiles.ErrValue, "order must be non-negative but got %d", times)
	case x.Rank() == 0:
		graph.Fail(tiles.ErrValue, "diff requires input that is at least one dimensional")
	}
	axis = Axis(axis, x.Rank())
	if times >= x.Shape[axis] {
		return Range(x, axis, 0, 0)
	}
	difference := "subtract"
	if x.DType == tiles.Bool {
		difference = "not_equal"
	}
	for range times {
		length := x.Shape[axis]
		x = Apply(difference, Range(x, axis, 1, length), Range(x, axis, 0, length-1))
	}
	return x
}
