package linalg

import (
	"fmt"
	"math"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Eigh is a Hermitian matrix's ascending eigenvalues, and its eigenvectors as columns. It reads one triangle.
func Eigh(a *node, upper bool) []*node {
	n := rows(squares(a))
	parts := unpack(eigh(a, upper, n+n*n), []int{n}, []int{n, n})
	return []*node{realAs(resultType(a), parts[0]), ops.Cast(parts[1], resultType(a))}
}

// EighVals is the eigenvalues of Eigh.
func EighVals(a *node, upper bool) *node {
	return realAs(resultType(a), eigh(a, upper, rows(squares(a))))
}

func eigh(a *node, upper bool, length int) *node {
	half := 0
	if upper {
		half = 1
	}
	return apply(calls.Builtin("eigh", half), []int{length}, squares(a))
}

// isTall reports whether LAPACK's SVD would begin with a QR.
func isTall(a *node) bool { return rows(a) > columns(a) && rows(a) >= columns(a)*11/6 }

// SVD is u, s and vt with u * s @ vt = a, and s descending. If full is set, u and vt are square.
func SVD(a *node, full bool) []*node {
	u, s, vt := svd(matrices(a), full)
	t := resultType(a)
	return []*node{ops.Cast(u, t), realAs(t, s), ops.Cast(vt, t)}
}

func svd(a *node, full bool) (u, s, vt *node) {
	m, n := rows(a), columns(a)
	k := min(m, n)
	switch {
	case isTall(a):
		_, r := qr(a, full)
		u, s, vt = svd(rowRange(r, 0, k), full)
		return turnedQ(a, u, full), s, vt
	case isTall(transposed(a)):
		_, r := qr(transposed(a), full)
		u, s, vt = svd(transposed(rowRange(r, 0, k)), full)
		return u, s, transposed(turnedQ(transposed(a), transposed(vt), full))
	}
	uCols, vRows := k, k
	if full {
		uCols, vRows = m, n
	}
	packed := apply(calls.Builtin("svd", uCols, vRows), []int{k + m*uCols + vRows*n}, a)
	parts := unpack(packed, []int{k}, []int{m, uCols}, []int{vRows, n})
	return parts[1], ops.Real(parts[0]), parts[2]
}

// SVDVals is the s of SVD.
func SVDVals(a *node) *node {
	x := matrices(a)
	if rows(x) < columns(x) {
		x = transposed(x)
	}
	if isTall(x) {
		_, x = qr(x, false)
	}
	return realAs(resultType(a), apply(calls.Builtin("svd", 0, 0), []int{columns(x)}, x))
}

func epsilon(t tiles.DType) float64 {
	if t.Part() == tiles.Float32 {
		return 0x1p-23
	}
	return 0x1p-52
}

// significant marks the singular values above a fraction of the largest.
func significant(s *node, fraction float64) *node {
	return ops.Apply("greater", s, ops.Mul(lastRange(s, 0, min(s.Shape[s.Rank()-1], 1)), ops.Float(fraction)))
}

// inverted is vt's adjoint with each column divided by its singular value, or zero if that is not kept.
func inverted(vt, s, kept *node) *node {
	return ops.Mul(adjoint(vt), ops.ExpandDims(ops.Where(kept, ops.Div(ops.Int(1), s), ops.Int(0)), -2))
}

// PInv is the pseudo-inverse, without the singular values up to a fraction of the largest.
// A negative fraction stands for the rounding error of a's size and dtype.
func PInv(a *node, fraction float64) *node {
	u, s, vt := svd(matrices(a), false)
	return ops.Cast(ops.MatMul(inverted(vt, s, significant(s, orRounding(fraction, a, resultType(a)))), adjoint(u)), resultType(a))
}

func orRounding(fraction float64, a *node, t tiles.DType) float64 {
	if fraction < 0 {
		return epsilon(t) * float64(max(rows(a), columns(a)))
	}
	return fraction
}

// MatrixRank counts the singular values that PInv would keep.
func MatrixRank(a *node, fraction float64) *node {
	if a.Rank() < 2 {
		return ops.Cast(ops.Reduce("any", a, ops.ReduceOptions{}), tiles.Int64)
	}
	s := SVDVals(a)
	return ops.Sum(significant(s, orRounding(fraction, a, s.DType)), -1)
}

// LstSq is the shortest x that brings a @ x nearest to b, the squared distances, a's rank and its singular
// values. The fraction is as for PInv. There are no distances unless a is tall and of full rank.
func LstSq(a, b *node, fraction float64) []*node {
	t, sides := resultType(a, b), b
	if b.Rank() == 1 {
		sides = ops.ExpandDims(b, 1)
	}
	for _, x := range []*node{a, sides} {
		if x.Rank() != 2 {
			graph.Fail(tiles.ErrLinAlg, "%d-dimensional array given. Array must be two-dimensional", x.Rank())
		}
	}
	if rows(a) != rows(sides) {
		graph.Fail(tiles.ErrLinAlg, "Incompatible dimensions: %s and %s", graph.ShapeString(a.Shape), graph.ShapeString(b.Shape))
	}
	m, n := rows(a), columns(a)
	fraction = orRounding(fraction, a, tiles.Float64)
	a, sides = shortened(matrices(a), matrices(sides))
	u, s, vt := svd(a, false)
	kept := significant(s, fraction)
	x, rank := ops.MatMul(inverted(vt, s, kept), ops.MatMul(adjoint(u), sides)), ops.Cast(ops.Sum(kept), tiles.Int32)
	distances := ops.Zeros(t.Part(), []int{0})
	if m > n {
		distances = ifEqual(rank, n, ops.Cast(ops.Sum(ops.SquaredSize(ops.Sub(ops.MatMul(a, x), sides)), 0), t.Part()))
	}
	if b.Rank() == 1 {
		x = ops.Ravel(x)
	}
	return []*node{ops.Cast(x, t), distances, rank, realAs(t, s)}
}

// shortened is a square problem with the same solution and distances as a tall one, found in one pass.
func shortened(a, sides *node) (*node, *node) {
	const fewSides = 16
	n, both := columns(a), ops.Concatenate([]*node{a, sides}, 1)
	if !isTall(both) || columns(sides) > max(n, fewSides) {
		return a, sides
	}
	_, r := qr(both, false)
	r = calls.Held(r)
	return lastRange(r, 0, n), lastRange(r, n, columns(r))
}

// ifEqual is a vector if a rank has some value, and otherwise empty.
func ifEqual(rank *node, value int, vector *node) *node {
	return graph.Unshaped("residuals", fmt.Sprint(value), []*node{rank, vector}, func(e graph.Expander, args []*node) *node {
		if e.Values(args[0])[0].Int64(0) != int64(value) {
			return ops.Zeros(args[1].DType, []int{0})
		}
		return args[1]
	})
}

// Cond is the condition number in the 2-norm.
func Cond(a *node) *node {
	s := SVDVals(a)
	if a.Size() == 0 {
		graph.Fail(tiles.ErrLinAlg, "cond is not defined on empty arrays")
	}
	k := s.Shape[s.Rank()-1]
	ratio := ops.Squeeze(ops.Div(lastRange(s, 0, 1), lastRange(s, k-1, k)), []int{-1})
	return ops.Where(ops.Apply("isnan", ratio), ops.Float(math.Inf(1)), ratio)
}
