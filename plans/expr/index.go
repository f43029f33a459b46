package expr

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Index is one item of a subscript: a [Slice], [NewAxis], [Ellipsis], or an [Array]
// of integers or booleans. An integer, as in x[3], is [Int].
type Index interface{ item() (ops.Item, Array) }

// Omitted stands for a part that a [Slice] leaves out.
const Omitted = ops.Omitted

type basicIndex ops.Item

func (b basicIndex) item() (ops.Item, Array) { return ops.Item(b), Array{} }

func (a Array) item() (ops.Item, Array) { return ops.Item{Kind: ops.ArrayItem}, a }

// Slice is Python's start:stop:step. Any of them may be [Omitted].
func Slice(start, stop, step int) Index { return basicIndex{Start: start, Stop: stop, Step: step} }

// Range is Python's start:stop.
func Range(start, stop int) Index { return Slice(start, stop, 1) }

// Whole is Python's colon, which keeps an axis as it is.
func Whole() Index { return Range(Omitted, Omitted) }

// NewAxis is NumPy's None, which adds an axis of length 1.
func NewAxis() Index { return basicIndex{Kind: ops.NewAxisItem} }

// Ellipsis is Python's ..., which keeps all the axes that the other items leave.
func Ellipsis() Index { return basicIndex{Kind: ops.EllipsisItem} }

// subscripted builds from some arguments and a subscript, whose arrays are arguments too.
func (c call) subscripted(args []Array, index []Index, build func(x []*node, items []ops.Item) *node) Array {
	own, items := len(args), make([]ops.Item, len(index))
	for i, one := range index {
		if one == nil {
			return failed(c.place.String(), fmt.Errorf("%w: item %d of the subscript is nil; NumPy's None is NewAxis()", tiles.ErrIndex, i))
		}
		var array Array
		if items[i], array = one.item(); items[i].Kind == ops.ArrayItem {
			args = append(args, array)
		}
	}
	c.params = append(c.params, items)
	return c.of(args, func(x []*node) *node {
		filled, arrays := slices.Clone(items), x[own:]
		for i := range filled {
			if filled[i].Kind == ops.ArrayItem {
				filled[i].Array, arrays = arrays[0], arrays[1:]
			}
		}
		return build(x, filled)
	})
}

// Index is a[index], by all NumPy's rules. With a boolean array, the shape depends on the data.
// An index array's values are checked when they are evaluated.
func (a Array) Index(index ...Index) Array {
	return op("index").subscripted([]Array{a}, index, func(x []*node, items []ops.Item) *node { return ops.Index(x[0], items) })
}

// Set is a new array, as a would be after a[index] = value. Where an index repeats, the last value wins.
func (a Array) Set(value Array, index ...Index) Array {
	return op("assign").subscripted([]Array{a, value}, index, func(x []*node, items []ops.Item) *node {
		return ops.Assign(x[0], items, x[1], "")
	})
}

// Update is a new array, as a would be after np.add.at(a, index, value): every repeat of an index counts.
// The ufunc is "add", "subtract", "multiply", "maximum", "minimum", "fmax" or "fmin".
func (a Array) Update(ufunc string, value Array, index ...Index) Array {
	return op("update", ufunc).subscripted([]Array{a, value}, index, func(x []*node, items []ops.Item) *node {
		return ops.Assign(x[0], items, x[1], ufunc)
	})
}

// Take picks along one axis, which the axes of the indices replace.
func (a Array) Take(indices Array, axis int) Array {
	return op("take", axis).pair(a, indices, func(x, i *node) *node { return ops.Take(x, i, axis) })
}

// TakeAlongAxis picks along one axis, with indices of a's rank that broadcast against its other axes.
func (a Array) TakeAlongAxis(indices Array, axis int) Array {
	return op("take_along_axis", axis).pair(a, indices, func(x, i *node) *node { return ops.TakeAlongAxis(x, i, axis) })
}

// Nonzero has, for each axis, the indices of the elements that are not zero. It needs a's shape.
// After an error, there is one array that carries it.
func (a Array) Nonzero() []Array {
	c := op("nonzero")
	x, err := a.shaped()
	if err != nil && a.Err() == nil {
		return []Array{failed(c.place.String(), err)}
	} else if err != nil {
		return []Array{a}
	}
	return c.several(x.Rank(), []Array{a}, func(x []*node) []*node { return ops.Nonzero(x[0]) })
}

// ArgWhere has a row of indices for each element that is not zero.
func (a Array) ArgWhere() Array { return op("argwhere").on(a, ops.ArgWhere) }
