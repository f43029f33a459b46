package fuse

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

// store makes the output that stores n, or the part of it that is read.
func (f *fuser) store(n *graph.Node, classes []*class) *stage.Output {
	about := f.facts[n]
	if n.Kept != nil {
		return keptOutput(n)
	}
	if g := about.group; g != nil && len(g.members) > 1 {
		if g.stage == nil {
			g.stage = f.newStage(g.domain)
		}
		out := g.stage.AddOutput(n, g.members[n])
		f.readArgs(g.stage, out.Step)
		return out
	}
	var origin []int
	if f.Slices && !about.root && canCrop(n) && isPartOf(n, classes) {
		n, origin = cropped(n, classes)
	}
	axes := f.domainAxes(n)
	s := f.newStage(lengths(n.Space, axes))
	constrain(s, n, axes)
	out := s.AddOutput(n, axes)
	out.Origin = origin
	if origin != nil && n.IsView() {
		f.cropSource(s, out.Step)
	} else {
		f.readArgs(s, out.Step)
	}
	return out
}

func (f *fuser) newStage(domain []int) *stage.Stage {
	s := stage.New(domain)
	f.stages, f.frontier[s] = append(f.stages, s), map[*graph.Node]bool{}
	return s
}

func keptOutput(n *graph.Node) *stage.Output {
	s := stage.New(n.Shape)
	s.Kept = n.Kept
	for axis, a := range n.Kept.Grid.GetAxes() {
		s.Fixed[axis] = int(a.GetTile())
		for _, cut := range a.GetCuts() {
			s.Cuts[axis] = append(s.Cuts[axis], int(cut))
		}
	}
	out := s.AddOutput(n, stage.Axes(n.Rank()))
	s.Steps = nil
	return out
}

func lengths(shape, axes []int) []int {
	picked := make([]int, len(axes))
	for i, axis := range axes {
		picked[i] = shape[axis]
	}
	return picked
}

// domainAxes are the axes of n's space that are worth cutting.
func (f *fuser) domainAxes(n *graph.Node) []int {
	last := len(n.Space)
	if n.Tile == nil && n.Cuts == nil && !isInChunks(n) && !n.ColumnMajor {
		last -= f.shortAxes(n)
	}
	var axes []int
	for axis, length := range n.Space[:last] {
		if length > 1 && (!n.IsWhole(axis) || slices.Contains(n.Reduced, axis)) {
			axes = append(axes, axis)
		}
	}
	return axes
}

// isInChunks reports whether n reads or writes a file that has chunks.
func isInChunks(n *graph.Node) bool {
	return n.Source != nil && n.Source.Chunk() != nil || n.Op.GetFileWrite() != nil && n.Align != nil
}

// shortAxes counts the trailing axes that together are too short to cut.
func (f *fuser) shortAxes(n *graph.Node) int {
	rank := len(n.Space)
	if n.Op.GetContract() != nil {
		inner, rows, columns := n.Space[rank-3], n.Space[rank-2], n.Space[rank-1]
		if rows*columns*n.DType.Size() <= f.limits.Row() && inner >= 4*max(rows, columns) {
			return 2
		}
		return 0
	}
	count, bytes := 0, 8
	for axis := rank - 1; axis > 0 && graph.Count(n.Space[:axis]) >= 64; axis-- {
		if bytes *= n.Space[axis]; bytes > min(f.limits.Tile/4, 1<<10) {
			break
		}
		count++
	}
	return count
}

// constrain passes n's hints to the stage that stores it.
func constrain(s *stage.Stage, n *graph.Node, axes []int) {
	s.OneBlock = n.Stored && !n.InBlocks || n.Op.GetCall() != nil && (n.Tile != nil || n.Cuts != nil)
	align := n.Align
	if n.Source != nil && n.Source.Chunk() != nil {
		align, s.OneBlock = n.Source.Chunk(), true
	}
	for i, axis := range axes {
		if align != nil {
			s.Align[i] = max(align[axis], 1)
		}
		if n.Tile != nil {
			s.Fixed[i] = min(n.Tile[axis], n.Space[axis])
		}
		if n.Cuts != nil && n.Cuts[axis] != nil {
			s.Cuts[i] = slices.Compact(slices.Clone(n.Cuts[axis]))
			for j, cut := range s.Cuts[i][1:] {
				s.Fixed[i] = max(s.Fixed[i], cut-s.Cuts[i][j])
			}
		}
	}
}
