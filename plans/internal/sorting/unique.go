package sorting

import (
	"fmt"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// groups is items in order, as runs of equal ones.
type groups struct {
	// sorted has the items along its first axis, and order their places before.
	sorted, order *node
	// opens is true for the first item of each run.
	opens *node
}

// Unique gives x's distinct elements in order, the first index of each, the indices
// that make x from them, and their counts. NaNs are one element unless they are kept apart.
func Unique(x *node, nansApart bool) []*node {
	flat := ops.Ravel(ops.Strong(x))
	g := groups{sorted: calls.Held(Sort(flat, 0, Options{})), order: ArgSort(flat, 0, Options{})}
	g.opens = openings(g.sorted, nansApart)
	parts := g.parts(0)
	if !nansApart {
		// A search reads its arguments in order, where a scatter would jump about.
		parts[2] = graph.Unshaped("unique_inverse", "", []*node{parts[0], flat}, func(_ graph.Expander, args []*node) *node {
			return SearchSorted(args[0], args[1], false)
		})
	}
	shape := x.Shape
	parts[2] = graph.Unshaped("reshape", fmt.Sprint(shape), []*node{parts[2]}, func(_ graph.Expander, args []*node) *node {
		return graph.Reshape(args[0], shape)
	})
	return parts
}

// UniqueAlong is Unique for the slices at each index of an axis. Those that hold a NaN equal no other.
func UniqueAlong(x *node, axis int, nansApart bool) []*node {
	if axis = ops.Axis(axis, x.Rank()); x.Rank() == 1 {
		return Unique(x, nansApart)
	}
	items := ops.MoveAxis(x, axis, 0)
	count := items.Shape[0]
	rows := graph.Reshape(items, []int{count, graph.Count(items.Shape[1:])})
	g := groups{order: graph.Iota(count)}
	if rows.Size() > 0 {
		columns := make([]*node, rows.Shape[1])
		for i := range columns {
			columns[i] = word(rows, len(columns)-1-i)
		}
		g.order = calls.Held(LexSort(columns, 0))
	}
	g.sorted = ops.Take(items, g.order, 0)
	g.opens = openings(g.sorted, true)
	return g.parts(axis)
}

// openings marks the items that differ from the one before.
func openings(sorted *node, nansApart bool) *node {
	count := sorted.Shape[0]
	before, after := ops.Range(sorted, 0, 0, count-1), ops.Range(sorted, 0, 1, count)
	differs := ops.Apply("not_equal", before, after)
	if !nansApart {
		differs = ops.Apply("logical_and", differs, ops.Apply("equal", before, before))
	}
	if sorted.Rank() > 1 {
		differs = ops.Reduce("any", differs, ops.ReduceOptions{Axes: ops.OtherAxes([]int{0}, sorted.Rank())})
	}
	return ops.Concatenate([]*node{ops.Full(ops.Bool(true), []int{min(count, 1)}), differs}, 0)
}

// parts gives Unique's four arrays, with the distinct items along an axis.
func (g groups) parts(axis int) []*node {
	count, starts := g.opens.Size(), ops.FlatNonzero(g.opens)
	atStarts := func(x *node, axis int) *node {
		return graph.Unshaped("unique", fmt.Sprint(axis), []*node{x, starts}, func(_ graph.Expander, args []*node) *node {
			return ops.MoveAxis(ops.Take(args[0], args[1], 0), 0, axis)
		})
	}
	counts := graph.Unshaped("unique_counts", fmt.Sprint(count), []*node{starts}, func(_ graph.Expander, args []*node) *node {
		return ops.Diff(ops.Concatenate([]*node{args[0], ops.Ints([]int{count})}, 0), 1, 0)
	})
	numbers := ops.Sub(ops.Scan("cumsum", g.opens, 0, 0), ops.Int(1))
	inverse := ops.Scatter(ops.Zeros(tiles.Int64, []int{count}), g.order, numbers, "")
	return []*node{atStarts(g.sorted, axis), atStarts(g.order, 0), inverse, counts}
}
