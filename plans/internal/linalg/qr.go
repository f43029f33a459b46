package linalg

import (
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
)

// QR is a unitary q and an upper triangle r with q @ r = a. If complete is set, q is square.
func QR(a *node, complete bool) []*node {
	q, r := qr(matrices(a), complete)
	return castAll(resultType(a), q, r)
}

func qr(a *node, complete bool) (q, r *node) {
	m, n := rows(a), columns(a)
	switch {
	case complete && m > n && a.Size() == 0:
		return identities(a, m, m), a
	case complete && m > n:
		_, r = qr(a, false)
		below := ops.Zeros(a.DType, append(batch(a), m-n, n))
		return apply(calls.Builtin("qr_q", m), []int{m, m}, a), ops.Concatenate([]*node{r, below}, -2)
	case m < 2*n || a.Size() == 0:
		return wholeQ(a), wholeR(a)
	}
	q = graph.Composite("qr_q", "", a.DType, a.Shape, []*node{a}, func(e graph.Expander, args []*node) *node {
		return tallQ(e, args[0], nil)
	})
	r = graph.Composite("qr_r", "", a.DType, append(batch(a), n, n), []*node{a}, func(e graph.Expander, args []*node) *node {
		return tallR(e, args[0])
	})
	return q, r
}

// turnedQ is qr's q, with its first columns multiplied by a square matrix.
// A tall matrix's is not formed: the square goes down the tree of its chunks, so a part of the result costs less.
func turnedQ(a, by *node, complete bool) *node {
	if complete || rows(a) < 2*columns(a) || a.Size() == 0 {
		q, _ := qr(a, complete)
		return ops.Concatenate([]*node{ops.MatMul(lastRange(q, 0, rows(by)), by), lastRange(q, rows(by), columns(q))}, -1)
	}
	return graph.Composite("qr_q", "", a.DType, a.Shape, []*node{a, by}, func(e graph.Expander, args []*node) *node {
		return tallQ(e, args[0], args[1])
	})
}

func wholeQ(a *node) *node {
	k := min(rows(a), columns(a))
	return apply(calls.Builtin("qr_q", k), []int{rows(a), k}, a)
}

func wholeR(a *node) *node {
	return apply(calls.Builtin("qr_r"), []int{min(rows(a), columns(a)), columns(a)}, a)
}

// cut divides a tall matrix into a head and a stack of equal chunks, which is nil if a is short enough.
//
// Replacing each chunk by its triangle leaves R as it is. The head has at least as many rows as
// columns, and Householder's choices look only at those, so even the signs are LAPACK's.
func cut(e graph.Expander, a *node) (head, chunks *node) {
	const cachedBytes = 256 << 10
	m, n := rows(a), columns(a)
	fewest := min(max(e.TaskBytes()/4/a.DType.Size()/n/n, 2), 8) * n
	height := max(min(e.TileBytes(), cachedBytes)/a.DType.Size()/n, fewest)
	// Where even the shortest chunks strain the budget, no matrix is taller, and nothing is computed beside it.
	strained := 2*height*n*a.DType.Size() > e.TaskBytes() && height == 2*n
	if strained && m > height {
		height = min(height, m-n)
	}
	count := (m - n) / height
	if count == 0 {
		return a, nil
	}
	first := m - count*height
	chunks = graph.Reshape(rowRange(a, first, m), append(batch(a), count, height, n))
	if strained {
		chunks = graph.Hinted("chunks", chunks, graph.Hints{Stored: true})
	}
	return rowRange(a, 0, first), chunks
}

// joined lays a head and a stack of chunks under each other.
func joined(head, chunks *node) *node {
	return ops.Concatenate([]*node{head, ops.Reshape(chunks, append(batch(head), -1, columns(head)))}, -2)
}

func tallR(e graph.Expander, a *node) *node {
	head, chunks := cut(e, a)
	if chunks == nil {
		return wholeR(a)
	}
	return tallR(e, joined(head, wholeR(chunks)))
}

// tallQ multiplies q by a square matrix, unless that is nil.
func tallQ(e graph.Expander, a, by *node) *node {
	head, chunks := cut(e, a)
	switch {
	case chunks == nil && by == nil:
		return wholeQ(a)
	case chunks == nil:
		return ops.MatMul(wholeQ(a), by)
	}
	triangles := wholeR(chunks)
	q := tallQ(e, joined(head, triangles), by)
	turns := graph.Reshape(rowRange(q, rows(head), rows(q)), triangles.Shape)
	return joined(rowRange(q, 0, rows(head)), ops.MatMul(wholeQ(chunks), turns))
}
