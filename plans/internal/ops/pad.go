package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

var padModes = []string{"constant", "edge", "reflect", "symmetric", "wrap"}

// Pad extends each axis before and after, by its pair of widths, or by the only pair.
// The mode "constant" takes values that broadcast to a pair for each axis, or zero for nil.
func Pad(x *Node, widths [][2]int, mode string, values *Node) *Node {
	switch {
	case !slices.Contains(padModes, mode):
		graph.Fail(tiles.ErrValue, "mode '%s' is not supported; use one of %v", mode, padModes)
	case values != nil && mode != "constant":
		graph.Fail(tiles.ErrValue, "unsupported keyword arguments for mode '%s': {'constant_values'}", mode)
	case len(widths) == 1:
		widths = slices.Repeat(widths, x.Rank())
	case len(widths) != x.Rank():
		graph.Fail(tiles.ErrValue, "%d pairs of widths cannot pad an array of %d dimensions", len(widths), x.Rank())
	}
	if values == nil {
		values = Int(0)
	}
	values = BroadcastTo(Cast(values, x.DType), []int{x.Rank(), 2})
	for axis, width := range widths {
		if width[0] < 0 || width[1] < 0 {
			graph.Fail(tiles.ErrValue, "index can't contain negative values")
		}
		var margins [2]*Node
		for side, count := range width {
			if mode == "constant" || count == 0 {
				value := graph.View("slice", values, nil, []graph.Span{graph.Fixed(axis, axis+1), graph.Fixed(side, side+1)})
				margins[side] = Full(value, calls.With(x.Shape, axis, count))
			} else {
				margins[side] = margin(x, axis, count, mode, side == 0)
			}
		}
		x = Concatenate([]*Node{margins[0], x, margins[1]}, axis)
	}
	return x
}

// margin continues x along an axis, by count elements.
func margin(x *Node, axis, count int, mode string, before bool) *Node {
	length := x.Shape[axis]
	if length == 0 {
		graph.Fail(tiles.ErrValue, "can't extend empty axis %d using modes other than 'constant' or 'empty'", axis)
	}
	reversed := Flip(x, []int{axis})
	if before {
		return Flip(margin(reversed, axis, count, mode, false), []int{axis})
	}
	// The margin repeats these pieces.
	period := []*Node{x}
	switch {
	case mode == "edge" || length == 1:
		return graph.Broadcast(Range(x, axis, length-1, length), calls.With(x.Shape, axis, count))
	case mode == "symmetric":
		period = []*Node{reversed, x}
	case mode == "reflect":
		period = []*Node{Range(reversed, axis, 1, length), Range(x, axis, 1, length)}
	}
	if count <= period[0].Shape[axis] {
		return Range(period[0], axis, 0, count)
	}
	joined := Concatenate(period, axis)
	return Range(Tile(joined, calls.With(calls.Ones(x.Rank()), axis, calls.CeilDiv(count, joined.Shape[axis]))), axis, 0, count)
}
