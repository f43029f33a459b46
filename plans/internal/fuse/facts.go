package fuse

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

// facts is what is known about one node.
type facts struct {
	// root is set if the caller wants the node, and stored if it is stored whoever reads it.
	root, stored bool
	// onlyWanted marks a root that would not be stored otherwise.
	onlyWanted bool
	// level counts the stored nodes on the longest path below. Stored nodes of one level are independent.
	level int
	// cost and bytes are what it takes to compute an element again from stored arrays.
	cost, bytes float64

	uses   []use
	group  *group
	output *stage.Output
}

func (f *fuser) study(order, roots []*graph.Node) {
	all := make([]facts, len(order))
	f.facts = make(map[*graph.Node]*facts, len(order))
	for i, n := range order {
		f.facts[n] = &all[i]
		all[i].stored = f.mustStore(n)
		for j, arg := range n.Args {
			picked := j == 0 && n.Piecewise && !n.IsIrregular(j) && arg.Bytes() > f.limits.Operand()
			if picked || n.IsFetched(j) || n.IsIrregular(j) && len(arg.Args) > 0 || stage.IsLargeProduct(n) && !arg.IsConst() {
				f.facts[arg].stored = true
			}
		}
	}
	for _, root := range roots {
		if about := f.facts[root]; !about.root {
			about.root, about.stored, about.onlyWanted = true, true, !about.stored
		}
	}
	for i, n := range order {
		f.inherit(n, &all[i])
	}
}

func (f *fuser) inherit(n *graph.Node, about *facts) {
	if !n.IsView() && !n.IsConst() {
		about.cost = max(n.Cost, 1)
	}
	if n.Source != nil {
		about.bytes = float64(n.DType.Size())
	}
	spread := float64(graph.Count(n.Space)) / float64(max(n.Size(), 1))
	for _, arg := range n.Args {
		theirs := f.facts[arg]
		share := min(float64(arg.Size())/float64(max(graph.Count(n.Space), 1)), 1)
		if theirs.stored {
			about.level = max(about.level, theirs.level+1)
			about.bytes += share * float64(arg.DType.Size())
		} else {
			about.level = max(about.level, theirs.level)
			about.cost += share * theirs.cost
			about.bytes += share * theirs.bytes
		}
	}
	about.cost, about.bytes = about.cost*spread, about.bytes*spread
}

// mustStore reports whether n cannot be computed a block at a time inside its readers.
func (f *fuser) mustStore(n *graph.Node) bool {
	if n.Kept != nil || n.Stored || n.Checkpoint || n.Tile != nil || n.Cuts != nil || n.Source != nil && n.Source.Chunk() != nil {
		return true
	}
	for axis, align := range n.Align {
		if align > 1 && !n.IsWhole(axis) {
			return true
		}
	}
	switch {
	case n.Op.GetContract() != nil:
		return !f.isThinProduct(n)
	case len(n.Reduced) > 0:
		return graph.Count(n.Space[n.Reduced[0]:])*n.Args[0].DType.Size() > f.limits.Row()
	}
	return false
}

// isThinProduct reports whether a block of a product's rows or columns needs little of either operand.
func (f *fuser) isThinProduct(n *graph.Node) bool {
	const short = 128
	last := n.Space[len(n.Space)-3:]
	inner := last[0] * n.DType.Size()
	return !stage.IsLargeProduct(n) && 2*inner <= f.limits.Row() &&
		(last[0] <= short || inner*slices.Min(last[1:]) <= f.limits.Operand()/2)
}
