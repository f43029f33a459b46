package sorting

import (
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// complexOrder is ArgSort for lanes of any length. It orders z by its real parts, and then by its imaginary ones. As in
// NumPy, those with a NaN come last: first x+NaN·i by x, then NaN+yi by y, and then those with two.
func complexOrder(z *node, axis int) *node {
	return LexSort([]*node{ops.Imag(z), ops.Real(z), ops.Apply("isnan", z)}, axis)
}

// searchComplex sorts the values in among the vector, and counts the vector's elements before each.
func searchComplex(sorted, values *node, right bool) *node {
	parts, first := []*node{ops.Ravel(values), sorted}, 0
	if right {
		parts, first = []*node{sorted, parts[0]}, sorted.Size()
	}
	order, last := ArgSort(ops.Concatenate(parts, 0), 0, Options{}), first+values.Size()
	passed := ops.Apply("logical_or", ops.Apply("less", order, ops.Int(first)), ops.Apply("greater_equal", order, ops.Int(last)))
	places := ops.Scatter(ops.Zeros(tiles.Int64, []int{values.Size()}), ops.Sub(order, ops.Int(first)), ops.Scan("cumsum", passed, 0, 0), "")
	return graph.Reshape(places, values.Shape)
}
