package main

import (
	"math"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// power is exp(y * log |x|), carried in pairs of numbers so that it stays within
// an ulp. Zeros, infinities and results near the ends of the range give NaN.
func (c *calculator) power(x value) value {
	high, low := c.longLog(c.abs(x))
	y := c.input(1)
	exponent := c.mul(y, high)
	low = c.fma(y, low, c.fms(y, high, exponent))
	exponent = c.choose(c.abs(exponent), simd.Less, c.number(c.byType(87, 708)), exponent, c.number(math.NaN()))
	size := c.longExp(exponent, low)

	// A negative base needs a whole exponent, and an odd one makes the result negative.
	y = c.input(1)
	half := c.mul(y, c.number(0.5))
	signed := c.choose(c.round(simd.Down, half), simd.Equal, half, size, c.or(size, c.bits(c.t.SignBit())))
	signed = c.choose(c.round(simd.Down, y), simd.Equal, y, signed, c.number(math.NaN()))
	return c.chooseBySign(c.input(0), signed, size)
}

// longSum adds two numbers, of which the first is zero or has the larger exponent.
func (c *calculator) longSum(large, small value) (high, low value) {
	high = c.add(large, small)
	return high, c.add(c.sub(large, high), small)
}

func (c *calculator) longLog(x value) (high, low value) {
	f, e := c.nearOne(x)
	inverse := c.div(c.number(1), c.add(f, c.number(2)))
	s := c.mul(f, inverse)
	sLow := c.mul(c.fnma(s, f, c.fnma(s, c.number(2), f)), inverse)

	// The terms 2s and 2s³/3 need both parts. A change in s acts through the slope, 2 + 2s² + ….
	z := c.mul(s, s)
	cube := c.mul(z, s)
	cubeLow := c.fma(c.fms(s, s, z), s, c.fms(z, s, cube))
	low = c.mul(c.add(sLow, sLow), c.polynomial(z, []float64{1, 1, 1}))
	tail := atanhTail(5, c.ulp()/c.byType(0x1p9, 0x1p12)/(largestSquare*largestSquare))
	twoThirds := c.split(fraction(2, 3), 2)
	low = c.fma(cube, c.fma(z, c.polynomial(z, tail), c.number(twoThirds[1])), low)
	factor := c.number(twoThirds[0])
	term := c.mul(cube, factor)
	low = c.add(low, c.fma(cubeLow, factor, c.fms(cube, factor, term)))
	high, lost := c.longSum(c.add(s, s), term)
	low = c.add(low, lost)

	// The product of e and the first part of ln 2 is exact.
	grid := c.byType(0x1p16, 0x1p42)
	first := math.Round(math.Ln2*grid) / grid
	high, lost = c.longSum(c.mul(e, c.number(first)), high)
	return c.longSum(high, c.fma(e, c.number(rounded(difference(ln2, exact(first)))), c.add(low, lost)))
}

func (c *calculator) longExp(high, low value) value {
	r, n, _ := c.reduce(high, ln2, 1)
	low = c.fnma(n, c.number(c.split(ln2, 2)[1]), low)
	tail := c.mul(c.mul(r, r), c.polynomial(r, c.expTail(0.05)))
	head, lost := c.longSum(c.number(1), r)
	rest := c.add(tail, c.fma(low, c.add(head, tail), lost))
	return c.scale(c.add(head, rest), n)
}

// cbrt guesses half of the digits, and takes one of Newton's steps with an exact residual, so that a cube gives its root.
func (c *calculator) cbrt(x value) value {
	const ofTwo, ofFour = 1.2599210498948731647672106, 1.5874010519681994747517056
	f, e := c.nearOne(c.abs(x))
	thirds := c.round(simd.Nearest, c.mul(c.sub(e, c.number(1)), c.number(1.0/3)))
	left := c.fnma(thirds, c.number(3), e) // 0, 1 or 2
	binomial := series(exact(1), func(k float64) (float64, float64) { return 1 - 3*k, 3*k + 3 })
	guess := c.mul(
		c.polynomial(f, fit(binomial, -0.3, 0.42, c.byType(0x1p-15, 0x1p-30))),
		c.polynomial(left, []float64{1, (4*ofTwo - ofFour - 3) / 2, (ofFour - 2*ofTwo + 1) / 2}))
	square := c.mul(guess, guess)
	residual := c.fma(c.fms(guess, guess, square), guess, c.fms(square, guess, c.scale(c.add(f, c.number(1)), left)))
	root := c.scale(c.sub(guess, c.div(residual, c.mul(square, c.number(3)))), thirds)
	x = c.input(0)
	return c.choose(x, simd.Equal, c.number(0), x, c.or(root, c.sign(x)))
}
