package ops

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
)

// builtin names one of troupe's own tile functions.
func builtin(name string, ints ...int) *messages.Call {
	call := &messages.Call{Name: name, Ints: make([]int64, len(ints))}
	for i, v := range ints {
		call.Ints[i] = int64(v)
	}
	return call
}

// aligned reads x at the caller's own position.
func aligned(x *Node) graph.Arg { return graph.Arg{Node: x, Spans: graph.Same(x.Rank())} }

// alignedBut reads x at the caller's own position, except along one axis.
func alignedBut(x *Node, axis int, span graph.Span) graph.Arg {
	arg := aligned(x)
	arg.Spans[axis] = span
	return arg
}

// with is a copy of values in which one is replaced.
func with[T any](values []T, i int, v T) []T {
	values = slices.Clone(values)
	values[i] = v
	return values
}

func ones(n int) []int { return slices.Repeat([]int{1}, n) }

// interval lists the integers from lo up to but excluding hi.
func interval(lo, hi int) []int {
	values := make([]int, 0, max(hi-lo, 0))
	for v := lo; v < hi; v++ {
		values = append(values, v)
	}
	return values
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
