package main

import (
	"math"

	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// wholeDivision divides |x| by |y| exactly. Quotients near the type's precision give NaN.
func (c *calculator) wholeDivision(x, y value) (quotient, rest value) {
	size, divisor := c.abs(x), c.abs(y)
	quotient = c.round(simd.Down, c.div(size, divisor))
	quotient = c.below(divisor, math.Inf(1), c.below(quotient, 0.125/c.ulp(), quotient))
	// The division may have rounded up to an integer.
	quotient = c.choose(c.fnma(quotient, divisor, size), simd.Less, c.number(0), c.sub(quotient, c.number(1)), quotient)
	return quotient, c.abs(c.fnma(quotient, divisor, size))
}

// floored is inexact where the signs differ and there is a rest, and otherwise plain.
func (c *calculator) floored(rest, inexact, plain value) value {
	return c.chooseBySign(c.xor(c.input(0), c.input(1)), c.choose(rest, simd.Greater, c.number(0), inexact, plain), plain)
}

func (c *calculator) fmod(x value) value {
	_, rest := c.wholeDivision(x, c.input(1))
	return c.or(rest, c.sign(x))
}

func (c *calculator) remainder(x value) value {
	y := c.input(1)
	_, rest := c.wholeDivision(x, y)
	return c.or(c.floored(rest, c.sub(c.abs(y), rest), rest), c.sign(y))
}

func (c *calculator) floorDivide(x value) value {
	y := c.input(1)
	quotient, rest := c.wholeDivision(x, y)
	return c.or(c.floored(rest, c.add(quotient, c.number(1)), quotient), c.sign(c.xor(x, y)))
}

// integerDivision divides int64s as floats, which is exact up to 2**51. A strip
// with a larger operand, or a divisor of zero, is left to Go.
func (m *machine) integerDivision(operation string) {
	c := &calculator{machine: m, t: simd.Float64, width: 2}
	integers := &calculator{machine: m, t: simd.Int64, width: c.width}
	c.loop("function "+operation+" int64", true, func() value {
		shifter, zero := c.number(c.shifter()), c.number(0)
		asFloat := func(k int) value {
			shifted := integers.add(c.input(k), shifter)
			// The sum has the shifter's exponent just if the integer is in range.
			stray := c.shift(simd.ShiftRight, c.xor(shifted, shifter), c.fractionBits())
			for i := range stray {
				c.decline(c.Compare(simd.Int64, simd.Greater, stray[i], zero[i]))
			}
			return c.sub(shifted, shifter)
		}
		x, y := asFloat(0), asFloat(1)
		for i := range y {
			c.decline(c.Compare(c.t, simd.Equal, y[i], zero[i]))
		}
		result := c.round(simd.Down, c.div(x, y))
		if operation == "remainder" {
			result = c.fnma(result, y, x)
		}
		return c.asInteger(result)
	})
}

// asInteger converts whole float64s of at most 2**51.
func (c *calculator) asInteger(x value) value {
	shifter := c.number(c.shifter())
	shifted := c.add(x, shifter)
	return c.each(func(i int) op { return c.Of(simd.Sub, simd.Int64, shifted[i], shifter[i]) })
}

// decline makes the machine pause after this handler if any lane of mask is set.
func (c *calculator) decline(mask op) {
	c.MaskBits(reg.RAX, c.t, mask)
	c.Include(reg.RDX, reg.RAX)
}
