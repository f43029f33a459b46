package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ops"
)

// Concatenate joins arrays along an axis that they have.
func Concatenate(axis int, arrays ...Array) Array {
	return op("concatenate", axis).of(arrays, func(x []*node) *node { return ops.Concatenate(x, axis) })
}

// Stack joins arrays of one shape along a new axis.
func Stack(axis int, arrays ...Array) Array {
	return op("stack", axis).of(arrays, func(x []*node) *node { return ops.Stack(x, axis) })
}

// VStack joins arrays along their first axis, taking a vector as a row.
func VStack(arrays ...Array) Array { return op("vstack").of(arrays, ops.VStack) }

// HStack joins vectors end to end, and other arrays along their second axis.
func HStack(arrays ...Array) Array { return op("hstack").of(arrays, ops.HStack) }

// ColumnStack joins arrays along their second axis, taking a vector as a column.
func ColumnStack(arrays ...Array) Array { return op("column_stack").of(arrays, ops.ColumnStack) }

// Split cuts an axis into sections. If they cannot be equal, the first are longer by one, as in np.array_split.
// If there cannot be so many sections, there is one array, which carries the error.
func (a Array) Split(sections, axis int) []Array {
	count := sections
	if sections > ops.MaxSections {
		count = 1
	}
	return op("split", sections, axis).several(count, []Array{a}, func(x []*node) []*node { return ops.Split(x[0], sections, axis) })
}

// SplitAt cuts an axis before each of some indices.
func (a Array) SplitAt(indices []int, axis int) []Array {
	indices = slices.Clone(indices)
	return op("split", indices, axis).several(len(indices)+1, []Array{a}, func(x []*node) []*node {
		return ops.SplitAt(x[0], indices, axis)
	})
}

// Tile lays copies of a side by side, as np.tile does. The counts belong to the last axes.
func (a Array) Tile(counts ...int) Array {
	counts = slices.Clone(counts)
	return op("tile", counts).on(a, func(x *node) *node { return ops.Tile(x, counts) })
}

// Repeat repeats each element along an axis: by one count, or by its own, and then the shape depends on the data.
func (a Array) Repeat(counts Array, axis int) Array {
	return op("repeat", axis).pair(a, counts, func(x, n *node) *node { return ops.Repeat(x, n, axis) })
}

// MeshGrid spreads each vector along an axis of its own, over the axes of the others.
// With cartesian set, the first two trade axes, as in NumPy's default indexing="xy".
func MeshGrid(cartesian bool, vectors ...Array) []Array {
	if len(vectors) == 0 {
		return nil
	}
	return op("meshgrid", cartesian).several(len(vectors), vectors, func(x []*node) []*node { return ops.MeshGrid(x, cartesian) })
}
