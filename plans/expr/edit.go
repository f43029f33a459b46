package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
)

// Block is one of the nested lists of NumPy's block, whose depth is 1 if it is innermost. It adds leading
// axes to the parts that need them, and joins them along the axis that is depth from the end.
func Block(depth int, parts ...Array) Array {
	return op("block", depth).of(parts, func(x []*node) *node { return ops.Block(x, depth) })
}

// Insert puts values before one position of an axis. Their first axis counts the new items.
func (a Array) Insert(at int, values Array, axis int) Array {
	return op("insert", at, axis).pair(a, values, func(x, v *node) *node { return ops.Insert(x, at, v, axis) })
}

// InsertEach puts one of the values before each of a vector of positions along an axis.
func (a Array) InsertEach(at, values Array, axis int) Array {
	return op("insert_each", axis).of([]Array{a, at, values}, func(x []*node) *node { return sorting.InsertEach(x[0], x[1], x[2], axis) })
}

// Delete drops the positions of an axis that a slice, integers or a mask pick. Its shape is found at evaluation.
func (a Array) Delete(which Index, axis int) Array {
	return op("delete", axis).subscripted([]Array{a}, []Index{which}, func(x []*node, items []ops.Item) *node {
		return ops.Delete(x[0], items[0], axis)
	})
}

// Extend joins optional values to each end of an axis. A scalar stands for one item.
func (a Array) Extend(before, after Array, axis int) Array {
	return op("extend", axis).of([]Array{a, optional(before), optional(after)}, func(x []*node) *node {
		return ops.Extended(x[0], x[1], x[2], axis)
	})
}

// Resize repeats a's elements, in row-major order, to fill a shape. Without any it is zeros.
func (a Array) Resize(shape ...int) Array {
	shape = slices.Clone(shape)
	return op("resize", shape).on(a, func(x *node) *node { return ops.Resize(x, shape) })
}

// Rot90 turns a by quarters, from its axis i towards j.
func (a Array) Rot90(quarters, i, j int) Array {
	return op("rot90", quarters, i, j).on(a, func(x *node) *node { return ops.Rot90(x, quarters, i, j) })
}

// PutMask is a new array with the values, resized to a's shape, where a mask of a's size is true.
func (a Array) PutMask(mask, values Array) Array {
	return op("putmask").of([]Array{a, mask, values}, func(x []*node) *node { return ops.PutMask(x[0], x[1], x[2]) })
}

// Place is a new array with the values in turn, and again from the first, where a mask of a's size is true.
func (a Array) Place(mask, values Array) Array {
	return op("place").of([]Array{a, mask, values}, func(x []*node) *node { return ops.Place(x[0], x[1], x[2]) })
}

// PutAlongAxis is a new array with values at the elements that [Array.TakeAlongAxis] would pick.
func (a Array) PutAlongAxis(indices, values Array, axis int) Array {
	return op("put_along_axis", axis).of([]Array{a, indices, values}, func(x []*node) *node { return ops.PutAlongAxis(x[0], x[1], x[2], axis) })
}

// FillDiagonal is a new array with the values, which repeat, on its main diagonal.
func (a Array) FillDiagonal(values Array) Array {
	return op("fill_diagonal").pair(a, values, ops.FillDiagonal)
}

// PackBits makes a byte of each eight truth values along an axis. The first is the highest bit.
func (a Array) PackBits(axis int) Array {
	return op("packbits", axis).on(a, func(x *node) *node { return ops.PackBits(x, axis) })
}

// UnpackBits makes eight zeros or ones of each byte along an axis.
func (a Array) UnpackBits(axis int) Array {
	return op("unpackbits", axis).on(a, func(x *node) *node { return ops.UnpackBits(x, axis) })
}
