package plans

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

const (
	// A node no deeper than shortChain is computed again by each band that reads it.
	shortChain = 4
	// valueBytes is the size up to which an evaluated array is held by the graph, not by the executor.
	valueBytes = 4 << 10
)

// shallow evaluates the lower parts of a deep graph, band by band, and returns the roots on top of what is left.
// A graph that would not be deep without its first band is one job, as a front end's is once it has become deep.
func (s *session) shallow(roots []*graph.Node) []*graph.Node {
	if !slices.ContainsFunc(roots, func(n *graph.Node) bool { return IsDeep(n.Depth - maxDepth) }) {
		return roots
	}
	bands, lastRead := cutBands(roots)
	current := map[*graph.Node]*graph.Node{}
	for b, band := range bands {
		var edge, wanted []*graph.Node
		for _, n := range band {
			args := make([]*graph.Node, len(n.Args))
			for i, arg := range n.Args {
				args[i] = current[arg]
			}
			current[n] = n.WithArgs(args)
			if b < len(bands)-1 && lastRead[n] > b && current[n].Depth > shortChain && n.Op.GetFileWrite() == nil {
				edge, wanted = append(edge, n), append(wanted, current[n])
			}
		}
		// A session of its own forgets the band, so that its arrays can be collected.
		held, _ := s.session(s.ctx).hold(wanted, nil)
		for i, n := range edge {
			current[n] = held[i]
		}
		for _, n := range band {
			for _, arg := range n.Args {
				if lastRead[arg] == b {
					delete(current, arg)
				}
			}
		}
	}
	tops := make([]*graph.Node, len(roots))
	for i, root := range roots {
		tops[i] = current[root]
	}
	return tops
}

// cutBands divides a graph by depth, and gives the last band that reads each node.
func cutBands(roots []*graph.Node) (bands [][]*graph.Node, lastRead map[*graph.Node]int) {
	depths, lastRead := map[*graph.Node]int{}, map[*graph.Node]int{}
	for _, n := range graph.Sorted(roots...) {
		for _, arg := range n.Args {
			depths[n] = max(depths[n], depths[arg]+1)
		}
		b := depths[n] / maxDepth
		if b == len(bands) {
			bands = append(bands, nil)
		}
		bands[b] = append(bands[b], n)
		for _, arg := range n.Args {
			lastRead[arg] = max(lastRead[arg], b)
		}
	}
	for _, root := range roots {
		lastRead[root] = len(bands)
	}
	return bands, lastRead
}

// hold evaluates nodes and returns leaves that stand for them. The same job gathers the wanted ones.
func (s *session) hold(nodes, wanted []*graph.Node) (held []*graph.Node, values []*tiles.Dense) {
	deliveries := slices.Repeat([]Delivery{Gather}, len(nodes)+len(wanted))
	for i, n := range nodes {
		if s.resolve(n).Bytes() > min(valueBytes, s.limits.Tile) {
			deliveries[i] = Keep
		}
	}
	for i, out := range s.evaluate(slices.Concat(nodes, wanted), deliveries, nil) {
		switch {
		case i >= len(nodes):
			values = append(values, out.value)
		case out.node != nil:
			held = append(held, out.node)
		default:
			leaf := graph.FromDense(out.value)
			leaf.Annotation = nodes[i].Annotation
			graph.Stamp(leaf, nodes[i].Place)
			held = append(held, leaf)
		}
	}
	return held, values
}
