package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

func init() {
	const estimators = "The estimators are \"auto\", \"fd\", \"rice\", \"scott\", \"sqrt\" and \"sturges\", and take no `range`."
	numpy.add(
		lazy("bincount(x, /, weights?, minlength?)", func(c *call) expr.Array {
			return c.indexArray(c.need("x")).BinCount(c.optional("weights"), c.intOr("minlength", 0))
		}),
		lazy("digitize(x, bins, right?)", func(c *call) expr.Array { return c.array("x").Digitize(c.array("bins"), c.flag("right")) }),
		fn("histogram(a, bins?, range?, density?, weights?)", func(c *call) python.Value {
			edges := binEdges(c)
			return c.results(c.array("a").Histogram(edges, c.optional("weights"), c.flag("density")), edges)
		}).differs(estimators),
		fn("histogram2d(x, y, bins?, range?, density?, weights?)", histogram2D),
		lazy("histogram_bin_edges(a, bins?, range?)", binEdges).differs(estimators),
	)
}

func binEdges(c *call) expr.Array { return c.edges(c.array("a"), c.arg("bins"), c.arg("range")) }

// edges is those of x's bins, from the optional arguments "bins" and "range" for one dimension.
func (c *call) edges(x expr.Array, bins, span python.Value) expr.Array {
	const defaultBins = 10
	var bounds []float64
	if python.Given(span) {
		bounds = mapped(c.items(span), c.float)
	}
	switch {
	case isSequence(bins):
		return c.expression(bins)
	case bins != nil && bins.Type() == python.StrType:
		if bounds != nil || c.has("weights") || c.has("y") {
			refuse("%s() estimates the number of bins only in one dimension, without a range or weights; give a number", c.row.name())
		}
		return c.shaped(x.EstimatedBinEdges(c.choice("bins", "auto", "fd", "rice", "scott", "sqrt", "sturges")))
	}
	return x.BinEdges(must(c.th.IndexOr(bins, defaultBins)), bounds...)
}

func histogram2D(c *call) python.Value {
	pair := func(name string) []python.Value {
		v := c.arg(name)
		if isSequence(v) && must(c.th.Len(v)) == 2 {
			return c.items(v)
		}
		return []python.Value{v, v}
	}
	x, y, bins, spans := c.array("x"), c.array("y"), pair("bins"), pair("range")
	xEdges, yEdges := c.edges(x, bins[0], spans[0]), c.edges(y, bins[1], spans[1])
	return c.results(expr.Histogram2D(x, y, xEdges, yEdges, c.optional("weights"), c.flag("density")), xEdges, yEdges)
}
