package numpy

import "github.com/troupe-array/troupe/plans/expr"

func init() {
	for start, f := range map[string]func(expr.Distribution, expr.Array) expr.Array{
		"pdf(x": expr.Distribution.PDF, "logpdf(x": expr.Distribution.LogPDF, "cdf(x": expr.Distribution.CDF,
		"sf(x": expr.Distribution.SF, "ppf(q": expr.Distribution.PPF, "isf(q": expr.Distribution.ISF,
	} {
		body := func(c *call) expr.Array {
			d := expr.Distribution{Loc: c.optional("loc"), Scale: c.optional("scale")}
			if c.raw("df") != nil {
				d.Freedom = c.operand("df")
			}
			return f(d, c.array(c.params[0]))
		}
		normalStats.add(lazy(start+", loc?, scale?)", body))
		studentStats.add(lazy(start+", df, loc?, scale?)", body))
	}
	chiSquareStats.add(lazy("sf(x, df)", func(c *call) expr.Array { return c.array("x").ChiSquareSF(c.array("df")) }))
}
