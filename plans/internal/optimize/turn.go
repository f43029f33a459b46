package optimize

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/graph"
)

// turned is a node that stands for n and walks its arguments in their own order, or nil.
//
// The maps and reductions above a transposed array are done along its rows, so that at most their result is transposed.
// An array that is stored as planes of its last axis has tiles whose rows are a few elements long, so it is read with that axis first.
func turned(n *graph.Node) *graph.Node {
	if n.Source != nil && n.Source.Turned() != nil {
		order := make([]int, n.Rank())
		for axis := range order {
			order[axis] = (axis + 1) % len(order)
		}
		planes := graph.FromSource(n.Source.Turned())
		planes.Planes = true
		return graph.Permute(planes, order)
	}
	reduce := n.Op.GetReduce()
	if n.Op.GetMap() == nil && reduce == nil || n.Stored || n.Site != nil || n.Align != nil || n.Tile != nil || n.Cuts != nil || strings.HasPrefix(reduce.GetOp(), "arg") && len(n.Reduced) > 1 {
		return nil
	}
	to, planes := argumentsOrder(n)
	if slices.IsSorted(to) {
		return nil
	}
	moved := withAxes(n, to)
	moved.Planes = planes
	return graph.Permute(moved, to)
}

// argumentsOrder is the [axesInOrder] of n's first large argument that has planes, or else that of all its large ones, if they agree and it matters.
func argumentsOrder(n *graph.Node) (to []int, planes bool) {
	const cached = 32 << 10
	count, agree := graph.Count(n.Space), true
	for i, arg := range n.Args {
		if 2*arg.Size() < count || !arg.Planes && count < cached {
			continue
		}
		own := axesInOrder(n.Reads[i], n.Rank())
		if arg.Planes {
			return own, true
		}
		to, agree = own, agree && (to == nil || slices.Equal(to, own))
	}
	last := len(to) - 1
	for last > 0 && n.Space[last] == 1 {
		last--
	}
	if to == nil || !agree || to[last] == last {
		return nil, false
	}
	return to, false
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
