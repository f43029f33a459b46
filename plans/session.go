package plans

import (
	"context"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/optimize"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// session is one call of a planner's. It may take several jobs, where a graph is deep
// or a shape depends on data. Its methods fail as graph.Fail does.
type session struct {
	*Planner
	ctx      context.Context
	lowering optimize.Lowering
	// unclaimed has the handles that its jobs have kept, until they are given to the caller.
	unclaimed map[uint64]bool
}

func (p *Planner) session(ctx context.Context) *session {
	s := &session{Planner: p, ctx: ctx, unclaimed: map[uint64]bool{}}
	s.lowering = optimize.Lowering{
		Host: s, Limits: p.limits, Owner: p.owner,
		Share: p.options.runs(commonSubexpressions), OneHot: p.options.runs(oneHotProducts),
	}
	return s
}

// outcome is an evaluated array: a value if it was gathered, and a node if it was kept.
type outcome struct {
	value *tiles.Dense
	node  *graph.Node
}

// Values gathers arrays.
func (s *session) Values(nodes []*graph.Node) []*tiles.Dense {
	values := make([]*tiles.Dense, len(nodes))
	for i, out := range s.evaluate(nodes, slices.Repeat([]Delivery{Gather}, len(nodes)), nil) {
		values[i] = out.value
	}
	return values
}

// Keep has the executor keep arrays.
func (s *session) Keep(nodes []*graph.Node) []*graph.Node {
	kept := make([]*graph.Node, len(nodes))
	for i, out := range s.evaluate(nodes, slices.Repeat([]Delivery{Keep}, len(nodes)), nil) {
		kept[i] = out.node
	}
	return kept
}

// force is Keep for the caller, who may release each result without harm to any other array.
func (s *session) force(nodes []*graph.Node) []*graph.Node {
	forced := s.Keep(nodes)
	for i, n := range forced {
		if kept := keptBehind(n); s.unclaimed[kept.Handle] {
			delete(s.unclaimed, kept.Handle)
		} else {
			forced[i] = s.share(n)
		}
	}
	return forced
}

// resolve is n with its shape.
func (s *session) resolve(n *graph.Node) *graph.Node {
	if !n.Unshaped {
		return n
	}
	return s.lowering.Lower(s.shallow([]*graph.Node{n})[0])
}

// request is one array that a job is to deliver.
type request struct {
	node     *graph.Node
	delivery Delivery
}

// requestOf leaves out a last change of shape, which is made to the result.
func requestOf(n *graph.Node, delivery Delivery) request {
	for n.KeepsOrder() && (n.IsView() || delivery == Gather) {
		n = n.Args[0]
	}
	return request{n, delivery}
}

// evaluate delivers arrays. It leaves out of the job those that are at hand, and asks for each of the others once.
func (s *session) evaluate(nodes []*graph.Node, deliveries []Delivery, targets []*format.Target) []outcome {
	graph.Check(context.Cause(s.ctx))
	nodes = s.shallow(nodes)
	outcomes, shapes := make([]outcome, len(nodes)), make([][]int, len(nodes))
	if !slices.ContainsFunc(deliveries, func(d Delivery) bool { return d != Gather }) {
		if values := s.gatherSmall(nodes); values != nil {
			for i, value := range values {
				outcomes[i].value = value
			}
			return outcomes
		}
	}
	var requests []request
	askers := map[request][]int{}
	for i, n := range nodes {
		n = s.lowering.Lower(n)
		shapes[i] = n.Shape
		r := requestOf(n, deliveries[i])
		if n = r.node; n.Kept != nil && deliveries[i] == Keep {
			s.checkKept(n.Kept)
			outcomes[i].node = n
			continue
		}
		if askers[r] == nil {
			requests = append(requests, r)
		}
		askers[r] = append(askers[r], i)
	}
	for j, out := range s.run(requests, targets) {
		for k, i := range askers[requests[j]] {
			if outcomes[i] = out; k > 0 && out.value != nil {
				outcomes[i].value = tiles.NewDense(out.value.DType(), out.value.Shape()...)
				copy(outcomes[i].value.Bytes(), out.value.Bytes())
			}
		}
	}
	for i, out := range outcomes {
		outcomes[i] = out.shaped(shapes[i], nodes[i])
	}
	return outcomes
}

// shaped is the outcome as the array that was asked for.
func (o outcome) shaped(shape []int, asked *graph.Node) outcome {
	if o.value != nil {
		o.value = tiles.WrapBytes(o.value.DType(), o.value.Bytes(), shape...)
	}
	if o.node != nil {
		n := *graph.Reshape(o.node, shape)
		n.Place, n.Annotation = asked.Place, asked.Annotation
		o.node = &n
	}
	return o
}
