package expr

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// foreignCost is what another process is taken to spend on each element that it reads or writes.
const foreignCost = 20

// Blockwise is a function that is called once for each block of its result, as one in another process is best called.
//
// Seam: for the Python package.
type Blockwise struct {
	// Call names a function that [tiles.Register] knows. Its data must tell it from every function that gives other values.
	Call  *messages.Call
	Label string
	DType tiles.DType
	Shape []int
	// Cuts has the bounds of the blocks along each axis, from 0 to its length, or nil where the planner may choose them.
	Cuts [][]int
	// Reads says, for each axis of each argument, what a block needs of it.
	Reads [][]BlockRead
}

// BlockRead is what a block needs along one axis of an argument.
//
// Seam: for the Python package.
type BlockRead struct {
	// Axis is the result's axis that this one follows. If it is negative, a block needs the whole.
	Axis int
	// Beyond widens the block's own interval by so many indices before and after it, as far as the argument reaches.
	Beyond [2]int
	// Chunk, above 0, has the n-th block read the n-th interval of this length instead.
	Chunk int
}

// Apply is the function's result.
func (b Blockwise) Apply(args ...Array) Array {
	return op(b.Label, b).of(args, func(x []*node) *node {
		if graph.CheckShape(b.Shape); len(b.Cuts) != len(b.Shape) || len(b.Reads) != len(x) {
			graph.Fail(tiles.ErrValue, "%s needs cuts for each axis, and reads for each argument", b.Label)
		}
		size := graph.Count(b.Shape)
		if size == 0 {
			return ops.Zeros(b.DType, b.Shape)
		}
		hints, given := b.hints(), make([]graph.Arg, len(x))
		for i, arg := range x {
			given[i] = graph.Arg{Node: ops.Strong(arg), Spans: b.spans(arg, b.Reads[i])}
			hints.Cost += foreignCost * float64(arg.Size()) / float64(size)
		}
		return graph.Call(b.Call, b.DType, b.Shape, hints, given...).Named(b.Label)
	})
}

func (b Blockwise) hints() graph.Hints {
	hints := graph.Hints{Stored: true, Cost: foreignCost, Align: slices.Repeat([]int{1}, len(b.Shape))}
	for axis, cuts := range b.Cuts {
		switch {
		case cuts == nil:
		case len(cuts) < 2 || cuts[0] != 0 || cuts[len(cuts)-1] != b.Shape[axis] || !slices.IsSorted(cuts):
			graph.Fail(tiles.ErrValue, "the blocks of %s do not cover its axis %d", b.Label, axis)
		case len(cuts) == 2:
			hints.Align[axis] = b.Shape[axis]
		default:
			if hints.Cuts == nil {
				hints.Cuts = make([][]int, len(b.Shape))
			}
			hints.Cuts[axis] = cuts
		}
	}
	return hints
}

func (b Blockwise) spans(arg *node, reads []BlockRead) []graph.Span {
	if len(reads) != arg.Rank() || slices.ContainsFunc(reads, func(r BlockRead) bool { return r.Axis >= len(b.Shape) }) {
		graph.Fail(tiles.ErrValue, "what %s reads does not suit an argument of shape %s", b.Label, graph.ShapeString(arg.Shape))
	}
	spans := graph.All(arg.Shape)
	for axis, read := range reads {
		if read.Axis < 0 {
			continue
		}
		if spans[axis] = graph.Window(read.Axis, 1, -read.Beyond[0], 1+read.Beyond[1]); read.Chunk > 0 {
			spans[axis].Chunk, spans[axis].Cuts = read.Chunk, b.Cuts[read.Axis]
		}
	}
	return spans
}
