package ops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Scan is "cumsum", "cumprod", their "nan" forms, "cummax", "cummin", "cumfmax" or "cumfmin" along an axis. A dtype of 0 is NumPy's choice.
func Scan(name string, x *Node, axis int, dtype tiles.DType) *Node {
	x = AtLeast(Strong(x), 1)
	axis = Axis(axis, x.Rank())
	plain, skipNaN := strings.CutPrefix(name, "nan")
	switch plain {
	case "cumsum", "cumprod":
		dtype = cmp.Or(dtype, accumulator(x.DType))
	case "cummax", "cummin", "cumfmax", "cumfmin":
		dtype = cmp.Or(dtype, x.DType)
	default:
		graph.Fail(tiles.ErrValue, "there is no scan %q", name)
	}
	op := strings.TrimPrefix(plain, "cum")
	x = reduction{skipNaN: skipNaN && IsInexact(x.DType)}.withoutNaN(x, identity(op, x.DType))
	along := func(op string, x *Node) *Node {
		if x.Size() == 0 || x.Shape[axis] == 1 {
			return x
		}
		return graph.Composite("cum"+op, fmt.Sprint(axis), x.DType, x.Shape, []*Node{x}, func(e graph.Expander, args []*Node) *Node {
			return scan(e, native(op, args[0].DType), args[0], axis)
		})
	}
	if x = Cast(x, dtype); dtype.IsTime() {
		return foldTimes(op, x, along)
	}
	return Cast(along(op, Cast(x, Widened(dtype))), dtype)
}

// scan starts each chunk of a long axis from the total of the chunks before it.
func scan(e graph.Expander, op string, x *Node, axis int) *Node {
	chunk := min(chunkLength(e, x, axis), x.Shape[axis])
	if width := graph.Count(x.Shape[axis+1:]); width > 1 || chunk < x.Shape[axis] {
		// A block holds a whole chunk, so a long one would leave it short rows, or outgrow the cache.
		chunk = min(chunk, max(256, (16<<10)/width))
	}
	call := calls.Builtin("scan", axis, chunk)
	call.Data = []byte(op)
	hints := graph.Hints{Align: calls.With(calls.Ones(x.Rank()), axis, chunk), Cost: 3}
	chunks := calls.CeilDiv(x.Shape[axis], chunk)
	if chunks == 1 {
		return graph.Call(call, x.DType, x.Shape, hints, calls.Aligned(x))
	}
	first := Full(identity(op, x.DType), calls.With(x.Shape, axis, 1))
	carries := Concatenate([]*Node{first, runningTotals(e, op, x, axis, chunk, chunks-1)}, axis)
	own := graph.Along(axis)
	own.Divisor = chunk
	return graph.Call(call, x.DType, x.Shape, hints, calls.Aligned(x), calls.AlignedBut(graph.Hinted("carry", carries, graph.Hints{Stored: true}), axis, own))
}

// runningTotals reduces x from its start to the end of each of a number of chunks. The chunks are
// reduced to states, since one's own total may overflow where no running total does.
func runningTotals(e graph.Expander, op string, x *Node, axis, chunk, count int) *Node {
	words, err := tiles.StateWords(&messages.Reduce{Op: op, Element: messages.DType(x.DType)})
	graph.Check(err)
	s := states{op, x.DType}
	shape := calls.With(x.Shape, axis, count)
	split := graph.Arg{Node: graph.Reshape(Range(x, axis, 0, count*chunk), slices.Insert(slices.Clone(shape), axis+1, chunk))}
	split.Spans = calls.With(graph.Same(x.Rank() + 2)[1:], axis+1, graph.Fixed(0, chunk))
	hints := graph.Hints{Align: calls.With(calls.Ones(x.Rank()+2), 0, words), Cost: float64(chunk) / float64(words)}
	hints.Tile = calls.With(make([]int, x.Rank()+2), axis+1, max(chunkLength(e, x, axis)/chunk, 1))
	each := graph.Call(s.call("start_states", axis+1), tiles.Uint64, slices.Insert(slices.Concat([]int{words}, shape), axis+2, 1), hints, split)
	running := s.running(e, Squeeze(each, []int{axis + 2}), axis+1)
	return graph.Call(s.call("finish_states"), x.DType, shape, graph.Hints{},
		graph.Arg{Node: running, Spans: append(graph.All([]int{words}), graph.Same(x.Rank())...)})
}

// states are those of a reduction of some elements. Their words lie along the first axis.
type states struct {
	op      string
	element tiles.DType
}

func (s states) call(name string, ints ...int) *messages.Call {
	call := calls.Builtin(name, append([]int{int(s.element)}, ints...)...)
	call.Data = []byte(s.op)
	return call
}

// running merges each state with all that come before it along an axis.
func (s states) running(e graph.Expander, x *Node, axis int) *Node {
	length := x.Shape[axis]
	group := min(max(chunkLength(e, x, axis)/x.Shape[0], 2), length)
	hints := graph.Hints{Align: calls.With(calls.With(calls.Ones(x.Rank()), 0, x.Shape[0]), axis, group), Cost: 8, Stored: true}
	within := graph.Call(s.call("run_states", axis, group), x.DType, x.Shape, hints, calls.Aligned(x))
	if group == length {
		return within
	}
	ends := graph.View("slice", within, calls.With(x.Shape, axis, (length-1)/group), calls.With(graph.Same(x.Rank()), axis, graph.Window(axis, group, group-1, group)))
	rest, own := Range(x, axis, group, length), graph.Along(axis)
	own.Divisor = group
	later := graph.Call(s.call("run_states", axis, group), x.DType, rest.Shape, hints, calls.Aligned(rest), calls.AlignedBut(s.running(e, ends, axis), axis, own))
	return Concatenate([]*Node{Range(within, axis, 0, group), later}, axis)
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
