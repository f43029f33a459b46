// Package calls helps to build graphs from troupe's own tile functions.
package calls

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Builtin names one of troupe's own tile functions.
func Builtin(name string, ints ...int) *messages.Call {
	call := &messages.Call{Name: name, Ints: make([]int64, len(ints))}
	for i, v := range ints {
		call.Ints[i] = int64(v)
	}
	return call
}

// Aligned reads x at the caller's own position.
func Aligned(x *graph.Node) graph.Arg { return graph.Arg{Node: x, Spans: graph.Same(x.Rank())} }

// AlignedBut reads x at the caller's own position, except along one axis.
func AlignedBut(x *graph.Node, axis int, span graph.Span) graph.Arg {
	arg := Aligned(x)
	arg.Spans[axis] = span
	return arg
}

// Batched applies a function to each item of a batch. The arguments share their first axes with
// the value. The function reads the rest of each whole, and makes a whole item of the given shape.
func Batched(call *messages.Call, dtype tiles.DType, axes int, item []int, cost float64, args ...*graph.Node) *graph.Node {
	reads := make([]graph.Arg, len(args))
	for i, x := range args {
		reads[i] = graph.Arg{Node: x, Spans: append(graph.Same(axes), graph.All(x.Shape[axes:])...)}
	}
	hints := graph.Hints{Align: append(Ones(axes), item...), Cost: cost}
	return graph.Call(call, dtype, slices.Concat(args[0].Shape[:axes], item), hints, reads...)
}

// Known is the elements of an array that the graph spells out, and nil for any other. They must not be changed.
func Known(x *graph.Node) *tiles.Dense {
	if literal := x.Op.GetLiteral(); literal != nil {
		return tiles.WrapBytes(x.DType, literal.GetData(), x.Shape...)
	}
	if x.IsConst() && x.Size() == 1 {
		return tiles.WrapBytes(x.DType, x.Constant().Bytes(), x.Shape...)
	}
	return nil
}

// Value is a small array's elements, which it evaluates unless they are known.
func Value(e graph.Expander, x *graph.Node) *tiles.Dense {
	if known := Known(x); known != nil {
		return known
	}
	return e.Values(x)[0]
}

// Held is x, evaluated once for all the jobs that planning its readers takes.
func Held(x *graph.Node) *graph.Node {
	return graph.Composite("hold", "", x.DType, x.Shape, []*graph.Node{x}, func(e graph.Expander, args []*graph.Node) *graph.Node {
		return e.Keep(args[0])[0]
	})
}

// With is a copy of values in which one is replaced.
func With[T any](values []T, i int, v T) []T {
	values = slices.Clone(values)
	values[i] = v
	return values
}

// Ones is n ones.
func Ones(n int) []int { return slices.Repeat([]int{1}, n) }

// CeilDiv is a / b, rounded up.
func CeilDiv(a, b int) int { return (a + b - 1) / b }
