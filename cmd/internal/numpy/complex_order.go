package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/numpy/complexes"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

// NumPy orders complex numbers by their real parts, and then by their imaginary ones. Eigenvalues are sorted so.
func init() {
	complexForms["argsort"] = func(c *call) python.Value {
		c.raw("kind")
		z, axis := c.complexLanes(-1)
		return c.result(expr.LexSort(axis, z.Im, z.Re))
	}
	complexForms["sort"] = func(c *call) python.Value {
		if slices.Contains(arrayMethods.rows, c.row) {
			refuse("troupe cannot sort a complex array in place; use np.sort")
		}
		z, axis := c.complexLanes(-1)
		order := expr.LexSort(axis, z.Im, z.Re)
		return c.complexResult(z.Map(func(x expr.Array) expr.Array { return x.TakeAlongAxis(order, axis) }))
	}
	for name, sign := range map[string]int{"min": 1, "max": -1} {
		// first is the index of the extreme, along an axis of length 1. A NaN is an extreme.
		first := func(c *call) (z complexes.Array, at expr.Array, axis int) {
			z, axis = c.complexLanes()
			c.placed(z.Re.Max(axis))
			valid := z.Eq(z)
			key := z.Map(func(x expr.Array) expr.Array { return expr.Where(valid, x.Mul(expr.Int(sign)), expr.Int(0)) })
			return z, expr.LexSort(axis, key.Im, key.Re, valid).Index(along(axisOf(axis, c.rankOf(z.Re)), expr.Range(0, 1))...), axis
		}
		complexForms["arg"+name] = func(c *call) python.Value {
			_, at, axis := first(c)
			return c.result(at.Squeeze(axis))
		}
		complexForms[name] = func(c *call) python.Value {
			z, at, axis := first(c)
			return c.complexResult(z.Map(func(x expr.Array) expr.Array { return x.TakeAlongAxis(at, axis).Squeeze(axis) }))
		}
	}
}

// complexLanes is [call.alongAxis] for the first argument.
func (c *call) complexLanes(otherwise ...int) (z complexes.Array, axis int) {
	z = c.firstPair()
	z.Re, _ = c.alongAxis(z.Re, otherwise...)
	z.Im, axis = c.alongAxis(z.Im, otherwise...)
	return z, axis
}
