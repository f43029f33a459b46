package numpy

import (
	"math"

	"github.com/troupe-array/troupe/plans/expr"
)

// A symmetric is a distribution about 0. Each function also gets the degrees of freedom, if there are any.
type symmetric struct {
	logDensity, below, quantile func(x, freedom expr.Array) expr.Array
}

func init() {
	normal := symmetric{
		logDensity: func(x, _ expr.Array) expr.Array {
			return x.Mul(x).Add(expr.Float(math.Log(2 * math.Pi))).Mul(half).Neg()
		},
		below: func(x, _ expr.Array) expr.Array {
			return expr.Apply("erfc", x.Mul(expr.Float(-1/math.Sqrt2))).Mul(half)
		},
		quantile: func(p, _ expr.Array) expr.Array { return expr.Apply("ndtri", p) },
	}
	normal.bind(normalStats, "")
	// With infinitely many degrees of freedom, Student's distribution is the normal one.
	limited := func(finite, limit func(x, freedom expr.Array) expr.Array) func(x, freedom expr.Array) expr.Array {
		return func(x, freedom expr.Array) expr.Array {
			return expr.Where(freedom.Eq(expr.Float(math.Inf(1))), limit(x, freedom), finite(x, freedom))
		}
	}
	symmetric{limited(logDensityT, normal.logDensity), limited(belowT, normal.below), limited(quantileT, normal.quantile)}.bind(studentStats, "df, ")
	chiSquareStats.add(lazy("sf(x, df)", func(c *call) expr.Array {
		freedom := expr.Where(c.array("df").Gt(expr.Int(0)), c.array("df"), expr.Float(math.NaN()))
		return expr.Apply("gammaincc", freedom.Mul(half), c.array("x").Maximum(expr.Int(0)).Mul(half))
	}))
}

func (d symmetric) bind(module *table, shape string) {
	add := func(name string, body func(x, freedom, loc, scale expr.Array) expr.Array) {
		module.add(lazy(name+", "+shape+"loc?, scale?)", func(c *call) expr.Array {
			scale := c.operandOr("scale", expr.Int(1))
			scale = expr.Where(scale.Gt(expr.Int(0)), c.doubles(scale), expr.Float(math.NaN()))
			return body(c.doubles(c.array(c.params[0])), c.optional("df"), c.operandOr("loc", expr.Int(0)), scale)
		}))
	}
	logDensity := func(x, df, loc, scale expr.Array) expr.Array {
		return d.logDensity(x.Sub(loc).Div(scale), df).Sub(scale.Log())
	}
	add("logpdf(x", logDensity)
	add("pdf(x", func(x, df, loc, scale expr.Array) expr.Array { return logDensity(x, df, loc, scale).Exp() })
	add("cdf(x", func(x, df, loc, scale expr.Array) expr.Array { return d.below(x.Sub(loc).Div(scale), df) })
	add("sf(x", func(x, df, loc, scale expr.Array) expr.Array { return d.below(loc.Sub(x).Div(scale), df) })
	add("ppf(q", func(q, df, loc, scale expr.Array) expr.Array { return loc.Add(d.quantile(q, df).Mul(scale)) })
	add("isf(q", func(q, df, loc, scale expr.Array) expr.Array { return loc.Sub(d.quantile(q, df).Mul(scale)) })
}

// beyondT is the chance that Student's t lies farther from 0 than t does.
func beyondT(t, freedom expr.Array) expr.Array {
	return expr.Apply("betainc", freedom.Mul(half), half, freedom.Div(freedom.Add(t.Mul(t))))
}

func belowT(t, freedom expr.Array) expr.Array {
	tail := beyondT(t, freedom).Mul(half)
	return expr.Where(t.Lt(expr.Int(0)), tail, expr.Int(1).Sub(tail))
}

func quantileT(p, freedom expr.Array) expr.Array {
	x := expr.Apply("betaincinv", freedom.Mul(half), half, p.Minimum(expr.Int(1).Sub(p)).Mul(expr.Int(2)))
	return expr.Apply("copysign", freedom.Mul(expr.Int(1).Sub(x)).Div(x).Sqrt(), p.Sub(half))
}

func logDensityT(t, freedom expr.Array) expr.Array {
	power := freedom.Add(expr.Int(1)).Mul(half)
	peak := expr.Apply("gammaln", power).Sub(expr.Apply("gammaln", freedom.Mul(half))).Sub(freedom.Mul(expr.Float(math.Pi)).Log().Mul(half))
	return peak.Sub(power.Mul(expr.Apply("log1p", t.Mul(t).Div(freedom))))
}
