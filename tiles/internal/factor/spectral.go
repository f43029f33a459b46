package factor

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// isSmall reports whether gonum's LAPACK decomposes a matrix of some order.
func isSmall[T Scalar](n int) bool { return n <= smallOrder && !isComplex[T]() }

// stepRoom is enough for any step on a large matrix with no side over n.
func stepRoom[T Scalar](n int) int {
	longest := max(n, mostDeferred, reflectionGroup, mixedRows)
	return max(deferredRoom(n, n), conquerRoom(n), reflectionRoom(n)) + productRoom[T](longest, longest, longest)
}

// EighRoom is the room that [Eigh] needs.
func EighRoom[T Scalar](n int, vectors bool) int {
	switch {
	case isSmall[T](n):
		return padded(n*n) + workFor(n)
	case vectors:
		return 2*padded(n*n) + stepRoom[T](n)
	}
	return padded(n*n) + stepRoom[T](n)
}

// Eigh gives a Hermitian matrix's eigenvalues in ascending order. If out has room, a matrix
// follows with the eigenvectors as columns. It reads one triangle of a.
func Eigh[T Scalar](out []T, a Matrix[T], upper bool, room Room[T]) error {
	if !upper {
		a = a.adjoint()
	}
	a = room.copyOf(a)
	for i := range a.Rows {
		row := a.row(i)
		for j := range i {
			row[j] = a.Data[j*a.Down+i]
		}
		conjugate(row[:i])
		row[i] = fromReal[T](realPart(row[i]))
	}
	exponent, converged := normalise(flat(a.Data))
	switch {
	case !converged:
	case isSmall[T](a.Rows):
		converged = smallEigh(flat(out), packed(flat(a.Data), a.Rows, a.Cols), upper, roomOf[float64](room))
	default:
		converged = largeEigh(out, a, room)
	}
	if !converged {
		return fmt.Errorf("%w: Eigenvalues did not converge; is every element finite?", nd.ErrLinAlg)
	}
	scaleByPower(flat(out[:a.Rows]), exponent)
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

func largeEigh[T Scalar](out []T, a Matrix[T], room Room[T]) bool {
	n := a.Rows
	t, h := tridiagonalise(a, room)
	if len(out) == n {
		converged := routines.Dsterf(n, t.diagonal, t.beside)
		putValues(out, t.diagonal, ascending(t.diagonal))
		return converged
	}
	ofBand := room.realIdentity(n, n)
	c := conqueror{t, flat(out), roomOf[float64](room)}
	if n > smallOrder {
		c.eigen(ofBand, 0, n)
	} else if !c.iteratedEigen(ofBand) {
		return false
	}
	vectors, order := widened[T](ofBand), ascending(t.diagonal)
	h.apply(vectors.columns(1, n), room)
	putValues(out, t.diagonal, order)
	vectors.reorderTo(a, order)
	a.transposed().copyTo(out[n:])
	return true
}

func putValues[T Scalar](out []T, values []float64, order []int) {
	for i, from := range order {
		out[i] = fromReal[T](values[from])
	}
}

// reorderTo copies the rows, the first of them in a given order.
func (m Matrix[T]) reorderTo(to Matrix[T], order []int) {
	for i, from := range order {
		to.rows(i, i+1).set(m.rows(from, from+1))
	}
	to.rows(len(order), m.Rows).set(m.rows(len(order), m.Rows))
}

// SVDRoom is the room that [SVD] needs.
func SVDRoom[T Scalar](rows, cols, uCols, vRows int) int {
	if k := min(rows, cols); isSmall[T](k) {
		return padded(rows*cols) + 3*padded(k) + workFor(max(rows, cols))
	}
	return padded(rows*cols) + padded(rows*uCols) + padded(vRows*cols) + stepRoom[T](max(rows, cols))
}

// SVD gives a's singular values in descending order. Then come the first columns
// of u and the first rows of vᴴ: none, one for each value, or all.
func SVD[T Scalar](out []T, a Matrix[T], uCols, vRows int, room Room[T]) error {
	m, n, k := a.Rows, a.Cols, min(a.Rows, a.Cols)
	left, right := packed(out[k:], m, uCols).transposed(), packed(out[k+m*uCols:], vRows, n)
	if !isSmall[T](k) && m < n {
		a, left, right = a.transposed(), right, left
	}
	a = room.copyOf(a)
	exponent, converged := normalise(flat(a.Data))
	switch {
	case !converged:
		return fmt.Errorf("%w: SVD did not converge, since the matrix holds a NaN or an infinity", nd.ErrLinAlg)
	case isSmall[T](k):
		converged = smallSVD(flat(out), packed(flat(a.Data), m, n), uCols, vRows, roomOf[float64](room))
	default:
		converged = largeSVD(out, a, left, right, room)
	}
	if !converged {
		return fmt.Errorf("%w: SVD did not converge", nd.ErrLinAlg)
	}
	for i, v := range out[:k] {
		out[i] = fromReal[T](math.Ldexp(magnitude(v), exponent))
	}
	return nil
}

// largeSVD takes a matrix that is not wide. The vectors go to the rows of left and right, which lie in out.
func largeSVD[T Scalar](out []T, a, left, right Matrix[T], room Room[T]) bool {
	n := a.Cols
	b, fromLeft, fromRight := bidiagonalise(a, room)
	if left.Rows == 0 {
		converged := routines.Dbdsqr(blas.Upper, n, 0, 0, 0, b.diagonal, b.beside, nil, 1, nil, 1, nil, 1, flat(room.free))
		putValues(out, b.diagonal, descending(b.diagonal))
		return converged
	}
	bandLeft, bandRight := room.realIdentity(left.Rows, left.Cols), room.realIdentity(n, n)
	c := conqueror{b, flat(out), roomOf[float64](room)}
	if n > smallOrder {
		c.singular(bandLeft, bandRight, 0, n)
	} else if !c.iteratedSingular(bandLeft, bandRight) {
		return false
	}
	u, v, order := widened[T](bandLeft), widened[T](bandRight), descending(b.diagonal)
	fromLeft.apply(u, room)
	fromRight.apply(v.columns(1, n), room)
	putValues(out, b.diagonal, order)
	u.reorderTo(left, order)
	v.conjugated().reorderTo(right, order)
	return true
}

// descending keeps equal values in their order.
func descending(values []float64) []int {
	return ascending(floats.ScaleTo(make([]float64, len(values)), -1, values))
}
