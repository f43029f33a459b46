package draws

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/variates"
)

const (
	// A pass over up to quickPass values is made while the graph is built, which spares two jobs.
	quickPass = 1 << 22
	// longestRound is the most values that one task skips, so that a job can be stopped.
	longestRound = 1 << 24
)

// pass moves the stream past a draw, and gives the mark before each chunk.
func (s *Stream) pass(d draw, cut variates.Cutting, jumps bool) *node {
	// The pass must not wait for the parameters that it does not read. These stand-ins suit every sampler.
	d.params = slices.Clone(d.params)
	for i, param := range d.Parameters() {
		if param.Passive {
			d.params[i] = ops.Const(tiles.Float64, float64(1+i))
		}
	}
	chunks, start := cut.Chunks(), s.Mark()
	if args, ok := d.known(); ok && s.Source != nil && (jumps || graph.Count(d.shape)*d.row <= quickPass) {
		graph.Check(d.Check(s.Source, d.row, args))
		marks := s.Source.AppendMark(make([]uint64, 0, (chunks+1)*start.Size()))
		marks = d.AppendMarks(marks, s.Source, cut, 0, chunks, d.row, args)
		return graph.FromDense(tiles.Wrap(marks, chunks, start.Size()))
	}
	settings := fmt.Sprint(d.Name, d.Legacy, d.DType, d.shape, d.row, cut)
	marks := calls.Held(graph.Composite("marks", settings, tiles.Uint64, []int{chunks + 1, start.Size()}, append([]*node{start}, d.params...),
		func(e graph.Expander, args []*node) *node {
			lowered := d
			lowered.params = args[1:]
			return lowered.rounds(e, args[0], cut)
		}))
	s.Source, s.Pending = nil, lastMark(marks)
	return ops.Range(marks, 0, 0, chunks)
}

func lastMark(marks *node) *node {
	return ops.Ravel(ops.Range(marks, 0, marks.Shape[0]-1, marks.Shape[0]))
}

// rounds is the first mark and that after each chunk, from a chain of tasks.
func (d draw) rounds(e graph.Expander, start *node, cut variates.Cutting) *node {
	chunks := min(longestRound/(cut.Chunk*d.row), e.TaskBytes()/4/start.Bytes())
	params, shared := make([]*node, len(d.params)), make([]bool, len(d.params))
	for i := range params {
		if params[i], shared[i] = d.spread(i, d.shape); !shared[i] {
			params[i] = graph.Reshape(params[i], slices.Concat([]int{graph.Count(d.shape)}, params[i].Shape[len(d.shape):]))
			chunks = min(chunks, e.TileBytes()/(params[i].Bytes()/graph.Count(d.shape)*cut.Chunk))
		}
	}
	parts := []*node{ops.ExpandDims(start, 0)}
	for first := 0; first < cut.Chunks(); first += max(chunks, 1) {
		end := min(first+max(chunks, 1), cut.Chunks())
		reads := []graph.Arg{whole(lastMark(parts[len(parts)-1]))}
		for i, x := range params {
			if !shared[i] {
				x = ops.Range(x, 0, cut.Start(first), cut.Start(end))
			}
			reads = append(reads, whole(x))
		}
		shape := []int{end - first, start.Size()}
		hints := graph.Hints{Align: shape, Stored: true, Cost: d.cost() * float64(cut.Chunk*d.row) / float64(start.Size())}
		parts = append(parts, graph.Call(d.call("draw_marks", cut.Lines, cut.Line, cut.Chunk, first), tiles.Uint64, shape, hints, reads...))
	}
	return ops.Concatenate(parts, 0)
}
