package factor

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

var routines gonum.Implementation

// workFor is enough for LAPACK to work in blocks on n rows or columns.
func workFor(n int) int { return padded(max(min(n, 64), 8) * n) }

// EighRoom is the room that [Eigh] needs.
func EighRoom(n int) int { return padded(n*n) + workFor(n) }

// Eigh gives a symmetric matrix's eigenvalues in ascending order. If out has room, a matrix
// follows with the eigenvectors as columns. It reads one triangle of a.
func Eigh(out []float64, a Matrix, upper bool, room Room) error {
	n, job, half := a.Rows, lapack.EVNone, blas.Lower
	vectors := room.take(n * n)
	if len(out) > n {
		vectors, job = out[n:], lapack.EVCompute
	}
	if upper {
		half = blas.Upper
	}
	a = a.copyTo(vectors)
	for i := range n {
		if upper {
			clear(a.row(i)[:i])
		} else {
			clear(a.row(i)[i+1:])
		}
	}
	if !(largest(vectors) < math.Inf(1)) || !routines.Dsyev(job, half, n, vectors, n, out[:n], room, workFor(n)) {
		return fmt.Errorf("%w: Eigenvalues did not converge; is every element finite?", nd.ErrLinAlg)
	}
	return nil
}

// SVDRoom is the room that [SVD] needs.
func SVDRoom(rows, cols int) int {
	return padded(rows*cols) + 3*padded(min(rows, cols)) + workFor(max(rows, cols))
}

// SVD gives a's singular values in descending order. Then come the first columns
// of u and the first rows of vᵀ: none, one for each value, or all.
func SVD(out []float64, a Matrix, uCols, vRows int, room Room) error {
	m, n, k := a.Rows, a.Cols, min(a.Rows, a.Cols)
	a = room.copyOf(a)
	size := largest(a.Data)
	if !(size < math.Inf(1)) {
		return fmt.Errorf("%w: SVD did not converge, since the matrix holds a NaN or an infinity", nd.ErrLinAlg)
	}
	// A power of two brings the matrix away from overflow, and changes no digit.
	_, exponent := math.Frexp(size)
	exponent = min(max(exponent, -1000), 1000)
	floats.Scale(math.Ldexp(1, -exponent), a.Data)

	values, u, vt := out[:k], out[k:][:m*uCols], out[k+m*uCols:]
	beside, left, right, work := room.take(k), room.take(k), room.take(k), room.take(workFor(max(m, n)))
	routines.Dgebrd(m, n, a.Data, n, values, beside, left, right, work, len(work))
	half, vectors := blas.Upper, min(uCols, 1)
	if m < n {
		half = blas.Lower
	}
	if vectors > 0 {
		routines.Dlacpy(blas.Lower, m, k, a.Data, n, u, uCols)
		routines.Dorgbr(lapack.GenerateQ, m, uCols, n, u, uCols, left, work, len(work))
		routines.Dlacpy(blas.Upper, k, n, a.Data, n, vt, n)
		routines.Dorgbr(lapack.GeneratePT, vRows, n, m, vt, n, right, work, len(work))
	}
	// Rotating the rows of uᵀ is faster than rotating the columns of u.
	turned := packed(u, vectors*m, uCols).columns(0, vectors*k)
	ut := turned.transposed().copyTo(a.Data)
	if k == 1 && values[0] < 0 {
		// NumPy's routine gives the sign of a lone value to u, and gonum's would to v.
		values[0] = -values[0]
		ut.negate()
	}
	if !routines.Dbdsqr(half, k, vectors*n, 0, vectors*m, values, beside, vt, n, nil, 1, ut.Data, m, work) {
		return fmt.Errorf("%w: SVD did not converge", nd.ErrLinAlg)
	}
	nd.Copy(turned.view(), ut.transposed().view())
	for i, v := range values {
		values[i] = math.Ldexp(math.Abs(v), exponent)
	}
	return nil
}
