package ndimage

import (
	"math"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Distances is the Euclidean distance from each element to the nearest zero. No spacings mean 1.
func Distances(x *node, spacings []float64) *node {
	if len(spacings) == 0 {
		spacings = []float64{1}
	}
	squares := ops.AtLeast(ops.Where(x, ops.Float(math.Inf(1)), ops.Float(0)), 1)
	for axis, spacing := range perAxis(spacings, squares.Rank(), "sampling") {
		if !(spacing > 0) || math.IsInf(spacing, 1) {
			graph.Fail(tiles.ErrValue, "sampling must be positive and finite, not %v", spacing)
		}
		if x.Size() > 0 {
			call, lanes := calls.Builtin("envelope"), ops.MoveAxis(squares, axis, -1)
			call.Floats = []float64{spacing}
			lanes = calls.Batched(call, tiles.Float64, lanes.Rank()-1, []int{squares.Shape[axis]}, 60, lanes)
			squares = ops.MoveAxis(lanes, -1, axis)
		}
	}
	return ops.Apply("sqrt", squares)
}
