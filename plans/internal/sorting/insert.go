package sorting

import (
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// InsertEach sorts new items in among those of an axis, each before the item at its position.
func InsertEach(x, at, values *node, axis int) *node {
	axis = ops.Axis(axis, x.Rank())
	if kind := at.DType.Kind(); at.Rank() != 1 || kind != 'i' && kind != 'u' {
		graph.Fail(tiles.ErrIndex, "the positions to insert at must be a vector of integers")
	}
	keys := ops.Concatenate([]*node{gaps(ops.Cast(at, tiles.Int64), axis, x.Shape[axis]), ops.Count(tiles.Int64, []int{x.Shape[axis]})}, 0)
	values = ops.BroadcastTo(ops.AsType(values, x.DType), calls.With(x.Shape, axis, at.Size()))
	return ops.Take(ops.Concatenate([]*node{values, x}, axis), ArgSort(keys, 0, Options{}), axis)
}

// gaps checks positions between the items of an axis, which has one more of them, and counts them from the first.
func gaps(at *node, axis, length int) *node {
	if length == 0 {
		return ops.CheckedIndices(ops.Apply("absolute", at), axis, 1)
	}
	atEnd := ops.Apply("equal", at, ops.Int(length))
	return ops.Where(atEnd, at, ops.CheckedIndices(ops.Where(atEnd, ops.Int(0), at), axis, length))
}
