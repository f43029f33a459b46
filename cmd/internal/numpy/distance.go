package numpy

import (
	"math"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func init() {
	distance.add(
		lazy("cdist(XA, XB, metric?)", func(c *call) expr.Array { return c.distances(c.array("XA"), c.array("XB")) }).
			differs("The metrics are \"euclidean\", \"sqeuclidean\", \"cityblock\", \"chebyshev\" and \"cosine\"."),
		lazy("pdist(X, metric?)", func(c *call) expr.Array {
			x := c.array("X")
			return c.distances(x, x).Index(aboveDiagonal(c.shapeOf(x)[0]))
		}).differs("It has the metrics of `cdist`."),
		lazy("squareform(X)", squareForm),
	)
}

func aboveDiagonal(n int) expr.Array { return expr.Ones(tiles.Bool, n, n).Triu(1) }

// distances is from each row of a to each row of b.
func (c *call) distances(a, b expr.Array) expr.Array {
	if c.rankOf(a) != 2 || c.rankOf(b) != 2 || c.shapeOf(a)[1] != c.shapeOf(b)[1] {
		fail(python.ValueError, "%s() takes 2-dimensional arrays with the same number of columns", c.row.name())
	}
	a, b = c.doubles(a), c.doubles(b)
	gaps := a.ExpandDims(1).Sub(b)
	switch c.choice("metric", "euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine") {
	case "sqeuclidean":
		return gaps.Mul(gaps).Sum(2)
	case "cityblock":
		return gaps.Abs().Sum(2)
	case "chebyshev":
		return gaps.Abs().Max(2)
	case "cosine":
		lengths := a.Mul(a).Sum(1).Sqrt().Outer(b.Mul(b).Sum(1).Sqrt())
		return expr.Int(1).Sub(a.MatMul(b.T()).Div(lengths).Clip(expr.Int(-1), expr.Int(1)))
	}
	return gaps.Mul(gaps).Sum(2).Sqrt()
}

func squareForm(c *call) expr.Array {
	x := c.array("X")
	shape := c.shapeOf(x)
	if len(shape) != 1 {
		if len(shape) != 2 || !c.equal(x, x.T(), false) || c.numberOf(x.Diag(0).Any()) == python.Bool(true) {
			fail(python.ValueError, "a distance matrix must be symmetric, with zeros on its diagonal")
		}
		return x.Index(aboveDiagonal(shape[0]))
	}
	n := max(int(math.Ceil(math.Sqrt(2*float64(shape[0])))), 1)
	if n*(n-1)/2 != shape[0] {
		fail(python.ValueError, "Incompatible vector size. It must be a binomial coefficient n choose 2 for some integer n >= 2.")
	}
	upper := expr.Zeros(c.dtypeOf(x), n, n).Set(x, aboveDiagonal(n))
	return upper.Add(upper.T())
}
