package numpy

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/troupe-array/troupe/cmd/internal/numpy/complexes"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

var eigResult = stdlib.NamedTuple("EigResult", "eigenvalues", "eigenvectors")

// maxEigen is the most rows of a general matrix, which is decomposed in the script's own memory.
const maxEigen = 1024

func init() {
	const note = "It takes one real matrix of up to 1,024 rows. The order, and a vector's sign, may differ from NumPy's."
	linalg.add(
		fn("eig(a)", func(c *call) python.Value {
			e := c.eigen(c.array("a"), mat.EigenRight)
			var vectors mat.CDense
			e.VectorsTo(&vectors)
			n, _ := vectors.Dims()
			return eigResult(python.Tuple{c.spectrum("a", e.Values(nil), n), c.spectrum("a", vectors.RawCMatrix().Data, n, n)})
		}).differs(note),
		fn("eigvals(a)", func(c *call) python.Value {
			values := c.eigen(c.array("a"), mat.EigenNone).Values(nil)
			return c.spectrum("a", values, len(values))
		}).differs(note),
	)
	numpy.add(fn("roots(p)", roots))
}

func (c *call) eigen(x expr.Array, kind mat.EigenKind) *mat.Eigen {
	shape := c.shapeOf(x)
	switch rank := len(shape); {
	case rank < 2 || shape[rank-1] != shape[rank-2]:
		fail(python.LinAlgError, "Last 2 dimensions of the array must be square")
	case rank > 2 || shape[0] == 0 || shape[0] > maxEigen:
		refuse("%s() takes one matrix of 1 to %d rows; for symmetric ones use np.linalg.eigh", c.row.name(), maxEigen)
	}
	values := c.gather(x.AsType(tiles.Float64), expr.Apply("isfinite", x).All())
	if values[1].Int64(0) == 0 {
		fail(python.LinAlgError, "Array must not contain infs or NaNs")
	}
	var e mat.Eigen
	if !e.Factorize(mat.NewDense(shape[0], shape[0], tiles.Values[float64](values[0])), kind) {
		fail(python.LinAlgError, "Eigenvalues did not converge")
	}
	return &e
}

// spectrum is an array of the values, in the precision of an argument.
func (c *call) spectrum(like string, values []complex128, shape ...int) *complexArray {
	z := complexes.Array{
		Re: expr.FromSlice(mapped(values, func(z complex128) float64 { return real(z) }), shape...),
		Im: expr.FromSlice(mapped(values, func(z complex128) float64 { return imag(z) }), shape...),
	}
	if c.held(like).dtype == tiles.Float32 {
		z = z.Map(func(x expr.Array) expr.Array { return x.AsType(tiles.Float32) })
	}
	return c.complexResult(z)
}

// roots is the eigenvalues of the polynomial's companion matrix.
func roots(c *call) python.Value {
	if c.rankOf(c.array("p")) > 1 {
		fail(python.ValueError, "Input must be a rank-1 array.")
	}
	given := c.array("p").Ravel().AsType(tiles.Float64)
	first, end := c.nonzeroSpan(given)
	var found []complex128
	if degree := end - first - 1; degree > 0 {
		p := given.Index(expr.Range(first, end))
		top := p.Index(expr.Range(1, degree+1)).Neg().Div(p.Index(expr.Int(0)))
		found = c.eigen(expr.Eye(tiles.Float64, degree, degree, -1).Set(top, expr.Int(0)), mat.EigenNone).Values(nil)
	}
	if end > first {
		found = append(found, make([]complex128, c.shapeOf(given)[0]-end)...)
	}
	z := c.spectrum("p", found, len(found))
	if slices.ContainsFunc(found, func(z complex128) bool { return imag(z) != 0 }) {
		return z
	}
	return z.re
}
