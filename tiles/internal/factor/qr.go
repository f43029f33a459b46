package factor

import (
	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// QRRoom is the room that [R] and [Q] need for a matrix, and for Q's columns.
func QRRoom(rows, cols, wanted int) int {
	k, widest := min(rows, cols), max(cols, wanted)
	longest := max(rows, widest)
	products := max(gemm.Scratch(nd.Float64, widest, longest, k), gemm.Scratch(nd.Float64, widest, k, longest), gemm.Scratch(nd.Float64, rows, widest, k))
	return padded(rows*cols) + padded(k*k) + 3*padded(k*widest) + products/8
}

// R gives the square or wide triangle of a = Q·R.
func R(out []float64, a Matrix, room Room) {
	h := newHouseholder(a, 0, room)
	k := h.s.Rows
	h.apply(0, k, h.v.rows(k, a.Cols))
	for j := k; j < a.Cols; j++ {
		copy(h.r.row(j), h.v.row(j))
	}
	h.r.transposed().copyTo(out)
}

// Q gives the first columns of the orthogonal factor of a = Q·R: at least as many as R has rows.
func Q(out []float64, a Matrix, wanted int, room Room) {
	h := newHouseholder(a, wanted, room)
	v, q := h.v.rows(0, h.s.Rows), packed(out, a.Rows, wanted)
	h.room.multiply(q, v.transposed(), h.product(0, h.s, v.columns(0, wanted)), false)
	for i := range wanted {
		q.row(i)[i]++
	}
}

// householder is a QR factorisation by LAPACK's reflections, gathered as Q = I + vᵀ·s·v.
// It halves the columns recursively, so that nearly all its work is matrix products.
type householder struct {
	// v starts as the transposed matrix, and each of its first rows turns into a reflection's vector.
	v Matrix
	// s is an upper triangle, and r the transpose of R.
	s, r  Matrix
	spare [2][]float64
	room  Room
}

func newHouseholder(a Matrix, wanted int, room Room) householder {
	k := min(a.Rows, a.Cols)
	h := householder{v: room.copyOf(a.transposed()), s: room.matrix(k, k), r: room.matrix(a.Cols, k)}
	for i := range h.spare {
		h.spare[i] = room.take(k * max(a.Cols, wanted))
	}
	clear(h.s.Data)
	clear(h.r.Data)
	h.room = room
	h.factor(0, k)
	return h
}

// product is a·b, in one of the spare buffers.
func (h *householder) product(buffer int, a, b Matrix) Matrix {
	c := packed(h.spare[buffer], a.Rows, b.Cols)
	h.room.multiply(c, a, b, false)
	return c
}

func (h *householder) factor(lo, hi int) {
	if hi-lo == 1 {
		h.reflect(lo)
		return
	}
	middle := (lo + hi) / 2
	h.factor(lo, middle)
	h.apply(lo, middle, h.v.rows(middle, hi))
	h.factor(middle, hi)
	v := h.v.columns(middle, h.v.Cols)
	overlap := h.product(0, v.rows(lo, middle), v.rows(middle, hi).transposed())
	h.room.multiply(h.s.rows(lo, middle).columns(middle, hi), h.product(1, h.s.square(lo, middle), overlap), h.s.square(middle, hi), false)
}

// apply passes rows through the reflections from lo up to hi.
func (h *householder) apply(lo, hi int, rows Matrix) {
	if rows.Rows == 0 {
		return
	}
	v, c := h.v.rows(lo, hi).columns(lo, h.v.Cols), rows.columns(lo, h.v.Cols)
	h.room.multiply(c, h.product(1, h.product(0, c, v.transposed()), h.s.square(lo, hi)), v, true)
}

// reflect finds the reflection that clears column j below the diagonal.
func (h *householder) reflect(j int) {
	column := h.v.row(j)
	copy(h.r.row(j), column[:j])
	clear(column[:j])
	top, tau := reflection(column[j:])
	h.r.row(j)[j], h.s.row(j)[j] = top, 0-tau
}
