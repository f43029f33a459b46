package fuse

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

// demand is the box of n that its uses read.
func demand(n *graph.Node, classes []*class) (lo, hi []int) {
	lo, hi = slices.Clone(n.Shape), make([]int, n.Rank())
	for _, c := range classes {
		for axis, size := range n.Shape {
			first, end := 0, size
			if !c.alone && !c.reach[axis].Rough {
				first, end = c.reach[axis].Range(c.stage.Domain, size)
			}
			lo[axis], hi[axis] = min(lo[axis], first), max(hi[axis], end)
		}
	}
	for axis := range lo {
		// One element keeps the array well formed where nothing of it is read.
		lo[axis] = max(min(lo[axis], n.Shape[axis]-1), 0)
		hi[axis] = min(max(hi[axis], lo[axis]+1), n.Shape[axis])
	}
	return lo, hi
}

// isPartOf reports whether the uses read at most half of n.
func isPartOf(n *graph.Node, classes []*class) bool {
	lo, hi := demand(n, classes)
	size := 1
	for axis := range lo {
		size *= hi[axis] - lo[axis]
	}
	return size > 0 && 2*size <= n.Size()
}

func canCrop(n *graph.Node) bool {
	return n.Source != nil || n.Op.GetMap() != nil || len(n.Reduced) > 0
}

// cropped is the part of n that is read, and where that begins.
func cropped(n *graph.Node, classes []*class) (*graph.Node, []int) {
	lo, hi := demand(n, classes)
	if n.Source != nil {
		return croppedSource(n, lo, hi), lo
	}
	part := *n
	part.Shape, part.Space = slices.Clone(n.Shape), slices.Clone(n.Space)
	shift := make([]graph.Span, n.Rank())
	for axis := range lo {
		shift[axis] = graph.Window(axis, 1, lo[axis], lo[axis]+1)
		if !slices.Contains(n.Reduced, axis) {
			part.Shape[axis], part.Space[axis] = hi[axis]-lo[axis], hi[axis]-lo[axis]
		}
	}
	part.Reads = make([][]graph.Span, len(n.Reads))
	for i, spans := range n.Reads {
		part.Reads[i] = graph.SpansThrough(spans, shift)
	}
	return &part, lo
}

// croppedSource is a view of a file's part. It widens lo to the start of a chunk.
func croppedSource(n *graph.Node, lo, hi []int) *graph.Node {
	part := n
	for axis := range lo {
		if chunk := n.Source.Chunk(); chunk != nil {
			lo[axis] -= lo[axis] % chunk[axis]
		}
		part = graph.Slice(part, axis, lo[axis], 1, hi[axis]-lo[axis])
	}
	if part != n {
		part.Align, part.Place = n.Source.Chunk(), n.Place
	}
	return part
}

// cropSource has a stage that stores a view of a file read the file itself.
func (f *fuser) cropSource(s *stage.Stage, view *stage.Step) {
	file := &stage.Step{Node: view.Node.Args[0], Reach: stage.Through(view.Reach, view.Node.Reads[0])}
	view.Args, s.Steps = []*stage.Step{file}, append(s.Steps, file)
	s.OneBlock = true
}
