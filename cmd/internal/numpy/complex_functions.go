package numpy

import (
	"math"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/numpy/complexes"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// complexForms has, by name, what functions and methods do when an argument or the dtype is complex.
var complexForms = map[string]func(c *call) python.Value{}

func init() {
	// These treat the two parts alike and apart. The words after a colon are the parameters that have parts.
	for names := range strings.SplitSeq("array asarray ascontiguousarray copy astype reshape ravel flatten transpose swapaxes moveaxis "+
		"squeeze expand_dims broadcast_to flip roll tile repeat take diag diagonal trace tril triu concatenate stack vstack hstack "+
		"column_stack mean cumsum round fftshift ifftshift shape ndim size zeros_like empty_like, zeros empty:, "+
		"sum: a initial, diff: a prepend append, append: arr values, where: x y, pad: array constant_values, "+
		"full: fill_value, full_like: a fill_value, linspace: start stop", ",") {
		names, params, listed := strings.Cut(names, ":")
		for name := range strings.FieldsSeq(names) {
			complexForms[name] = func(c *call) python.Value {
				if !listed {
					return c.partwise(c.params[0])
				}
				return c.partwise(strings.Fields(params)...)
			}
		}
	}
	for name := range strings.FieldsSeq("ones ones_like eye identity arange") {
		complexForms[name] = realThenComplex
	}
	for name := range strings.FieldsSeq("dot matmul outer inner kron convolve tensordot") {
		complexForms[name] = bilinear
	}
	for name, op := range map[string]python.Op{
		"add": python.Add, "subtract": python.Sub, "multiply": python.Mul, "divide": python.Div, "power": python.Pow,
	} {
		complexForms[name] = func(c *call) python.Value { return c.complexOperator(op, c.need("x1"), c.need("x2")) }
	}
	for name, f := range map[string]func(complexes.Array) complexes.Array{
		"exp": complexes.Array.Exp, "log": complexes.Array.Log, "sqrt": complexes.Array.Sqrt, "conj": complexes.Array.Conj,
		"conjugate": complexes.Array.Conj, "sin": complexes.Array.Sin, "cos": complexes.Array.Cos,
		"square": func(z complexes.Array) complexes.Array { return z.WholePow(2) },
	} {
		complexForms[name] = func(c *call) python.Value { return c.complexResult(f(c.firstPair())) }
	}
	for name, f := range map[string]func(z complexes.Array) expr.Array{
		"absolute": complexes.Array.Abs,
		"isnan":    func(z complexes.Array) expr.Array { return z.Eq(z).Not() },
		"isfinite": func(z complexes.Array) expr.Array { return expr.Apply("isfinite", z.Abs()) },
	} {
		complexForms[name] = func(c *call) python.Value { return c.result(f(c.firstPair())) }
	}
	for _, name := range []string{"real", "imag"} {
		complexForms[name] = func(c *call) python.Value {
			v := c.need("val")
			if isSequence(v) {
				v = c.complexResult(c.pair(v))
			}
			return must(c.th.Attr(v, name))
		}
	}
	complexForms["norm"] = complexNorm
	complexForms["tolist"], complexForms["item"] = complexList, complexList
	complexForms["vdot"] = func(c *call) python.Value {
		flat := func(name string) complexes.Array { return c.evened(c.pair(c.need(name))).Map(expr.Array.Ravel) }
		return c.complexResult(flat("a").Conj().MatMul(flat("b")))
	}
	complexForms["isclose"] = func(c *call) python.Value { return c.result(complexIsClose(c)) }
	complexForms["allclose"] = func(c *call) python.Value { return c.numberOf(complexIsClose(c).All()) }
	numpy.add(
		lazy("angle(z, deg?)", func(c *call) expr.Array {
			if c.flag("deg") {
				return c.firstPair().Angle().Mul(expr.Float(180 / math.Pi))
			}
			return c.firstPair().Angle()
		}),
		lazy("isreal(x)", func(c *call) expr.Array { return c.firstPair().Im.Eq(expr.Int(0)) }),
		lazy("iscomplex(x)", func(c *call) expr.Array { return c.firstPair().Im.Ne(expr.Int(0)) }),
		fn("iscomplexobj(x)", func(c *call) python.Value { return python.Bool(isComplex(c.need("x"))) }),
	)
	for part, t := range complexScalars {
		t.New = fn(t.ShortName()+"(value, /)", func(c *call) python.Value {
			return c.complexResult(c.firstPair().Map(func(x expr.Array) expr.Array { return x.AsType(part) }))
		}).builtin()
		numpy.define(python.Members{t.ShortName(): t})
	}
}

func (c *call) firstPair() complexes.Array { return c.evened(c.pair(c.need(c.params[0]))) }

// partwise runs the row's body on the real parts of some arguments, and then on the imaginary ones.
func (c *call) partwise(names ...string) python.Value {
	if keeps := c.row.name() == "pad" || c.row.name() == "full_like"; keeps && !isComplex(c.args[0]) && !c.has("dtype") {
		refuse("%s() would drop the imaginary part of the value; convert the array with astype(complex)", c.row.name())
	}
	res, ims := python.Members{}, python.Members{}
	for _, name := range names {
		if c.has(name) {
			res[name], ims[name] = c.parts(c.arg(name))
		}
	}
	if c.has("dtype") {
		part := complexPart(c.arg("dtype"))
		if part == 0 {
			refuse("%s() would drop the imaginary parts; take .real or abs() first", c.row.name())
		}
		res["dtype"], ims["dtype"] = dtype(part), dtype(part)
	}
	re := c.with(res)
	if _, several := re.(python.Tuple); several && c.row.name() != "shape" {
		refuse("%s() gives only one array for complex numbers; use .real and .imag", c.row.name())
	}
	// A real array that is converted must not come to share its memory with the result.
	if a, ok := re.(*array); ok && len(names) > 0 && !isComplex(c.arg(names[0])) && !a.scalar {
		re = c.copyOf(a)
	}
	return c.joined(re, c.with(ims))
}

// realThenComplex is for a function whose result has no imaginary part.
func realThenComplex(c *call) python.Value {
	changes := python.Members{}
	if c.has("a") {
		changes["a"], _ = c.parts(c.arg("a"))
	}
	if part := complexPart(c.arg("dtype")); part != 0 {
		changes["dtype"] = dtype(part)
	} else if c.has("dtype") {
		return c.with(changes)
	}
	return c.joined(c.parts(c.with(changes)))
}

// bilinear is for a product of the first two arguments.
func bilinear(c *call) python.Value {
	return c.complexResult(c.firstPair().Product(c.evened(c.pair(c.need(c.params[1]))), func(x, y expr.Array) expr.Array {
		return c.expression(c.with(python.Members{c.params[0]: c.newArray(x), c.params[1]: c.newArray(y)}))
	}))
}

func complexNorm(c *call) python.Value {
	lengths := c.newArray(c.firstPair().Abs())
	if c.has("ord") && len(lengths.shape) > 1 {
		refuse("norm() takes no 'ord' for a complex matrix; leave it out, or use abs(z)")
	}
	return c.with(python.Members{"x": lengths})
}

func complexIsClose(c *call) expr.Array {
	a, b := c.pair(c.need("a")), c.pair(c.need("b"))
	return a.Sub(b).Abs().Le(b.Abs().Mul(expr.Float(c.floatOr("rtol", 1e-5))).Add(expr.Float(c.floatOr("atol", 1e-8)))).Or(a.Eq(b))
}

// complexList is for a method that returns Python's numbers, alone or in nested lists.
func complexList(c *call) python.Value {
	var zip func(re, im python.Value) python.Value
	zip = func(re, im python.Value) python.Value {
		list, ok := re.(*python.List)
		if !ok {
			return python.Complex(complex(c.float(re), c.float(im)))
		}
		for i, item := range im.(*python.List).Items {
			list.Items[i] = zip(list.Items[i], item)
		}
		return list
	}
	re, im := c.parts(c.need("a"))
	return zip(c.with(python.Members{"a": re}), c.with(python.Members{"a": im}))
}

// A complexDType is the dtype whose parts are of this one.
type complexDType tiles.DType

// complexPart is the dtype of the parts if v names a complex dtype, and otherwise 0.
func complexPart(v python.Value) tiles.DType {
	if name, ok := v.(python.Str); ok {
		if t, _ := tiles.ParseDType(string(name)); t.IsComplex() {
			return t.Part()
		}
	}
	switch v {
	case complexScalars[tiles.Float32], complexDType(tiles.Float32):
		return tiles.Float32
	case complexScalars[tiles.Float64], complexDType(tiles.Float64), python.ComplexType:
		return tiles.Float64
	}
	return 0
}

func (complexDType) Type() *python.Type { return complexDTypeType }

var complexDTypeType = &python.Type{Name: dtypeType.Name, Bases: []*python.Type{dtypeType}, Absent: "char itemsize kind name str type"}

func (t complexDType) Str(*python.Thread) (string, error) {
	return complexScalars[tiles.DType(t)].ShortName(), nil
}

func (t complexDType) Repr(*python.Thread) (string, error) {
	return "dtype('" + complexScalars[tiles.DType(t)].ShortName() + "')", nil
}

func (t complexDType) Binary(_ *python.Thread, op python.Op, other python.Value, _ bool) (python.Value, error) {
	if op != python.Eq && op != python.Ne {
		return nil, nil
	}
	return python.Bool((complexPart(other) == tiles.DType(t)) == (op == python.Eq)), nil
}
