package ndimage

import (
	"maps"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
	"github.com/troupe-array/troupe/tiles"
)

// Measure is a statistic of the elements of x with each label in an index. Without an index, it is
// that of the elements whose label is positive, and without labels, that of all.
func Measure(name string, x, labels, index *node) *node {
	statistic, ok := statistics[name]
	if !ok {
		graph.Fail(tiles.ErrValue, "there is no statistic %q; use one of %v", name, slices.Sorted(maps.Keys(statistics)))
	}
	ops.NeedReal(name, x, labels, index)
	switch x = ops.Strong(x); {
	case labels == nil && x.Size() > 0:
		return item(statistic(groups{x, ops.Zeros(tiles.Int64, []int{x.Size()}), 1, ops.Int(0), true}), 0)
	case labels == nil:
		labels, index = ops.Bool(true), ops.Bool(true)
	case index == nil:
		labels, index = ops.Apply("greater", labels, ops.Int(0)), ops.Bool(true)
	}
	shape := graph.BroadcastShape(x, labels)
	args := []*node{graph.Broadcast(x, shape), graph.Broadcast(ops.Strong(labels), shape), ops.Strong(index)}
	measure := func(g groups) *node { return ops.Take(statistic(g), g.rows, 0) }
	if index.Rank() == 0 || index.Size() == 0 {
		return measure(groupOne(args[0], args[1], args[2]))
	}
	// The dtype and shape do not depend on how the groups are found.
	like := measure(groupBySearch(args[0], args[1], args[2]))
	return graph.Composite("measure", name, like.DType, like.Shape, args, func(e graph.Expander, args []*node) *node {
		return measure(groupMany(e, args[0], args[1], args[2]))
	})
}

// groups assigns the elements of an array to the rows of a table.
type groups struct {
	x *node
	// positions has each element's row, in row-major order. Those out of range belong to none.
	positions *node
	count     int
	// rows has the row of each label in the index.
	rows *node
	// isWhole means that all elements are in the only group.
	isWhole bool
}

func groupOne(x, labels, index *node) groups {
	positions := ops.Full(ops.Int(-1), []int{x.Size()})
	if index.Size() > 0 {
		positions = ops.Where(ops.Apply("equal", ops.Ravel(labels), index), ops.Int(0), ops.Int(-1))
	}
	return groups{x, positions, 1, ops.Zeros(tiles.Int64, index.Shape), false}
}

// groupMany lets integer labels be rows themselves, if the index leaves few gaps.
func groupMany(e graph.Expander, x, labels, index *node) groups {
	if ops.Promote(labels.DType, index.DType).Kind() == 'f' || labels.DType == tiles.Uint64 {
		return groupBySearch(x, labels, index)
	}
	ends := e.Values(ops.Reduce("min", index, ops.ReduceOptions{}), ops.Reduce("max", index, ops.ReduceOptions{}))
	least, most := ends[0].Int64(0), ends[1].Int64(0)
	if least < 0 || most < 0 || most > int64(4*index.Size()) {
		return groupBySearch(x, labels, index)
	}
	return groups{x, ops.Cast(ops.Ravel(labels), tiles.Int64), int(most) + 1, ops.Cast(index, tiles.Int64), false}
}

func groupBySearch(x, labels, index *node) groups {
	sorted, flat := sorting.Sort(ops.Ravel(index), 0, sorting.Options{}), ops.Ravel(labels)
	last := ops.Int(index.Size() - 1)
	row := func(label *node) *node { return ops.Apply("minimum", sorting.SearchSorted(sorted, label, false), last) }
	found := row(flat)
	return groups{x, ops.Where(ops.Apply("equal", ops.Take(sorted, found, 0), flat), found, ops.Int(-1)), index.Size(), row(index), false}
}

var statistics = map[string]func(groups) *node{
	"sum":                groups.sum,
	"mean":               groups.mean,
	"variance":           groups.variance,
	"standard_deviation": func(g groups) *node { return ops.Apply("sqrt", g.variance()) },
	"median":             groups.median,
	"minimum":            func(g groups) *node { return g.extreme("fmin") },
	"maximum":            func(g groups) *node { return g.extreme("max") },
	"minimum_position":   func(g groups) *node { return g.position("fmin") },
	"maximum_position":   func(g groups) *node { return g.position("max") },
	"center_of_mass":     groups.centre,
	"bounds":             groups.bounds,
}

// isSingle reports whether SciPy would reduce the group as an array of its own, in NumPy's dtypes.
func (g groups) isSingle() bool { return g.rows.Rank() == 0 }

func (g groups) reduce(op string, values *node) *node {
	if g.isWhole {
		return ops.Ravel(ops.Reduce(strings.Replace(op, "fmin", "nanmin", 1), values, ops.ReduceOptions{}))
	}
	return ops.ScatterReduce(op, g.positions, ops.Ravel(values), g.count)
}

// spread gives each element its group's entry of a table.
func (g groups) spread(table *node) *node {
	if g.isWhole {
		return table
	}
	return ops.Take(table, ops.Clip(g.positions, ops.Int(0), ops.Int(g.count-1)), 0)
}

func (g groups) sizes() *node {
	if g.isWhole {
		return ops.Full(ops.Int(g.x.Size()), []int{1})
	}
	return g.reduce("sum", ops.Full(ops.Int(1), g.x.Shape))
}

func (g groups) total(values *node) *node { return g.reduce("sum", ops.Cast(values, tiles.Float64)) }

// orZero clears the entries of empty groups.
func (g groups) orZero(table *node) *node {
	present := ops.Apply("greater", g.sizes(), ops.Int(0))
	if g.isSingle() {
		return ops.Require(table, present, "no element has that label")
	}
	return ops.Where(present, table, ops.Const(table.DType, 0))
}

func (g groups) sum() *node {
	t := ops.Sum(g.x).DType
	switch {
	case !g.isSingle():
		return g.total(g.x)
	case t.Kind() == 'f':
		return ops.Cast(g.total(g.x), t)
	}
	return g.reduce("sum", ops.Cast(g.x, t))
}

func (g groups) mean() *node { return ops.Div(g.total(g.x), g.sizes()) }

func (g groups) variance() *node {
	return ops.Div(g.total(ops.Apply("square", ops.Sub(ops.Ravel(g.x), g.spread(g.mean())))), g.sizes())
}

func (g groups) extreme(op string) *node {
	return g.orZero(ops.Cast(g.reduce(op, ops.Cast(g.x, ops.Widened(g.x.DType))), g.x.DType))
}

func (g groups) median() *node {
	t := ops.Inexact(g.x.DType)
	if g.x.Size() == 0 {
		return g.orZero(ops.Zeros(t, []int{g.count}))
	}
	if g.isWhole {
		return ops.Reshape(sorting.Median(ops.Cast(g.x, t), sorting.QuantileOptions{}), []int{1})
	}
	values, sizes := ops.Ravel(g.x), g.sizes()
	rows := ops.Where(ops.Apply("less", g.positions, ops.Int(0)), ops.Int(g.count), g.positions)
	order, ends := sorting.LexSort([]*node{values, rows}, 0), ops.Scan("cumsum", sizes, 0, 0)
	// beforeEnd is each group's element that lies about half its size before its end.
	beforeEnd := func(extra int) *node {
		rank := ops.Sub(ends, ops.Apply("floor_divide", ops.Add(sizes, ops.Int(extra)), ops.Int(2)))
		return ops.Cast(ops.Take(values, ops.Take(order, ops.Clip(rank, ops.Int(0), ops.Int(values.Size()-1)), 0), 0), t)
	}
	return g.orZero(ops.Div(ops.Add(beforeEnd(1), beforeEnd(2)), ops.Int(2)))
}

// perAxis stacks a table for each axis of x, along a second axis.
func (g groups) perAxis(table func(axis int, coordinates *node) *node) *node {
	tables := make([]*node, g.x.Rank())
	for axis, length := range g.x.Shape {
		along := graph.Reshape(graph.Iota(length), calls.With(calls.Ones(g.x.Rank()), axis, length))
		tables[axis] = table(axis, graph.Broadcast(along, g.x.Shape))
	}
	return ops.Stack(tables, 1)
}

// position has the indices of each group's first extreme element.
func (g groups) position(op string) *node {
	size := g.x.Size()
	isExtreme := ops.Apply("equal", ops.Ravel(g.x), g.spread(g.extreme(op)))
	flat := g.orZero(g.reduce("min", ops.Where(isExtreme, graph.Iota(size), ops.Int(size))))
	return g.perAxis(func(axis int, _ *node) *node {
		stride := max(graph.Count(g.x.Shape[axis+1:]), 1)
		return ops.Apply("remainder", ops.Apply("floor_divide", flat, ops.Int(stride)), ops.Int(max(g.x.Shape[axis], 1)))
	})
}

func (g groups) centre() *node {
	masses := ops.Cast(g.x, tiles.Float64)
	total := g.total(masses)
	return g.perAxis(func(_ int, coordinates *node) *node { return ops.Div(g.total(ops.Mul(masses, coordinates)), total) })
}

// bounds has, for each axis, each group's first index and the one after its last.
func (g groups) bounds() *node {
	return g.perAxis(func(_ int, coordinates *node) *node {
		first, end := g.reduce("min", coordinates), g.reduce("max", ops.Add(coordinates, ops.Int(1)))
		return ops.Stack([]*node{g.orZero(first), g.orZero(end)}, 1)
	})
}
