package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Average is the mean with weights, which have x's shape or the lengths of the reduced axes, or are nil.
func Average(x, weights *Node, opts ReduceOptions) *Node {
	if weights == nil {
		return Reduce("mean", x, opts)
	}
	x, weights = Strong(x), Strong(weights)
	if !slices.Equal(x.Shape, weights.Shape) {
		if opts.Axes == nil {
			graph.Fail(tiles.ErrType, "Axis must be specified when shapes of a and weights differ.")
		}
		axes := Axes(opts.Axes, x.Rank())
		if !slices.Equal(weights.Shape, Lengths(x, axes)) {
			graph.Fail(tiles.ErrValue, "Shape of weights must be consistent with shape of a along specified axis.")
		}
		weights = MoveAxes(alongAxis(weights, 0, x.Rank()), interval(0, len(axes)), axes)
	}
	t := Promote(x.DType, weights.DType)
	if !IsInexact(x.DType) {
		t = Wide(t)
	}
	x, weights = Cast(x, Widened(t)), Cast(weights, Widened(t))
	total := Reduce("sum", weights, opts)
	total = Require(total, Apply("not_equal", total, Int(0)), "Weights sum to zero, can't be normalized")
	return Cast(Div(Reduce("sum", Mul(x, weights), opts), total), t)
}

// TotalWeight is what [Average] divides by, in its dtype and shape.
func TotalWeight(x, weights *Node, opts ReduceOptions) *Node {
	mean := Average(x, weights, opts)
	total := Int(x.Size() / max(mean.Size(), 1))
	if weights != nil && weights.Rank() == x.Rank() {
		total = Reduce("sum", weights, opts)
	} else if weights != nil {
		total = Reduce("sum", weights, ReduceOptions{})
	}
	return Full(Cast(total, mean.DType), mean.Shape)
}
