package expr

import (
	"cmp"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ndimage"
)

// Structure marks the elements of a 3×3×… block that differ from its centre along at most
// connectivity axes. With 1, they share a face with it.
func Structure(rank, connectivity int) Array {
	return op("structure").leaf(func() *node { return ndimage.Structure(rank, connectivity) })
}

// MorphologyOptions are the options of binary morphology. The arrays are optional.
type MorphologyOptions struct {
	// Structure marks an element's neighbours. By default they are those that share a face.
	Structure Array
	// Mask is true where elements may change.
	Mask Array
	// Iterations is 1 if it is 0. A negative number repeats until nothing changes.
	Iterations int
	// Border is the value beyond the array.
	Border bool
	// Axes and Origins are as in [FilterOptions].
	Axes, Origins []int
}

func (c call) morphology(a Array, o MorphologyOptions, build func(*node, ndimage.Morphology) *node) Array {
	m := ndimage.Morphology{Iterations: cmp.Or(o.Iterations, 1), Border: o.Border, Axes: slices.Clone(o.Axes), Origins: slices.Clone(o.Origins)}
	c.params = []any{m}
	return c.of([]Array{a, optional(o.Structure), optional(o.Mask)}, func(x []*node) *node {
		given := m
		given.Structure, given.Mask = x[1], x[2]
		return build(x[0], given)
	})
}

// Erode is true where the whole structure covers elements that are not zero.
func (a Array) Erode(opts MorphologyOptions) Array {
	return op("erode").morphology(a, opts, ndimage.Erode)
}

// Dilate lays the structure around each element that is not zero.
func (a Array) Dilate(opts MorphologyOptions) Array {
	return op("dilate").morphology(a, opts, ndimage.Dilate)
}

// FillHoles is false only at the zeros that a path of neighbours joins to the outside.
// It takes the options Structure, Axes and Origins.
func (a Array) FillHoles(opts MorphologyOptions) Array {
	return op("fill_holes").morphology(a, opts, ndimage.FillHoles)
}

// Distances is the Euclidean distance from each element to the nearest zero, or infinity if there
// is none. It takes the spacing of the elements along each axis, or one for all, or none for 1.
func (a Array) Distances(spacings ...float64) Array {
	spacings = slices.Clone(spacings)
	return op("distances", spacings).on(a, func(x *node) *node { return ndimage.Distances(x, spacings) })
}

// Label numbers the connected parts of the elements that are not zero, from 1 and in the order of
// their first elements, and counts them. The optional [Structure] marks an element's neighbours.
// One index of the first axis must fit a task.
func (a Array) Label(structure Array) (labels, count Array) {
	parts := op("label").several(2, []Array{a, optional(structure)}, func(x []*node) []*node { return ndimage.Label(x[0], x[1]) })
	return parts[0], parts[1]
}

// Measure is a statistic of the elements with each label in an index. Without an index it
// takes those whose label is positive, and without labels, all.
//
// The statistic is "sum", "mean", "variance", "standard_deviation", "median", "minimum" or "maximum".
// Or it has an entry for each of a's axes: "center_of_mass", "minimum_position", "maximum_position",
// or "bounds", whose entries are the first index and the one after the last.
func (a Array) Measure(statistic string, labels, index Array) Array {
	return op("measure", statistic).of([]Array{a, optional(labels), optional(index)}, func(x []*node) *node {
		return ndimage.Measure(statistic, x[0], x[1], x[2])
	})
}
