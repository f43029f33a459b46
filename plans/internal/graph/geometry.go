package graph

import "slices"

// inheritGeometry gives n the geometry of an argument whose voxels it keeps in place, or slices.
func (n *Node) inheritGeometry() {
	for i, arg := range n.Args {
		switch {
		case n.Geometry != nil || arg.Geometry == nil || arg.Rank() != n.Rank():
		case n.Op.GetView() != nil:
			n.sliceGeometry(arg, n.Reads[i])
		case slices.Equal(arg.Shape, n.Shape):
			n.Geometry = arg.Geometry
		}
	}
}

func (n *Node) sliceGeometry(arg *Node, spans []Span) {
	if IsSame(arg.Shape, spans) && slices.Equal(arg.Shape, n.Shape) {
		n.Geometry = arg.Geometry
		return
	}
	start, step := make([]int, len(spans)), make([]int, len(spans))
	for axis, span := range spans {
		if len(span.Terms) != 1 || span.Terms[0].Axis != axis {
			return
		}
		start[axis], step[axis] = span.Lo, span.Terms[0].Step
	}
	n.Geometry = arg.Geometry.Window(start, step)
}
