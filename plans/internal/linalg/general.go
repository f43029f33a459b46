package linalg

import (
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Eig is any square matrix's eigenvalues, and its eigenvectors as columns. Both are complex.
func Eig(a *node) []*node {
	n := rows(squares(a))
	return unpack(eig(a, n+n*n), []int{n}, []int{n, n})
}

// EigVals is the eigenvalues of Eig.
func EigVals(a *node) *node { return eig(a, rows(squares(a))) }

func eig(a *node, length int) *node {
	return ops.Cast(applyAs(tiles.Complex128, calls.Builtin("eig"), []int{length}, squares(a)), ops.ComplexFor(resultType(a)))
}

// Roots is the zeros of the polynomial with the coefficients p, of which the highest power's comes first.
// Those of a real polynomial are real if they all can be.
func Roots(p *node) *node {
	if p.Rank() > 1 {
		graph.Fail(tiles.ErrValue, "Input must be a rank-1 array.")
	}
	p = ops.Cast(ops.Ravel(p), resultType(p))
	return graph.Unshaped("roots", "", []*node{p}, func(e graph.Expander, args []*node) *node {
		p, known := args[0], calls.Value(e, args[0])
		first, end := 0, p.Size()
		for first < end && known.Complex128(first) == 0 {
			first++
		}
		for first < end && known.Complex128(end-1) == 0 {
			end--
		}
		roots := ops.Zeros(p.DType, []int{p.Size() - end})
		if end-first < 2 {
			return roots
		}
		roots = ops.Concatenate([]*node{e.Keep(EigVals(companion(lastRange(p, first, end))))[0], roots}, 0)
		if !p.DType.IsComplex() && calls.Value(e, ops.Reduce("any", ops.Imag(roots), ops.ReduceOptions{})).Int64(0) == 0 {
			return ops.Real(roots)
		}
		return roots
	})
}

// companion is a matrix whose eigenvalues are the zeros of a polynomial.
func companion(p *node) *node {
	degree := p.Size() - 1
	top := ops.Div(ops.Apply("negative", lastRange(p, 1, degree+1)), lastRange(p, 0, 1))
	return ops.Concatenate([]*node{ops.ExpandDims(top, 0), ops.Eye(p.DType, degree-1, degree, 0)}, 0)
}
