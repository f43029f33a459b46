// Package neural builds a language model's products and attention from their tile functions.
//
// A matrix of weights is held as panels, in float32, float16, bfloat16 or blocks of int8. To
// expressions it is the float32 matrix that [Unpack] gives, which the products look behind.
package neural

import (
	"errors"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

const (
	unpack = "unpack"
	// productCost is that of a multiplication and an addition, as [graph.Hints] counts.
	productCost = 0.1
)

// build makes an array from the nodes of others, which are nil for zero Arrays if they are optional.
func build(of func(in []*graph.Node) *graph.Node, required int, arrays ...expr.Array) expr.Array {
	nodes := make([]*graph.Node, len(arrays))
	var failed error
	for i, x := range arrays {
		if i < required || x != (expr.Array{}) {
			var err error
			nodes[i], err = graph.Open(graph.Ref(x))
			failed = errors.Join(failed, err)
		}
	}
	var n *graph.Node
	if failed == nil {
		failed = graph.Catch(func() { n = of(nodes) })
	}
	return expr.Array(graph.RefOf(n, failed))
}

func lastOf(shape []int) int { return shape[len(shape)-1] }

// wholeRows aligns regions of a shape to its last axis.
func wholeRows(shape []int) []int { return append(calls.Ones(len(shape)-1), lastOf(shape)) }

// every reads index i/n, for index i of an axis.
func every(n, axis int) graph.Span {
	span := graph.Along(axis)
	span.Divisor = n
	return span
}

// byRows reads all of x's last axes, from one on, at the caller's own position along the others.
func byRows(x *graph.Node, from int) graph.Arg {
	return graph.Arg{Node: x, Spans: append(graph.Same(from), graph.All(x.Shape[from:])...)}
}

// Pack holds a float32 matrix, or a stack of them, as panels of a dtype. Unless that is int8, it must hold the values exactly.
func Pack(matrix expr.Array, dtype tiles.DType) expr.Array {
	if dtype == tiles.Float16 {
		matrix = matrix.AsType(dtype)
	}
	return build(func(in []*graph.Node) *graph.Node {
		x, axis := in[0], in[0].Rank()-2
		shape := append(slices.Clone(x.Shape[:axis]), calls.CeilDiv(x.Shape[axis], tiles.PanelRows), tiles.PanelLength(dtype, lastOf(x.Shape)))
		if x.Size() == 0 {
			return ops.Zeros(dtype, shape)
		}
		arg := byRows(x, axis+1)
		arg.Spans[axis] = graph.Window(axis, tiles.PanelRows, 0, tiles.PanelRows)
		return graph.Call(calls.Builtin("pack"), dtype, shape, graph.Hints{Align: wholeRows(shape), Cost: 8, InBlocks: true}, arg)
	}, 1, matrix)
}

// Unpack is the float32 array of a shape that panels hold.
func Unpack(panels expr.Array, shape []int) expr.Array {
	return build(func(in []*graph.Node) *graph.Node {
		if graph.Count(shape) == 0 {
			return ops.Zeros(tiles.Float32, shape)
		}
		axis := len(shape) - 2
		if in[0].Rank() != len(shape) || in[0].Shape[axis] != calls.CeilDiv(shape[axis], tiles.PanelRows) {
			graph.Fail(tiles.ErrValue, "shape %s is not that of the panels of %s", graph.ShapeString(in[0].Shape), graph.ShapeString(shape))
		}
		arg := byRows(in[0], axis+1)
		arg.Spans[axis] = every(tiles.PanelRows, axis)
		return graph.Call(calls.Builtin(unpack), tiles.Float32, shape, graph.Hints{Align: wholeRows(shape), Cost: 20}, arg)
	}, 1, panels)
}

func isUnpacked(n *graph.Node) bool {
	return n.Op.GetCall().GetName() == unpack && n.Op.GetCall().GetVersion() == ""
}

func panelsBehind(weights *graph.Node) *graph.Node {
	if !isUnpacked(weights) {
		graph.Fail(tiles.ErrValue, "weights of shape %s are not held as panels", graph.ShapeString(weights.Shape))
	}
	return weights.Args[0]
}

// Linear is x times the transpose of a matrix.
func Linear(x, matrix expr.Array) expr.Array {
	rows, rowsErr := graph.Open(graph.Ref(x))
	w, err := graph.Open(graph.Ref(matrix))
	if rowsErr != nil || err != nil || !isUnpacked(w) || w.Rank() != 2 ||
		rows.DType != tiles.Float32 || rows.Rank() == 0 || rows.Size() == 0 || lastOf(rows.Shape) != w.Shape[1] {
		return x.MatMul(matrix.T())
	}
	axis := rows.Rank() - 1
	shape := calls.With(rows.Shape, axis, w.Shape[0])
	panels := graph.Arg{Node: w.Args[0], Spans: []graph.Span{every(tiles.PanelRows, axis), graph.Fixed(0, w.Args[0].Shape[1])}}
	return expr.Array(graph.RefOf(graph.Call(calls.Builtin("linear"), tiles.Float32, shape, productHints(shape, w), panels, byRows(rows, axis)), nil))
}

func productHints(shape []int, weights *graph.Node) graph.Hints {
	return graph.Hints{
		Align: append(calls.Ones(len(shape)-1), tiles.PanelRows), Cost: productCost * float64(lastOf(weights.Shape)),
		Stored: true, Piecewise: true, Helped: true,
	}
}

// Experts is [Linear] with the matrix that each of some choices names, of a stack that holds those from first
// on. It gives zeros for the others. Choices are [batch, tokens, n], and x is [batch, tokens, n or 1, depth].
func Experts(x, choices, stack expr.Array, first int) expr.Array {
	return build(func(in []*graph.Node) *graph.Node {
		x, choices, w := in[0], in[1], in[2]
		if x.Rank() != 4 || choices.Rank() != 3 || w.Rank() != 3 || x.Shape[3] != w.Shape[2] || !slices.Equal(x.Shape[:2], choices.Shape[:2]) {
			graph.Fail(tiles.ErrValue, "experts of shape %s cannot take shape %s", graph.ShapeString(w.Shape), graph.ShapeString(x.Shape))
		}
		shape := append(slices.Clone(choices.Shape), w.Shape[1])
		if x.Size() == 0 || w.Size() == 0 {
			return ops.Zeros(tiles.Float32, shape)
		}
		panels, hints := byRows(panelsBehind(w), 0), productHints(shape, w)
		panels.Spans[1], hints.Align[2] = every(tiles.PanelRows, 3), shape[2]
		return graph.Call(calls.Builtin("experts", first), tiles.Float32, shape, hints, panels, byRows(x, 2), byRows(choices, 2))
	}, 3, x.AsType(tiles.Float32), choices.AsType(tiles.Int64), stack)
}

// Lookup picks rows of a matrix, which holds those from first on of a larger table, and gives
// zeros for the rest. It fetches the rows while it runs, so its plan does not depend on the ids.
func Lookup(matrix, ids expr.Array, first int) expr.Array {
	return build(func(in []*graph.Node) *graph.Node {
		rows, ids := in[0], in[1]
		shape := append(slices.Clone(ids.Shape), rows.Shape[1])
		if rows.Size() == 0 || ids.Size() == 0 {
			return ops.Zeros(tiles.Float32, shape)
		}
		// A task may hold a tile of the table for each of its ids, so it takes few.
		const idsAtOnce = 8
		hints := graph.Hints{Align: wholeRows(shape), Stored: true}
		if ids.Size() > idsAtOnce {
			hints.Tile = calls.With(hints.Align, ids.Rank()-1, idsAtOnce)
		}
		table := graph.Arg{Node: panelsBehind(rows), Fetched: true}
		return graph.Call(calls.Builtin("lookup", first, rows.Shape[0]), tiles.Float32, shape, hints, table, calls.Aligned(ids))
	}, 2, matrix, ids.AsType(tiles.Int64))
}
