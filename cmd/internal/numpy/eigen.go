package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
	"github.com/troupe-array/troupe/plans/expr"
)

var eigResult = stdlib.NamedTuple("EigResult", "eigenvalues", "eigenvectors")

func init() {
	const note = "The order, and a vector's sign, may differ from NumPy's."
	linalg.add(
		fn("eig(a)", func(c *call) python.Value { return eigResult(c.results(c.array("a").Eig())) }).differs(note),
		lazy("eigvals(a)", func(c *call) expr.Array { return c.array("a").EigVals() }).differs(note),
	)
	numpy.add(lazy("roots(p)", func(c *call) expr.Array { return c.array("p").Roots() }))
}
