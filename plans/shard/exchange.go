package shard

import (
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
)

// positionAxis is the one of an activation that the lanes split.
const positionAxis = 1

// An exchange is a collective between lanes, inside a boundary. It joins the ranks that have one place in their groups.
type exchange struct {
	tensor string
	// experts confines it to the ep axis.
	experts  bool
	from, to Placement
}

// AllPositions gathers a tensor of [batch, positions, ...] from the ranks that share the positions, as attention
// needs its keys and values on a mesh with cp or ep. It must be called inside a boundary. The name is for reports.
func (s *Scope) AllPositions(name string, x expr.Array) expr.Array {
	if s.rank.plan.mesh.lanes() == 1 {
		return x
	}
	return s.exchange(exchange{name, false, Shard(positionAxis), Replicate()}, x)
}

// AtExperts takes tokens to the ranks that hold a stack of parameters, runs work there, and brings back the
// sum of its results. work is told the number of the rank's first expert, and gives zeros for those
// that the rank lacks. The tensors, and the result, are [batch, positions, ...].
func (s *Scope) AtExperts(stack string, tensors map[string]expr.Array, work func(first int, tensors map[string]expr.Array) expr.Array) expr.Array {
	param, among := s.rank.plan.parameter[join(s.module.name, stack)], s.rank.plan.mesh.experts()
	if param == nil || !param.spread || among == 1 || s.rank.unsplit() {
		return work(0, tensors)
	}
	sent := map[string]expr.Array{}
	for _, name := range sortedKeys(tensors) {
		sent[name] = s.exchange(exchange{name, true, Shard(positionAxis), Replicate()}, tensors[name])
	}
	first, _ := share(param.shape[0], s.rank.lane%among, among)
	return s.exchange(exchange{"output", true, Partial(), Shard(positionAxis)}, work(first, sent))
}

func (s *Scope) exchange(e exchange, x expr.Array) expr.Array {
	if s.rank.unsplit() {
		return x
	}
	if shape, err := x.Shape(); err != nil {
		s.module.fail(s.rank, err)
	} else if len(shape) <= positionAxis || len(s.rank.entered) == 0 {
		refuse(s.module.name, "forward", "%s can cross cp or ep only inside a boundary, as [batch, positions, ...]", e.tensor)
	}
	return s.rank.attend(meeting{at: s.rank.entered[len(s.rank.entered)-1].at, exchange: e, tensors: []expr.Array{x}})[0]
}

// exchange runs one on every rank's tensor, in place. What several layers share travels once.
func (r *replica) exchange(b *boundary, e exchange, tensors [][]expr.Array) {
	for _, g := range r.groups {
		for i := range g.entered {
			g.entered[i].exchanged = true
		}
	}
	r.pass.traffic.note(b, e)
	key := exchanged{e, nodeOf(tensors[0][0])}
	if r.exchanged[key] == nil {
		r.exchanged[key] = make([]expr.Array, len(tensors))
		among := len(r.groups)
		if e.experts {
			among = r.plan.mesh.experts()
		}
		for groups := range slices.Chunk(r.groups, among) {
			for index := range r.plan.mesh.TP {
				var peers []*rank
				var parts []expr.Array
				for _, g := range groups {
					peers, parts = append(peers, g.ranks[index]), append(parts, tensors[g.lane*len(g.ranks)+index][0])
				}
				if !fits(parts, e.from) {
					refuse(b.name, "forward", "%s cannot be %v across cp and ep, since its shapes are %v", e.tensor, e.from, shapesOf(parts))
				}
				for i, part := range r.redistribute(b, move{from: e.from, to: e.to}, peers, parts) {
					r.exchanged[key][groups[i].lane*r.plan.mesh.TP+index] = part
				}
			}
		}
	}
	for i, x := range r.exchanged[key] {
		tensors[i][0] = x
	}
}
