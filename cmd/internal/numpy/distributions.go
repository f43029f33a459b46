package numpy

import (
	"math"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// The distributions beyond the uniform and the normal.
func init() {
	one, two := expr.Int(1), expr.Int(2)
	drawing(
		drawn("binomial(n, p, size?)", func(d draw) expr.Array { return d.Binomial(d.operand("n"), d.operand("p"), d.shape...) }),
		drawn("poisson(lam?, size?)", func(d draw) expr.Array { return d.Poisson(d.operandOr("lam", one), d.shape...) }),
		drawn("standard_gamma(shape, size?)", func(d draw) expr.Array { return d.gamma(d.operand("shape")) }),
		drawn("gamma(shape, scale?, size?)", func(d draw) expr.Array { return d.gamma(d.operand("shape")).Mul(d.scaled()) }),
		drawn("chisquare(df, size?)", func(d draw) expr.Array { return d.gamma(d.operand("df").Div(two)).Mul(two) }),
		drawn("beta(a, b, size?)", func(d draw) expr.Array {
			x := d.gamma(d.operand("a"))
			return x.Div(x.Add(d.gamma(d.operand("b"))))
		}),
		drawn("standard_t(df, size?)", func(d draw) expr.Array {
			half := d.operand("df").Div(two)
			return d.Normal(tiles.Float64, d.shape...).Div(d.gamma(half).Div(half).Sqrt())
		}),
		drawn("standard_cauchy(size?)", func(d draw) expr.Array {
			return expr.Apply("tan", d.Uniform(tiles.Float64, d.shape...).Mul(expr.Float(math.Pi)))
		}),
		drawn("laplace(loc?, scale?, size?)", func(d draw) expr.Array { return d.located(d.exponential().Sub(d.exponential())) }),
		drawn("logistic(loc?, scale?, size?)", func(d draw) expr.Array { return d.located(d.exponential().Div(d.exponential()).Log()) }),
		drawn("gumbel(loc?, scale?, size?)", func(d draw) expr.Array { return d.located(d.exponential().Log().Neg()) }),
		drawn("rayleigh(scale?, size?)", func(d draw) expr.Array { return d.exponential().Mul(two).Sqrt().Mul(d.scaled()) }),
		drawn("weibull(a, size?)", func(d draw) expr.Array { return d.exponential().Pow(one.Div(d.weak(d.scale("a")))) }),
		drawn("pareto(a, size?)", func(d draw) expr.Array { return expr.Apply("expm1", d.exponential().Div(d.weak(d.scale("a")))) }),
		drawn("geometric(p, size?)", func(d draw) expr.Array {
			rate := expr.Apply("log1p", d.weak(d.scale("p")).Neg()).Neg()
			return expr.Apply("floor", d.exponential().Div(rate)).AsType(tiles.Int64).Add(one)
		}),
		lazy("dirichlet(alpha, size?)", func(c *call) expr.Array {
			x := c.generator().Gamma(c.array("alpha"), append(c.ints("size"), c.held("alpha").size())...)
			return x.Div(x.Reduce("sum", expr.ReduceOptions{Axes: []int{-1}, KeepDims: true}))
		}),
	)
}

// A draw is one call of a distribution.
type draw struct {
	*call
	*expr.Random
	shape []int
}

// drawn is the row of a distribution, which gives a Python number unless it has a size.
func drawn(signature string, body func(d draw) expr.Array) *row {
	return fn(signature, func(c *call) python.Value {
		d := draw{c, c.generator().Random, c.drawShape()}
		if d.shape == nil {
			return c.numberOf(body(d))
		}
		return c.newArray(body(d).BroadcastTo(d.shape...))
	})
}

func (d draw) gamma(k expr.Array) expr.Array { return d.Gamma(k, d.shape...) }

func (d draw) exponential() expr.Array {
	return expr.Apply("log1p", d.Uniform(tiles.Float64, d.shape...).Neg()).Abs()
}

func (d draw) scaled() expr.Array { return d.weak(d.scale("scale")) }

func (d draw) located(x expr.Array) expr.Array {
	return x.Mul(d.scaled()).Add(d.operandOr("loc", expr.Int(0)))
}
