package shard

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/graph"
)

// On is x, computed and stored on a rank of the plan's mesh. Shards and what
// a pass remembers are on their ranks already.
func (p *Plan) On(rank int, x expr.Array) expr.Array {
	if size, err := x.Size(); err != nil || size == 0 || rank < 0 {
		return x
	}
	return arrayOf(graph.OnRank(nodeOf(x), p.site(rank%p.mesh.ranks())))
}

func (p *Plan) site(rank int) *messages.Site {
	return &messages.Site{Rank: int32(rank), Ranks: int32(p.mesh.ranks())}
}

// redistribute takes some ranks' parts of a tensor from one placement to another.
func (r *replica) redistribute(b *boundary, m move, peers []*rank, parts []expr.Array) []expr.Array {
	if m.from == m.to || len(parts) == 1 {
		return parts
	}
	shape := shapeOf(assemble(parts, m.from))
	travels := m.from != Replicate() && graph.Count(shape) > 0
	if travels {
		r.pass.collectives++
		r.pass.traffic.count(collectiveFor(m.from, m.to))
		for index, peer := range peers {
			parts[index] = r.plan.On(peer.number, parts[index])
		}
	}
	moved := make([]expr.Array, len(parts))
	for index, peer := range peers {
		wanted := func(x expr.Array) expr.Array { return x }
		if m.to.sharded {
			lo, hi := share(shape[m.to.dim], index, len(parts))
			wanted = func(x expr.Array) expr.Array { return sliced(x, m.to.dim, lo, hi) }
		}
		switch {
		case m.to.partial && index > 0:
			moved[index] = expr.Zeros(nodeOf(parts[0]).DType, shape...)
		case travels:
			moved[index] = peer.gather(b, m, peers, parts, wanted)
		case m.from.sharded:
			moved[index] = wanted(assemble(parts, m.from))
		default:
			moved[index] = wanted(parts[index])
		}
	}
	return moved
}

// gather is the rank's side of a collective: it takes what it wants of every rank's part,
// and adds or joins the pieces in the order of the ranks. Each piece is cut where it is
// made, so that nothing else travels.
func (r *rank) gather(b *boundary, m move, peers []*rank, parts []expr.Array, wanted func(expr.Array) expr.Array) expr.Array {
	var pieces []*graph.Node
	for index, from := range peers {
		piece := r.plan.On(from.number, wanted(parts[index]))
		if bytesOf(piece) == 0 {
			continue
		}
		if pieces = append(pieces, nodeOf(piece)); from != r {
			r.pass.traffic.carry(from.number, r.number, bytesOf(piece))
		}
	}
	if len(pieces) == 0 {
		return wanted(assemble(parts, m.from))
	}
	site := r.plan.site(r.number)
	site.Module, site.Collective, site.Serial = b.name, collectiveFor(m.from, m.to), int32(r.pass.collectives)
	if m.from.partial {
		return arrayOf(graph.SumAt(site, pieces))
	}
	return arrayOf(graph.JoinAt(site, pieces, m.from.dim))
}

// traffic is what the collectives of one pass carry.
type traffic struct {
	// input is the shape of the pass's first input.
	input          []int
	sent, received []int
	collectives    map[string]int
	exchanges      map[*boundary][]exchange
}

func newTraffic(mesh Mesh, input expr.Array) *traffic {
	return &traffic{
		input: shapeOf(input), sent: make([]int, mesh.ranks()), received: make([]int, mesh.ranks()), collectives: map[string]int{},
		exchanges: map[*boundary][]exchange{},
	}
}

func (t *traffic) count(collective string) { t.collectives[collective]++ }

func (t *traffic) note(b *boundary, e exchange) {
	if !slices.Contains(t.exchanges[b], e) {
		t.exchanges[b] = append(t.exchanges[b], e)
	}
}

func (t *traffic) carry(from, to, bytes int) {
	t.sent[from] += bytes
	t.received[to] += bytes
}
