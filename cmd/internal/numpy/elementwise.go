package numpy

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// The elementwise functions that are not ufuncs.
func init() {
	numpy.add(
		fn("where(condition, x?, y?, /)", func(c *call) python.Value {
			switch x, y := c.raw("x"), c.raw("y"); {
			case x == nil:
				return c.nonzero(c.array("condition"))
			case y == nil:
				fail(python.ValueError, "either both or neither of x and y should be given")
			}
			return c.newArray(expr.Where(c.array("condition"), c.operand("x"), c.operand("y")))
		}),
		fn("modf(x, /)", func(c *call) python.Value {
			x := c.inexact(c.array("x"))
			whole := expr.Apply("trunc", x)
			return c.results(expr.Apply("copysign", expr.Where(x.Eq(whole), expr.Int(0), x.Sub(whole)), x), whole)
		}),
		lazy("select(condlist, choicelist, default?)", choose),
		lazy("clip(a, a_min?, a_max?, out?, *, min?, max?)", func(c *call) expr.Array {
			if c.has("min") || c.has("max") {
				return clip(c)
			}
			return c.array("a").Clip(c.optional("a_min"), c.optional("a_max"))
		}),
		lazy("round(a, decimals?, out?)", func(c *call) expr.Array { return c.array("a").Round(c.intOr("decimals", 0)) }).method().alias("around"),
		lazy("fix(x, out?)", func(c *call) expr.Array { return expr.Apply("trunc", c.array("x")) }),
		fn("nan_to_num(x, copy?, nan?, posinf?, neginf?)", func(c *call) python.Value {
			x := c.array("x").NanToNum(c.optional("nan"), c.optional("posinf"), c.optional("neginf"))
			if a, ok := c.need("x").(*array); !c.flagOr("copy", true) && ok && !a.scalar {
				return c.into(a, x)
			}
			return c.result(x)
		}),
		fn("divmod(x1, x2, /)", func(c *call) python.Value {
			x, y := c.operand("x1"), c.operand("x2")
			return c.results(x.FloorDiv(y), x.Mod(y))
		}),
		lazy("isposinf(x, out?)", func(c *call) expr.Array { return c.array("x").Eq(expr.Float(math.Inf(1))) }),
		lazy("isneginf(x, out?)", func(c *call) expr.Array { return c.array("x").Eq(expr.Float(math.Inf(-1))) }),
		lazy("isclose(a, b, rtol?, atol?, equal_nan?)", isClose).differs("Each tolerance is one number."),
		fn("allclose(a, b, rtol?, atol?, equal_nan?)", func(c *call) python.Value { return c.numberOf(isClose(c).All()) }),
		fn("array_equal(a1, a2, equal_nan?)", func(c *call) python.Value {
			return python.Bool(c.equal(c.array("a1"), c.array("a2"), c.flag("equal_nan")))
		}),
		fn("copyto(dst, src, casting?, where?)", func(c *call) python.Value {
			to := c.target("dst")
			from := c.castInput(c.operand("src"), to.dtype)
			c.store(to, expr.Where(c.operandOr("where", expr.Scalar(true)), from, to.expression()).Into(blank(to)))
			return nil
		}),
	)
	special.add(
		lazy("logsumexp(a, axis?, *, keepdims?)", func(c *call) expr.Array { return c.array("a").LogSumExp(c.reduceOptions()) }),
		lazy("log_softmax(x, axis?)", logSoftmax),
		lazy("softmax(x, axis?)", func(c *call) expr.Array { return logSoftmax(c).Exp() }),
		lazy("ndtr(x, /, out?)", func(c *call) expr.Array {
			return expr.Apply("erfc", c.array("x").Mul(expr.Float(-1/math.Sqrt2))).Mul(expr.Float(0.5))
		}),
		lazy("factorial(n)", func(c *call) expr.Array {
			n := c.doubles(c.array("n"))
			return expr.Where(n.Lt(expr.Int(0)), expr.Int(0), expr.Apply("gamma", n.Add(expr.Int(1))))
		}),
		lazy("xlogy(x, y, /, out?)", func(c *call) expr.Array {
			x, y := c.operand("x"), c.operand("y")
			return expr.Where(x.Eq(expr.Int(0)).And(y.Eq(y)), expr.Int(0), x.Mul(y.Log()))
		}),
	)
	special.hints = hints(map[string]string{"comb binom perm": "Use math.comb or math.perm, or gammaln for arrays"})
	arrayMethods.add(lazy("clip(a, /, min?, max?, out?)", clip))
}

// inexact is x in the narrowest float dtype that holds it.
func (c *call) inexact(x expr.Array) expr.Array {
	return x.AsType(promoted(c.dtypeOf(x), tiles.Float16))
}

func clipped(x []expr.Array) expr.Array { return x[0].Clip(x[1], x[2]) }

func clip(c *call) expr.Array { return c.array("a").Clip(c.optional("min"), c.optional("max")) }

func logSoftmax(c *call) expr.Array {
	x, opts := c.array("x"), expr.ReduceOptions{Axes: c.ints("axis"), KeepDims: true}
	x = x.Sub(x.Reduce("max", opts))
	return x.Sub(x.Exp().Reduce("sum", opts).Log())
}

func isClose(c *call) expr.Array {
	return c.operand("a").IsClose(c.operand("b"), c.floatOr("rtol", 1e-5), c.floatOr("atol", 1e-8), c.flag("equal_nan"))
}

// same is x == y, where NaN equals NaN.
func same(x, y expr.Array) expr.Array { return x.Eq(y).Or(x.Ne(x).And(y.Ne(y))) }

func (c *call) equal(x, y expr.Array, nanEqual bool) bool {
	matches := x.Eq(y)
	if nanEqual {
		matches = same(x, y)
	}
	return slices.Equal(c.shapeOf(x), c.shapeOf(y)) && c.numberOf(matches.All()) == python.Bool(true)
}

// choose is np.select.
func choose(c *call) expr.Array {
	conditions, choices := c.arrays("condlist"), mapped(c.items(c.need("choicelist")), c.weak)
	if len(conditions) != len(choices) || len(conditions) == 0 {
		fail(python.ValueError, "list of cases must be same length as list of conditions, and not empty")
	}
	x := c.operandOr("default", expr.Int(0))
	x = x.AsType(must(expr.ResultType(x, choices...)))
	for i, condition := range slices.Backward(conditions) {
		if c.dtypeOf(condition) != tiles.Bool {
			fail(python.TypeError, "invalid entry %d in condlist: should be boolean ndarray", i)
		}
		x = expr.Where(condition, choices[i], x)
	}
	return x
}
