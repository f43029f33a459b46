package numpy

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func class(name string, bases ...*python.Type) *python.Type {
	return &python.Type{Name: "numpy." + name, Bases: bases}
}

var (
	arrayType    = class("ndarray")
	dtypeType    = class("dtype")
	genericType  = class("generic")
	numberType   = class("number", genericType)
	integerType  = class("integer", numberType)
	inexactType  = class("inexact", numberType)
	kindTypes    = map[byte]*python.Type{'b': genericType, 'i': class("signedinteger", integerType), 'u': class("unsignedinteger", integerType), 'f': class("floating", inexactType), 'c': class("complexfloating", inexactType)}
	scalarTypes  [64]*python.Type
	builtinTypes = map[*python.Type]tiles.DType{python.BoolType: tiles.Bool, python.IntType: tiles.Int64, python.FloatType: tiles.Float64, python.ComplexType: tiles.Complex128}
)

func init() {
	types := []*python.Type{arrayType, dtypeType, numberType, integerType, inexactType, timeClass(tiles.Datetime64, genericType), timeClass(tiles.Timedelta64, kindTypes['i'])}
	for t := tiles.Bool; t <= tiles.Complex128; t++ {
		scalarTypes[t] = class(t.String(), kindTypes[t.Kind()])
		if isInteger(t) {
			scalarTypes[t].Absent = "bit_count denominator numerator"
		}
		scalarTypes[t].New = fn(t.String()+"(value?, /)", func(c *call) python.Value { return c.construct(t) }).builtin()
		types = append(types, scalarTypes[t], kindTypes[t.Kind()])
	}
	for _, t := range types {
		numpy.define(python.Members{strings.TrimPrefix(t.Name, "numpy."): t})
	}
	scalarTypes[tiles.Float64].Bases = append(scalarTypes[tiles.Float64].Bases, python.FloatType)
	scalarTypes[tiles.Complex128].Bases = append(scalarTypes[tiles.Complex128].Bases, python.ComplexType)
	dtypeType.New = fn("dtype(dtype)", func(c *call) python.Value { return dtype(c.dtypeOr(tiles.Float64)) }).builtin()
	for alias, t := range map[string]tiles.DType{
		"bool_": tiles.Bool, "byte": tiles.Int8, "ubyte": tiles.Uint8, "short": tiles.Int16, "ushort": tiles.Uint16,
		"intc": tiles.Int32, "uintc": tiles.Uint32, "int_": tiles.Int64, "intp": tiles.Int64, "long": tiles.Int64,
		"longlong": tiles.Int64, "uint": tiles.Uint64, "uintp": tiles.Uint64,
		"half": tiles.Float16, "single": tiles.Float32, "double": tiles.Float64, "csingle": tiles.Complex64, "cdouble": tiles.Complex128,
	} {
		numpy.define(python.Members{alias: scalarTypes[t]})
	}
	numpy.define(python.Members{
		"pi": python.Float(math.Pi), "e": python.Float(math.E), "euler_gamma": python.Float(0.5772156649015329),
		"inf": python.Float(math.Inf(1)), "nan": python.Float(math.NaN()), "newaxis": python.None,
		"__version__": python.Str("2.0.0"),
	})
	errs.define(python.Members{"AxisError": python.AxisError})
	linalg.define(python.Members{"LinAlgError": python.LinAlgError})
	numpy.add(
		fn("result_type(*arrays_and_dtypes)", resultType),
		fn("promote_types(type1, type2, /)", func(c *call) python.Value {
			return dtype(promoted(c.toDType(c.need("type1")), c.toDType(c.need("type2"))))
		}),
		fn("can_cast(from_, to, casting?)", func(c *call) python.Value {
			return python.Bool(canCast(c.dtypeOrArray(c.need("from_")), c.toDType(c.need("to")), c.casting("safe")))
		}),
		fn("issubdtype(arg1, arg2)", func(c *call) python.Value {
			return python.Bool(c.scalarClass(c.need("arg1")).Is(c.scalarClass(c.need("arg2"))))
		}),
		fn("isscalar(element)", func(c *call) python.Value {
			v := c.need("element")
			return python.Bool(isNumber(v) || v.Type() == python.StrType || v.Type().Is(genericType))
		}),
		fn("iterable(y)", func(c *call) python.Value {
			_, err := c.th.Iter(c.need("y"))
			return python.Bool(err == nil)
		}),
		fn("finfo(dtype)", finfo),
		fn("iinfo(int_type)", iinfo),
	)
}

// Type is ndarray, or a scalar's own type.
func (a *array) Type() *python.Type {
	if a.scalar {
		return scalarTypes[a.dtype]
	}
	return arrayType
}

// construct is a call of a scalar type, such as np.float32(x).
func (c *call) construct(t tiles.DType) python.Value {
	v := c.raw("value")
	if v == nil {
		v = python.Int(0)
	}
	a, isArray := v.(*array)
	switch {
	case isNumber(v) || isArray && a.nd == nil && !isInteger(t):
		return c.scalarOf(t, v)
	case isArray && a.nd == nil:
		return c.take(c.space.Converted(a.value(), t))
	case isArray:
		return c.result(c.expression(a).AsType(t))
	}
	return c.literal(v, t).asScalar()
}

// toDType converts what NumPy takes for a dtype.
func (c *call) toDType(v python.Value) tiles.DType {
	switch v := v.(type) {
	case dtype:
		return tiles.DType(v)
	case python.Str:
		t, err := tiles.ParseDType(string(v))
		if err != nil && strings.ContainsAny(string(v[:min(len(v), 1)]), "><USOMmcsod") {
			refuse("%s", strings.TrimPrefix(err.Error(), "TypeError: "))
		}
		return must(t, err)
	case *python.Type:
		if i := slices.Index(scalarTypes[:], v); i > 0 {
			return tiles.DType(i)
		}
		if t := builtinTypes[v]; t != 0 {
			return t
		}
		refuse("troupe's arrays take no dtype %s here; keep such values in a list", v.Name)
	case *python.List:
		refuse("troupe has no structured dtypes; keep one array for each field")
	case *array:
		if v.scalar {
			return v.dtype
		}
	}
	fail(python.TypeError, "Cannot interpret '%s' as a data type", must(c.th.Repr(v)))
	return 0
}

func (c *call) dtypeOrArray(v python.Value) tiles.DType {
	if isArrayLike(v) {
		return c.asArray(v).dtype
	}
	return c.toDType(v)
}

func (c *call) scalarClass(v python.Value) *python.Type {
	if t, ok := v.(*python.Type); ok && t.Is(genericType) {
		return t
	}
	return scalarTypes[c.toDType(v)]
}

func resultType(c *call) python.Value {
	operands := mapped(c.items(c.need("arrays_and_dtypes")), func(v python.Value) expr.Array {
		if isNumber(v) {
			return c.weak(v)
		}
		return expr.Zeros(c.dtypeOrArray(v))
	})
	if len(operands) == 0 {
		fail(python.ValueError, "at least one array or dtype is required")
	}
	return dtype(commonType(operands))
}

func (c *call) casting(otherwise string) string {
	return c.choice("casting", otherwise, "no", "equiv", "safe", "same_kind", "unsafe")
}

func canCast(from, to tiles.DType, rule string) bool {
	switch rule {
	case "safe":
		common, _ := expr.ResultType(expr.Zeros(from), expr.Zeros(to)) // a time and a number may have none
		return common == to
	case "same_kind":
		return expr.Zeros(from).Into(expr.Zeros(to)).Err() == nil
	}
	return from == to || rule == "unsafe"
}

// A dtype is a script's numpy.dtype.
type dtype tiles.DType

func (dtype) Type() *python.Type { return dtypeType }

func (t dtype) Str(*python.Thread) (string, error) { return tiles.DType(t).String(), nil }

func (t dtype) Repr(*python.Thread) (string, error) {
	if tiles.DType(t).IsTime() {
		return fmt.Sprintf("dtype('%s')", t.descr()), nil
	}
	return fmt.Sprintf("dtype('%v')", tiles.DType(t)), nil
}

func (t dtype) Key(*python.Thread) (python.Value, error) {
	return python.Tuple{dtypeType, python.Int(t)}, nil
}

// Binary compares a dtype with anything that can name one.
func (t dtype) Binary(th *python.Thread, op python.Op, other python.Value, _ bool) (python.Value, error) {
	if op != python.Eq && op != python.Ne {
		return nil, nil
	}
	named, _ := operate(sessionOf(th), func(c *call) tiles.DType { return c.toDType(other) })
	return python.Bool((named == tiles.DType(t)) == (op == python.Eq)), nil
}

// descr is NumPy's type string, such as "<f4".
func (t dtype) descr() string {
	d, order := tiles.DType(t), "<"
	if d.Size() == 1 {
		order = "|"
	}
	if d.Unit() != tiles.Generic {
		return fmt.Sprintf("<%c8[%v]", d.Kind(), d.Unit())
	}
	return fmt.Sprintf("%s%c%d", order, d.Kind(), d.Size())
}

func (t dtype) attrs() python.Members {
	d := tiles.DType(t)
	char := d.Kind()
	if !d.IsTime() {
		char = " ?bhilBHILefdFD"[t]
	}
	return python.Members{
		"name": python.Str(d.String()), "kind": python.Str(rune(d.Kind())), "char": python.Str(rune(char)),
		"str": python.Str(t.descr()), "itemsize": python.Int(d.Size()),
		"type": scalarTypes[t], "names": python.None,
	}
}

func (t dtype) Attr(_ *python.Thread, name string) (python.Value, error) { return t.attrs()[name], nil }

func (t dtype) AttrNames() []string { return slices.Collect(maps.Keys(t.attrs())) }

// A record is a value that has nothing but attributes.
type record struct {
	class *python.Type
	attrs python.Members
}

func (r *record) Type() *python.Type { return r.class }

func (r *record) Attr(_ *python.Thread, name string) (python.Value, error) { return r.attrs[name], nil }

func (r *record) AttrNames() []string { return slices.Collect(maps.Keys(r.attrs)) }

var finfoType, iinfoType = class("finfo"), class("iinfo")

func finfo(c *call) python.Value {
	t := c.dtypeOrArray(c.need("dtype")).Part()
	if t.Kind() != 'f' {
		fail(python.ValueError, "data type %v not inexact", t)
	}
	bits := 8 * t.Size()
	exponentBits := map[int]int{16: 5, 32: 8, 64: 11}[bits]
	fraction, maxExp := bits-1-exponentBits, 1<<(exponentBits-1)
	eps, tiny := math.Ldexp(1, -fraction), math.Ldexp(1, 2-maxExp)
	largest, precision := math.Ldexp(2-eps, maxExp-1), int(-math.Log10(eps))
	attrs := python.Members{
		"dtype": dtype(t), "bits": python.Int(bits), "nmant": python.Int(fraction), "nexp": python.Int(exponentBits),
		"maxexp": python.Int(maxExp), "minexp": python.Int(2 - maxExp), "precision": python.Int(precision),
	}
	for name, f := range map[string]float64{
		"eps": eps, "epsneg": eps / 2, "max": largest, "min": -largest, "tiny": tiny, "smallest_normal": tiny,
		"smallest_subnormal": tiny * eps, "resolution": math.Pow10(-precision),
	} {
		attrs[name] = c.scalarOf(t, c.item(c.literal(python.Float(f), t)))
	}
	return &record{finfoType, attrs}
}

func iinfo(c *call) python.Value {
	t := c.dtypeOrArray(c.need("int_type"))
	if !isInteger(t) {
		fail(python.ValueError, "Invalid integer data type '%c'.", t.Kind())
	}
	bits := 8 * t.Size()
	least, most := int64(0), uint64(math.MaxUint64)>>(64-bits)
	if t.Kind() == 'i' {
		least, most = -1<<(bits-1), most>>1
	}
	return &record{iinfoType, python.Members{
		"dtype": dtype(t), "bits": python.Int(bits), "min": python.Int(least), "max": python.FromUint64(most),
	}}
}
