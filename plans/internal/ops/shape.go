package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Reshape gives x another shape, in which one length may be negative to have it inferred.
func Reshape(x *Node, shape []int) *Node {
	known, free := slices.Clone(shape), -1
	for axis, length := range shape {
		if length < 0 && free >= 0 {
			graph.Fail(tiles.ErrValue, "can only specify one unknown dimension")
		} else if length < 0 {
			known[axis], free = 1, axis
		}
	}
	graph.CheckShape(known)
	size := graph.Count(known)
	if free >= 0 && size > 0 {
		known[free] = x.Size() / size
	}
	if graph.Count(known) != x.Size() || (free >= 0 && size == 0) {
		graph.Fail(tiles.ErrValue, "cannot reshape array of size %d into shape %s", x.Size(), graph.ShapeString(shape))
	}
	return graph.Reshape(x, known)
}

// Ravel is x's elements as a vector.
func Ravel(x *Node) *Node { return graph.Reshape(x, []int{x.Size()}) }

// Transpose makes axis order[i] the result's axis i. Nil reverses the axes.
func Transpose(x *Node, order []int) *Node {
	checked := Axes(order, x.Rank())
	if order == nil {
		slices.Reverse(checked)
	}
	if len(checked) != x.Rank() {
		graph.Fail(tiles.ErrValue, "axes don't match array")
	}
	return graph.Permute(x, checked)
}

// SwapAxes exchanges two axes.
func SwapAxes(x *Node, a, b int) *Node {
	order := interval(0, x.Rank())
	a, b = Axis(a, x.Rank()), Axis(b, x.Rank())
	order[a], order[b] = b, a
	return graph.Permute(x, order)
}

// MoveAxes moves each axis from[i] to position to[i]. The others keep their order.
func MoveAxes(x *Node, from, to []int) *Node {
	if len(from) != len(to) {
		graph.Fail(tiles.ErrValue, "`source` and `destination` arguments must have the same number of elements")
	}
	from, to = Axes(from, x.Rank()), Axes(to, x.Rank())
	from, to = append(from, OtherAxes(from, x.Rank())...), append(to, OtherAxes(to, x.Rank())...)
	order := make([]int, x.Rank())
	for i, axis := range to {
		order[axis] = from[i]
	}
	return graph.Permute(x, order)
}

// MoveAxis moves one axis.
func MoveAxis(x *Node, from, to int) *Node { return MoveAxes(x, []int{from}, []int{to}) }

// Squeeze drops axes of length 1. Nil drops all there are.
func Squeeze(x *Node, axes []int) *Node {
	long := func(axis int) bool { return x.Shape[axis] != 1 }
	checked := Axes(axes, x.Rank())
	if axes != nil && slices.ContainsFunc(checked, long) {
		graph.Fail(tiles.ErrValue, "cannot select an axis to squeeze out which has size not equal to one")
	}
	return graph.Reshape(x, Lengths(x, OtherAxes(slices.DeleteFunc(checked, long), x.Rank())))
}

// ExpandDims adds axes of length 1, at the given positions of the result.
func ExpandDims(x *Node, axes ...int) *Node {
	if len(axes) == 0 {
		return x
	}
	shape := calls.Ones(x.Rank() + len(axes))
	for from, to := range OtherAxes(Axes(axes, len(shape)), len(shape)) {
		shape[to] = x.Shape[from]
	}
	return graph.Reshape(x, shape)
}

// AtLeast adds leading axes to x until it has the given rank.
func AtLeast(x *Node, rank int) *Node { return ExpandDims(x, interval(0, rank-x.Rank())...) }

// BroadcastTo stretches x to a shape.
func BroadcastTo(x *Node, shape []int) *Node {
	graph.CheckShape(shape)
	if !broadcasts(x.Shape, shape) {
		graph.Fail(tiles.ErrValue, "could not broadcast input array from shape %s into shape %s",
			graph.ShapeString(x.Shape), graph.ShapeString(shape))
	}
	return graph.Broadcast(x, shape)
}

func broadcasts(from, to []int) bool {
	if len(from) > len(to) {
		return false
	}
	for axis, length := range from {
		if length != 1 && length != to[len(to)-len(from)+axis] {
			return false
		}
	}
	return true
}

// Flip reverses x along some axes. Nil means all of them.
func Flip(x *Node, axes []int) *Node {
	for _, axis := range Axes(axes, x.Rank()) {
		x = graph.Slice(x, axis, max(x.Shape[axis]-1, 0), -1, x.Shape[axis])
	}
	return x
}

// Range takes the indices from lo up to but excluding hi along one axis.
func Range(x *Node, axis, lo, hi int) *Node {
	if hi <= lo {
		return Zeros(x.DType, calls.With(x.Shape, axis, 0))
	}
	return graph.Slice(x, axis, lo, 1, hi-lo)
}

// Diagonal takes the elements whose index along b is offset more than along a. They make the last axis.
func Diagonal(x *Node, offset, a, b int) *Node {
	if x.Rank() < 2 {
		graph.Fail(tiles.ErrValue, "diag requires an array of at least two dimensions")
	}
	if a, b = Axis(a, x.Rank()), Axis(b, x.Rank()); a == b {
		graph.Fail(tiles.ErrValue, "axis1 and axis2 cannot be the same")
	}
	offset = min(max(offset, -x.Shape[a]), x.Shape[b])
	row, column := max(-offset, 0), max(offset, 0)
	others := OtherAxes([]int{a, b}, x.Rank())
	shape := append(Lengths(x, others), min(x.Shape[a]-row, x.Shape[b]-column))
	if graph.Count(shape) == 0 {
		return Zeros(x.DType, shape)
	}
	spans := make([]graph.Span, x.Rank())
	for to, from := range others {
		spans[from] = graph.Along(to)
	}
	spans[a], spans[b] = graph.Window(len(others), 1, row, row+1), graph.Window(len(others), 1, column, column+1)
	return graph.View("diagonal", x, shape, spans)
}

// Retile has x stored in tiles of the given shape.
func Retile(x *Node, tile []int) *Node {
	if len(tile) != x.Rank() || slices.ContainsFunc(tile, func(length int) bool { return length < 1 }) {
		graph.Fail(tiles.ErrValue, "a tile of an array of shape %s needs %d positive lengths, not %s",
			graph.ShapeString(x.Shape), x.Rank(), graph.ShapeString(tile))
	}
	if x.Rank() == 0 || x.Size() == 0 {
		return x
	}
	tile = slices.Clone(tile)
	for axis, length := range x.Shape {
		tile[axis] = min(tile[axis], length)
	}
	return graph.Hinted("retile", x, graph.Hints{Tile: tile})
}
