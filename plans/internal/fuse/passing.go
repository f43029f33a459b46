package fuse

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

// storeInPassing has a root computed and stored by the one reduction that reads it, if that goes over it exactly once.
// A stage of its own would cost another pass over the root, and over any array that both read. It reports whether it has.
func (f *fuser) storeInPassing(n *graph.Node, classes []*class) bool {
	about := f.facts[n]
	if !f.Siblings || !about.onlyWanted || len(classes) != 1 || len(n.Args) == 0 || n.Op.GetReduce() != nil || n.Align != nil || !f.isLarge(n) {
		return false
	}
	c := classes[0]
	if about.group != nil && len(about.group.members) > 1 || c.alone || !isFreeReduction(c.stage) {
		return false
	}
	axes, ok := c.axesOf(n)
	if !ok || !f.canInline(n, classes) {
		return false
	}
	about.output = c.stage.Store(f.inline(n, c), axes)
	return true
}

// isFreeReduction reports whether the stage reduces, in tiles that no hint has fixed.
func isFreeReduction(s *stage.Stage) bool {
	first := s.Outputs[0].Step.Node
	return len(first.Reduced) > 0 && canShare(first) && first.Site == nil
}

// axesOf is n's axis for each of the domain's, if the tiles of the domain cut n into tiles.
func (c *class) axesOf(n *graph.Node) (axes []int, ok bool) {
	domain := c.stage.Domain
	for axis, r := range c.reach {
		length, i := float64(n.Shape[axis]), len(axes)
		if !slices.ContainsFunc(r.Steps, func(step float64) bool { return step != 0 }) {
			if r.Rough || r.Lo != 0 || r.Hi != length {
				return nil, false
			}
			continue
		}
		for j, step := range r.Steps {
			if j == i && step != 1 || j != i && step != 0 {
				return nil, false
			}
		}
		if r.Rough || r.Lo != 0 || r.Hi != 1 || domain[i] != n.Shape[axis] {
			return nil, false
		}
		axes = append(axes, axis)
	}
	return axes, len(axes) == len(domain)
}
