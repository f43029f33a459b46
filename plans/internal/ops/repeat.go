package ops

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// stretch repeats along an axis: each element in turn, or else the whole axis.
func stretch(x *Node, axis, times int, eachElement bool) *Node {
	added := axis
	if eachElement {
		added++
	}
	copies := Full(ExpandDims(x, added), slices.Insert(slices.Clone(x.Shape), added, times))
	return graph.Reshape(copies, calls.With(x.Shape, axis, x.Shape[axis]*times))
}

// Tile lays copies of x side by side. The counts belong to the last axes.
func Tile(x *Node, counts []int) *Node {
	x = AtLeast(x, len(counts))
	for i, times := range counts {
		x = stretch(x, x.Rank()-len(counts)+i, times, false)
	}
	return x
}

// Repeat repeats each element along an axis, by one count for all or by its own.
func Repeat(x, counts *Node, axis int) *Node {
	x = AtLeast(x, 1)
	axis = Axis(axis, x.Rank())
	if IsInexact(counts.DType) && !counts.Weak {
		graph.Fail(tiles.ErrType, "Cannot cast array data from dtype('%v') to dtype('int64') according to the rule 'safe'", counts.DType)
	}
	counts = BroadcastTo(Cast(counts, tiles.Int64), x.Shape[axis:axis+1])
	if known := Constant(counts); known != nil {
		return stretch(x, axis, int(known.Int64(0)), true)
	}
	return graph.Unshaped("repeat", fmt.Sprint(axis), []*Node{x, counts}, func(e graph.Expander, args []*Node) *Node {
		x, counts := args[0], args[1]
		known := e.Values(Sum(counts), Sum(Apply("less", counts, Int(0))))
		if known[1].Int64(0) > 0 {
			graph.Fail(tiles.ErrValue, "repeats may not contain negative values.")
		}
		// The source moves on by one wherever an element's run ends.
		total := int(known[0].Int64(0))
		sums := func(v *Node) *Node {
			if v = Scan("cumsum", v, 0, 0); max(total, counts.Size()) > heldRows(e, v, 0) {
				// Planning what reads a long vector of positions takes several passes over it.
				return e.Keep(v)[0]
			}
			return v
		}
		return TakeWithin(x, sums(tally(sums(counts), nil, total)), axis)
	})
}

// MeshGrid spreads each array along an axis of its own. With cartesian set, the first two trade axes.
func MeshGrid(arrays []*Node, cartesian bool) []*Node {
	grids := make([]*Node, len(arrays))
	for axis, x := range arrays {
		grids[axis] = alongAxis(Ravel(x), axis, len(arrays))
	}
	shape := graph.BroadcastShape(grids...)
	return each(grids, func(x *Node) *Node {
		if x = graph.Broadcast(x, shape); cartesian && len(grids) > 1 {
			return SwapAxes(x, 0, 1)
		}
		return x
	})
}

// Diag takes a diagonal of a matrix, or makes a matrix with a vector on that diagonal.
func Diag(x *Node, offset int) *Node {
	if x.Rank() == 2 {
		return Diagonal(x, offset, 0, 1)
	}
	if x.Rank() != 1 {
		graph.Fail(tiles.ErrValue, "Input must be 1- or 2-d.")
	}
	byColumn := Pad(x, [][2]int{{max(offset, 0), max(-offset, 0)}}, "constant", nil)
	side := byColumn.Size()
	return Where(diagonalTest("equal", side, side, offset), byColumn, Const(x.DType, 0))
}

// Triangle keeps the elements on a diagonal of the last two axes and above it, or else below it.
func Triangle(x *Node, offset int, upper bool) *Node {
	if x.Rank() == 0 {
		graph.Fail(tiles.ErrType, "a triangle needs an array of at least one dimension")
	}
	comparison := "greater_equal"
	if upper {
		comparison = "less_equal"
	}
	rows, columns := x.Shape[max(x.Rank()-2, 0)], x.Shape[x.Rank()-1]
	return Where(diagonalTest(comparison, rows, columns, offset), x, Const(x.DType, 0))
}
