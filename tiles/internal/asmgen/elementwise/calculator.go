package main

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// value is several independent vectors. Working on them in turn hides latency.
type value []op

// calculator writes formulas over values of a floating-point type.
type calculator struct {
	*machine
	t     simd.Type
	width int // vectors in a value
}

// byType chooses by the calculator's type.
func (c *calculator) byType(single, double float64) float64 {
	if c.t.Size == 4 {
		return single
	}
	return double
}

func (c *calculator) fractionBits() int { return int(c.byType(23, 52)) }

func (c *calculator) bias() float64 { return c.byType(127, 1023) }

// ulp is the spacing of numbers just below 1.
func (c *calculator) ulp() float64 { return math.Ldexp(1, -1-c.fractionBits()) }

// shifter, when added to a number, rounds it to an integer held in the sum's low bits.
func (c *calculator) shifter() float64 { return math.Ldexp(1.5, c.fractionBits()) }

// split writes v as a sum of n numbers of the type, largest first.
func (c *calculator) split(v *big.Float, n int) (parts []float64) {
	for range n {
		part := c.byType(float64(float32(rounded(v))), rounded(v))
		parts, v = append(parts, part), difference(v, exact(part))
	}
	return parts
}

func (c *calculator) repeated(v op) value { return slices.Repeat(value{v}, c.width) }

func (c *calculator) bits(pattern uint64) value { return c.repeated(c.Splat(c.t, pattern)) }

func (c *calculator) number(v float64) value { return c.bits(c.t.Bits(v)) }

func (c *calculator) each(f func(i int) op) value {
	v := make(value, c.width)
	for i := range v {
		v[i] = f(i)
	}
	return v
}

// input is the current vectors of the function's operand k.
func (c *calculator) input(k int) value {
	return c.each(func(i int) op {
		return c.Clone(c.current([]string{"state_x", "state_y", "state_result"}[k], i))
	})
}

func (c *calculator) current(field string, i int) operand.Mem {
	return simd.Field(reg.RDI, field).Offset(i*c.Bytes).Idx(reg.RCX, 1)
}

func (c *calculator) apply(o simd.Operation, x, y value) value {
	return c.each(func(i int) op { return c.Of(o, c.t, x[i], y[i]) })
}

func (c *calculator) immediate(opcode string, n int, x value) value {
	return c.each(func(i int) op { return c.New(opcode, simd.Imm(n), x[i]) })
}

func (c *calculator) add(x, y value) value { return c.apply(simd.Add, x, y) }
func (c *calculator) sub(x, y value) value { return c.apply(simd.Sub, x, y) }
func (c *calculator) mul(x, y value) value { return c.apply(simd.Mul, x, y) }
func (c *calculator) div(x, y value) value { return c.apply(simd.Div, x, y) }
func (c *calculator) and(x, y value) value { return c.apply(simd.And, x, y) }
func (c *calculator) or(x, y value) value  { return c.apply(simd.Or, x, y) }
func (c *calculator) xor(x, y value) value { return c.apply(simd.Xor, x, y) }

func (c *calculator) abs(x value) value  { return c.and(x, c.bits(c.t.SignBit()-1)) }
func (c *calculator) sign(x value) value { return c.and(x, c.bits(c.t.SignBit())) }

// atMost and atLeast keep NaN.
func (c *calculator) atMost(limit float64, x value) value {
	return c.apply(simd.Min, c.number(limit), x)
}
func (c *calculator) atLeast(limit float64, x value) value {
	return c.apply(simd.Max, c.number(limit), x)
}

func (c *calculator) round(way simd.Rounding, x value) value {
	return c.each(func(i int) op { return c.Round(c.NewVector(), c.t, way, x[i]) })
}

func (c *calculator) shift(o simd.Operation, x value, n int) value {
	return c.each(func(i int) op { return c.Of(o, c.t.As("uint"), x[i], simd.Imm(n)) })
}

func (c *calculator) shiftLeft(x value, n int) value { return c.shift(simd.ShiftLeft, x, n) }

// bitAsSign moves a bit to the top, with the lower ones behind it.
func (c *calculator) bitAsSign(x value, bit int) value { return c.shiftLeft(x, 8*c.t.Size-1-bit) }

func (c *calculator) fused(o simd.Operation, x, y, z value) value {
	return c.each(func(i int) op { return c.Into(c.Clone(z[i]), o, c.t, y[i], x[i]) })
}

// fma is x*y + z, fms is x*y - z and fnma is z - x*y, each rounded once.
func (c *calculator) fma(x, y, z value) value { return c.fused(simd.MulAdd, x, y, z) }
func (c *calculator) fms(x, y, z value) value {
	return c.each(func(i int) op { return c.MulLess(c.t, y[i], x[i], z[i]) })
}
func (c *calculator) fnma(x, y, z value) value { return c.fused(simd.MulSub, x, y, z) }

// horner evaluates a polynomial with n coefficients, of which 0 is the constant term.
func (c *calculator) horner(x value, n int, coefficient func(k int) value) value {
	top := coefficient(n - 1)
	v := c.each(func(i int) op { return c.Clone(top[i]) })
	for k := n - 2; k >= 0; k-- {
		for i, term := range coefficient(k) {
			v[i] = c.Horner(c.t, v[i], x[i], term)
		}
	}
	return v
}

func (c *calculator) polynomial(x value, coefficients []float64) value {
	return c.horner(x, len(coefficients), func(k int) value { return c.number(coefficients[k]) })
}

// choose is yes where x p y holds, and no elsewhere.
func (c *calculator) choose(x value, p simd.Predicate, y, yes, no value) value {
	return c.each(func(i int) op { return c.blend(c.Compare(c.t, p, x[i], y[i]), yes[i], no[i]) })
}

// chooseBySign is yes where x has its top bit set, and no elsewhere.
func (c *calculator) chooseBySign(x, yes, no value) value {
	return c.each(func(i int) op { return c.blend(c.Signs(c.t, x[i]), yes[i], no[i]) })
}

func (c *calculator) blend(mask, yes, no op) op {
	v := c.NewVector()
	c.Blend(v, c.t, mask, yes, no)
	return v
}

// scale is x * 2**n, for whole n up to twice the largest exponent.
func (c *calculator) scale(x, n value) value {
	if c.AVX512 {
		return c.each(func(i int) op { return c.New(c.t.Opcode("SCALEF"), n[i], x[i]) })
	}
	half := c.round(simd.Down, c.mul(n, c.number(0.5)))
	for _, part := range []value{half, c.sub(n, half)} {
		x = c.mul(x, c.shiftLeft(c.add(part, c.number(c.shifter()+c.bias())), c.fractionBits()))
	}
	return x
}

// decompose writes x as m * 2**e, with m in [1, 2). For zero, infinity, negative
// numbers and NaN, e + log2(m) is log2(x) all the same.
func (c *calculator) decompose(x value) (m, e value) {
	if c.AVX512 {
		const nanIfNegative = 0b1100
		m = c.immediate(c.t.Opcode("GETMANT"), nanIfNegative, x)
		return m, c.each(func(i int) op { return c.New(c.t.Opcode("GETEXP"), x[i]) })
	}
	const boost = 64
	smallest := c.number(math.Ldexp(1, 1-int(c.bias())))
	normal := c.choose(x, simd.Less, smallest, c.mul(x, c.number(1<<boost)), x)
	offset := c.choose(x, simd.Less, smallest, c.number(c.shifter()+c.bias()+boost), c.number(c.shifter()+c.bias()))
	e = c.sub(c.or(c.shift(simd.ShiftRight, normal, c.fractionBits()), c.number(c.shifter())), offset)
	m = c.or(c.and(normal, c.bits(1<<c.fractionBits()-1)), c.number(1))
	e = c.choose(x, simd.Less, c.number(math.Inf(1)), e, x)
	zero := c.number(0)
	e = c.choose(x, simd.Less, zero, c.number(math.NaN()), e)
	return m, c.choose(x, simd.Equal, zero, c.number(math.Inf(-1)), e)
}

// entries is the length of a table that one instruction looks up. It has as many bytes as a strip has elements.
func (c *calculator) entries() int { return c.strip / c.t.Size }

// laneIndex turns integers that are held in low bits into the operand of lookUp.
func (c *calculator) laneIndex(shifted value) value {
	switch size := uint64(c.t.Size); {
	case c.NEON: // It goes by bytes: i becomes size*i in each of its lane's, plus their places.
		first := c.Elements(1, c.Bytes, func(i int) uint64 { return uint64(i) / size * size })
		starts := c.and(c.shiftLeft(shifted, bits.TrailingZeros64(size)), c.bits(uint64(c.strip-1)))
		order := c.Clone(first)
		return c.or(c.each(func(i int) op { return c.New(c.t.Arm("tbl"), starts[i], order) }), c.bits(0x0706050403020100))
	case c.AVX2 && size == 8: // It permutes only 4-byte lanes by index: i becomes the pair 2i, 2i+1.
		return c.or(c.immediate("VPSHUFD", 0b10_10_00_00, c.shiftLeft(shifted, 1)), c.bits(1<<32))
	}
	return shifted
}

func (c *calculator) lookUp(table []float64, index value) value {
	at := c.Elements(c.t.Size, len(table), func(i int) uint64 { return c.t.Bits(table[i]) })
	if c.NEON {
		return c.LookUpBytes(at, index)
	}
	entries := c.Clone(at)
	return c.each(func(i int) op { return c.New(c.pick("VPERMPS", c.t.Opcode("PERM")), entries, index[i]) })
}
