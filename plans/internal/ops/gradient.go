package ops

import (
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Gradient is the derivative along an axis, by central differences and one-sided ones of order 1 or 2 at the
// ends. The spacing is a scalar, or a vector with the coordinate of each index, or nil for 1.
func Gradient(x, spacing *Node, axis, edgeOrder int) *Node {
	axis = Axis(axis, x.Rank())
	length := x.Shape[axis]
	switch {
	case edgeOrder != 1 && edgeOrder != 2:
		graph.Fail(tiles.ErrValue, "'edge_order' must be 1 or 2, not %d", edgeOrder)
	case length <= edgeOrder:
		graph.Fail(tiles.ErrValue, "Shape of array too small to calculate a numerical gradient, at least (edge_order + 1) elements are required.")
	case x.DType == tiles.Bool:
		failTypes("subtract", x.DType)
	case spacing == nil:
		spacing = Float(1)
	case spacing.Rank() > 1:
		graph.Fail(tiles.ErrValue, "distances must be either scalars or 1d")
	case spacing.Rank() == 1 && spacing.Size() != length:
		graph.Fail(tiles.ErrValue, "when 1d, distances must match the length of the corresponding dimension")
	}
	g := gradient{x: Cast(x, Inexact(x.DType)), gaps: spacing, axis: axis}
	if spacing.Rank() == 1 {
		g.gaps = alongAxis(Diff(Cast(spacing, Inexact(spacing.DType)), 1, 0), axis, x.Rank())
	}
	parts := []*Node{g.chord(0), g.inner(), g.chord(length - 2)}
	if edgeOrder == 2 {
		parts[0], parts[2] = g.parabola(0, 1, 0), g.parabola(length-3, 1, 2)
	}
	return Concatenate(castAll(parts, g.x.DType), axis)
}

type gradient struct {
	x *Node
	// gaps is a scalar, or the distance from each index along the axis to the next.
	gaps *Node
	axis int
}

func (g gradient) values(first, count int) *Node { return Range(g.x, g.axis, first, first+count) }

func (g gradient) gap(first, count int) *Node {
	if g.gaps.Rank() == 0 {
		return g.gaps
	}
	return Range(g.gaps, g.axis, first, first+count)
}

// chord is the slope from one index to the next.
func (g gradient) chord(first int) *Node {
	return Div(Sub(g.values(first+1, 1), g.values(first, 1)), g.gap(first, 1))
}

func (g gradient) inner() *Node {
	count := g.x.Shape[g.axis] - 2
	if g.gaps.Rank() > 0 {
		return g.parabola(0, count, 1)
	}
	return Div(Mul(Sub(g.values(2, count), g.values(0, count)), Float(0.5)), g.gaps)
}

// parabola is the slope, at point 0, 1 or 2, of the parabolas through three neighbours.
func (g gradient) parabola(first, count, point int) *Node {
	near, far := g.gap(first, count), g.gap(first+1, count)
	left := Div(Sub(g.values(first+1, count), g.values(first, count)), near)
	right := Div(Sub(g.values(first+2, count), g.values(first+1, count)), far)
	bend := Div(Sub(right, left), Add(near, far))
	switch point {
	case 0:
		return Sub(left, Mul(bend, near))
	case 1:
		return Add(left, Mul(bend, near))
	}
	return Add(right, Mul(bend, far))
}
