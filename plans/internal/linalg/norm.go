package linalg

import (
	"math"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// MatrixNorm is the largest sum of a column for order 1, of a row for infinity, or the largest singular value for 2.
// A negative order gives the smallest. The matrices lie along the two axes of the options, or else the last two.
func MatrixNorm(x *node, order float64, opts ops.ReduceOptions) *node {
	opts.Axes = matrixAxes(x, opts.Axes)
	along, extreme := opts.Axes[:1], "max"
	if order < 0 {
		extreme = "min"
	}
	switch size := math.Abs(order); {
	case math.IsInf(order, 0):
		along = opts.Axes[1:]
	case size == 2:
		return spectralNorm(x, extreme, opts)
	case size != 1:
		graph.Fail(tiles.ErrValue, "Invalid norm order for matrices.")
	}
	return ops.Reduce(extreme, ops.Norm(x, 1, ops.ReduceOptions{Axes: along, KeepDims: true}), opts)
}

// NuclearNorm is the sum of the singular values, with the options of MatrixNorm.
func NuclearNorm(x *node, opts ops.ReduceOptions) *node {
	opts.Axes = matrixAxes(x, opts.Axes)
	return spectralNorm(x, "sum", opts)
}

func matrixAxes(x *node, axes []int) []int {
	if axes == nil {
		axes = []int{-2, -1}
	}
	if len(axes) != 2 {
		graph.Fail(tiles.ErrValue, "Improper number of dimensions to norm.")
	}
	return ops.Axes(axes, x.Rank())
}

// spectralNorm reduces the singular values of the matrices along two axes.
func spectralNorm(x *node, reduction string, opts ops.ReduceOptions) *node {
	norms := ops.Reduce(reduction, SVDVals(ops.MoveAxes(x, opts.Axes, []int{-2, -1})), ops.ReduceOptions{Axes: []int{-1}})
	if opts.KeepDims {
		return ops.ExpandDims(norms, opts.Axes...)
	}
	return norms
}
