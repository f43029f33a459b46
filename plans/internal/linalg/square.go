// Package linalg composes NumPy's linear algebra, and the statistics that rest on it.
//
// Like NumPy, it takes stacks of matrices and computes in double precision. One task factors a whole
// matrix, but for a tall or wide one, which the tiled QR of qr.go first makes square.
package linalg

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

type node = graph.Node

// resultType has single precision if all the arrays have.
func resultType(arrays ...*node) tiles.DType {
	t := tiles.Float32
	for _, x := range arrays {
		if x.DType == tiles.Float16 {
			graph.Fail(tiles.ErrType, "array type float16 is unsupported in linalg; convert it to float32")
		}
		t = ops.Promote(t, ops.Inexact(x.DType))
	}
	return t
}

// matrices checks a stack of matrices, and converts it to double precision.
func matrices(x *node) *node {
	if x.Rank() < 2 {
		graph.Fail(tiles.ErrLinAlg, "%d-dimensional array given. Array must be at least two-dimensional", x.Rank())
	}
	return ops.Cast(x, ops.Wide(x.DType))
}

func squares(x *node) *node {
	if x = matrices(x); rows(x) != columns(x) {
		graph.Fail(tiles.ErrLinAlg, "Last 2 dimensions of the array must be square")
	}
	return x
}

func batch(x *node) []int { return slices.Clip(x.Shape[:x.Rank()-2]) }

func rows(x *node) int { return x.Shape[x.Rank()-2] }

func columns(x *node) int { return x.Shape[x.Rank()-1] }

func rowRange(x *node, lo, hi int) *node { return ops.Range(x, x.Rank()-2, lo, hi) }

// lastRange takes columns of a matrix, or elements of a vector.
func lastRange(x *node, lo, hi int) *node { return ops.Range(x, x.Rank()-1, lo, hi) }

func transposed(x *node) *node { return ops.SwapAxes(x, -1, -2) }

func adjoint(x *node) *node { return ops.Conj(transposed(x)) }

// identities has the first columns of an identity matrix for each matrix of x.
func identities(x *node, size, count int) *node {
	return graph.Broadcast(ops.Eye(ops.Wide(x.DType), size, count, 0), append(batch(x), size, count))
}

// apply runs a tile function that makes an item of some shape from each matrix.
func apply(call *messages.Call, item []int, args ...*node) *node {
	return applyAs(args[0].DType, call, item, args...)
}

func applyAs(t tiles.DType, call *messages.Call, item []int, args ...*node) *node {
	a := args[0]
	if a.Size() == 0 || graph.Count(item) == 0 {
		return ops.Zeros(t, append(batch(a), item...))
	}
	work := float64(rows(a)*columns(a)) * float64(min(rows(a), columns(a))+50)
	return calls.Batched(call, t, a.Rank()-2, item, 2*work/float64(graph.Count(item)), args...)
}

// unpack cuts each item of a result into arrays of some shapes.
func unpack(packed *node, shapes ...[]int) []*node {
	parts, at := make([]*node, len(shapes)), 0
	for i, shape := range shapes {
		part := lastRange(packed, at, at+graph.Count(shape))
		parts[i] = graph.Reshape(part, slices.Concat(packed.Shape[:packed.Rank()-1], shape))
		at += graph.Count(shape)
	}
	return parts
}

func castAll(t tiles.DType, arrays ...*node) []*node {
	for i, x := range arrays {
		arrays[i] = ops.Cast(x, t)
	}
	return arrays
}

// realAs takes real values out of a packed result, in the precision of t.
func realAs(t tiles.DType, x *node) *node { return ops.Cast(ops.Real(x), t.Part()) }

// Solve finds x with a @ x = b. A b of one axis is a vector, and any other a stack of matrices.
func Solve(a, b *node) *node {
	t := resultType(a, b)
	if a = ops.Cast(squares(a), ops.Wide(t)); b.Rank() == 1 {
		return ops.Cast(ops.Squeeze(Solve(a, ops.ExpandDims(ops.Cast(b, t), 1)), []int{-1}), t)
	}
	if b.Rank() == 0 || rows(b) != rows(a) {
		graph.Fail(tiles.ErrValue, "solve: a right-hand side of shape %s does not fit matrices of order %d", graph.ShapeString(b.Shape), rows(a))
	}
	both := slices.Clip(graph.BroadcastShape(&node{Shape: batch(a)}, &node{Shape: batch(b)}))
	a, b = graph.Broadcast(a, append(both, rows(a), rows(a))), graph.Broadcast(ops.Cast(b, a.DType), append(both, rows(b), columns(b)))
	return ops.Cast(apply(calls.Builtin("solve"), []int{rows(b), columns(b)}, a, b), t)
}

// Inv is the inverse.
func Inv(a *node) *node {
	return ops.Cast(Solve(a, identities(squares(a), rows(a), rows(a))), resultType(a))
}

// Det is the determinant.
func Det(a *node) *node { return determinant(a)[0] }

// SLogDet is the sign of the determinant, and the logarithm of its magnitude.
func SLogDet(a *node) []*node { return determinant(a)[1:] }

func determinant(a *node) []*node {
	parts := unpack(apply(calls.Builtin("det"), []int{3}, squares(a)), nil, nil, nil)
	if a.Size() == 0 {
		one := ops.Full(ops.Const(tiles.Float64, 1), batch(a))
		parts[0], parts[1] = one, one
	}
	return append(castAll(resultType(a), parts[:2]...), realAs(resultType(a), parts[2]))
}

// Cholesky is the lower triangle l with l @ l.conj().T = a, or its adjoint. It reads that triangle of a.
func Cholesky(a *node, upper bool) *node {
	if x := squares(a); upper {
		return ops.Cast(apply(calls.Builtin("cholesky"), []int{rows(x), rows(x)}, x), resultType(a))
	}
	return transposed(Cholesky(transposed(a), true))
}

// MatrixPower multiplies a matrix by itself, or its inverse for a negative exponent.
func MatrixPower(a *node, exponent int) *node {
	switch x := squares(a); {
	case exponent == 0:
		return ops.Cast(identities(x, rows(x), rows(x)), a.DType)
	case exponent == math.MinInt:
		graph.Fail(tiles.ErrOverflow, "the exponent %d is too large", exponent)
	case exponent < 0:
		return MatrixPower(Inv(a), -exponent)
	case exponent == 1:
		return a
	}
	even := MatrixPower(ops.MatMul(a, a), exponent/2)
	if exponent%2 == 0 {
		return even
	}
	return ops.MatMul(even, a)
}
