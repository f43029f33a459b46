package direct

import (
	"errors"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// ErrDeclined means that a graph is for a job: it is large, or has hints, kept arrays or a user's function.
var ErrDeclined = errors.New("the graph is not evaluated directly")

const (
	// maxNodes bounds the steps of one evaluation, and so the depth of its recursion.
	maxNodes = 4096
	// heldArrays of the largest size may be held as intermediate values.
	heldArrays = 4
)

func decline() { graph.Check(ErrDeclined) }

// admit declines before any work is done if it can, and counts how often each node is read.
func (t *Trace) admit(n *node) {
	n = n.Resolved()
	if t.readers[n]++; t.readers[n] > 1 || t.known[n] != nil {
		return
	}
	if t.nodes++; t.nodes > maxNodes || n.Checkpoint || n.Site != nil || n.Name == "retile" || isCut(n) {
		decline()
	}
	switch op := n.Op; {
	case n.Kept != nil && n.Kept.Lent == nil, op.GetCall().GetVersion() != "", op.GetFileWrite() != nil, op.GetContract().GetSelection():
		decline()
	case n.Kept != nil:
	case op.GetView() != nil && n.Args[0].Resolved().Source != nil:
		file := n.Args[0].Resolved()
		t.admitRead(file, regionOf(n, file))
		return
	case n.Source != nil:
		t.admitRead(n, tiles.Whole(n.Shape...))
	case op.GetView() == nil && !n.Unshaped:
		work := float64(graph.Count(n.Space)) * max(n.Cost, 1)
		if op.GetContract() != nil {
			work /= 4
		}
		if t.work += work; t.work > MaxWork || n.Bytes() > t.Limit {
			decline()
		}
	}
	for _, arg := range n.Args {
		t.admit(arg)
	}
}

// admitRead leaves to a job what another process reads, which may be slow, and should wait until its values are needed.
func (t *Trace) admitRead(file *node, region tiles.Extent) {
	if file.Source.IsForeign() || max(region.Size(), graph.Count(file.Source.Chunk()))*file.DType.Size() > t.Limit {
		decline()
	}
}

// isCut reports whether hints fix regions that are less than the whole.
func isCut(n *node) bool {
	for axis, length := range n.Tile {
		if length > 0 && length < n.Shape[axis] {
			return true
		}
	}
	return slices.ContainsFunc(n.Cuts, func(cuts []int) bool { return len(cuts) > 2 })
}

// regionOf is the box of its first argument that all of a node reads.
func regionOf(n, arg *node) tiles.Extent {
	region := tiles.Whole(arg.Shape...)
	for axis, span := range n.Reads[0] {
		region.Lo[axis], region.Hi[axis] = reach(span, n.Space, arg.Shape[axis])
	}
	return region
}

// reach is the interval of an axis that a span reads for all of a space.
func reach(span graph.Span, space []int, length int) (lo, hi int) {
	if !span.Linear() {
		return 0, length
	}
	first, last := span.Lo, span.Hi-1
	for _, term := range span.Terms {
		far := term.Step * max(space[term.Axis]-1, 0)
		first, last = first+min(far, 0), last+max(far, 0)
	}
	divisor := max(span.Divisor, 1)
	lo = min(max(first, 0)/divisor, length)
	return lo, max(min((last+divisor)/divisor, length), lo)
}
