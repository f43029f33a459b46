package ops

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Trapezoid integrates y along an axis. The spacing is a scalar, or the coordinates.
func Trapezoid(y, spacing *Node, axis int) *Node {
	axis = Axis(axis, y.Rank())
	switch spacing.Rank() {
	case 0:
	case 1:
		spacing = ExpandDims(Diff(spacing, 1, 0), interval(1, y.Rank()-axis)...)
	default:
		spacing = Diff(spacing, 1, axis)
	}
	n := max(y.Shape[axis], 1)
	return Sum(Div(Mul(spacing, Add(Range(y, axis, min(1, y.Shape[axis]), y.Shape[axis]), Range(y, axis, 0, n-1))), Float(2)), axis)
}

// Unwrap adds multiples of a period to x, so that no step along an axis is longer than both half of it and the limit.
func Unwrap(x *Node, period, limit float64, axis int) *Node {
	x, axis = Cast(x, Inexact(x.DType)), Axis(axis, x.Rank())
	if x.Shape[axis] < 2 {
		return x
	}
	steps, half := Diff(x, 1, axis), Float(period/2)
	wrapped := Sub(Apply("remainder", Add(steps, half), Float(period)), half)
	upward := Apply("logical_and", Apply("equal", wrapped, Float(-period/2)), Apply("greater", steps, Int(0)))
	jumps := Where(Apply("less", Apply("absolute", steps), Float(limit)), Int(0), Sub(Where(upward, half, wrapped), steps))
	return Concatenate([]*Node{Range(x, axis, 0, 1), Add(Range(x, axis, 1, x.Shape[axis]), Scan("cumsum", jumps, axis, 0))}, axis)
}

// Sinc is sin(πx) / πx, and 1 at 0.
func Sinc(x *Node) *Node {
	angle := Mul(Strong(x), Float(math.Pi))
	return Where(Apply("equal", angle, Int(0)), Int(1), Div(Apply("sin", angle), angle))
}

// CosineWindow is a symmetric window that sums cosines, of 0, 1, 2 and more cycles, with these weights.
func CosineWindow(length int, weights []float64) *Node {
	if length < 2 {
		return Full(Float(1), []int{max(length, 0)})
	}
	if len(weights) == 0 {
		return Zeros(tiles.Float64, []int{length})
	}
	centred, window := ArangeInts(tiles.Float64, int64(1-length), int64(length), 2), Full(Float(weights[0]), []int{length})
	for cycles := 1; cycles < len(weights); cycles++ {
		angle := Div(Mul(Float(float64(cycles)*math.Pi), centred), Int(length-1))
		window = Add(window, Mul(Float(weights[cycles]), Apply("cos", angle)))
	}
	return window
}

// Cross is the cross product of the vectors of three elements along an axis.
func Cross(a, b *Node, axis int) *Node {
	a, b = MoveAxis(a, axis, -1), MoveAxis(b, axis, -1)
	if a.Shape[a.Rank()-1] != 3 || b.Shape[b.Rank()-1] != 3 {
		graph.Fail(tiles.ErrValue, "Both input arrays must be (arrays of) 3-dimensional vectors")
	}
	return MoveAxis(Sub(Mul(Roll(a, -1, -1), Roll(b, -2, -1)), Mul(Roll(a, -2, -1), Roll(b, -1, -1))), -1, axis)
}

// Kron is the Kronecker product.
func Kron(a, b *Node) *Node {
	rank := max(a.Rank(), b.Rank())
	a, b = AtLeast(Strong(a), rank), AtLeast(Strong(b), rank)
	var outer, inner, shape []int
	for axis := range rank {
		outer, inner = append(outer, a.Shape[axis], 1), append(inner, 1, b.Shape[axis])
		shape = append(shape, a.Shape[axis]*b.Shape[axis])
	}
	return graph.Reshape(Mul(graph.Reshape(a, outer), graph.Reshape(b, inner)), shape)
}

// LogSumExp is the logarithm of the sum of x's exponentials, without overflow.
func LogSumExp(x *Node, opts ReduceOptions) *Node {
	x = Cast(x, Inexact(x.DType))
	top := Reduce("max", x, ReduceOptions{Axes: opts.Axes, KeepDims: true})
	top = Where(Apply("isfinite", top), top, Int(0))
	rest := Apply("log", Reduce("sum", Apply("exp", Sub(x, top)), opts))
	return Add(rest, graph.Reshape(top, rest.Shape))
}

// Histogram2D counts the points in each cell between two sets of edges, or sums their weights unless they are nil.
func Histogram2D(x, y, xEdges, yEdges, weights *Node, density bool) *Node {
	if x.Rank() != 1 || !slices.Equal(x.Shape, y.Shape) || weights != nil && !slices.Equal(x.Shape, weights.Shape) {
		graph.Fail(tiles.ErrValue, "x, y and weights must be vectors of the same length.")
	}
	row, heights := binned(x, xEdges)
	column, widths := binned(y, yEdges)
	rows, columns := heights.Size(), widths.Size()
	inside := Apply("logical_and", Apply("less", Cast(row, tiles.Uint64), Int(rows)), Apply("less", Cast(column, tiles.Uint64), Int(columns)))
	if weights == nil {
		weights = Full(Int(1), x.Shape)
	}
	weights = Where(inside, Cast(weights, tiles.Float64), Int(0))
	counts := graph.Reshape(tally(Where(inside, Add(Mul(row, Int(columns)), column), Int(0)), weights, rows*columns), []int{rows, columns})
	counts = increasing(increasing(counts, ExpandDims(heights, 1)), widths)
	if density {
		return Div(Div(counts, Outer(heights, widths)), Sum(counts))
	}
	return counts
}
