package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

func init() {
	numpy.add(
		fn("real(val)", func(c *call) python.Value { return c.partOf("real") }),
		fn("imag(val)", func(c *call) python.Value { return c.partOf("imag") }),
		lazy("angle(z, deg?)", func(c *call) expr.Array {
			if c.flag("deg") {
				return c.array("z").AngleDegrees()
			}
			return c.array("z").Angle()
		}),
		lazy("isreal(x)", func(c *call) expr.Array { return c.array("x").Imag().Eq(expr.Int(0)) }),
		lazy("iscomplex(x)", func(c *call) expr.Array { return c.array("x").Imag().Ne(expr.Int(0)) }),
		fn("iscomplexobj(x)", func(c *call) python.Value { return python.Bool(c.holdsComplex("x")) }),
		fn("isrealobj(x)", func(c *call) python.Value { return python.Bool(!c.holdsComplex("x")) }),
		lazy("sort_complex(a)", func(c *call) expr.Array {
			x := c.array("a")
			return x.Sort(-1, expr.SortOptions{}).AsType(promoted(c.dtypeOf(x), tiles.Complex64))
		}),
		fn("real_if_close(a, tol?)", func(c *call) python.Value {
			a, tolerance := c.ndarray(c.held("a")), c.floatOr("tol", 100)
			if a.dtype.IsComplex() && c.numberOf(a.expression().IsNearlyReal(tolerance)) == python.Bool(true) {
				return c.realPart(a)
			}
			return a
		}),
	)
	arrayMethods.add(fn("conj(a, /)", func(c *call) python.Value {
		if a := c.held("a"); !a.dtype.IsComplex() {
			return a
		}
		return c.result(c.array("a").Conj())
	}).alias("conjugate"))
}

func (c *call) holdsComplex(name string) bool {
	return !hasLeaf(c.need(name), isText) && c.held(name).dtype.IsComplex()
}

// partOf is an attribute of the argument "val", which a Python number has itself.
func (c *call) partOf(attribute string) python.Value {
	v := c.need("val")
	if !isNumber(v) {
		v = c.asArray(v)
	}
	return must(c.th.Attr(v, attribute))
}

// realPart is a view, or for a scalar another scalar.
func (s *Session) realPart(a *array) *array {
	if !a.dtype.IsComplex() {
		return a
	}
	return s.complexPart(a, 0)
}

// imagPart is as realPart, but that of a real array is read-only zeros.
func (c *call) imagPart(a *array) *array {
	if a.dtype.IsComplex() {
		return c.complexPart(a, 1)
	}
	if a.scalar {
		return c.scalarWith(a.dtype, resident.Bits{})
	}
	zero := c.space.Full(nil, nil, ndarray.Value{DType: a.dtype})
	defer zero.Release()
	return c.wrap(zero.Repeated(a.shape))
}

func (s *Session) complexPart(a *array, which int) *array {
	if t := a.dtype.Part(); a.nd == nil {
		var bits resident.Bits
		copy(bits.Bytes(), a.bits.Bytes()[which*t.Size():][:t.Size()])
		return s.scalarWith(t, bits)
	}
	part := s.wrap(a.nd.ComplexPart(which))
	if a.scalar {
		return part.asScalar()
	}
	return part
}

// Complex implements [python.HasComplex].
func (a *array) Complex(th *python.Thread) (python.Complex, error) {
	if !a.dtype.IsComplex() || len(a.shape) > 0 {
		f, err := th.Float(a)
		return python.Complex(complex(f, 0)), err
	}
	return operate(a.session, func(c *call) python.Complex { return c.item(a).(python.Complex) })
}

// convertible is what NumPy keeps of an array that it stores in a dtype: in a real one, the real part.
func (s *Session) convertible(a *array, dtype tiles.DType) *array {
	if dtype.IsComplex() || dtype == tiles.Bool {
		return a
	}
	return s.realPart(a)
}
