package optimize

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/graph"
)

// turned is a node that stands for n and walks the planes of a file in their order, or nil.
//
// An array that is stored as planes of its last axis has tiles whose rows are a few elements long. It is read with
// that axis first, and the maps and reductions above it are done that way too, so that only their result is transposed.
func turned(n *graph.Node) *graph.Node {
	if n.Source != nil && n.Source.Turned() != nil {
		order := make([]int, n.Rank())
		for axis := range order {
			order[axis] = (axis + 1) % len(order)
		}
		return graph.Permute(asPlanes(graph.FromSource(n.Source.Turned())), order)
	}
	reduce := n.Op.GetReduce()
	if n.Op.GetMap() == nil && reduce == nil || n.Stored || n.Site != nil || n.Align != nil || n.Tile != nil || n.Cuts != nil || strings.HasPrefix(reduce.GetOp(), "arg") && len(n.Reduced) > 1 {
		return nil
	}
	for i, arg := range n.Args {
		if !arg.Planes || 2*arg.Size() < graph.Count(n.Space) {
			continue
		}
		if to := axesInOrder(n.Reads[i], n.Rank()); !slices.IsSorted(to) {
			return graph.Permute(asPlanes(withAxes(n, to)), to)
		}
		break
	}
	return nil
}

func asPlanes(n *graph.Node) *graph.Node {
	n.Planes = true
	return n
}

// axesInOrder gives each axis of a space its place, such that spans would read their argument's axes in order.
func axesInOrder(spans []graph.Span, rank int) []int {
	var read []int
	for _, span := range spans {
		for _, term := range span.Terms {
			if !slices.Contains(read, term.Axis) {
				read = append(read, term.Axis)
			}
		}
	}
	to, places := make([]int, rank), slices.Sorted(slices.Values(read))
	for axis := range to {
		if to[axis] = axis; slices.Contains(read, axis) {
			to[axis] = places[slices.Index(read, axis)]
		}
	}
	return to
}

// withAxes is a map or a reduction whose axis i has become axis to[i].
func withAxes(n *graph.Node, to []int) *graph.Node {
	moved := *n
	moved.Shape, moved.Space, moved.Reduced, moved.Annotation = make([]int, len(to)), make([]int, len(to)), nil, nil
	through := make([]graph.Span, len(to))
	for axis, place := range to {
		moved.Shape[place], moved.Space[place], through[axis] = n.Shape[axis], n.Space[axis], graph.Along(place)
		if slices.Contains(n.Reduced, axis) {
			moved.Reduced = append(moved.Reduced, place)
		}
	}
	slices.Sort(moved.Reduced)
	moved.Reads = make([][]graph.Span, len(n.Reads))
	for i, spans := range n.Reads {
		moved.Reads[i] = graph.SpansThrough(spans, through)
	}
	return &moved
}
