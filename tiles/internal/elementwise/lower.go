package elementwise

import (
	"math"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// lower expresses an operation in primitives. Its value has no dtype if the
// operands do not suit the operation.
func (b *builder) lower(op string, t nd.DType, in []value) value {
	switch {
	case t.IsComplex() || len(in) > 0 && in[0].dtype.IsComplex():
		return b.lowerComplex(op, t, in)
	case op == opCast && len(in) == 1:
		return b.cast(in[0], t)
	case op == opWhere && len(in) == 3 && in[0].dtype == nd.Bool && in[1].dtype == t && in[2].dtype == t:
		return b.where(in[0], in[1], in[2])
	case op == opCast || op == opWhere:
	case len(in) == 1 && in[0].dtype == nd.Float16:
		return b.narrowed(b.unary(op, b.cast(in[0], nd.Float32)))
	case len(in) == 1:
		return b.unary(op, in[0])
	case len(in) != 2 || in[1].dtype.IsComplex():
	case in[0].dtype != in[1].dtype:
		return b.compareMixed(op, in[0], in[1])
	case in[0].dtype == nd.Float16:
		return b.narrowed(b.binary(op, b.cast(in[0], nd.Float32), b.cast(in[1], nd.Float32)))
	default:
		return b.binary(op, in[0], in[1])
	}
	return value{}
}

// narrowed rounds the result of a float16 operation, which ran in float32.
func (b *builder) narrowed(v value) value {
	if v.dtype == nd.Float32 {
		return b.cast(v, nd.Float16)
	}
	return v
}

func (b *builder) unary(op string, x value) value {
	switch {
	case op == "positive":
		return x
	case x.dtype.Kind() == 'f':
		return b.unaryFloat(op, x)
	}
	return b.unaryInteger(op, x)
}

func (b *builder) unaryFloat(op string, x value) value {
	t := x.dtype
	switch op {
	case "negative":
		return b.masked("bitwise_xor", x, signBit(t))
	case "absolute":
		return b.masked("bitwise_and", x, signBit(t)-1)
	case "reciprocal":
		return b.apply("divide", b.number(t, 1), x)
	case "sign":
		zero := b.number(t, 0)
		rest := b.where(b.test("equal", x, zero), zero, x)
		rest = b.where(b.test("less", x, zero), b.number(t, -1), rest)
		return b.where(b.test("less", zero, x), b.number(t, 1), rest)
	case "signbit":
		return b.test("less", x.as(signed(t)), b.constant(signed(t), 0))
	case "isnan":
		return b.test("not_equal", x, x)
	case "isinf":
		return b.test("equal", b.unaryFloat("absolute", x), b.number(t, math.Inf(1)))
	case "isfinite":
		return b.test("less", b.unaryFloat("absolute", x), b.number(t, math.Inf(1)))
	}
	return b.apply(op, x)
}

func signBit(t nd.DType) uint64 { return 1 << (8*t.Size() - 1) }

// masked combines the bits of x with a constant.
func (b *builder) masked(op string, x value, mask uint64) value {
	t := unsigned(x.dtype)
	return b.apply(op, x.as(t), b.constant(t, mask)).as(x.dtype)
}

func (b *builder) unaryInteger(op string, x value) value {
	t := x.dtype
	switch op {
	case "floor", "ceil", "trunc", "rint":
		return x
	case "isnan", "isinf":
		return b.constant(nd.Bool, 0)
	case "isfinite":
		return b.constant(nd.Bool, 1)
	case "signbit":
		return b.test("less", x, b.number(t, 0))
	case "absolute":
		if t.Kind() != 'i' {
			return x
		}
		return b.apply("maximum", b.unaryInteger("negative", x), x)
	case "invert":
		if t == nd.Bool {
			return b.masked("bitwise_xor", x, 1)
		}
		return b.masked("bitwise_xor", x, math.MaxUint64)
	}
	switch {
	case t == nd.Bool:
		return value{}
	case op == "negative":
		return b.apply("subtract", b.number(t, 0), x)
	case op == "sign" && t.Kind() == 'i':
		return b.apply("maximum", b.apply("minimum", x, b.number(t, 1)), b.number(t, -1))
	case op == "sign":
		return b.apply("minimum", x, b.number(t, 1))
	}
	return b.apply(op, x)
}

func (b *builder) binary(op string, x, y value) value {
	switch op {
	case "equal", "not_equal", "less", "less_equal":
		return b.test(op, x, y)
	case "greater":
		return b.test("less", y, x)
	case "greater_equal":
		return b.test("less_equal", y, x)
	}
	switch t := x.dtype; {
	case t == nd.Bool:
		return b.logical(op, x, y)
	case op == "power":
		return b.power(x, y)
	case (op == "floor_divide" || op == "remainder") && t.Kind() != 'f' && t.Size() < 8:
		return b.cast(b.apply(op, b.cast(x, nd.Int64), b.cast(y, nd.Int64)), t) // the one type with vector code
	case (op == "left_shift" || op == "right_shift") && t.Kind() != 'f' && t.Size() < 4:
		return b.cast(b.apply(op, b.cast(x, nd.Int32), b.cast(y, nd.Int32)), t) // x86 shifts no narrower lanes
	case op == "multiply" && x == y:
		return b.apply("square", x)
	case op == "copysign" && t.Kind() == 'f':
		size, sign := b.unaryFloat("absolute", x), b.masked("bitwise_and", y, signBit(t))
		return b.apply("bitwise_or", size.as(unsigned(t)), sign).as(t)
	case op == "fmax" && t.Kind() != 'f':
		return b.apply("maximum", x, y)
	case op == "fmin" && t.Kind() != 'f':
		return b.apply("minimum", x, y)
	}
	return b.apply(op, x, y)
}

func (b *builder) logical(op string, x, y value) value {
	switch op {
	case "add", "maximum", "fmax", "bitwise_or":
		return b.apply("bitwise_or", x, y)
	case "multiply", "minimum", "fmin", "bitwise_and":
		return b.apply("bitwise_and", x, y)
	case "bitwise_xor":
		return b.apply(op, x, y)
	}
	return value{}
}

// power takes short cuts for common constant exponents.
func (b *builder) power(x, y value) value {
	float := x.dtype.Kind() == 'f'
	switch {
	case b.is(y, 1):
		return x
	case b.is(y, 2):
		return b.apply("square", x)
	case b.is(y, 3):
		return b.apply("multiply", b.apply("square", x), x)
	case b.is(y, 4):
		return b.apply("square", b.apply("square", x))
	case float && b.is(y, 0.5):
		return b.apply("sqrt", x)
	case float && b.is(y, -1):
		return b.unaryFloat("reciprocal", x)
	}
	return b.apply("power", x, y)
}

// compareMixed compares an int64 with a uint64, in either order. Unless the
// int64 is negative, which settles the matter, they compare as uint64s.
func (b *builder) compareMixed(op string, x, y value) value {
	integer, below, above := x, "less", "less_equal"
	switch {
	case x.dtype == nd.Uint64 && y.dtype == nd.Int64:
		integer, below, above = y, "greater", "greater_equal"
	case x.dtype != nd.Int64 || y.dtype != nd.Uint64:
		return value{}
	}
	plain := b.binary(op, x.as(nd.Uint64), y.as(nd.Uint64))
	if plain.dtype != nd.Bool {
		return value{}
	}
	zero := b.number(nd.Int64, 0)
	if op == below || op == above || op == "not_equal" {
		return b.apply("bitwise_or", plain, b.test("less", integer, zero))
	}
	return b.apply("bitwise_and", plain, b.test("less_equal", zero, integer))
}

// roundedToOdd cuts a float64 to the digits of a float32, and sets the last if any
// were lost. Rounding that again gives what a single rounding would.
func (b *builder) roundedToOdd(x value) value {
	const lost = 1<<29 - 1
	bits := x.as(nd.Uint64)
	carry := b.apply("add", b.masked("bitwise_and", bits, lost), b.constant(nd.Uint64, lost))
	return b.masked("bitwise_and", b.apply("bitwise_or", carry, bits), ^uint64(lost)).as(nd.Float64)
}

func (b *builder) cast(x value, to nd.DType) value {
	from := x.dtype
	switch {
	case from == to:
		return x
	case from == nd.Bool:
		return b.cast(x.as(nd.Uint8), to)
	case from == nd.Float16 && to != nd.Float32,
		to == nd.Float16 && from.Kind() != 'f': // float32 holds every integer that float16 can approach
		return b.cast(b.cast(x, nd.Float32), to)
	case from == nd.Float64 && to == nd.Float16:
		return b.cast(b.cast(b.roundedToOdd(x), nd.Float32), to)
	case to == nd.Bool && from.Size() == 1: // unlike a comparison, it can join a loop
		return b.apply("minimum", x.as(nd.Uint8), b.number(nd.Uint8, 1)).as(nd.Bool)
	case to == nd.Bool:
		return b.test("not_equal", x, b.number(from, 0))
	case from.Kind() != 'f' && to.Kind() != 'f' && from.Size() == to.Size():
		return x.as(to)
	}
	return b.primitive(opCast, from, to, x)
}
