package factor

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
)

// smallOrder is the order up to which NumPy's LAPACK iterates and does not divide. The same steps give its signs.
const smallOrder = 25

var routines gonum.Implementation

// workFor is enough for LAPACK to work in blocks on n rows or columns.
func workFor(n int) int { return padded(max(min(n, 64), 8) * n) }

// smallEigh overwrites a, and reports whether it converged.
func smallEigh(out []float64, a reals, upper bool, room Room[float64]) bool {
	n, job, half := a.Rows, lapack.EVNone, blas.Lower
	if len(out) > n {
		job = lapack.EVCompute
	}
	if upper {
		half = blas.Upper
	}
	converged := routines.Dsyev(job, half, n, a.Data, n, out[:n], room.free, workFor(n))
	copy(out[n:], a.Data)
	return converged
}

// smallSVD overwrites a, and reports whether it converged.
func smallSVD(out []float64, a reals, uCols, vRows int, room Room[float64]) bool {
	m, n, k := a.Rows, a.Cols, min(a.Rows, a.Cols)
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
		return false
	}
	turned.set(ut.transposed())
	return true
}

// iteratedEigen is [conqueror.eigen] by the steps that NumPy takes for a small matrix.
func (c *conqueror) iteratedEigen(vectors reals) bool {
	n := vectors.Rows
	columns := vectors.copyTo(c.spare)
	converged := routines.Dsteqr(lapack.EVTridiag, n, c.diagonal, c.beside, columns.Data, n, c.room.free)
	vectors.set(columns.transposed())
	return converged
}

// iteratedSingular is the same for [conqueror.singular].
func (c *conqueror) iteratedSingular(left, right reals) bool {
	n := right.Rows
	return routines.Dbdsqr(blas.Upper, n, n, 0, n, c.diagonal, c.beside, right.Data, n, nil, 1, left.Data, left.Cols, c.room.free)
}
