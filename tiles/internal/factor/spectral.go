package factor

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"

	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// stepRoom is enough for any step on a large matrix with no side over n.
func stepRoom(n int) int {
	longest := max(n, mostDeferred, reflectionGroup, mixedRows)
	return max(deferredRoom(n, n), conquerRoom(n), reflectionRoom(n)) + gemm.Scratch(nd.Float64, longest, longest, longest)/8
}

// EighRoom is the room that [Eigh] needs.
func EighRoom(n int, vectors bool) int {
	switch {
	case n <= smallOrder:
		return padded(n*n) + workFor(n)
	case vectors:
		return 2*padded(n*n) + stepRoom(n)
	}
	return padded(n*n) + stepRoom(n)
}

// Eigh gives a symmetric matrix's eigenvalues in ascending order. If out has room, a matrix
// follows with the eigenvectors as columns. It reads one triangle of a.
func Eigh(out []float64, a Matrix, upper bool, room Room) error {
	if !upper {
		a = a.transposed()
	}
	a = room.copyOf(a)
	for i := range a.Rows {
		for j := range i {
			a.row(i)[j] = a.at(j, i)
		}
	}
	exponent, converged := normalise(a.Data)
	switch {
	case !converged:
	case a.Rows <= smallOrder:
		converged = smallEigh(out, a, upper, room)
	default:
		converged = largeEigh(out, a, room)
	}
	if !converged {
		return fmt.Errorf("%w: Eigenvalues did not converge; is every element finite?", nd.ErrLinAlg)
	}
	scaleByPower(out[:a.Rows], exponent)
	return nil
}

// normalise divides by a power of two if the values' squares might overflow or vanish.
func normalise(values []float64) (exponent int, finite bool) {
	size := largest(values)
	if size > 0x1p200 || size < 0x1p-200 {
		_, exponent = math.Frexp(size)
		scaleByPower(values, -exponent)
	}
	return exponent, size < math.Inf(1)
}

func largeEigh(out []float64, a Matrix, room Room) bool {
	n := a.Rows
	t, h := tridiagonalise(a, room)
	if len(out) == n {
		copy(out, t.diagonal)
		return routines.Dsterf(n, out, t.beside)
	}
	vectors := room.identity(n, n)
	c := conqueror{t, out, room}
	c.eigen(vectors, 0, n)
	h.apply(vectors.columns(1, n), room)
	order := ascending(t.diagonal)
	packed(t.diagonal, n, 1).reorderTo(packed(out, n, 1), order)
	vectors.reorderTo(a, order)
	a.transposed().copyTo(out[n:])
	return true
}

// reorderTo copies the rows, the first of them in a given order.
func (m Matrix) reorderTo(to Matrix, order []int) {
	for i, from := range order {
		to.rows(i, i+1).set(m.rows(from, from+1))
	}
	to.rows(len(order), m.Rows).set(m.rows(len(order), m.Rows))
}

// SVDRoom is the room that [SVD] needs.
func SVDRoom(rows, cols, uCols, vRows int) int {
	if k := min(rows, cols); k <= smallOrder {
		return padded(rows*cols) + 3*padded(k) + workFor(max(rows, cols))
	}
	return padded(rows*cols) + padded(rows*uCols) + padded(vRows*cols) + stepRoom(max(rows, cols))
}

// SVD gives a's singular values in descending order. Then come the first columns
// of u and the first rows of vᵀ: none, one for each value, or all.
func SVD(out []float64, a Matrix, uCols, vRows int, room Room) error {
	m, n, k := a.Rows, a.Cols, min(a.Rows, a.Cols)
	left, right := packed(out[k:], m, uCols).transposed(), packed(out[k+m*uCols:], vRows, n)
	if k > smallOrder && m < n {
		a, left, right = a.transposed(), right, left
	}
	a = room.copyOf(a)
	exponent, converged := normalise(a.Data)
	switch {
	case !converged:
		return fmt.Errorf("%w: SVD did not converge, since the matrix holds a NaN or an infinity", nd.ErrLinAlg)
	case k <= smallOrder:
		converged = smallSVD(out, a, uCols, vRows, room)
	default:
		converged = largeSVD(out, a, left, right, room)
	}
	if !converged {
		return fmt.Errorf("%w: SVD did not converge", nd.ErrLinAlg)
	}
	for i, v := range out[:k] {
		out[i] = math.Ldexp(math.Abs(v), exponent)
	}
	return nil
}

// largeSVD takes a matrix that is not wide. The vectors go to the rows of left and right, which lie in out.
func largeSVD(out []float64, a, left, right Matrix, room Room) bool {
	n := a.Cols
	b, fromLeft, fromRight := bidiagonalise(a, room)
	if left.Rows == 0 {
		copy(out, b.diagonal)
		return routines.Dbdsqr(blas.Upper, n, 0, 0, 0, out, b.beside, nil, 1, nil, 1, nil, 1, room)
	}
	u, v := room.identity(left.Rows, left.Cols), room.identity(n, n)
	c := conqueror{b, out, room}
	c.singular(u, v, 0, n)
	fromLeft.apply(u, room)
	fromRight.apply(v.columns(1, n), room)
	order := ascending(b.diagonal)
	slices.Reverse(order)
	packed(b.diagonal, n, 1).reorderTo(packed(out, n, 1), order)
	u.reorderTo(left, order)
	v.reorderTo(right, order)
	return true
}
