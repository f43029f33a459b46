package main

import (
	"math"
	"math/big"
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

func (c *calculator) bits(bits uint64) value { return c.repeated(c.Splat(c.t, bits)) }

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
		return c.New("VMOVUPS", c.current([]string{"state_x", "state_y", "state_result"}[k], i))
	})
}

func (c *calculator) current(field string, i int) operand.Mem {
	return simd.Field(reg.RDI, field).Offset(i*c.Bytes).Idx(reg.RCX, 1)
}

func (c *calculator) apply(operation string, x, y value) value {
	return c.each(func(i int) op { return c.New(c.t.Opcode(operation), y[i], x[i]) })
}

func (c *calculator) immediate(opcode string, n int, x value) value {
	return c.each(func(i int) op { return c.New(opcode, simd.Imm(n), x[i]) })
}

func (c *calculator) add(x, y value) value { return c.apply("ADD", x, y) }
func (c *calculator) sub(x, y value) value { return c.apply("SUB", x, y) }
func (c *calculator) mul(x, y value) value { return c.apply("MUL", x, y) }
func (c *calculator) div(x, y value) value { return c.apply("DIV", x, y) }
func (c *calculator) and(x, y value) value { return c.apply("AND", x, y) }
func (c *calculator) or(x, y value) value  { return c.apply("OR", x, y) }
func (c *calculator) xor(x, y value) value { return c.apply("XOR", x, y) }

func (c *calculator) abs(x value) value  { return c.and(x, c.bits(c.t.SignBit()-1)) }
func (c *calculator) sign(x value) value { return c.and(x, c.bits(c.t.SignBit())) }

// atMost and atLeast keep NaN.
func (c *calculator) atMost(limit float64, x value) value  { return c.apply("MIN", c.number(limit), x) }
func (c *calculator) atLeast(limit float64, x value) value { return c.apply("MAX", c.number(limit), x) }

func (c *calculator) round(mode int, x value) value { return c.immediate(c.rounding(c.t), mode, x) }

func (c *calculator) shiftLeft(x value, n int) value { return c.immediate("VPSLL"+c.t.Letter(), n, x) }

// bitAsSign moves a bit to the top, with the lower ones behind it.
func (c *calculator) bitAsSign(x value, bit int) value { return c.shiftLeft(x, 8*c.t.Size-1-bit) }

func (c *calculator) fused(operation string, x, y, z value) value {
	return c.each(func(i int) op {
		v := c.New("VMOVAPS", z[i])
		c.Emit(c.t.Opcode(operation+"231"), x[i], y[i], v)
		return v
	})
}

// fma is x*y + z, fms is x*y - z and fnma is z - x*y, each rounded once.
func (c *calculator) fma(x, y, z value) value  { return c.fused("FMADD", x, y, z) }
func (c *calculator) fms(x, y, z value) value  { return c.fused("FMSUB", x, y, z) }
func (c *calculator) fnma(x, y, z value) value { return c.fused("FNMADD", x, y, z) }

// horner evaluates a polynomial with n coefficients, of which 0 is the constant term.
func (c *calculator) horner(x value, n int, coefficient func(k int) value) value {
	top := coefficient(n - 1)
	v := c.each(func(i int) op { return c.New("VMOVAPS", top[i]) })
	for k := n - 2; k >= 0; k-- {
		for i, term := range coefficient(k) {
			c.Emit(c.t.Opcode("FMADD213"), term, x[i], v[i])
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
	return c.each(func(i int) op {
		mask := x[i]
		if c.Wide {
			mask = c.NewMask()
			c.Set("VPMOV"+c.t.Letter()+"2M", x[i], mask)
		}
		return c.blend(mask, yes[i], no[i])
	})
}

func (c *calculator) blend(mask, yes, no op) op {
	v := c.NewVector()
	c.Blend(v, c.t, mask, yes, no)
	return v
}

// scale is x * 2**n, for whole n up to twice the largest exponent.
func (c *calculator) scale(x, n value) value {
	if c.Wide {
		return c.apply("SCALEF", x, n)
	}
	half := c.round(roundDown, c.mul(n, c.number(0.5)))
	for _, part := range []value{half, c.sub(n, half)} {
		x = c.mul(x, c.shiftLeft(c.add(part, c.number(c.shifter()+c.bias())), c.fractionBits()))
	}
	return x
}

// decompose writes x as m * 2**e, with m in [1, 2). For zero, infinity, negative
// numbers and NaN, e + log2(m) is log2(x) all the same.
func (c *calculator) decompose(x value) (m, e value) {
	if c.Wide {
		const nanIfNegative = 0b1100
		m = c.immediate(c.t.Opcode("GETMANT"), nanIfNegative, x)
		return m, c.each(func(i int) op { return c.New(c.t.Opcode("GETEXP"), x[i]) })
	}
	const boost = 64
	smallest := c.number(math.Ldexp(1, 1-int(c.bias())))
	normal := c.choose(x, simd.Less, smallest, c.mul(x, c.number(1<<boost)), x)
	offset := c.choose(x, simd.Less, smallest, c.number(c.shifter()+c.bias()+boost), c.number(c.shifter()+c.bias()))
	e = c.sub(c.or(c.immediate("VPSRL"+c.t.Letter(), c.fractionBits(), normal), c.number(c.shifter())), offset)
	m = c.or(c.and(normal, c.bits(1<<c.fractionBits()-1)), c.number(1))
	e = c.choose(x, simd.Less, c.number(math.Inf(1)), e, x)
	zero := c.number(0)
	e = c.choose(x, simd.Less, zero, c.number(math.NaN()), e)
	return m, c.choose(x, simd.Equal, zero, c.number(math.Inf(-1)), e)
}

// laneIndex turns integers that are held in low bits into the operand of lookUp.
func (c *calculator) laneIndex(shifted value) value {
	if c.Wide || c.t.Size == 4 {
		return shifted
	}
	// AVX2 can permute only 4-byte lanes by index: i becomes the pair 2i, 2i+1.
	return c.or(c.immediate("VPSHUFD", 0b10_10_00_00, c.shiftLeft(shifted, 1)), c.bits(1<<32))
}

// lookUp indexes a table that has an entry for each lane.
func (c *calculator) lookUp(table []float64, index value) value {
	words := make([]uint64, c.Bytes/8)
	for i, v := range table {
		words[i*c.t.Size/8] |= c.t.Bits(v) << (i * c.t.Size % 8 * 8)
	}
	entries := c.InRegister(c.Data(words...))
	return c.each(func(i int) op { return c.New(c.pick("VPERMPS", c.t.Opcode("PERM")), entries, index[i]) })
}
