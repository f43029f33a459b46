package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

// These are the Array API standard's spellings of functions that NumPy had already.
func init() {
	numpy.add(cumulative("cumulative_sum", "cumsum", 0), cumulative("cumulative_prod", "cumprod", 1))
	linalg.add(
		lazy("matmul(x1, x2, /)", func(c *call) expr.Array { return c.product(c.array("x1").MatMul(c.array("x2"))) }),
		lazy("vecdot(x1, x2, /, *, axis?)", vecDot),
		creating("tensordot(a, b, /, *, axes?)", tensorDot),
		fn("matrix_transpose(x, /)", func(c *call) python.Value { return c.matrixTranspose(c.held("x")) }),
		fn("diagonal(x, /, *, offset?)", func(c *call) python.Value {
			offset := c.intOr("offset", 0)
			return c.readOnly(c.held("x"), func(x expr.Array) expr.Array { return x.Diagonal(offset, -2, -1) })
		}),
		lazy("trace(x, /, *, offset?, dtype?)", func(c *call) expr.Array {
			return c.lookUp(c.cast(c.cast(c.array("x")).Trace(c.intOr("offset", 0), -2, -1)), false, "x")
		}),
		lazy("outer(x1, x2, /)", func(c *call) expr.Array {
			a, b := c.array("x1"), c.array("x2")
			if c.rankOf(a) != 1 || c.rankOf(b) != 1 {
				fail(python.ValueError, "Input arrays must be one-dimensional, but they are x1.ndim=%d and x2.ndim=%d.", c.rankOf(a), c.rankOf(b))
			}
			return c.product(a.Outer(b))
		}),
		lazy("cross(x1, x2, /, *, axis?)", func(c *call) expr.Array {
			a, b, axis := c.array("x1"), c.array("x2"), c.intOr("axis", -1)
			if c.shapeOf(a)[axisOf(axis, c.rankOf(a))] != 3 || c.shapeOf(b)[axisOf(axis, c.rankOf(b))] != 3 {
				fail(python.ValueError, "Both input arrays must be (arrays of) 3-dimensional vectors")
			}
			return a.Cross(b, axis)
		}),
		lazy("vector_norm(x, /, *, axis?, keepdims?, ord?)", func(c *call) expr.Array {
			return c.array("x").Norm(c.floatOr("ord", 2), c.reduceOptions())
		}),
		lazy("matrix_norm(x, /, *, keepdims?, ord?)", func(c *call) expr.Array {
			order := python.Value(python.Str("fro"))
			if c.has("ord") {
				order = c.arg("ord")
			}
			return c.normOfOrder(c.array("x"), order, expr.ReduceOptions{Axes: []int{-2, -1}, KeepDims: c.flag("keepdims")})
		}),
	)
}

func vecDot(c *call) expr.Array { return c.array("x1").VecDot(c.array("x2"), c.intOr("axis", -1)) }

func cumulative(name, scan string, identity int) *row {
	return lazy(name+"(x, /, *, axis?, dtype?, out?, include_initial?)", func(c *call) expr.Array {
		x, axis := c.array("x"), c.intOr("axis", 0)
		if c.rankOf(x) == 0 {
			x = x.Ravel()
		} else if c.rankOf(x) > 1 && !c.has("axis") {
			fail(python.ValueError, "For arrays which have more than one dimension ``axis`` argument is required.")
		}
		if x = x.Scan(scan, axis, c.dtypeOr(0)); c.flag("include_initial") {
			return x.Extend(expr.Int(identity).AsType(c.dtypeOf(x)), expr.Array{}, axis)
		}
		return x
	})
}
