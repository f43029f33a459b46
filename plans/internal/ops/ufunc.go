package ops

import (
	"math"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// A rule promotes the arguments of an elementwise function, and applies it.
type rule func(name string, args []*Node) *Node

type ufunc struct {
	arity int
	rule  rule
}

var (
	ufuncs       = map[string]ufunc{}
	takesComplex = map[string]bool{}
)

// The rules refer to the table, so it cannot be a literal.
func init() {
	for _, family := range []struct {
		arity int
		rule  rule
		names string
	}{
		{2, arithmetic, "add subtract multiply maximum minimum fmax fmin"},
		{1, arithmetic, "negative positive sign absolute"},
		{1, conjugate, "conjugate"},
		{2, numeric, "floor_divide remainder fmod"},
		{1, numeric, "square reciprocal"},
		{2, divide, "divide"},
		{2, power, "power float_power"},
		{2, bitwise, "bitwise_and bitwise_or bitwise_xor left_shift right_shift"},
		{1, bitwise, "invert"},
		{2, compare, "equal not_equal less less_equal greater greater_equal"},
		{2, logical, "logical_and logical_or logical_xor"},
		{1, logical, "logical_not"},
		{1, classify, "isnan isinf isfinite signbit"},
		{1, onlyForTimes, "isnat"},
		{1, rounding, "floor ceil trunc"},
		{1, inexact, "sqrt cbrt exp exp2 expm1 log log2 log10 log1p rint fabs deg2rad rad2deg"},
		{1, inexact, "sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh"},
		{2, inexact, "arctan2 hypot copysign logaddexp heaviside nextafter"},
		{1, special, "erf erfc gammaln expit logit"},
		{1, rare, "gamma erfinv ndtri"},
		{2, rare, "gammaincc"},
		{3, rare, "betainc betaincinv"},
		{2, arithmetical, "gcd lcm"},
		{1, arithmetical, "bitwise_count"},
	} {
		for name := range strings.FieldsSeq(family.names) {
			ufuncs[name] = ufunc{family.arity, family.rule}
		}
	}
	for name := range strings.FieldsSeq(`add subtract multiply divide power float_power maximum minimum fmax fmin
		negative positive sign absolute conjugate square reciprocal rint isnan isinf isfinite
		equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor logical_not
		sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh`) {
		takesComplex[name] = true
	}
}

// Arities gives the number of arguments of each elementwise function.
func Arities() map[string]int {
	arities := make(map[string]int, len(ufuncs))
	for name, u := range ufuncs {
		arities[name] = u.arity
	}
	return arities
}

// Apply is the elementwise function with NumPy's name.
func Apply(name string, args ...*Node) *Node {
	u, ok := ufuncs[name]
	if !ok {
		graph.Fail(tiles.ErrValue, "there is no elementwise function %q", name)
	}
	if len(args) != u.arity {
		graph.Fail(tiles.ErrType, "%s() takes %d arguments but %d were given", name, u.arity, len(args))
	}
	if slices.ContainsFunc(args, func(x *Node) bool { return x.DType.IsTime() }) {
		return applyToTimes(name, args)
	}
	if !takesComplex[name] && slices.ContainsFunc(args, func(x *Node) bool { return x.DType.IsComplex() }) {
		failTypes(name, ResultType(args...))
	}
	return u.rule(name, args)
}

// Add is a + b.
func Add(a, b *Node) *Node { return Apply("add", a, b) }

// Sub is a - b.
func Sub(a, b *Node) *Node { return Apply("subtract", a, b) }

// Mul is a * b.
func Mul(a, b *Node) *Node { return Apply("multiply", a, b) }

// Div is a / b.
func Div(a, b *Node) *Node { return Apply("divide", a, b) }

// mapAs applies an instruction to arguments that it converts to the result's dtype.
func mapAs(name string, dtype tiles.DType, args ...*Node) *Node {
	return graph.Map(name, dtype, castAll(args, dtype)...)
}

// onBools gives the logic that a function amounts to on booleans.
var onBools = map[string]string{
	"add": "logical_or", "maximum": "logical_or", "fmax": "logical_or", "bitwise_or": "logical_or",
	"multiply": "logical_and", "minimum": "logical_and", "fmin": "logical_and", "bitwise_and": "logical_and",
	"bitwise_xor": "logical_xor", "invert": "logical_not",
}

func arithmetic(name string, args []*Node) *Node {
	t := ResultType(args...)
	switch {
	case name == "absolute" && (t == tiles.Bool || t.Kind() == 'u'), name == "positive" && t != tiles.Bool:
		return Cast(args[0], t)
	case name == "absolute":
		return graph.Map(name, t.Part(), Cast(args[0], t))
	case t != tiles.Bool:
		return mapAs(name, t, args...)
	case name == "subtract":
		graph.Fail(tiles.ErrType, "numpy boolean subtract, the `-` operator, is not supported, "+
			"use the bitwise_xor, the `^` operator, or the logical_xor function instead.")
	case name == "negative":
		graph.Fail(tiles.ErrType, "The numpy boolean negative, the `-` operator, is not supported, "+
			"use the `~` operator or the logical_not function instead.")
	case onBools[name] == "":
		failTypes(name, t)
	}
	return logical(onBools[name], args)
}

func failTypes(name string, t tiles.DType) {
	graph.Fail(tiles.ErrType, "ufunc '%s' not supported for the input types, which promote to %v", name, t)
}

func numeric(name string, args []*Node) *Node {
	return mapAs(name, numberType(args), args...)
}

// numberType is the dtype in which arrays meet, for a function that has no form for booleans.
func numberType(args []*Node) tiles.DType {
	if t := ResultType(args...); t != tiles.Bool {
		return t
	}
	return tiles.Int8
}

func conjugate(_ string, args []*Node) *Node { return Conj(Cast(args[0], numberType(args))) }

func divide(name string, args []*Node) *Node {
	t := Inexact(ResultType(args...))
	if t.IsComplex() && !args[1].DType.IsComplex() {
		return overReal(Cast(args[0], t), Cast(args[1], t.Part()))
	}
	return mapAs(name, t, args...)
}

func power(name string, args []*Node) *Node {
	t := numberType(args)
	if name == "float_power" {
		t = Wide(t)
	}
	x, exponent := Cast(args[0], t), Cast(args[1], t)
	if known := Constant(exponent); known != nil {
		shape := graph.BroadcastShape(x, exponent)
		if n := constantPower(x, known); n != nil {
			return graph.Broadcast(n, shape)
		}
	}
	return graph.Map("power", t, x, exponent)
}

// constantPower is a cheaper form of x**exponent, or nil.
func constantPower(x *Node, known *tiles.Dense) *Node {
	t, exponent := x.DType, known.Float64(0)
	switch {
	case t.IsComplex():
		return constantComplexPower(x, known.Complex128(0))
	case exponent < 0 && !isFloat(t) && x.Size() > 0:
		graph.Fail(tiles.ErrValue, negativePower)
	case exponent == 0:
		return Full(Const(t, 1), x.Shape)
	case exponent == 1:
		return x
	case exponent == 2:
		return graph.Map("square", t, x)
	case exponent == 0.5:
		return graph.Map("sqrt", t, x)
	case exponent == -1:
		return graph.Map("reciprocal", t, x)
	case exponent == 3 && t != tiles.Float16:
		return graph.Map("multiply", t, graph.Map("square", t, x), x)
	case exponent == 4 && t != tiles.Float16:
		return graph.Map("square", t, graph.Map("square", t, x))
	}
	return nil
}

func bitwise(name string, args []*Node) *Node {
	t := ResultType(args...)
	if isFloat(t) {
		failTypes(name, t)
	}
	if t == tiles.Bool && onBools[name] != "" {
		return logical(onBools[name], args)
	}
	return numeric(name, args)
}

// asBitwise gives the instruction for each logical function, once its arguments are booleans.
var asBitwise = map[string]string{
	"logical_and": "bitwise_and", "logical_or": "bitwise_or", "logical_xor": "bitwise_xor", "logical_not": "invert",
}

func logical(name string, args []*Node) *Node { return mapAs(asBitwise[name], tiles.Bool, args...) }

// compare is exact for any two integers, even where no dtype holds both.
func compare(name string, args []*Node) *Node {
	t := ResultType(args...)
	a, b := args[0], args[1]
	switch {
	case overflows(a, t) || overflows(b, t):
		return compareOutOfRange(name, a, b, t)
	case isFloat(t) && isInteger(a.DType) && isInteger(b.DType):
		return graph.Map(name, tiles.Bool, Cast(a, accumulator(a.DType)), Cast(b, accumulator(b.DType)))
	}
	return graph.Map(name, tiles.Bool, castAll(args, t)...)
}

// compareOutOfRange compares with a weak integer that lies beyond every value of t.
func compareOutOfRange(name string, a, b *Node, t tiles.DType) *Node {
	var order int
	switch {
	case a.Weak && b.Weak:
		order = integerOf(Constant(a)).Cmp(integerOf(Constant(b)))
	case a.Weak:
		order = integerOf(Constant(a)).Sign()
	default:
		order = -integerOf(Constant(b)).Sign()
	}
	holds := [3][]string{
		{"less", "less_equal", "not_equal"}, {"equal", "less_equal", "greater_equal"}, {"greater", "greater_equal", "not_equal"},
	}[order+1]
	return Full(Bool(slices.Contains(holds, name)), graph.BroadcastShape(a, b))
}

func classify(name string, args []*Node) *Node {
	x := Strong(args[0])
	switch {
	case IsInexact(x.DType):
		return graph.Map(name, tiles.Bool, x)
	case name == "signbit":
		return Apply("less", x, Int(0))
	}
	return Full(Bool(name == "isfinite"), x.Shape)
}

func rounding(name string, args []*Node) *Node {
	if x := args[0]; !isFloat(x.DType) {
		return Strong(x)
	}
	return inexact(name, args)
}

func inexact(name string, args []*Node) *Node {
	t := ResultType(args...)
	switch {
	case t == tiles.Int64:
		t = tiles.Float64
	case !IsInexact(t):
		t = widestFloat(args)
	}
	return floatFunction(name, t, args)
}

// special promotes as SciPy does, which has no float16.
func special(name string, args []*Node) *Node {
	t := Widened(widestFloat(args))
	if name == "logit" && args[0].DType != tiles.Float32 {
		t = tiles.Float64
	}
	return floatFunction(name, t, args)
}

// floatFunction applies an instruction, or composes the function from several.
func floatFunction(name string, t tiles.DType, args []*Node) *Node {
	args = castAll(args, t)
	x := args[0]
	switch name {
	case "fabs":
		return graph.Map("absolute", t, x)
	case "deg2rad":
		return Cast(Mul(Cast(x, Widened(t)), Float(math.Pi/180)), t)
	case "rad2deg":
		return Cast(Mul(Cast(x, Widened(t)), Float(180/math.Pi)), t)
	case "expit":
		return Div(Int(1), Add(Int(1), Apply("exp", Apply("negative", x))))
	case "logit":
		// The difference of two log1p keeps its precision around one half, where the quotient loses it.
		s := Mul(Sub(x, Float(0.5)), Int(2))
		middle := Sub(Apply("log1p", s), Apply("log1p", Apply("negative", s)))
		return Where(Apply("less", Apply("absolute", s), Float(0.4)), middle, Apply("log", Div(x, Sub(Int(1), x))))
	case "heaviside":
		return Where(Apply("equal", x, Int(0)), args[1], Apply("maximum", Apply("sign", x), Int(0)))
	case "nextafter":
		return nextAfter(x, args[1])
	case "logaddexp":
		return Cast(logAddExp(Cast(x, Widened(t)), Cast(args[1], Widened(t))), t)
	}
	return graph.Map(name, t, args...)
}

// nextAfter adds just over half a unit in the last place, which rounds to the neighbour.
func nextAfter(x, toward *Node) *Node {
	format := map[tiles.DType]struct{ digits, lowest, highest int }{
		tiles.Float16: {11, -14, 16}, tiles.Float32: {24, -126, 128}, tiles.Float64: {53, -1022, 1024},
	}[x.DType]
	unit, normal := math.Ldexp(1, -format.digits), math.Ldexp(1, format.lowest)
	number := func(f float64) *Node { return Cast(Float(f), x.DType) }
	size, direction := Apply("absolute", x), Where(Apply("less", x, toward), number(1), number(-1))
	// Scaling keeps the increment of a small number from underflowing.
	scale := Where(Apply("less", size, Int(1)), number(2/unit), number(1))
	next := Div(Add(Mul(x, scale), Mul(Mul(Mul(size, scale), number(unit*(1+2*unit))), direction)), scale)
	next = Where(Apply("less", size, number(2*normal)), Add(x, Mul(direction, number(2*unit*normal))), next)
	next = Where(Apply("isinf", x), number(math.Ldexp(1-unit, format.highest)), next)
	next = Where(Apply("equal", x, Int(0)), next, Apply("copysign", next, x))
	return Where(Apply("logical_or", Apply("equal", x, toward), Apply("isnan", toward)), toward, next)
}

func logAddExp(a, b *Node) *Node {
	// Equal infinities have no difference.
	gap := Where(Apply("equal", a, b), Int(0), Apply("absolute", Sub(a, b)))
	return Add(Apply("maximum", a, b), Apply("log1p", Apply("exp", Apply("negative", gap))))
}
