package numpy

import (
	"maps"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/numpy/complexes"
	"github.com/troupe-array/troupe/cmd/internal/numpy/printing"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// A complexArray is two arrays of one shape and one float dtype. Its views are those of its parts.
type complexArray struct{ re, im *array }

var complexScalars = map[tiles.DType]*python.Type{
	tiles.Float32: class("complex64", complexType), tiles.Float64: class("complex128", complexType, python.ComplexType),
}

// isComplex reports whether v is a complex number or array, or nested lists with one.
func isComplex(v python.Value) bool { return hasLeaf(v, isComplexLeaf) }

func isComplexLeaf(v python.Value) bool {
	_, isNumber := v.(python.Complex)
	_, isArray := v.(*complexArray)
	return isNumber || isArray
}

// parts splits a number, an array or nested lists of them. What is real has zeros for an imaginary part.
func (c *call) parts(v python.Value) (re, im python.Value) {
	switch v := v.(type) {
	case python.Complex:
		return python.Float(real(v)), python.Float(imag(v))
	case *complexArray:
		return v.re, v.im
	case *array:
		return v, c.result(blank(v))
	}
	if !isSequence(v) {
		return v, python.Int(0)
	}
	res, ims := c.items(v), python.Tuple{}
	check(c.th.Nested(func() error {
		for i := range res {
			res[i], im = c.parts(res[i])
			ims = append(ims, im)
		}
		return nil
	}))
	return python.Tuple(res), ims
}

// pair is any operand as complex numbers. A Python number stays weak.
func (c *call) pair(v python.Value) complexes.Array {
	if isNumber(v) {
		return complexes.FromReal(c.weak(v))
	}
	if !isComplex(v) {
		x := c.expression(v)
		return complexes.Array{Re: x, Im: expr.Zeros(c.dtypeOf(x))}
	}
	re, im := c.parts(v)
	return complexes.Array{Re: c.weak(re), Im: c.weak(im)}
}

// evened gives the parts one shape, and the narrowest dtype of a complex number's part that holds both.
func (c *call) evened(z complexes.Array) complexes.Array {
	shape, part := c.broadcastShape(c.shapeOf(z.Re), c.shapeOf(z.Im)), must(expr.ResultType(c.shaped(z.Re), c.shaped(z.Im)))
	if part = promoted(part, tiles.Float32); part.Kind() != 'f' {
		part = tiles.Float64
	}
	return z.Map(func(x expr.Array) expr.Array { return x.AsType(part).BroadcastTo(shape...) })
}

func (c *call) complexResult(z complexes.Array) *complexArray {
	z = c.evened(z)
	return &complexArray{c.result(z.Re), c.result(z.Im)}
}

// joined makes one value of what a function gave for each part. Anything but arrays is the same for both.
func (c *call) joined(re, im python.Value) python.Value {
	x, ok := re.(*array)
	if !ok {
		return re
	}
	y := im.(*array)
	if x.dtype == y.dtype && complexScalars[x.dtype] != nil {
		return &complexArray{x, y}
	}
	return c.complexResult(complexes.Array{Re: x.expression(), Im: y.expression()})
}

// both applies f to each part.
func (z *complexArray) both(f func(c *call, part *array) python.Value) (python.Value, error) {
	return operate(z.re.session, func(c *call) python.Value { return c.joined(f(c, z.re), f(c, z.im)) })
}

func (z *complexArray) Type() *python.Type {
	if z.re.scalar {
		return complexScalars[z.re.dtype]
	}
	return arrayType
}

func (z *complexArray) Held() python.Value { return python.Tuple{z.re, z.im} }

func (z *complexArray) Attr(th *python.Thread, name string) (python.Value, error) {
	switch name {
	case "real":
		return z.re, nil
	case "imag":
		return z.im, nil
	case "dtype":
		return complexDType(z.re.dtype), nil
	case "shape", "ndim", "size", "T", "mT":
		return z.both(attributes[name])
	case "itemsize", "nbytes":
		half, _ := z.re.Attr(th, name) // these cannot fail
		return 2 * half.(python.Int), nil
	case "flat":
		return nil, python.Refusef("a complex array has no 'flat' in troupe; use ravel()")
	}
	return z.re.Attr(th, name)
}

func (z *complexArray) SetAttr(th *python.Thread, name string, v python.Value) error {
	if part := map[string]*array{"real": z.re, "imag": z.im}[name]; part != nil {
		return part.SetItem(th, python.Ellipsis, v)
	}
	return z.re.SetAttr(th, name, v)
}

func (*complexArray) AttrNames() []string { return slices.Collect(maps.Keys(attributes)) }

func (z *complexArray) Len(th *python.Thread) (int, error) { return z.re.Len(th) }

func (z *complexArray) GetItem(_ *python.Thread, key python.Value) (python.Value, error) {
	return z.both(func(c *call, part *array) python.Value { return c.getItem(part, key) })
}

func (z *complexArray) SetItem(_ *python.Thread, key, v python.Value) error {
	_, err := operate(z.re.session, func(c *call) *array {
		re, im := c.parts(v)
		if a, ok := im.(*array); ok && !a.scalar {
			im = c.copyOf(a) // it may be a view of the real part, which changes first
		}
		c.setItem(z.re, key, re)
		return c.setItem(z.im, key, im)
	})
	return err
}

func (z *complexArray) Iter(th *python.Thread) (python.Iterator, error) {
	nextRe, err := z.re.Iter(th)
	if err != nil {
		return nil, err
	}
	nextIm, _ := z.im.Iter(th) // it has the same shape
	return func() (python.Value, error) {
		return operate(z.re.session, func(c *call) python.Value { return c.joined(must(nextRe()), must(nextIm())) })
	}, nil
}

func (z *complexArray) Contains(th *python.Thread, item python.Value) (bool, error) {
	return z.re.session.complexContains(th, z, item)
}

func (s *Session) complexContains(th *python.Thread, in, item python.Value) (bool, error) {
	matches, err := s.complexBinary(python.Eq, in, item, false)
	if matches == nil || err != nil {
		return false, err
	}
	return th.Contains(matches, python.Bool(true))
}

func (z *complexArray) Binary(_ *python.Thread, op python.Op, other python.Value, reflected bool) (python.Value, error) {
	return z.re.session.complexBinary(op, z, other, reflected)
}

func (s *Session) complexBinary(op python.Op, x, y python.Value, reflected bool) (python.Value, error) {
	if !isArrayLike(y) && !isComplex(y) {
		return nil, nil
	}
	if reflected {
		x, y = y, x
	}
	return operate(s, func(c *call) python.Value { return c.complexOperator(op, x, y) })
}

var complexOperators = map[python.Op]func(z, w complexes.Array) complexes.Array{
	python.Add: complexes.Array.Add, python.Sub: complexes.Array.Sub, python.Mul: complexes.Array.Mul,
	python.Div: complexes.Array.Div, python.Pow: complexes.Array.Pow, python.MatMul: complexes.Array.MatMul,
}

func (c *call) complexOperator(op python.Op, x, y python.Value) python.Value {
	const maxMultiplied = 100 // as in NumPy
	z, w := c.pair(x), c.pair(y)
	if op == python.Pow || op == python.MatMul || op == python.Div {
		part := promoted(must(expr.ResultType(z.Re, z.Im, w.Re, w.Im)), tiles.Float32)
		cast := func(x expr.Array) expr.Array { return x.AsType(part) }
		z, w = c.evened(z.Map(cast)), c.evened(w.Map(cast))
	}
	switch n, whole := y.(python.Int); {
	case op == python.Eq:
		return c.result(z.Eq(w))
	case op == python.Ne:
		return c.result(z.Eq(w).Not())
	case op.IsComparison():
		return c.result(expr.Where(z.Re.Eq(w.Re), expr.Apply(operators[op], z.Im, w.Im), expr.Apply(operators[op], z.Re, w.Re)))
	case op == python.Pow && whole && n != 0 && max(n, -n) < maxMultiplied:
		return c.complexResult(z.WholePow(int(n)))
	case complexOperators[op] == nil:
		refuse("troupe has no %v for complex numbers; use abs(z), z.real or z.imag", op)
	}
	return c.complexResult(complexOperators[op](z, w))
}

func (z *complexArray) InPlace(_ *python.Thread, op python.Op, other python.Value) (python.Value, error) {
	if z.re.scalar {
		return nil, nil
	}
	return operate(z.re.session, func(c *call) python.Value {
		result := c.pair(c.complexOperator(op, z, other))
		c.into(z.re, result.Re)
		c.into(z.im, result.Im)
		return z
	})
}

func (z *complexArray) Unary(th *python.Thread, op python.Op) (python.Value, error) {
	if op == python.Abs {
		return operate(z.re.session, func(c *call) python.Value { return c.result(c.pair(z).Abs()) })
	}
	return z.both(func(_ *call, part *array) python.Value { return must(part.Unary(th, op)) })
}

func (z *complexArray) Truth(th *python.Thread) (bool, error) {
	return operate(z.re.session, func(*call) bool { return must(z.re.Truth(th)) || must(z.im.Truth(th)) })
}

func (z *complexArray) Complex(*python.Thread) (python.Complex, error) {
	return operate(z.re.session, func(c *call) python.Complex {
		c.loadParts(z)
		return python.Complex(complex(c.float(z.re), c.float(z.im)))
	})
}

// loadParts gathers a small array's parts in one job, since they have most of their work in common.
func (c *call) loadParts(z *complexArray) {
	if z.re.isLazy() && z.im.isLazy() {
		c.space.Load(z.re.nd, z.im.nd)
	}
}

func (c *call) complexSample(z *complexArray) printing.Sample {
	c.loadParts(z)
	plain := printStyle{Options: c.style.Options}
	s := c.sample(z.re, plain)
	re, im := s.Values, c.sample(z.im, plain).Values
	s.Values = tiles.NewDense(promoted(re.DType(), tiles.Complex64), re.Shape()...)
	for i := range re.Size() {
		s.Values.SetComplex128(i, complex(re.Float64(i), im.Float64(i)))
	}
	return s
}

func (z *complexArray) Str(*python.Thread) (string, error) {
	return operate(z.re.session, func(c *call) string {
		return c.style.Str(c.complexSample(z))
	})
}

func (z *complexArray) Repr(th *python.Thread) (string, error) {
	return operate(z.re.session, func(c *call) string {
		if !z.re.scalar {
			return c.style.Repr(c.complexSample(z))
		}
		text := must(z.Str(th))
		if text[0] != '(' {
			text = "(" + text + ")"
		}
		return "np." + z.Type().ShortName() + text
	})
}

func (z *complexArray) Format(th *python.Thread, spec string) (string, error) {
	if spec == "" {
		return z.Str(th)
	}
	number, err := z.Complex(th)
	if err != nil {
		return "", err
	}
	return number.Format(th, spec)
}
