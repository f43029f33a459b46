package numpy

import "github.com/troupe-array/troupe/plans/expr"

func init() {
	distance.add(
		lazy("cdist(XA, XB, metric?)", func(c *call) expr.Array { return c.array("XA").CDist(c.array("XB"), c.metric()) }).
			differs("The metrics are \"euclidean\", \"sqeuclidean\", \"cityblock\", \"chebyshev\" and \"cosine\"."),
		lazy("pdist(X, metric?)", func(c *call) expr.Array { return c.array("X").PDist(c.metric()) }).differs("It has the metrics of `cdist`."),
		lazy("squareform(X)", func(c *call) expr.Array { return c.array("X").SquareForm() }),
	)
}

func (c *call) metric() string {
	return c.choice("metric", "euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine")
}
