package optimize

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// A loop that updates an array piece by piece makes a chain of assemblies, each as large as the array, and reads
// pieces of each. These rewrites leave one assembly, whose pieces read only the earlier ones that they overlap.
const (
	// A patch, and a view that looks for patches, is at most one part in patchShare of its array.
	patchShare = 8
	// A chain is flattened from longChain links up.
	longChain = 8
)

// isPatched reports whether n lays only small parts over its first, and asks nothing of the planner.
func isPatched(n *graph.Node) bool {
	return n.Op.GetAssemble() != nil && n.Tile == nil && n.Cuts == nil && !n.Stored && !n.Checkpoint &&
		!slices.ContainsFunc(n.Args[1:], func(part *graph.Node) bool { return part.Size() > n.Size()/patchShare })
}

// flattened is a long chain of patches as one assembly, and nil for any other node.
// A link joins one chain only, so that the work stays linear if every link is read.
func (l *Lowering) flattened(n *graph.Node) *graph.Node {
	var chain []*graph.Node
	for link := n; isPatched(link) && slices.Equal(link.Shape, n.Shape) && l.lowered[link] == nil && !l.joined[link]; link = link.Args[0] {
		chain = append(chain, link)
	}
	if len(chain) < longChain {
		return nil
	}
	flat, bottom := *n, chain[len(chain)-1]
	flat.Args, flat.Reads = slices.Clone(bottom.Args[:1]), slices.Clone(bottom.Reads[:1])
	for _, link := range slices.Backward(chain) {
		l.joined[link] = true
		flat.Args, flat.Reads = append(flat.Args, link.Args[1:]...), append(flat.Reads, link.Reads[1:]...)
	}
	flat.Deepen()
	l.joined[&flat] = true
	return &flat
}

// narrowed is a small view of patches as one of only those that it shows, and nil for any other node.
func narrowed(view *graph.Node) *graph.Node {
	if !view.IsView() || view.Args[0].Op.GetAssemble() == nil {
		return nil
	}
	x, box := view.Args[0], shownBy(view)
	if box.Size() > x.Size()/patchShare || !isPatched(x) {
		return nil
	}
	var parts []graph.Part
	for whole := x; whole != nil; {
		link := whole
		whole = nil
		for i, part := range slices.Backward(link.Args) {
			if i == 0 && slices.Equal(part.Shape, x.Shape) && isPatched(part) {
				whole = part
				break
			}
			if misses(part, link.Reads[i], box) {
				continue
			}
			if slices.ContainsFunc(link.Reads[i], func(s graph.Span) bool { return s.Divisor > 1 }) {
				return nil
			}
			if parts = append(parts, cropped(part, link.Reads[i], box)); parts[len(parts)-1].Node.Size() == box.Size() {
				break
			}
		}
	}
	slices.Reverse(parts)
	spans := slices.Clone(view.Reads[0])
	for axis, lo := range box.Lo {
		spans[axis].Lo, spans[axis].Hi = spans[axis].Lo-lo, spans[axis].Hi-lo
	}
	return graph.View(view.Name, graph.Assemble(x.Name, box.Shape(), parts...), view.Shape, spans)
}

// shownBy is the box of its argument that a view's elements lie in.
func shownBy(view *graph.Node) tiles.Extent {
	box := tiles.Whole(view.Args[0].Shape...)
	for axis, span := range view.Reads[0] {
		box.Lo[axis], box.Hi[axis] = span.Lo, span.Hi
		for _, term := range span.Terms {
			far := term.Step * (view.Shape[term.Axis] - 1)
			box.Lo[axis], box.Hi[axis] = box.Lo[axis]+min(far, 0), box.Hi[axis]+max(far, 0)
		}
	}
	return box
}

// misses reports whether a part, which an assembly reads by some spans, lies outside a box.
func misses(part *graph.Node, spans []graph.Span, box tiles.Extent) bool {
	for axis, span := range spans {
		if first := -span.Lo; first >= box.Hi[axis] || first+(part.Shape[axis]-1)*max(span.Divisor, 1) < box.Lo[axis] {
			return true
		}
	}
	return false
}

// cropped is what a solid part has in a box, and where that lies there.
func cropped(part *graph.Node, spans []graph.Span, box tiles.Extent) graph.Part {
	shape, at, shown := make([]int, len(spans)), make([]int, len(spans)), make([]graph.Span, len(spans))
	for axis, span := range spans {
		lo, hi := max(box.Lo[axis]+span.Lo, 0), min(box.Hi[axis]+span.Lo, part.Shape[axis])
		shape[axis], at[axis], shown[axis] = hi-lo, lo-span.Lo-box.Lo[axis], graph.Window(axis, 1, lo, lo+1)
	}
	return graph.Part{Node: graph.View("slice", part, shape, shown), At: at}
}
