package sorting

import (
	"fmt"
	"strings"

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
	nansApart = nansApart && !strings.ContainsRune("biu", rune(flat.DType.Kind()))
	// Summary is a census, or else all the elements in order.
	t, params := flat.DType, fmt.Sprint(nansApart, flat.DType)
	summary := graph.Unshaped("distinct", params, []*node{flat}, func(e graph.Expander, args []*node) *node {
		if !nansApart {
			if counted := census(e, args[0]); counted != nil {
				return counted
			}
		}
		return e.Keep(Sort(args[0], 0, Options{}))[0]
	})
	inOrder := func(summary *node) *node {
		if summary.Rank() == 1 {
			return summary
		}
		return fromKeys(word(summary, censusKey), t)
	}
	starts := graph.Unshaped("distinct_starts", params, []*node{summary}, func(_ graph.Expander, args []*node) *node {
		return ops.FlatNonzero(openings(inOrder(args[0]), nansApart))
	})
	parts := make([]*node, 4)
	parts[0] = graph.Unshaped("unique", params, []*node{summary}, func(_ graph.Expander, args []*node) *node {
		sorted := inOrder(args[0])
		return ops.Index(sorted, ops.Along(0, openings(sorted, nansApart)))
	})
	for i := 1; i < len(parts); i++ {
		parts[i] = graph.Unshaped("unique", fmt.Sprint(params, i), []*node{summary, starts, flat}, func(_ graph.Expander, args []*node) *node {
			summary, starts := args[0], args[1]
			g := groups{sorted: inOrder(summary), order: ArgSort(args[2], 0, Options{})}
			g.opens = openings(g.sorted, nansApart)
			if summary.Rank() == 1 {
				return g.parts(starts, 0)[i]
			}
			// Both zeros, and all NaNs, have keys of their own.
			op, words := "sum", word(summary, censusCount)
			if i == 1 {
				op, words = "min", word(summary, censusFirst)
			}
			return ops.ScatterReduce(op, g.numbers(), words, starts.Size())
		})
	}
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
	return g.parts(ops.FlatNonzero(g.opens), axis)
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

// numbers has the run of each item.
func (g groups) numbers() *node { return ops.Sub(ops.Scan("cumsum", g.opens, 0, 0), ops.Int(1)) }

// parts gives Unique's four arrays, with the distinct items along an axis. Starts has where each run begins.
func (g groups) parts(starts *node, axis int) []*node {
	count := g.opens.Size()
	atStarts := func(x *node, axis int) *node {
		return graph.Unshaped("unique", fmt.Sprint(axis), []*node{x, starts}, func(_ graph.Expander, args []*node) *node {
			return ops.MoveAxis(ops.Take(args[0], args[1], 0), 0, axis)
		})
	}
	counts := graph.Unshaped("unique_counts", fmt.Sprint(count), []*node{starts}, func(_ graph.Expander, args []*node) *node {
		return ops.Diff(ops.Concatenate([]*node{args[0], ops.Ints([]int{count})}, 0), 1, 0)
	})
	inverse := ops.Scatter(ops.Zeros(tiles.Int64, []int{count}), g.order, g.numbers(), "")
	return []*node{atStarts(g.sorted, axis), atStarts(g.order, 0), inverse, counts}
}
