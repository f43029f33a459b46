package main

import (
	"math"
	"math/big"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// below is v where x is below limit, and elsewhere the NaN that leaves the element to Go.
func (c *calculator) below(x value, limit float64, v value) value {
	return c.choose(x, simd.Less, c.number(limit), v, c.number(math.NaN()))
}

// huge is a number that can be doubled.
func (c *calculator) huge() float64 { return math.Ldexp(1, int(c.bias())-1) }

// angle is arctan2. It writes the result as a multiple of π/4, plus or minus the
// arctangent of a ratio of at most tan(π/8).
func (c *calculator) angle(y, x value) value {
	rise, run := c.abs(y), c.abs(x)
	low, high := c.choose(rise, simd.Greater, run, run, rise), c.choose(rise, simd.Greater, run, rise, run)
	high = c.below(high, c.huge(), high)
	const tangent = math.Sqrt2 - 1
	limit := c.mul(high, c.number(tangent))
	ratio := c.div(
		c.choose(low, simd.Greater, limit, c.sub(low, high), low),
		c.choose(low, simd.Greater, limit, c.add(low, high), high))
	eighths := c.choose(low, simd.Greater, limit, c.number(1), c.number(0))
	eighths = c.choose(rise, simd.Greater, run, c.sub(c.number(2), eighths), eighths)
	ratio = c.choose(rise, simd.Greater, run, c.negative(ratio), ratio)
	eighths = c.chooseBySign(x, c.sub(c.number(4), eighths), eighths)
	ratio = c.xor(ratio, c.sign(x))

	const reach = 1.01 * tangent * tangent
	tail := func(z *big.Float) *big.Float { return oddReciprocals(3)(exact(0).Neg(z)) }
	z, eighth := c.mul(ratio, ratio), c.split(product(pi, exact(0.25)), 2)
	small := c.fnma(c.mul(c.polynomial(z, fit(tail, 0, reach, 0.2*c.ulp()/reach)), z), ratio, ratio)
	size := c.fma(eighths, c.number(eighth[0]), c.fma(eighths, c.number(eighth[1]), small))
	return c.or(c.abs(size), c.sign(y))
}

func (c *calculator) negative(x value) value { return c.xor(x, c.bits(c.t.SignBit())) }

// otherLeg is √(1 - x²).
func (c *calculator) otherLeg(x value) value { return c.sqrt(c.fnma(x, x, c.number(1))) }

func (c *calculator) sqrt(x value) value {
	return c.each(func(i int) op { return c.Of(simd.Sqrt, c.t, x[i]) })
}

func (c *calculator) arctan(x value) value  { return c.angle(x, c.number(1)) }
func (c *calculator) arctan2(y value) value { return c.angle(y, c.input(1)) }
func (c *calculator) arcsin(x value) value  { return c.angle(x, c.otherLeg(x)) }
func (c *calculator) arccos(x value) value  { return c.angle(c.otherLeg(x), x) }

// hypot leaves to Go the squares that overflow, or come near to underflow.
func (c *calculator) hypot(x value) value {
	y := c.input(1)
	square := c.fma(x, x, c.mul(y, y))
	root := c.below(square, c.huge(), c.sqrt(square))
	root = c.choose(square, simd.Greater, c.number(1/(c.huge()*c.ulp())), root, c.number(math.NaN()))
	zero := c.number(0)
	return c.choose(c.add(c.abs(x), c.abs(y)), simd.Equal, zero, zero, root)
}

// exponent is |x|, where its exponential is finite.
func (c *calculator) exponent(x value) value {
	size := c.abs(x)
	return c.below(size, c.byType(88, 709), size)
}

func (c *calculator) cosh(x value) value {
	r, n, _ := c.reduce(c.exponent(x), ln2, 2)
	e, half := c.expReduced(r, n), c.number(0.5)
	return c.fma(e, half, c.div(half, e))
}

// sinh is (t + t/(t+1))/2, where t is expm1(x).
func (c *calculator) sinh(x value) value {
	t := c.moderateExpm1(c.exponent(x))
	return c.or(c.mul(c.add(t, c.div(t, c.add(t, c.number(1)))), c.number(0.5)), c.sign(c.input(0)))
}

// The inverse hyperbolic functions are each log(1+t), for a t that has no cancellation.

func (c *calculator) area(t value) value { return c.logOfOnePlus(t, func() value { return t }) }

func (c *calculator) arcsinh(x value) value {
	size, one := c.abs(x), c.number(1)
	excess := c.div(c.mul(size, size), c.add(one, c.sqrt(c.fma(size, size, one)))) // NaN if the square overflows
	return c.or(c.area(c.add(size, excess)), c.sign(c.input(0)))
}

func (c *calculator) arccosh(x value) value {
	t := c.sub(c.choose(x, simd.Greater, c.number(0), x, c.number(math.NaN())), c.number(1))
	square := c.fma(t, t, c.add(t, t))
	return c.area(c.add(t, c.sqrt(c.below(square, c.huge(), square))))
}

func (c *calculator) arctanh(x value) value {
	size := c.abs(x)
	t := c.div(c.add(size, size), c.sub(c.number(1), size))
	return c.or(c.mul(c.area(t), c.number(0.5)), c.sign(c.input(0)))
}
