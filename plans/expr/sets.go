package expr

import (
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
)

// distinct is the sorted values of the arrays together, each once.
func (c call) distinct(arrays ...Array) Array {
	return c.step("unique").of(arrays, func(x []*node) *node {
		flat := make([]*node, len(x))
		for i := range x {
			flat[i] = ops.Ravel(ops.Strong(x[i]))
		}
		return sorting.Unique(ops.Concatenate(flat, 0), false)[0]
	})
}

// foundIn is the sorted values that so many of two arrays have.
func (c call) foundIn(arrays int, a, b Array) Array {
	values, _, _, counts := Concatenate(0, c.distinct(a), c.distinct(b)).Unique(UniqueOptions{NaNsApart: true})
	return c.pair(values, counts, func(values, counts *node) *node {
		return ops.Index(values, ops.Along(0, ops.Apply("equal", counts, ops.Int(arrays))))
	})
}

func without(x, set *node) *node {
	x = ops.Ravel(ops.Strong(x))
	return outside(x, sorting.IsIn(x, set))
}

func outside(x, mask *node) *node { return ops.Index(x, ops.Along(0, ops.Apply("logical_not", mask))) }

// Union is the values that are in a or b, sorted and each once.
func (a Array) Union(b Array) Array { return op("union1d").distinct(a, b) }

// Intersection is the values that are in both a and b, sorted and each once.
func (a Array) Intersection(b Array) Array { return op("intersect1d").foundIn(2, a, b) }

// Difference is the values that are in a but not in b, sorted and each once.
func (a Array) Difference(b Array) Array {
	c := op("setdiff1d")
	return c.pair(c.distinct(a), c.distinct(b), func(x, set *node) *node { return outside(x, sorting.IsAmong(x, set)) })
}

// SymmetricDifference is the values that are in only one of a and b, sorted and each once.
func (a Array) SymmetricDifference(b Array) Array { return op("setxor1d").foundIn(1, a, b) }

// Without is the elements of a that are not in b, in their order and with their repeats.
func (a Array) Without(b Array) Array { return op("without").pair(a, b, without) }
