package expr

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/updates"
	"github.com/troupe-array/troupe/tiles"
)

// Map applies a function to matching rectangles of arguments that it broadcasts to one shape. The function
// fills a rectangle of that shape and the given dtype. Map fuses with the operations around it,
// so an element's value must not depend on the rectangle that it is computed in.
func Map(fn Func, dtype tiles.DType, args ...Array) Array {
	return op("map", fn.ref, dtype).of(args, func(x []*node) *node {
		if fn.check(); len(x) == 0 {
			graph.Fail(tiles.ErrValue, "Map needs at least one array")
		}
		return fn.mapped(dtype, graph.Hints{}, x...)
	})
}

func (f Func) mapped(dtype tiles.DType, hints graph.Hints, x ...*node) *node {
	shape := graph.BroadcastShape(x...)
	if zeros := ops.Zeros(dtype, shape); zeros.Size() == 0 {
		return zeros
	}
	args := make([]graph.Arg, len(x))
	for i, arg := range x {
		args[i] = graph.Arg{Node: ops.Full(arg, shape), Spans: graph.Same(len(shape))}
	}
	return f.node(use{}, dtype, shape, hints, args...)
}

// Reducer is a user's reduction.
type Reducer struct {
	// Local reduces one tile over Task.Axes, along which its Out has a length of 1.
	Local Func
	// Combine merges two arrays of partial results, place by place, and must be associative.
	// Those of earlier tiles, in row-major order, are its first argument.
	Combine Func
	// DType is that of the results. The default is the array's own.
	DType tiles.DType
	// Width, unless it is 0, gives the partial results and the result a last axis of this
	// length, which is never cut. It serves to carry several numbers, such as a value and its index.
	Width int
}

// ReduceTiles is a user's reduction over axes, which it drops. The tiles are those of [Array.Retile], if a comes from it.
func (a Array) ReduceTiles(r Reducer, axes ...int) Array {
	axes = allIfNone(axes)
	params := fmt.Sprint(r.Local.ref, r.Combine.ref, r.DType, r.Width, axes)
	return op("reduce", params).on(a, func(x *node) *node {
		r.Local.check()
		r.Combine.check()
		x, r, axes := ops.Strong(x), r, ops.Axes(axes, x.Rank())
		if r.DType == 0 {
			r.DType = x.DType
		}
		if graph.Count(ops.Lengths(x, axes)) == 0 {
			graph.Fail(tiles.ErrValue, "zero-size array to reduction operation %s which has no identity", r.Local.ref.Name)
		}
		shape := r.widened(ops.Lengths(x, ops.OtherAxes(axes, x.Rank())))
		if zeros := ops.Zeros(r.DType, shape); zeros.Size() == 0 {
			return zeros
		}
		cut := tilingOf(x)
		return graph.Composite("reduce", fmt.Sprint(params, cut), r.DType, shape, []*node{x}, func(e graph.Expander, args []*node) *node {
			return r.combined(r.partials(args[0], cut.tile(e), axes), axes, shape)
		})
	})
}

// widened adds the axis that Width asks for.
func (r Reducer) widened(shape []int) []int {
	if r.Width == 0 {
		return shape
	}
	return append(slices.Clip(shape), r.Width)
}

// partials has one result for each tile along the reduced axes.
func (r Reducer) partials(x *node, tile, axes []int) *node {
	shape, own, spans := slices.Clone(x.Shape), slices.Clone(tile), graph.Same(x.Rank())
	counts := updates.Counts(x.Shape, tile)
	for _, axis := range axes {
		shape[axis], own[axis], spans[axis] = counts[axis], 1, graph.Window(axis, tile[axis], 0, tile[axis])
	}
	return r.Local.node(use{Axes: axes}, r.DType, r.widened(shape), exactly(r.widened(own)), graph.Arg{Node: x, Spans: spans})
}

// combined merges neighbouring partial results until one is left.
func (r Reducer) combined(partials *node, axes, shape []int) *node {
	order := slices.Concat(slices.Sorted(slices.Values(axes)), ops.OtherAxes(axes, partials.Rank()))
	x := ops.Reshape(graph.Permute(partials, order), append([]int{-1}, shape...))
	hints := graph.Hints{Stored: true}
	if r.Width != 0 {
		hints.Align = r.widened(slices.Repeat([]int{1}, len(shape)))
	}
	for x.Shape[0] > 1 {
		pairs := x.Shape[0] / 2
		merged := r.Combine.mapped(r.DType, hints, graph.Slice(x, 0, 0, 2, pairs), graph.Slice(x, 0, 1, 2, pairs))
		x = ops.Concatenate([]*node{merged, ops.Range(x, 0, 2*pairs, x.Shape[0])}, 0)
	}
	return graph.Reshape(x, shape)
}
