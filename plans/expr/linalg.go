package expr

import (
	"github.com/troupe-array/troupe/plans/internal/linalg"
	"github.com/troupe-array/troupe/plans/internal/ops"
)

// Solve is the x with a @ x = b. A b of one axis is a vector.
//
// Like the other functions of NumPy's linalg, it takes matrices or stacks of them, real or complex,
// computes in double precision, and fails with [tiles.ErrLinAlg]. A square matrix must fit one task. A tall
// one may have any height for QR, SVD and the functions that rest on them.
func (a Array) Solve(b Array) Array { return op("solve").pair(a, b, linalg.Solve) }

// Inv is the inverse.
func (a Array) Inv() Array { return op("inv").on(a, linalg.Inv) }

// Det is the determinant.
func (a Array) Det() Array { return op("det").on(a, linalg.Det) }

// SLogDet is the sign of the determinant, and the logarithm of its magnitude.
func (a Array) SLogDet() (sign, log Array) {
	parts := op("slogdet").several(2, []Array{a}, func(x []*node) []*node { return linalg.SLogDet(x[0]) })
	return parts[0], parts[1]
}

// MatrixPower is a product of copies of a, or of its inverse for a negative exponent.
func (a Array) MatrixPower(exponent int) Array {
	return op("matrix_power", exponent).on(a, func(x *node) *node { return linalg.MatrixPower(x, exponent) })
}

// Cholesky is the lower triangle l with l @ l.conj().T = a, or with upper set, its adjoint. It reads that triangle of a.
func (a Array) Cholesky(upper bool) Array {
	return op("cholesky", upper).on(a, func(x *node) *node { return linalg.Cholesky(x, upper) })
}

// Eigh is the ascending eigenvalues of a symmetric or Hermitian matrix, and its eigenvectors as columns.
// It reads the lower triangle, or the upper.
func (a Array) Eigh(upper bool) (values, vectors Array) {
	parts := op("eigh", upper).several(2, []Array{a}, func(x []*node) []*node { return linalg.Eigh(x[0], upper) })
	return parts[0], parts[1]
}

// EighVals is the values of [Array.Eigh], for less work.
func (a Array) EighVals(upper bool) Array {
	return op("eigvalsh", upper).on(a, func(x *node) *node { return linalg.EighVals(x, upper) })
}

// Eig is the eigenvalues of any square matrix, and its eigenvectors as columns of unit length. Both are complex.
func (a Array) Eig() (values, vectors Array) {
	parts := op("eig").several(2, []Array{a}, func(x []*node) []*node { return linalg.Eig(x[0]) })
	return parts[0], parts[1]
}

// EigVals is the values of [Array.Eig], for less work.
func (a Array) EigVals() Array { return op("eigvals").on(a, linalg.EigVals) }

// Roots is the zeros of the polynomial with the coefficients a. The highest power comes first.
// Those of a real polynomial are real if they all can be, so the dtype depends on the data.
func (a Array) Roots() Array { return op("roots").on(a, linalg.Roots) }

// QR is a unitary q and an upper triangle r with q @ r = a. With full set, q is square.
func (a Array) QR(full bool) (q, r Array) {
	parts := op("qr", full).several(2, []Array{a}, func(x []*node) []*node { return linalg.QR(x[0], full) })
	return parts[0], parts[1]
}

// SVD is unitary u and vt, and descending s, with u * s @ vt = a. With full set, u and vt are square.
func (a Array) SVD(full bool) (u, s, vt Array) {
	parts := op("svd", full).several(3, []Array{a}, func(x []*node) []*node { return linalg.SVD(x[0], full) })
	return parts[0], parts[1], parts[2]
}

// SVDVals is the s of [Array.SVD], for less work.
func (a Array) SVDVals() Array { return op("svdvals").on(a, linalg.SVDVals) }

// Cond is the ratio of the largest singular value to the smallest.
func (a Array) Cond() Array { return op("cond").on(a, linalg.Cond) }

// PInv is the pseudo-inverse. Singular values up to rcond times the largest count as zero.
// A negative rcond stands for the rounding error of a's size and dtype.
func (a Array) PInv(rcond float64) Array {
	return op("pinv", rcond).on(a, func(x *node) *node { return linalg.PInv(x, rcond) })
}

// MatrixRank counts the singular values that rcond keeps, as for [Array.PInv].
func (a Array) MatrixRank(rcond float64) Array {
	return op("matrix_rank", rcond).on(a, func(x *node) *node { return linalg.MatrixRank(x, rcond) })
}

// Fit is the solution of a least-squares problem.
type Fit struct {
	Solution Array
	// Residuals has the sum of squares for each right-hand side. It is empty unless the
	// matrix is tall and of full rank, so its shape depends on the data.
	Residuals Array
	// Rank and Singular are the matrix's rank and singular values.
	Rank, Singular Array
}

func fitOf(parts []Array) Fit { return Fit{parts[0], parts[1], parts[2], parts[3]} }

// LstSq finds the shortest x that brings a @ x nearest to b, with rcond as for [Array.PInv].
func (a Array) LstSq(b Array, rcond float64) Fit {
	return fitOf(op("lstsq", rcond).several(4, []Array{a, b}, func(x []*node) []*node { return linalg.LstSq(x[0], x[1], rcond) }))
}

// PolyFit fits a polynomial to the points (a, y), with optional weights and with rcond as for [Array.PInv].
// The highest power comes first. The coefficients' covariance is not scaled by the residuals.
func (a Array) PolyFit(y, weights Array, degree int, rcond float64) (fit Fit, covariance Array) {
	parts := op("polyfit", degree, rcond).several(5, []Array{a, y, optional(weights)}, func(x []*node) []*node {
		return linalg.PolyFit(x[0], x[1], x[2], degree, rcond)
	})
	return fitOf(parts), parts[4]
}

// ScaledCovariance estimates the coefficients' covariance from that of [Array.PolyFit], the residuals and the number of points.
// If several sets of values were fitted, it has a last axis for them.
func (f Fit) ScaledCovariance(covariance Array, points int) Array {
	return op("scaled_covariance", points).of([]Array{covariance, f.Solution, f.Residuals}, func(x []*node) *node {
		return linalg.ScaledCovariance(x[0], x[1], x[2], points)
	})
}

// PolyVal evaluates at x the polynomial with the coefficients a. The highest power comes first.
func (a Array) PolyVal(x Array) Array { return op("polyval").pair(a, x, linalg.PolyVal) }

// Vander has a column for each of the first powers of a vector. The highest comes first.
func (a Array) Vander(powers int) Array {
	return op("vander", powers).on(a, func(x *node) *node { return linalg.Vander(x, powers) })
}

// CovOptions are the options of covariances. The arrays are optional.
type CovOptions struct {
	// Other has more variables.
	Other Array
	// Columns is set if each column is a variable, and not each row.
	Columns bool
	// DDof is taken from the number of observations. NumPy's cov takes 1 unless told otherwise.
	DDof float64
	// Frequencies say how often each observation was made, and Weights how reliable it is.
	Frequencies, Weights Array
}

func (c call) moments(a Array, o CovOptions, build func(*node, linalg.CovOptions) *node) Array {
	c.params = []any{o.Columns, o.DDof}
	return c.of([]Array{a, optional(o.Other), optional(o.Frequencies), optional(o.Weights)}, func(x []*node) *node {
		return build(x[0], linalg.CovOptions{Other: x[1], Columns: o.Columns, DDof: o.DDof, Frequencies: x[2], Weights: x[3]})
	})
}

// Cov is the matrix of the variables' covariances, or a scalar for one variable.
func (a Array) Cov(opts CovOptions) Array { return op("cov").moments(a, opts, linalg.Cov) }

// CorrCoef is the matrix of the variables' correlation coefficients, or a scalar for one variable.
func (a Array) CorrCoef(opts CovOptions) Array {
	return op("corrcoef").moments(a, opts, linalg.CorrCoef)
}

// PolyDer is the coefficients of a derivative of the polynomial a.
func (a Array) PolyDer(order int) Array {
	return op("polyder", order).on(a, func(x *node) *node { return linalg.PolyDer(x, order) })
}

// MatrixNorm is the largest sum of magnitudes in a column for order 1, or in a row for infinity, or the largest singular value
// for 2. A negative order gives the smallest. The matrices lie along the two Axes, or else the last two. [Array.Norm] has Frobenius's.
func (a Array) MatrixNorm(order float64, opts ReduceOptions) Array {
	return op("matrix_norm", order).summary(a, opts, func(x *node, o ops.ReduceOptions) *node { return linalg.MatrixNorm(x, order, o) })
}

// NuclearNorm is the sum of the singular values, with the options of [Array.MatrixNorm].
func (a Array) NuclearNorm(opts ReduceOptions) Array {
	return op("nuclear_norm").summary(a, opts, linalg.NuclearNorm)
}
