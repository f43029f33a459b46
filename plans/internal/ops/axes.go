package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Axis checks an axis, and counts a negative one from the end.
func Axis(axis, rank int) int {
	if axis < -rank || axis >= rank {
		graph.Fail(tiles.ErrAxis, "axis %d is out of bounds for array of dimension %d", axis, rank)
	}
	return (axis + rank) % rank
}

// Axes checks a list of distinct axes. Nil means all of them.
func Axes(axes []int, rank int) []int {
	if axes == nil {
		return interval(0, rank)
	}
	checked := make([]int, len(axes))
	for i, axis := range axes {
		checked[i] = Axis(axis, rank)
		if slices.Contains(checked[:i], checked[i]) {
			graph.Fail(tiles.ErrValue, "duplicate value in 'axis'")
		}
	}
	return checked
}

// OtherAxes lists, in order, the axes that are not among the given ones.
func OtherAxes(axes []int, rank int) []int {
	return slices.DeleteFunc(interval(0, rank), func(axis int) bool { return slices.Contains(axes, axis) })
}

// Lengths is the length of each of the given axes.
func Lengths(x *Node, axes []int) []int {
	lengths := make([]int, len(axes))
	for i, axis := range axes {
		lengths[i] = x.Shape[axis]
	}
	return lengths
}

// interval lists the integers from lo up to but excluding hi.
func interval(lo, hi int) []int {
	values := make([]int, 0, max(hi-lo, 0))
	for v := lo; v < hi; v++ {
		values = append(values, v)
	}
	return values
}
