// Package optimize rewrites a user's graph into primitives that are ready to be fused.
package optimize

import (
	"cmp"
	"errors"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/tiles"
)

// Host evaluates what an expansion must know. Its methods fail as graph.Fail does.
type Host interface {
	Values(nodes []*graph.Node) []*tiles.Dense
	Keep(nodes []*graph.Node) []*graph.Node
	// AtOnce is Values with no job, or nil if that cannot be or fails.
	AtOnce(n *graph.Node) *tiles.Dense
}

// Lowering rewrites each node once, after its arguments.
type Lowering struct {
	Host   Host
	Limits stage.Limits
	// Owner identifies the planner.
	Owner uint64
	// Share makes equal nodes one.
	Share bool
	// OneHot turns products with a one-hot matrix, and its sums, into sums by group.
	OneHot bool
	// SawValues is set once an expansion has depended on an array's values.
	SawValues bool

	lowered map[*graph.Node]*graph.Node
	// joined has the assemblies that are part of a flattened chain.
	joined map[*graph.Node]bool
	hasher graph.Hasher
	equal  map[graph.Hash]*graph.Node
}

// Lower is n in primitives. It fails as graph.Fail does.
func (l *Lowering) Lower(n *graph.Node) *graph.Node {
	if n = n.Resolved(); isLeaf(n) && n.Size() > 0 {
		return n
	}
	if done := l.lowered[n]; done != nil {
		return done
	}
	if l.lowered == nil {
		l.lowered, l.joined, l.equal = map[*graph.Node]*graph.Node{}, map[*graph.Node]bool{}, map[graph.Hash]*graph.Node{}
	}
	done := l.rewrite(n)
	l.lowered[n], l.lowered[done] = done, done
	return done
}

// isLeaf reports whether n is a literal or a scalar constant.
func isLeaf(n *graph.Node) bool {
	return n.Op.GetLiteral() != nil || n.Op.GetMap() != nil && len(n.Args) == 0
}

// isConstant reports whether n is a little arithmetic on constants, which is not worth a step of a job.
func isConstant(n *graph.Node, args []*graph.Node) bool {
	const few = 256
	return len(args) > 0 && n.Op.GetCall() == nil && n.Tile == nil && n.Cuts == nil && !n.Stored && graph.Count(n.Space) <= few &&
		!slices.ContainsFunc(args, func(arg *graph.Node) bool { return !isLeaf(arg) && (!arg.IsView() || !isLeaf(arg.Args[0])) }) &&
		// A repeated scalar is best left as it is.
		(!n.IsView() || args[0].Op.GetLiteral() != nil)
}

func (l *Lowering) rewrite(n *graph.Node) *graph.Node {
	if n.Expansion != nil {
		if last := n.Expansion.Last.Load(); last != nil && last.Owner == l.Owner {
			return l.Lower(last.Node)
		}
	}
	if !n.IsConst() && !n.Unshaped && n.Size() == 0 && n.Op.GetFileWrite() == nil {
		return l.replace(n, graph.Broadcast(graph.Const(n.DType, 0), n.Shape))
	}
	if patches := cmp.Or(narrowed(n), l.flattened(n)); patches != nil {
		return l.replace(n, patches)
	}
	args := make([]*graph.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = l.Lower(arg)
	}
	if n.Expansion != nil {
		return l.shared(n.WithArgs(args), func() *graph.Node { return l.expand(n, args) })
	}
	if isConstant(n, args) {
		if value := l.Host.AtOnce(n.WithArgs(args)); value != nil {
			constant := graph.FromDense(value)
			constant.Weak, constant.Place = n.Weak, n.Place
			return constant
		}
	}
	rebuilt := boundRows(throughViews(l.withColumnsStored(n.WithArgs(args))), l.Limits)
	if inOrder := turned(rebuilt); inOrder != nil {
		return l.replace(n, inOrder)
	}
	if sums := running(rebuilt); sums != nil {
		return l.replace(n, sums)
	}
	if l.OneHot {
		if grouped := byGroup(rebuilt); grouped != nil {
			return l.replace(n, grouped)
		}
	}
	return l.shared(rebuilt, func() *graph.Node { return rebuilt })
}

// replace lowers a new graph that stands for n.
func (l *Lowering) replace(n, by *graph.Node) *graph.Node {
	graph.Stamp(by, n.Place)
	return l.Lower(by)
}

// shared is what became of an earlier node that equals n, or else what lower makes of n.
func (l *Lowering) shared(n *graph.Node, lower func() *graph.Node) *graph.Node {
	if !l.Share {
		return lower()
	}
	hash := l.hasher.Add(n)
	if l.equal[hash] == nil {
		l.equal[hash] = lower()
	}
	return l.equal[hash]
}

func (l *Lowering) expand(n *graph.Node, args []*graph.Node) *graph.Node {
	x := &expander{Lowering: l, place: n.Place}
	var expanded *graph.Node
	err := graph.Catch(func() { expanded = n.Expansion.Expand(x, args) })
	if _, placed := errors.AsType[*tiles.PlacedError](err); err != nil && !placed {
		err = &tiles.PlacedError{Place: n.Place.String(), Err: err}
	}
	graph.Check(err)
	graph.Stamp(expanded, n.Place)
	if x.evaluated {
		l.SawValues = true
		n.Expansion.Last.Store(&graph.Expanded{Owner: l.Owner, Node: expanded})
	}
	return l.Lower(expanded)
}

// expander serves one expansion.
type expander struct {
	*Lowering
	place     *graph.Place
	evaluated bool
}

func (x *expander) TileBytes() int { return x.Limits.Tile }
func (x *expander) TaskBytes() int { return x.Limits.Task }

func (x *expander) Values(nodes ...*graph.Node) []*tiles.Dense {
	return x.Host.Values(x.asking(nodes))
}

func (x *expander) Keep(nodes ...*graph.Node) []*graph.Node {
	return x.Host.Keep(x.asking(nodes))
}

// asking notes that the expansion evaluates nodes, whose errors belong to its place.
func (x *expander) asking(nodes []*graph.Node) []*graph.Node {
	x.evaluated = true
	for _, n := range nodes {
		graph.Stamp(n, x.place)
	}
	return nodes
}

// throughViews has a node that picks single elements pick them from behind its arguments' views.
func throughViews(n *graph.Node) *graph.Node {
	op := n.Op
	picks := op.GetMap() != nil || op.GetView() != nil || op.GetReduce() != nil || op.GetContract() != nil || op.GetFileWrite() != nil
	if !picks || !slices.ContainsFunc(n.Args, (*graph.Node).IsView) {
		return n
	}
	direct := *n
	direct.Args, direct.Reads = slices.Clone(n.Args), slices.Clone(n.Reads)
	for i, arg := range n.Args {
		if arg.IsView() {
			direct.Args[i], direct.Reads[i] = arg.Args[0], graph.SpansThrough(arg.Reads[0], n.Reads[i])
		}
	}
	return &direct
}
