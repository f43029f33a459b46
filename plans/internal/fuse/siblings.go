package fuse

import (
	"maps"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

const (
	maxSiblings = 16
	// searchLimit bounds the nodes below a stored one in which siblings are looked for.
	searchLimit = 96
	unbound     = -1
)

// group is independent stored nodes that one stage computes in one pass.
type group struct {
	domain []int
	// members has each node's axis for each axis of the domain.
	members map[*graph.Node][]int
	// reads lists the large nodes below the members, nearest first.
	reads []binding
	stage *stage.Stage
	// into is set once the group has become part of another.
	into *group
}

// binding says which axis of a domain each axis of a node follows, if any.
type binding struct {
	node *graph.Node
	axes []int
	// part is 0 if most of the node is read, and else tells one part from another.
	part int
}

// findSiblings groups the stored nodes of one level that read the same large array.
func (f *fuser) findSiblings(order []*graph.Node) {
	type key struct {
		level, part int
		read        *graph.Node
	}
	readers := map[key][]*group{}
	for _, n := range order {
		about := f.facts[n]
		if !about.stored || !canShare(n) {
			continue
		}
		g := f.newGroup(n)
		about.group = g
		for _, read := range slices.Clone(g.reads) {
			k := key{about.level, read.part, read.node}
			for _, other := range readers[k][max(len(readers[k])-4, 0):] {
				for other.into != nil {
					other = other.into
				}
				if other != g {
					f.join(g, other, read.node)
				}
			}
			readers[k] = append(readers[k], g)
		}
	}
}

func canShare(n *graph.Node) bool {
	return len(n.Args) > 0 && !n.Stored && n.Tile == nil && n.Cuts == nil && n.Align == nil && !stage.IsLargeProduct(n)
}

func (f *fuser) newGroup(n *graph.Node) *group {
	axes := f.domainAxes(n)
	g := &group{domain: lengths(n.Space, axes), members: map[*graph.Node][]int{n: axes}}
	root := binding{node: n, axes: make([]int, len(n.Space))}
	for axis := range root.axes {
		root.axes[axis] = slices.Index(axes, axis)
	}
	seen := map[*graph.Node]bool{}
	for queue := []binding{root}; len(queue) > 0 && len(seen) < searchLimit; queue = queue[1:] {
		for i, arg := range queue[0].node.Args {
			if seen[arg] || queue[0].node.IsIrregular(i) || !f.isLarge(arg) {
				continue
			}
			seen[arg] = true
			b := queue[0].follow(i)
			g.reads = append(g.reads, b)
			if !f.facts[arg].stored {
				queue = append(queue, b)
			}
		}
	}
	return g
}

// follow is the binding of the node's argument i.
func (b binding) follow(i int) binding {
	arg := binding{b.node.Args[i], make([]int, len(b.node.Reads[i])), b.part}
	isPart := 2*graph.Count(b.node.Space) <= arg.node.Size()
	for axis, span := range b.node.Reads[i] {
		if isPart && slices.ContainsFunc(span.Terms, func(t graph.Term) bool { return t.Step == 1 }) {
			// Slices that lie side by side have nothing to share. Those that are interleaved do.
			arg.part = arg.part*arg.node.Shape[axis] + span.Lo
		}
		arg.axes[axis] = unbound
		if len(span.Terms) == 1 && span.Terms[0].Step == 1 && span.Divisor <= 1 && !arg.node.IsWhole(axis) {
			arg.axes[axis] = b.axes[span.Terms[0].Axis]
		}
	}
	return arg
}

func (g *group) binding(n *graph.Node) []int {
	if i := slices.IndexFunc(g.reads, func(b binding) bool { return b.node == n }); i >= 0 {
		return g.reads[i].axes
	}
	return nil
}

// join moves other into g, over the axes along which both walk a node that they share.
func (f *fuser) join(g, other *group, shared *graph.Node) {
	theirs := other.binding(shared)
	var keep, keepOther []int
	for i, length := range g.domain {
		axis := slices.Index(g.binding(shared), i)
		if axis < 0 || theirs == nil {
			continue
		}
		if j := theirs[axis]; j != unbound && other.domain[j] == length && (keep == nil || j > keepOther[len(keep)-1]) {
			keep, keepOther = append(keep, i), append(keepOther, j)
		}
	}
	if keep == nil || len(g.members)+len(other.members) > maxSiblings {
		return
	}
	a, b := g.narrowed(keep), other.narrowed(keepOther)
	if len(keep) < len(g.domain) && !f.hasShortRows(a) || len(keep) < len(other.domain) && !f.hasShortRows(b) {
		return
	}
	stored := 0
	for _, read := range b.reads {
		if a.binding(read.node) == nil {
			a.reads = append(a.reads, read)
		}
	}
	for _, read := range a.reads {
		if f.facts[read.node].stored || read.node.Source != nil {
			stored++
		}
	}
	if stored > maxFrontier {
		return
	}
	maps.Copy(a.members, b.members)
	*g, other.into = *a, g
	for n := range b.members {
		f.facts[n].group = g
	}
}

// narrowed is g with only some axes of its domain.
func (g *group) narrowed(keep []int) *group {
	narrow := &group{domain: lengths(g.domain, keep), members: map[*graph.Node][]int{}}
	for n, axes := range g.members {
		narrow.members[n] = lengths(axes, keep)
	}
	for _, read := range g.reads {
		axes := make([]int, len(read.axes))
		for axis, bound := range read.axes {
			axes[axis] = slices.Index(keep, bound)
		}
		narrow.reads = append(narrow.reads, binding{read.node, axes, read.part})
	}
	return narrow
}

// hasShortRows reports whether one position of the domain needs little of every array.
func (f *fuser) hasShortRows(g *group) bool {
	tooLong := func(n *graph.Node, bound func(axis int) bool) bool {
		bytes := n.DType.Size()
		for axis, length := range n.Shape {
			if !bound(axis) {
				bytes *= length
			}
		}
		return bytes > f.limits.Row()
	}
	for n, axes := range g.members {
		if tooLong(n, func(axis int) bool { return slices.Contains(axes, axis) }) {
			return false
		}
	}
	return !slices.ContainsFunc(g.reads, func(b binding) bool {
		return tooLong(b.node, func(axis int) bool { return b.axes[axis] != unbound })
	})
}
