package elementwise

import (
	"math"
	"math/bits"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// pair is the complex value of two float32 or float64 parts.
func pair(re, im value) value {
	if re.dtype == nd.Float32 {
		return value{re.node, im.node, nd.Complex64}
	}
	return value{re.node, im.node, nd.Complex128}
}

func (v value) split() (re, im value) {
	return value{node: v.node, dtype: v.dtype.Part()}, value{node: v.imag, dtype: v.dtype.Part()}
}

// parts reads a complex argument.
func (b *builder) parts(arg value) value {
	read := func(op string, which int) value {
		k := readPart[float64](which)
		if arg.dtype == nd.Complex64 {
			k = readPart[float32](which)
		}
		return b.add(node{op: op, dtype: arg.dtype, result: arg.dtype.Part(), operands: []int{arg.node}, kernel: k})
	}
	return pair(read(opReal, 0), read(opImag, 1))
}

// stored is the one node that gives a program's value.
func (b *builder) stored(v value) value {
	if !v.dtype.IsComplex() {
		return v
	}
	k := joinParts[float64]
	if v.dtype == nd.Complex64 {
		k = joinParts[float32]
	}
	return b.add(node{op: opComplex, dtype: v.dtype.Part(), result: v.dtype, operands: []int{v.node, v.imag}, kernel: k})
}

func readPart[T float](which int) kernel {
	return func(c *call) {
		out, pairs := elements[T](c.out, c.n), elements[T](c.in[0], 2*c.n)
		for i := range out {
			out[i] = pairs[2*i+which]
		}
	}
}

func joinParts[T float](c *call) {
	pairs, re, im := elements[T](c.out, 2*c.n), elements[T](c.in[0], c.n), elements[T](c.in[1], c.n)
	for i := range re {
		pairs[2*i], pairs[2*i+1] = re[i], im[i]
	}
}

// lowerComplex is [builder.lower] where the result or the first operand is complex.
func (b *builder) lowerComplex(op string, t nd.DType, in []value) value {
	switch {
	case op == opCast && len(in) == 1:
		return b.castComplex(in[0], t)
	case op == opWhere && len(in) == 3 && in[0].dtype == nd.Bool && in[1].dtype == t && in[2].dtype == t:
		return b.either(in[0], in[1], in[2])
	case op == opComplex && len(in) == 2 && in[0].dtype == t.Part() && in[1].dtype == t.Part():
		return pair(in[0], in[1])
	case len(in) == 1 && in[0].dtype.IsComplex():
		return b.unaryComplex(op, in[0])
	case len(in) == 2 && in[0].dtype.IsComplex() && in[1].dtype == in[0].dtype:
		return b.binaryComplex(op, in[0], in[1])
	}
	return value{}
}

func (b *builder) castComplex(z value, to nd.DType) value {
	x, y := z.split()
	switch {
	case !z.dtype.IsComplex():
		return pair(b.cast(z, to.Part()), b.number(to.Part(), 0))
	case to.IsComplex():
		return pair(b.cast(x, to.Part()), b.cast(y, to.Part()))
	case to == nd.Bool:
		return b.or(b.cast(x, to), b.cast(y, to))
	}
	return b.cast(x, to)
}

// These shorten the formulas. Their operands are real.

func (b *builder) plus(x, y value) value  { return b.apply("add", x, y) }
func (b *builder) minus(x, y value) value { return b.apply("subtract", x, y) }
func (b *builder) times(x, y value) value { return b.binary("multiply", x, y) }
func (b *builder) over(x, y value) value  { return b.apply("divide", x, y) }
func (b *builder) and(x, y value) value   { return b.apply("bitwise_and", x, y) }
func (b *builder) or(x, y value) value    { return b.apply("bitwise_or", x, y) }
func (b *builder) neg(x value) value      { return b.unaryFloat("negative", x) }
func (b *builder) abs(x value) value      { return b.unaryFloat("absolute", x) }
func (b *builder) isZero(x value) value   { return b.test("equal", x, b.number(x.dtype, 0)) }

func (b *builder) scaled(x value, by float64) value { return b.times(x, b.number(x.dtype, by)) }

func (b *builder) complexNumber(t nd.DType, re, im float64) value {
	return pair(b.number(t.Part(), re), b.number(t.Part(), im))
}

// either is where for complex values.
func (b *builder) either(condition, z, w value) value {
	x, y := z.split()
	u, v := w.split()
	return pair(b.where(condition, x, u), b.where(condition, y, v))
}

func (b *builder) unaryComplex(op string, z value) value {
	x, y := z.split()
	switch op {
	case opReal:
		return x
	case opImag:
		return y
	case "positive":
		return z
	case "conjugate":
		return pair(x, b.neg(y))
	case "negative", "rint":
		return pair(b.unaryFloat(op, x), b.unaryFloat(op, y))
	case "isnan", "isinf":
		return b.or(b.unaryFloat(op, x), b.unaryFloat(op, y))
	case "isfinite":
		return b.and(b.unaryFloat(op, x), b.unaryFloat(op, y))
	case "absolute":
		return b.apply("hypot", x, y)
	case "square":
		return b.product(z, z)
	case "reciprocal":
		p, q, size := b.normalised(z)
		return pair(b.over(p, size), b.over(b.neg(q), size))
	case "sign":
		return b.direction(z)
	}
	return b.transcendental(op, z)
}

func (b *builder) binaryComplex(op string, z, w value) value {
	x, y := z.split()
	u, v := w.split()
	switch op {
	case "add", "subtract":
		return pair(b.apply(op, x, u), b.apply(op, y, v))
	case "multiply":
		return b.product(z, w)
	case "divide":
		return b.quotient(z, w)
	case "power":
		return b.complexPower(z, w)
	case "equal":
		return b.and(b.test(op, x, u), b.test(op, y, v))
	case "not_equal":
		return b.or(b.test(op, x, u), b.test(op, y, v))
	case "less", "less_equal":
		return b.precedes(op, z, w)
	case "greater":
		return b.precedes("less", w, z)
	case "greater_equal":
		return b.precedes("less_equal", w, z)
	case "maximum":
		return b.either(b.or(b.unaryComplex("isnan", z), b.precedes("less_equal", w, z)), z, w)
	case "minimum":
		return b.either(b.or(b.unaryComplex("isnan", z), b.precedes("less_equal", z, w)), z, w)
	case "fmax":
		return b.either(b.or(b.unaryComplex("isnan", w), b.precedes("less_equal", w, z)), z, w)
	case "fmin":
		return b.either(b.or(b.unaryComplex("isnan", w), b.precedes("less_equal", z, w)), z, w)
	}
	return value{}
}

// precedes compares the real parts, and then the imaginary ones by op. It is false if any is NaN.
func (b *builder) precedes(op string, z, w value) value {
	x, y := z.split()
	u, v := w.split()
	numbers := b.and(b.test("equal", y, y), b.test("equal", v, v))
	return b.or(b.and(b.test("less", x, u), numbers), b.and(b.test("equal", x, u), b.test(op, y, v)))
}

func (b *builder) product(z, w value) value {
	x, y := z.split()
	u, v := w.split()
	if z == w {
		half := b.times(x, y)
		return pair(b.minus(b.times(x, x), b.times(y, y)), b.plus(half, half))
	}
	return pair(b.minus(b.times(x, u), b.times(y, v)), b.plus(b.times(x, v), b.times(y, u)))
}

// normalised writes 1/w as (p - qi)/size by Smith's method, which squares nothing and so does not overflow.
func (b *builder) normalised(w value) (p, q, size value) {
	u, v := w.split()
	one := b.number(u.dtype, 1)
	if b.is(v, 0) {
		return one, b.over(v, u), u
	}
	flat := b.test("less_equal", b.abs(v), b.abs(u))
	major, minor := b.where(flat, u, v), b.where(flat, v, u)
	ratio := b.over(minor, major)
	return b.where(flat, one, ratio), b.where(flat, ratio, one), b.plus(major, b.times(minor, ratio))
}

func (b *builder) quotient(z, w value) value {
	x, y := z.split()
	u, v := w.split()
	p, q, size := b.normalised(w)
	re, im := b.plus(b.times(x, p), b.times(y, q)), b.minus(b.times(y, p), b.times(x, q))
	vanishes := b.and(b.isZero(u), b.isZero(v))
	scale := b.where(vanishes, b.number(u.dtype, math.Inf(1)), b.over(b.number(u.dtype, 1), size))
	return pair(b.times(b.where(vanishes, x, re), scale), b.times(b.where(vanishes, y, im), scale))
}

// direction is z over its magnitude.
func (b *builder) direction(z value) value {
	x, y := z.split()
	t, size := x.dtype, b.apply("hypot", x, y)
	wide, tall, zero := b.unaryFloat("isinf", x), b.unaryFloat("isinf", y), b.number(t, 0)
	unit := b.either(b.isZero(size), pair(zero, zero), pair(b.over(x, size), b.over(y, size)))
	upright := b.either(wide, b.complexNumber(z.dtype, math.NaN(), math.NaN()), pair(zero, b.unaryFloat("sign", y)))
	return b.either(tall, upright, b.either(wide, pair(b.unaryFloat("sign", x), zero), unit))
}

// multipliedBelow is the size of a whole exponent from which a power is no longer a product, as in NumPy.
const multipliedBelow = 100

func (b *builder) complexPower(z, w value) value {
	x, y := z.split()
	u, v := w.split()
	t, power := u.dtype, b.complexExp(b.product(w, b.complexLog(z)))
	if n, known := b.known(u); !known || n == math.Trunc(n) {
		whole := b.and(b.isZero(v), b.test("equal", b.apply("trunc", u), u))
		power = b.either(b.and(whole, b.test("less", b.abs(u), b.number(t, multipliedBelow))), b.wholePower(z, u), power)
	}
	ofZero := b.where(b.test("less", b.number(t, 0), u), b.number(t, 0), b.number(t, math.NaN()))
	power = b.either(b.and(b.isZero(x), b.isZero(y)), pair(ofZero, ofZero), power)
	return b.either(b.and(b.isZero(u), b.isZero(v)), b.complexNumber(z.dtype, 1, 0), power)
}

// wholePower multiplies the repeated squares of z that the bits of n name.
func (b *builder) wholePower(z, n value) value {
	one, count := b.complexNumber(z.dtype, 1, 0), b.cast(b.abs(n), nd.Int32)
	anyOf := func(mask uint64) value { return b.cast(b.masked("bitwise_and", count, mask), nd.Bool) }
	power := b.either(anyOf(1), z, one)
	for bit := 1; bit < bits.Len(multipliedBelow); bit++ {
		z = b.product(z, z)
		power = b.either(anyOf(1<<bit), b.either(anyOf(1<<bit-1), b.product(power, z), z), power)
	}
	return b.either(b.test("less", n, b.number(n.dtype, 0)), b.quotient(one, power), power)
}
