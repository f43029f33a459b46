package expr

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Select takes, for each element, the choice of the first boolean condition that holds, and otherwise a default.
func Select(conditions, choices []Array, otherwise Array) Array {
	n := len(conditions)
	return op("select", n).of(slices.Concat([]Array{otherwise}, conditions, choices), func(x []*node) *node {
		return ops.Select(x[1:1+n], x[1+n:], x[0])
	})
}

// Choose takes, for each element of a, the choice that it numbers.
func (a Array) Choose(choices ...Array) Array {
	return op("choose").of(append([]Array{a}, choices...), func(x []*node) *node { return ops.Choose(x[0], x[1:]) })
}

// Piecewise applies each piece to the elements of a where its condition holds, and is zero where none does.
// A later piece wins, and one more than there are conditions is for all the rest. The result has a's dtype.
// The pieces are called at once, each with a vector whose length depends on the data.
func (a Array) Piecewise(conditions []Array, pieces ...func(chosen Array) Array) Array {
	c := op("piecewise")
	if len(pieces) == len(conditions)+1 {
		rest := c.step("rest").of(conditions, func(x []*node) *node {
			return ops.Apply("logical_not", ops.Reduce("any", ops.Stack(x, 0), ops.ReduceOptions{Axes: []int{0}}))
		})
		conditions = append(slices.Clip(conditions), rest)
	}
	if len(pieces) != len(conditions) || slices.ContainsFunc(pieces, func(f func(Array) Array) bool { return f == nil }) {
		return failed(c.place.String(), fmt.Errorf("%w: piecewise() takes a function for each condition, and at most one more", tiles.ErrValue))
	}
	y := c.step("zeros").on(a, func(x *node) *node { return ops.Zeros(x.DType, x.Shape) })
	for i, piece := range pieces {
		mask := c.step("mask").on(conditions[i], func(x *node) *node { return ops.Cast(x, tiles.Bool) })
		chosen := c.step("get").pair(a, mask, func(x, mask *node) *node { return ops.Index(x, ops.Along(0, mask)) })
		y = c.step("set").of([]Array{y, mask, piece(chosen)}, func(x []*node) *node { return ops.Assign(x[0], ops.Along(0, x[1]), x[2], "") })
	}
	return y
}
