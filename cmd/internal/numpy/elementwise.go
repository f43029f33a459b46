package numpy

import (
	"math"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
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
		fn("modf(x, /)", func(c *call) python.Value { return c.results(c.array("x").Modf()) }),
		lazy("select(condlist, choicelist, default?)", func(c *call) expr.Array {
			return expr.Select(c.arrays("condlist"), mapped(c.items(c.need("choicelist")), c.weak), c.operandOr("default", expr.Int(0)))
		}),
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
		converted("allclose(a, b, rtol?, atol?, equal_nan?)", (*call).item, func(c *call) expr.Array { return isClose(c).All() }),
		converted("array_equal(a1, a2, equal_nan?)", (*call).item, func(c *call) expr.Array {
			if c.flag("equal_nan") {
				return c.array("a1").ArraySame(c.array("a2"))
			}
			return c.array("a1").ArrayEqual(c.array("a2"))
		}),
		fn("copyto(dst, src, casting?, where?)", func(c *call) python.Value {
			to := c.target("dst")
			from := c.castInput(c.operand("src"), to.dtype)
			kept := blank(to) // which spares reading what is replaced
			if c.has("where") {
				kept = to.expression()
			}
			c.store(to, expr.Where(c.operandOr("where", expr.Scalar(true)), from, kept).Into(blank(to)))
			return nil
		}),
	)
	special.add(
		lazy("logsumexp(a, axis?, *, keepdims?)", func(c *call) expr.Array { return c.array("a").LogSumExp(c.reduceOptions()) }),
		lazy("log_softmax(x, axis?)", func(c *call) expr.Array { return c.array("x").LogSoftmax(c.reduceOptions()) }),
		lazy("softmax(x, axis?)", func(c *call) expr.Array { return c.array("x").LogSoftmax(c.reduceOptions()).Exp() }),
		lazy("ndtr(x, /, out?)", func(c *call) expr.Array { return c.array("x").Ndtr() }),
		lazy("factorial(n)", func(c *call) expr.Array { return c.array("n").Factorial() }),
		lazy("xlogy(x, y, /, out?)", func(c *call) expr.Array { return c.operand("x").XLogY(c.operand("y")) }),
	)
	special.hints = hints(map[string]string{"comb binom perm": "Use math.comb or math.perm, or gammaln for arrays"})
	arrayMethods.add(lazy("clip(a, /, min?, max?, out?)", clip))
}

func clipped(x []expr.Array) expr.Array { return x[0].Clip(x[1], x[2]) }

func clip(c *call) expr.Array { return c.array("a").Clip(c.optional("min"), c.optional("max")) }

func isClose(c *call) expr.Array {
	return c.operand("a").IsClose(c.operand("b"), c.floatOr("rtol", 1e-5), c.floatOr("atol", 1e-8), c.flag("equal_nan"))
}
