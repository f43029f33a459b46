package elementwise

import (
	"math"
	"math/cmplx"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// The functions of complex numbers are formulas in real functions, so they run on vectors. The sign
// of a zero chooses the side of a branch cut. Package cmplx gives C99's values for infinities and NaN.

func (b *builder) transcendental(op string, z value) value {
	x, y := z.split()
	switch op {
	case "sqrt":
		return b.complexSqrt(z)
	case "exp":
		return b.complexExp(z)
	case "exp2":
		return b.complexExp(pair(b.scaled(x, math.Ln2), b.scaled(y, math.Ln2)))
	case "expm1":
		half := b.apply("sin", b.scaled(y, 0.5))
		re := b.minus(b.times(b.apply("expm1", x), b.apply("cos", y)), b.scaled(b.times(half, half), 2))
		return pair(re, b.times(b.apply("exp", x), b.apply("sin", y)))
	case "log":
		return b.complexLog(z)
	case "log2", "log10":
		re, im := b.complexLog(z).split()
		scale := map[string]float64{"log2": math.Log2E, "log10": math.Log10E}[op]
		return pair(b.scaled(re, scale), b.scaled(im, scale))
	case "log1p":
		return b.complexLog(pair(b.plus(x, b.number(x.dtype, 1)), y))
	case "sinh":
		return b.repaired(cmplx.Sinh, z, b.times(b.apply("sinh", x), b.apply("cos", y)), b.timesSine(b.apply("cosh", x), y))
	case "cosh":
		return b.repaired(cmplx.Cosh, z, b.times(b.apply("cosh", x), b.apply("cos", y)), b.timesSine(b.apply("sinh", x), y))
	case "tanh":
		return b.complexTanh(z)
	case "cos":
		return b.transcendental("cosh", pair(b.neg(y), x))
	case "sin", "tan", "arcsin", "arctan": // f(z) is -i·fh(iz)
		re, im := b.transcendental(op+"h", pair(b.neg(y), x)).split()
		return pair(im, b.neg(re))
	case "arcsinh", "arccos", "arccosh":
		return b.arcOfRoots(op, z)
	case "arctanh":
		return b.complexArctanh(z)
	}
	return value{}
}

// spoiled is v where x is finite, and NaN elsewhere.
func (b *builder) spoiled(v, x value) value { return b.minus(v, b.minus(x, x)) }

// repaired has the parts that a formula gave for z, unless z is not finite or they are NaN. Then it is f(z).
func (b *builder) repaired(f func(complex128) complex128, z, re, im value) value {
	x, y := z.split()
	poison := b.plus(b.minus(x, x), b.minus(y, y))
	repair := func(part value, which int) value {
		k := repairPart[float64](f, which)
		if x.dtype == nd.Float32 {
			k = repairPart[float32](f, which)
		}
		operands := []int{x.node, y.node, b.minus(part, poison).node}
		return b.add(node{op: opRepair, dtype: x.dtype, result: x.dtype, operands: operands, kernel: k})
	}
	return pair(repair(re, 0), repair(im, 1))
}

func repairPart[T float](f func(complex128) complex128, which int) kernel {
	return func(c *call) {
		out, x, y := twoOperands[T, T](c)
		for i, part := range elements[T](c.in[2], c.n) {
			if part != part {
				w := f(complex(float64(x[i]), float64(y[i])))
				part = T([2]float64{real(w), imag(w)}[which])
			}
			out[i] = part
		}
	}
}

// timesSine is size·sin(angle), which is zero for an angle of zero even if the size has overflowed.
func (b *builder) timesSine(size, angle value) value {
	sign := b.binary("copysign", b.number(size.dtype, 1), size)
	return b.times(b.where(b.isZero(angle), sign, size), b.apply("sin", angle))
}

func (b *builder) complexSqrt(z value) value {
	x, y := z.split()
	zero := b.number(x.dtype, 0)
	major := b.apply("sqrt", b.scaled(b.plus(b.apply("hypot", x, y), b.abs(x)), 0.5))
	minor := b.where(b.isZero(y), zero, b.over(b.abs(y), b.plus(major, major)))
	both := b.plus(major, minor) // infinite at the ends of the range
	major, minor = b.spoiled(major, both), b.spoiled(minor, both)
	right := b.test("less_equal", zero, x)
	return b.repaired(cmplx.Sqrt, z, b.where(right, major, minor), b.binary("copysign", b.where(right, minor, major), y))
}

func (b *builder) complexExp(z value) value {
	x, y := z.split()
	// A part may be finite though e**x is not, so a large exponential is applied in two halves.
	limit := map[nd.DType]float64{nd.Float32: 88, nd.Float64: 709}[x.dtype]
	large := b.test("less", b.number(x.dtype, limit), x)
	size := b.apply("exp", b.where(large, b.scaled(x, 0.5), x))
	rest := b.where(large, size, b.number(x.dtype, 1))
	im := b.where(b.isZero(y), y, b.times(b.times(size, b.apply("sin", y)), rest))
	return b.repaired(cmplx.Exp, z, b.times(b.times(size, b.apply("cos", y)), rest), im)
}

func (b *builder) complexLog(z value) value {
	x, y := z.split()
	one, size := b.number(x.dtype, 1), b.apply("hypot", x, y)
	// Near the unit circle, the rounding of the size would be all of its logarithm.
	major, minor := b.apply("maximum", b.abs(x), b.abs(y)), b.apply("minimum", b.abs(x), b.abs(y))
	excess := b.plus(b.times(b.minus(major, one), b.plus(major, one)), b.times(minor, minor))
	near := b.test("less", b.abs(excess), b.number(x.dtype, 0.5))
	return pair(b.where(near, b.scaled(b.apply("log1p", excess), 0.5), b.apply("log", size)), b.apply("arctan2", y, x))
}

// complexTanh and [builder.arcOfRoots] follow Kahan's "Branch Cuts for Complex Elementary Functions".
func (b *builder) complexTanh(z value) value {
	x, y := z.split()
	one, tan, sinh := b.number(x.dtype, 1), b.apply("tan", y), b.apply("sinh", x)
	secant2, sinh2 := b.plus(one, b.times(tan, tan)), b.times(sinh, sinh)
	divisor := b.plus(one, b.times(secant2, sinh2))
	re := b.over(b.times(b.times(secant2, b.apply("sqrt", b.plus(one, sinh2))), sinh), divisor)
	tail := b.times(b.scaled(b.over(tan, secant2), 4), b.apply("exp", b.scaled(b.abs(x), -2)))
	saturated := b.test("less", b.number(x.dtype, 2.75*float64(x.dtype.Size())), b.abs(x))
	return b.repaired(cmplx.Tanh, z, b.where(saturated, b.binary("copysign", one, x), re), b.where(saturated, tail, b.over(tan, divisor)))
}

// arcOfRoots is an inverse function, from the square roots of the distances to its branch points.
func (b *builder) arcOfRoots(op string, z value) value {
	x, y := z.split()
	if op == "arcsinh" { // i·arcsin(-iz)
		x, y = y, b.neg(x)
	}
	one := b.number(x.dtype, 1)
	toOne := pair(b.minus(one, x), b.neg(y))
	if op == "arccosh" {
		toOne = pair(b.minus(x, one), y)
	}
	p, q := b.complexSqrt(toOne).split()
	r, s := b.complexSqrt(pair(b.plus(one, x), y)).split()
	switch op {
	case "arccos":
		im := b.apply("arcsinh", b.minus(b.times(r, q), b.times(s, p)))
		return b.repaired(cmplx.Acos, z, b.scaled(b.apply("arctan2", p, r), 2), im)
	case "arccosh":
		re := b.apply("arcsinh", b.plus(b.times(p, r), b.times(q, s)))
		return b.repaired(cmplx.Acosh, z, re, b.scaled(b.apply("arctan2", q, r), 2))
	}
	re := b.neg(b.apply("arcsinh", b.minus(b.times(p, s), b.times(q, r))))
	return b.repaired(cmplx.Asinh, z, re, b.apply("arctan2", x, b.minus(b.times(p, r), b.times(q, s))))
}

func (b *builder) complexArctanh(z value) value {
	x, y := z.split()
	one, size := b.number(x.dtype, 1), b.abs(x)
	near, far := b.apply("hypot", b.minus(one, size), y), b.apply("hypot", b.plus(one, size), y)
	atPole := b.scaled(b.minus(b.apply("log", far), b.apply("log", near)), 0.5)
	elsewhere := b.scaled(b.apply("log1p", b.scaled(b.over(b.over(size, near), near), 4)), 0.25)
	re := b.where(b.test("less", near, b.number(x.dtype, 0.5)), atPole, elsewhere)
	across := b.minus(b.times(b.minus(one, size), b.plus(one, size)), b.times(y, y))
	return b.repaired(cmplx.Atanh, z, b.binary("copysign", re, x), b.scaled(b.apply("arctan2", y, b.scaled(across, 0.5)), 0.5))
}
