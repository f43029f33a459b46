// Package sorting composes NumPy's sorts, order statistics and set functions.
//
// A lane is the elements along one axis. Lanes that fit a task are handled by one tile
// function, which can fuse with its neighbours. Longer ones are sorted by merging chunks
// (merge.go), and their order statistics are found in a few passes without sorting (narrow.go).
// Values and stable indices do not depend on which way is taken.
package sorting

import (
	"fmt"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

type node = graph.Node

// Options are those of NumPy's sorts.
type Options struct {
	// Stable keeps -0 and +0 in their order. Indices are always stable.
	Stable bool
	// Descending puts the largest first. NaN still comes last.
	Descending bool
}

// Sort orders x along an axis.
func Sort(x *node, axis int, opts Options) *node {
	switch {
	case opts.Descending:
		return mirror(Sort(mirror(x), axis, Options{Stable: opts.Stable}))
	case !opts.Stable || x.DType.Kind() != 'f':
		return arrange("sort", x, axis, nil)
	}
	axis = ops.Axis(axis, x.Rank())
	return graph.Composite("stable_sort", fmt.Sprint(axis), x.DType, x.Shape, []*node{x}, func(e graph.Expander, args []*node) *node {
		x := args[0]
		// Picking from a long lane is slow, so look whether there is an order to keep.
		if x.Shape[axis] > longestLane(e) {
			negativeZero := ops.Apply("logical_and", ops.Apply("signbit", x), ops.Apply("equal", x, ops.Int(0)))
			if e.Values(ops.Reduce("any", negativeZero, ops.ReduceOptions{}))[0].Int64(0) == 0 {
				return arrange("sort", x, axis, nil)
			}
		}
		return ops.TakeAlongAxis(x, ArgSort(x, axis, Options{}), axis)
	})
}

// ArgSort gives the indices that order x along an axis, with equal elements in their own order.
func ArgSort(x *node, axis int, opts Options) *node {
	if opts.Descending {
		x = mirror(x)
	}
	return arrange("argsort", ops.AtLeast(x, 1), axis, nil)
}

// mirror reverses the order of all values but NaN.
func mirror(x *node) *node {
	if x.DType.IsTime() {
		return ops.AsType(ops.Apply("negative", ops.AsType(x, tiles.Int64)), x.DType)
	}
	if ops.IsInexact(x.DType) {
		return ops.Apply("negative", x)
	}
	return ops.Apply("invert", x)
}

// Partition puts the elements of some ranks where Sort would, with smaller ones before each and larger ones after.
func Partition(x *node, ranks []int, axis int) *node { return arrange("sort", x, axis, ranks) }

// ArgPartition gives the indices that partition x.
func ArgPartition(x *node, ranks []int, axis int) *node {
	return arrange("argsort", ops.AtLeast(x, 1), axis, ranks)
}

// LexSort gives the indices that order arrays of one shape: by the last, then by the one before, and so on.
func LexSort(columns []*node, axis int) *node {
	if len(columns) == 0 {
		graph.Fail(tiles.ErrType, "need sequence of keys with len > 0 in lexsort")
	}
	order := ArgSort(columns[0], axis, Options{})
	for _, column := range columns[1:] {
		if !slices.Equal(column.Shape, columns[0].Shape) {
			graph.Fail(tiles.ErrValue, "all keys need to be the same shape")
		}
		order = ops.TakeAlongAxis(order, ArgSort(ops.TakeAlongAxis(column, order, axis), axis, Options{}), axis)
	}
	return order
}

// arrange applies the function "sort" or "argsort". Without ranks, it orders everything.
func arrange(function string, x *node, axis int, ranks []int) *node {
	axis = ops.Axis(axis, x.Rank())
	t, length := x.DType, x.Shape[axis]
	if function == "argsort" {
		t = tiles.Int64
	}
	if x.Size() == 0 {
		return ops.Zeros(t, x.Shape)
	}
	ranks = checkedRanks(ranks, length)
	switch sorts := function == "sort"; {
	case x.DType.IsComplex() && sorts:
		return ops.TakeAlongAxis(x, arrange("argsort", x, axis, ranks), axis)
	case x.DType.IsTime() && sorts:
		return ops.FromTimeKeys(arrange(function, ops.TimeKeys(x), axis, ranks), t)
	case x.DType.IsTime():
		return arrange(function, ops.TimeKeys(x), axis, ranks)
	}
	return graph.Composite(function, fmt.Sprint(axis, ranks), t, x.Shape, []*node{ops.Strong(x)}, func(e graph.Expander, args []*node) *node {
		lanes := ops.MoveAxis(args[0], axis, -1)
		switch {
		case lanes.DType.IsComplex() && length > longestLane(e)/2:
			lanes = complexOrder(lanes, -1)
		case length <= longestLane(e):
			lanes = calls.Batched(calls.Builtin(function, ranks...), t, lanes.Rank()-1, []int{length}, sortCost(length), lanes)
		case len(ranks) == 1 && lanes.Rank() == 1:
			lanes = aroundPivot(e, lanes, ranks[0], function == "argsort")
		case function == "argsort":
			lanes = mergeSort(e, lanes, indexedRecord)
		default:
			lanes = fromKeys(mergeSort(e, lanes, keyRecord), t)
		}
		return ops.MoveAxis(lanes, -1, axis)
	})
}

// aroundPivot partitions a long vector, or gives its indices. The smaller elements, the equal and the larger each keep their order.
func aroundPivot(e graph.Expander, x *node, rank int, indices bool) *node {
	if isCostly(x) {
		x = e.Keep(x)[0]
	}
	pivot := orderStatistics(x, ops.Ints([]int{rank}))
	if x.DType.Kind() == 'f' {
		// NaNs come last, so infinity serves for a rank among them.
		pivot = ops.Apply("fmin", pivot, ops.Float(math.Inf(1)))
	}
	pivot = graph.Scalar(e.Values(pivot)[0])
	sides := []*node{ops.Apply("less", x, pivot), ops.Apply("equal", x, pivot), ops.Apply("logical_not", ops.Apply("less_equal", x, pivot))}
	if indices {
		x = graph.Iota(x.Size())
	}
	for i, side := range sides {
		sides[i] = ops.KeepWhere(e, x, side, 0)
	}
	return ops.Concatenate(sides, 0)
}

// checkedRanks counts ranks from the start, and orders them.
func checkedRanks(ranks []int, length int) []int {
	checked := make([]int, len(ranks))
	for i, rank := range ranks {
		if rank < -length || rank >= length {
			graph.Fail(tiles.ErrValue, "kth(=%d) out of bounds (%d)", rank, length)
		}
		checked[i] = (rank + length) % length
	}
	slices.Sort(checked)
	return slices.Compact(checked)
}

// longestLane is the most elements that one task sorts. It exceeds a tile, since merging is the slower way.
func longestLane(e graph.Expander) int {
	const tilesInLane, wordsPerElement, most = 32, 4, 1 << 30
	return min(max(min(tilesInLane*e.TileBytes(), e.TaskBytes()/wordsPerElement)/8, 8), most)
}

func sortCost(length int) float64 { return 4 * math.Log2(float64(length)+1) }

// A key is an int64 that orders as its element does. The tile function "keys" has two mappings.
const (
	// exactKeys can be turned back.
	exactKeys = iota
	// tiedKeys are equal for both zeros, and for all NaNs.
	tiedKeys
)

func toKeys(x *node, mapping int) *node {
	if x.DType == tiles.Int64 {
		return x
	}
	if x.DType.IsTime() {
		return ops.TimeKeys(x)
	}
	return graph.Call(calls.Builtin("keys", mapping), tiles.Int64, x.Shape, graph.Hints{Cost: 4}, calls.Aligned(x))
}

func fromKeys(keys *node, dtype tiles.DType) *node {
	if dtype == tiles.Int64 {
		return keys
	}
	return graph.Call(calls.Builtin("from_keys"), dtype, keys.Shape, graph.Hints{Cost: 4}, calls.Aligned(keys))
}
