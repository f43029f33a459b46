package plans

import (
	"context"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Settle is Glom for an interpreter, which knows the arrays that its variables still name.
// Those that would cost more to compute again than to keep are evaluated in the same job,
// and change in place to stand for their results. A loop that prints at each step so takes
// linear time. With nothing wanted, Settle evaluates the named arrays that are too deep to plan again and again.
//
// No other goroutine may be using these arrays, or any from which they were made.
func (p *Planner) Settle(ctx context.Context, named []expr.Array, wanted ...expr.Array) (values []*tiles.Dense, err error) {
	err = graph.Catch(func() { values = p.settle(ctx, named, wanted, wanted) })
	return values, err
}

// Anticipate keeps the named arrays that Settle would keep, for arrays that are about
// to be resolved, forced or saved. It runs no job if none is worth keeping.
func (p *Planner) Anticipate(ctx context.Context, named []expr.Array, coming ...expr.Array) error {
	return graph.Catch(func() {
		for _, n := range open(coming...) {
			p.session(ctx).takeGroup(n)
		}
		p.settle(ctx, named, coming, nil)
	})
}

func (p *Planner) settle(ctx context.Context, named, coming, wanted []expr.Array) []*tiles.Dense {
	var pending []*graph.Node
	for _, a := range named {
		if n, err := graph.Open(graph.Ref(a)); err == nil && (n.Source != nil || len(n.Args) > 0) {
			pending = append(pending, n)
		}
	}
	worth := p.worthKeeping(pending, open(coming...))
	all := p.rewritten(slices.Concat(wrap(worth), wanted))
	held, values := p.session(ctx).hold(all[:len(worth)], all[len(worth):])
	for i, n := range worth {
		*n = *held[i]
	}
	for _, n := range graph.Sorted(pending...) {
		n.Deepen()
	}
	return values
}

const (
	// smallBytes is the size up to which keeping an array costs nothing to speak of.
	smallBytes = 64 << 10
	// firstRun is how much the first computation of a node counts, since there may be no other.
	firstRun = 0.25
)

// history is what has been spent on a node and those below it, since the last that is kept.
type history struct {
	spent float64
	chain int
	// shared is set if some of that is computed by the coming job, and repeated if by an earlier one.
	shared, repeated bool
}

// worthKeeping picks from the named nodes as one decides between renting and buying:
// an array is kept once computing it has cost as much as keeping it would.
func (p *Planner) worthKeeping(named, wanted []*graph.Node) (worth []*graph.Node) {
	shares := demanded(wanted, p.limits.Tile)
	isNamed := make(map[*graph.Node]bool, len(named))
	for _, n := range named {
		if isNamed[n] = true; n.IsView() && n.Bytes() > smallBytes {
			// A large view is kept by keeping what it shows.
			isNamed[n], isNamed[n.Args[0]] = false, true
		}
	}
	for _, n := range wanted {
		// The elements of a small result are often asked for one by one.
		if n.IsView() && n.Args[0].Bytes() <= smallBytes && n.Args[0].Runs > 0 {
			isNamed[n.Args[0]] = true
		}
	}
	histories := map[*graph.Node]history{}
	for _, n := range graph.Sorted(slices.Concat(wanted, named)...) {
		h, below := own(n, shares[n]), 0.0
		for _, arg := range n.Args {
			theirs := histories[arg]
			// Arguments often share their past, so only the costliest counts.
			below, h.chain = max(below, theirs.spent), max(h.chain, theirs.chain+1)
			h.shared, h.repeated = h.shared || theirs.shared, h.repeated || theirs.repeated
		}
		h.spent += below
		n.Runs += shares[n]
		if isNamed[n] && p.shouldKeep(n, h, shares[n], len(wanted) == 0) {
			worth, h = append(worth, n), history{}
		}
		histories[n] = h
	}
	return worth
}

// own is the history of a node alone, of which the coming job computes a share.
func own(n *graph.Node, share float64) history {
	work := float64(graph.Count(n.Space)) * max(n.Cost, 1)
	switch {
	case n.IsConst() || n.IsView() || n.Kept != nil || n.Op.GetLiteral() != nil:
		return history{}
	case n.Source != nil && n.Source.Chunk() != nil:
		work = 8 * float64(n.Bytes())
	case n.Source != nil:
		work = float64(n.Bytes()) / 2
	case n.Expansion != nil:
		work *= 64
	case n.Op.GetContract() != nil:
		work /= 4
	}
	runs := n.Runs + share
	return history{
		spent:  work * (firstRun*min(runs, 1) + max(runs-1, 0)),
		shared: share >= 0.5 && len(n.Args) > 0, repeated: share > 0 && n.Runs > 0,
	}
}

func (p *Planner) shouldKeep(n *graph.Node, h history, share float64, onlyDeep bool) bool {
	const hugeBytes, spillCost = 1 << 30, 32
	huge := n.Bytes() > hugeBytes
	if p.limits.Memory > 0 {
		huge = n.Bytes() > p.limits.Memory/4
	}
	switch {
	case (onlyDeep || h.repeated) && IsDeep(replanned(h.chain)):
		return true
	case onlyDeep || n.Unshaped || share == 0 && !h.shared:
		return false
	case n.Bytes() <= smallBytes:
		return h.shared || share >= 0.5 && h.repeated
	case huge:
		return n.Source == nil && h.spent >= spillCost*float64(n.Bytes())
	}
	return h.spent >= float64(n.Bytes())
}

// demanded estimates the share of each node's elements that the roots need.
func demanded(roots []*graph.Node, tileBytes int) map[*graph.Node]float64 {
	shares := map[*graph.Node]float64{}
	for _, root := range roots {
		shares[root] = 1
	}
	for _, n := range slices.Backward(graph.Sorted(roots...)) {
		shares[n] = min(shares[n], 1)
		for i, arg := range n.Args {
			share := 1.0
			if ops.PicksFromFiles(n, i, tileBytes) {
				share = 0
			} else if n.Expansion == nil && !n.IsIrregular(i) {
				share = shares[n]
				if n.IsView() {
					share *= min(float64(n.Size())/float64(max(arg.Size(), 1)), 1)
				} else if arg.Size() < graph.Count(n.Space) {
					share = min(share*float64(graph.Count(n.Space))/float64(max(arg.Size(), 1)), 1)
				}
			}
			shares[arg] += share
		}
	}
	return shares
}
