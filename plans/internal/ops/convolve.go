package ops

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Windows views every run of a length along an axis. The runs make a new last axis.
func Windows(x *Node, length, axis int) *Node {
	axis = Axis(axis, x.Rank())
	if length < 0 || length > x.Shape[axis] {
		graph.Fail(tiles.ErrValue, "a window of length %d does not fit axis %d, of length %d", length, axis, x.Shape[axis])
	}
	shape := append(calls.With(x.Shape, axis, x.Shape[axis]-length+1), length)
	if graph.Count(shape) == 0 {
		return Zeros(x.DType, shape)
	}
	spans := graph.Same(x.Rank())
	spans[axis].Terms = append(spans[axis].Terms, graph.Term{Axis: x.Rank(), Step: 1})
	return graph.View("windows", x, shape, spans)
}

// Convolve is the convolution of two vectors, in the mode "full", "same" or "valid".
func Convolve(a, v *Node, mode string) *Node {
	a, v = checkSignal("a", a), checkSignal("v", v)
	if v.Size() > a.Size() {
		a, v = v, a
	}
	return slide(a, Flip(v, nil), mode)
}

// Correlate is Convolve with v reversed and conjugated.
func Correlate(a, v *Node, mode string) *Node {
	if a, v = checkSignal("a", a), Conj(checkSignal("v", v)); v.Size() > a.Size() {
		return Flip(slide(v, a, mode), nil)
	}
	return slide(a, v, mode)
}

func checkSignal(name string, x *Node) *Node {
	switch {
	case x.Rank() > 1:
		graph.Fail(tiles.ErrValue, "object too deep for desired array: %s has shape %s", name, graph.ShapeString(x.Shape))
	case x.Size() == 0:
		graph.Fail(tiles.ErrValue, "%s cannot be empty", name)
	}
	return Ravel(Strong(x))
}

// slide sums the products of a with weights, which are no longer than a, at each shift.
func slide(a, weights *Node, mode string) *Node {
	t, taps := ResultType(a, weights), weights.Size()
	margins, ok := map[string][2]int{"valid": {}, "same": {taps / 2, (taps - 1) / 2}, "full": {taps - 1, taps - 1}}[mode]
	if !ok {
		graph.Fail(tiles.ErrValue, "mode must be one of 'valid', 'same', or 'full' (got '%s')", mode)
	}
	a, weights = Cast(a, Widened(t)), Cast(weights, Widened(t))
	if a.DType.Kind() != 'f' {
		return Cast(slideBySums(a, weights, margins), t)
	}
	shape := []int{a.Size() - taps + 1 + margins[0] + margins[1]}
	return Cast(graph.Composite("slide", fmt.Sprint(margins), a.DType, shape, []*Node{a, weights}, func(e graph.Expander, args []*Node) *Node {
		if weight := levelWeight(e, args[0], args[1]); weight != nil {
			return Running("add", Pad(Mul(args[0], weight), [][2]int{margins}, "constant", nil), 0, taps)
		}
		if 2*args[1].Bytes() > e.TileBytes() {
			return slideBySums(args[0], args[1], margins)
		}
		return graph.Call(calls.Builtin("slide", margins[0]), args[0].DType, shape, graph.Hints{Cost: 2 + float64(taps)/4},
			graph.Arg{Node: args[0], Spans: []graph.Span{graph.Window(0, 1, -margins[0], taps-margins[0])}},
			graph.Arg{Node: args[1], Spans: graph.All(args[1].Shape)})
	}), t)
}

// levelWeight is the one weight of a long running mean over a large vector, and nil for any other weights.
func levelWeight(e graph.Expander, a, weights *Node) *Node {
	if weights.Size() < 2*LongWindow || a.Bytes() <= 2*e.TileBytes() {
		return nil
	}
	known := e.Values(Reduce("min", weights, ReduceOptions{}), Reduce("max", weights, ReduceOptions{}))
	if known[0].Float64(0) != known[1].Float64(0) {
		return nil
	}
	return graph.FromDense(known[0])
}

// slideBySums takes any dtype, and weights that no task could hold. The margins count the shifts beyond each end.
func slideBySums(a, weights *Node, margins [2]int) *Node {
	taps := weights.Size()
	weights = ExpandDims(weights, 1)
	shifts := func(x *Node) *Node { return Transpose(Windows(x, taps, 0), nil) }
	total := func(products *Node) *Node {
		return Reduce("sum", products, ReduceOptions{Axes: []int{0}, DType: a.DType})
	}
	parts := []*Node{total(Mul(shifts(a), weights))}
	for side, count := range margins {
		if count == 0 {
			continue
		}
		var width [2]int
		width[side] = count
		first := side * (a.Size() - taps + 1)
		padded := func(x *Node) *Node { return shifts(Pad(x, [][2]int{width}, "constant", nil)) }
		// Weights beyond the ends count for nothing, even if they are not finite.
		inside := padded(Full(Bool(true), []int{taps - 1}))
		products := Where(inside, Mul(padded(Range(a, 0, first, first+taps-1)), weights), Const(a.DType, 0))
		parts = slices.Insert(parts, side*len(parts), total(products))
	}
	return Concatenate(parts, 0)
}
