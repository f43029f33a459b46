package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/numpy/complexes"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
	"github.com/troupe-array/troupe/plans/expr"
)

var eigResult = stdlib.NamedTuple("EigResult", "eigenvalues", "eigenvectors")

func init() {
	const note = "The order, and a vector's sign, may differ from NumPy's."
	linalg.add(
		fn("eig(a)", func(c *call) python.Value {
			values, vectors := c.array("a").Eig()
			return eigResult(python.Tuple{c.spectrum(values), c.spectrum(vectors)})
		}).differs(note),
		fn("eigvals(a)", func(c *call) python.Value { return c.spectrum(c.array("a").EigVals()) }).differs(note),
	)
	numpy.add(fn("roots(p)", func(c *call) python.Value { return c.spectrum(c.shaped(c.array("p").Roots())) }))
}

func (c *call) spectrum(z expr.Array) python.Value {
	if !c.dtypeOf(z).IsComplex() {
		return c.result(z)
	}
	return c.complexResult(complexes.Array{Re: z.Real(), Im: z.Imag()})
}
