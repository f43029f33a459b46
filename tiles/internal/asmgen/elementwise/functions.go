package main

import (
	"math"
	"math/big"

	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// formula is a function that goes from the machine's x and y to its result.
type formula struct {
	name string
	body func(c *calculator, x value) value
	// partial means that a result of NaN asks Go to compute that element.
	partial bool
	// large halves the vectors that are worked on together, to have registers enough.
	large bool
}

func (m *machine) functions() {
	for _, f := range []formula{
		{name: "exp", body: (*calculator).exp},
		{name: "exp2", body: (*calculator).exp2},
		{name: "expm1", body: (*calculator).expm1},
		{name: "tanh", body: (*calculator).tanh},
		{name: "log", body: (*calculator).log},
		{name: "log2", body: (*calculator).log2},
		{name: "log10", body: (*calculator).log10},
		{name: "log1p", body: (*calculator).log1p},
		{name: "erf", body: (*calculator).erf},
		{name: "erfc", body: (*calculator).erfc, large: true},
		{name: "cbrt", body: (*calculator).cbrt, partial: true, large: true},
		{name: "sin", body: (*calculator).sin, partial: true},
		{name: "cos", body: (*calculator).cos, partial: true},
		{name: "tan", body: (*calculator).tan, partial: true},
		{name: "power", body: (*calculator).power, partial: true, large: true},
		{name: "arctan", body: (*calculator).arctan, partial: true, large: true},
		{name: "arctan2", body: (*calculator).arctan2, partial: true, large: true},
		{name: "arcsin", body: (*calculator).arcsin, partial: true, large: true},
		{name: "arccos", body: (*calculator).arccos, partial: true, large: true},
		{name: "hypot", body: (*calculator).hypot, partial: true},
		{name: "sinh", body: (*calculator).sinh, partial: true},
		{name: "cosh", body: (*calculator).cosh, partial: true},
		{name: "arcsinh", body: (*calculator).arcsinh, partial: true, large: true},
		{name: "arccosh", body: (*calculator).arccosh, partial: true, large: true},
		{name: "arctanh", body: (*calculator).arctanh, large: true},
		{name: "fmod", body: (*calculator).fmod, partial: true, large: true},
		{name: "remainder", body: (*calculator).remainder, partial: true, large: true},
		{name: "floor_divide", body: (*calculator).floorDivide, partial: true, large: true},
		{name: "repair", body: func(c *calculator, _ value) value { return c.input(2) }, partial: true},
	} {
		for _, t := range simd.Floats {
			c := &calculator{machine: m, t: t, width: m.Registers / 8}
			if f.large {
				c.width /= 2
			}
			c.handler(f)
		}
	}
	m.integerDivision("floor_divide")
	m.integerDivision("remainder")
}

func (c *calculator) handler(f formula) {
	c.loop("function "+f.name+" "+c.t.String(), f.partial, func() value {
		result := f.body(c, c.input(0))
		for i := 0; f.partial && i < c.width; i++ {
			c.decline(c.Compare(c.t, simd.Unordered, result[i], result[i]))
		}
		return result
	})
}

// loop adds a handler that goes through the strip. It is free to use the accumulator's registers.
func (c *calculator) loop(name string, declines bool, body func() value) {
	symbol := c.Begin(name, "")
	c.table = append(c.table, entry{name, symbol, symbol})
	c.Assign(reg.RCX, simd.Imm(0))
	c.Assign(reg.RDX, simd.Imm(0))
	c.Label("vectors")
	for i, v := range body() {
		c.Copy(c.current("state_result", i), v)
	}
	c.Advance(reg.RCX, c.width*c.Bytes)
	c.JumpIf(reg.RCX, simd.Within, simd.Imm(c.t.Size*c.strip), "vectors")
	if declines {
		c.Macro("PAUSE_IF_DX")
	}
	c.Leave("NEXT", nil)
}

// reduce writes x as n*period + r, where r is at most about half a period. The
// period is held in so many parts. Shifted has n in its low bits.
func (c *calculator) reduce(x value, period *big.Float, parts int) (r, n, shifted value) {
	shifter := c.number(c.shifter())
	shifted = c.fma(x, c.number(1/rounded(period)), shifter)
	r, n = x, c.sub(shifted, shifter)
	for _, part := range c.split(period, parts) {
		r = c.fnma(n, c.number(part), r)
	}
	return r, n, shifted
}

// expTail approximates (exp(r) - 1 - r) / r², for r reduced by ln 2.
func (c *calculator) expTail(ulps float64) []float64 {
	f := series(exact(0.5), func(k float64) (float64, float64) { return 1, k + 3 })
	return fit(f, -0.347, 0.347, ulps*c.ulp()/(0.347*0.347))
}

// expReduced is exp(r) * 2**n.
func (c *calculator) expReduced(r, n value) value {
	return c.scale(c.polynomial(r, append([]float64{1, 1}, c.expTail(0.3)...)), n)
}

func (c *calculator) exp(x value) value {
	r, n, _ := c.reduce(c.atLeast(c.byType(-105, -746), c.atMost(c.byType(89, 710), x)), ln2, 2)
	return c.expReduced(r, n)
}

func (c *calculator) exp2(x value) value {
	x = c.atLeast(c.byType(-152, -1077), c.atMost(c.bias()+2, x))
	n := c.round(simd.Nearest, x)
	return c.expReduced(c.mul(c.sub(x, n), c.number(math.Ln2)), n)
}

// expm1Parts writes exp(x) as (1 + q) * 2**n.
func (c *calculator) expm1Parts(x value) (q, n value) {
	r, n, _ := c.reduce(x, ln2, 2)
	return c.fma(c.mul(r, r), c.polynomial(r, c.expTail(0.05)), r), n
}

func (c *calculator) expm1(x value) value {
	q, n := c.expm1Parts(c.atLeast(-40, c.atMost(c.byType(89, 710), x)))
	one := c.number(1)
	rest := c.sub(one, c.scale(one, c.atLeast(-64, c.sub(c.number(0), n))))
	return c.or(c.scale(c.add(q, rest), n), c.sign(c.input(0)))
}

// moderateExpm1 serves an x that is not negative, and far from overflow.
func (c *calculator) moderateExpm1(x value) value {
	q, n := c.expm1Parts(x)
	one := c.number(1)
	power := c.scale(one, n)
	return c.fma(q, power, c.sub(power, one))
}

// tanh is t/(t+2), where t is expm1(2x).
func (c *calculator) tanh(x value) value {
	size := c.atMost(20, c.abs(x))
	t := c.moderateExpm1(c.add(size, size))
	return c.or(c.div(t, c.add(t, c.number(2))), c.sign(c.input(0)))
}

// nearOne writes x as (1 + f) * 2**e, with 1 + f between √½ and √2.
func (c *calculator) nearOne(x value) (f, e value) {
	m, e := c.decompose(x)
	root := c.number(math.Sqrt2)
	e = c.choose(m, simd.Greater, root, c.add(e, c.number(1)), e)
	m = c.choose(m, simd.Greater, root, c.mul(m, c.number(0.5)), m)
	return c.sub(m, c.number(1)), e
}

// With s = f/(2+f), log(1+f) is 2(s + s³/3 + s⁵/5 + …), and s² is at most this.
const largestSquare = 0.02945

// atanhTail approximates twice the sum of z**k/(2k+first).
func atanhTail(first, tolerance float64) []float64 {
	return fit(func(z *big.Float) *big.Float { return product(exact(2), oddReciprocals(first)(z)) }, 0, largestSquare, tolerance)
}

// logParts writes log(x) as small + e*ln 2. It takes 2s as f - s*f, so that the
// largest term is exact.
func (c *calculator) logParts(x value) (small, e value) {
	f, e := c.nearOne(x)
	s := c.div(f, c.add(f, c.number(2)))
	z := c.mul(s, s)
	return c.fnma(s, c.fnma(z, c.polynomial(z, atanhTail(3, 0.5*c.ulp()/largestSquare)), f), f), e
}

// plusMultiple is small + e*unit. The parts of unit are both positive, since e may be infinite.
func (c *calculator) plusMultiple(small, e value, unit *big.Float) value {
	high := math.Floor(rounded(unit)*0x1p16) / 0x1p16
	return c.fma(e, c.number(high), c.fma(e, c.number(rounded(difference(unit, exact(high)))), small))
}

func (c *calculator) log(x value) value {
	small, e := c.logParts(x)
	return c.plusMultiple(small, e, ln2)
}

func (c *calculator) log2(x value) value {
	small, e := c.logParts(x)
	return c.fma(small, c.number(math.Log2E), e)
}

func (c *calculator) log10(x value) value {
	small, e := c.logParts(x)
	return c.plusMultiple(c.mul(small, c.number(math.Log10E)), e, quotient(ln2, ln10))
}

func (c *calculator) log1p(x value) value {
	return c.or(c.logOfOnePlus(x, func() value { return c.input(0) }), c.sign(c.input(0)))
}

// logOfOnePlus corrects log(1+x) for the rounding of the sum. It asks for x again, which may spare its registers meanwhile.
func (c *calculator) logOfOnePlus(x value, again func() value) value {
	small, e := c.logParts(c.add(x, c.number(1)))
	x, one := again(), c.number(1)
	u := c.add(x, one)
	lost := c.div(c.sub(x, c.sub(u, one)), u)
	lost = c.choose(lost, simd.Ordered, lost, lost, c.number(0))
	return c.plusMultiple(c.add(small, lost), e, ln2)
}

// quadrant returns the sine and cosine of |x| reduced by π/2, and the number of
// quarter turns in low bits. Huge angles give NaN.
func (c *calculator) quadrant(x value) (sine, cosine, turns value) {
	size := c.abs(x)
	size = c.choose(size, simd.Less, c.number(c.byType(0x1p20, 0x1p40)), size, c.number(math.NaN()))
	r, _, turns := c.reduce(size, product(pi, exact(0.5)), 3)
	const reach = 0.7 // of r²
	tail := func(first *big.Float, power float64) []float64 {
		f := series(first, func(k float64) (float64, float64) { return -1, (2*k + power + 1) * (2*k + power + 2) })
		return fit(f, 0, reach, 0.3*c.ulp()/math.Pow(reach, math.Floor(power/2)))
	}
	z := c.mul(r, r)
	sine = c.fma(c.mul(c.polynomial(z, tail(fraction(-1, 6), 3)), z), r, r)
	return sine, c.polynomial(z, append([]float64{1, -0.5}, tail(fraction(1, 24), 4)...)), turns
}

// turned is the sine of an angle that is so many quarter turns further on.
func (c *calculator) turned(sine, cosine, turns value) value {
	return c.xor(c.chooseBySign(c.bitAsSign(turns, 0), cosine, sine), c.sign(c.bitAsSign(turns, 1)))
}

func (c *calculator) sin(x value) value { return c.xor(c.turned(c.quadrant(x)), c.sign(c.input(0))) }

func (c *calculator) cos(x value) value {
	sine, cosine, turns := c.quadrant(x)
	return c.turned(sine, cosine, c.add(turns, c.number(1)))
}

func (c *calculator) tan(x value) value {
	sine, cosine, turns := c.quadrant(x)
	odd := c.bitAsSign(turns, 0)
	ratio := c.div(c.chooseBySign(odd, cosine, sine), c.chooseBySign(odd, sine, cosine))
	return c.xor(c.xor(ratio, odd), c.sign(c.input(0)))
}
