package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ops"
)

// TakeWith is [Array.Take] with a mode for indices beyond the axis: "raise", "wrap" or "clip".
func (a Array) TakeWith(indices Array, axis int, mode string) Array {
	return op("take", axis, mode).pair(a, indices, func(x, i *node) *node {
		return ops.Take(x, ops.Confined(i, x.Shape[ops.Axis(axis, x.Rank())], mode), axis)
	})
}

// RavelOptions are those of [RavelIndex].
type RavelOptions struct {
	// Modes has one of [Array.TakeWith] for each axis, or one for all. Nil means "raise", for negative indices too.
	Modes       []string
	ColumnMajor bool
}

// RavelIndex is the positions, in an array of some shape once it is flattened, of an index for each axis.
func RavelIndex(indices []Array, shape []int, opts RavelOptions) Array {
	shape, opts.Modes = slices.Clone(shape), slices.Clone(opts.Modes)
	if opts.Modes == nil {
		opts.Modes = []string{"raise"}
	}
	return op("ravel_multi_index", shape, opts).of(indices, func(x []*node) *node { return ops.RavelIndex(x, shape, opts.Modes, opts.ColumnMajor) })
}

// UnravelIndex has, for each axis of a shape, the indices of the row-major positions a. No axes count as one of length 1.
func (a Array) UnravelIndex(shape ...int) []Array {
	shape = slices.Clone(shape)
	return op("unravel_index", shape).several(len(shape), []Array{a}, func(x []*node) []*node { return ops.UnravelIndex(x[0], shape) })
}

// OpenGrid lays each vector along an axis of its own, so that they broadcast to a [MeshGrid].
func OpenGrid(vectors ...Array) []Array {
	if len(vectors) == 0 {
		return nil
	}
	return op("open_grid").several(len(vectors), vectors, ops.OpenGrid)
}

// NonzeroSpan has two positions: the first of a vector that is not zero, and the one after the last. Without any, both are 0.
func (a Array) NonzeroSpan() Array { return op("nonzero_span").on(a, ops.NonzeroSpan) }
