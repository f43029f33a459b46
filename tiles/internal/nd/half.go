package nd

import "math"

// Half is the bits of an IEEE 754 binary16 number.
type Half uint16

// Float32 widens h, which is exact.
func (h Half) Float32() float32 {
	sign := uint32(h&0x8000) << 16
	exponent, fraction := uint32(h>>10&0x1f), uint32(h&0x3ff)
	switch exponent {
	case 0:
		return math.Float32frombits(sign | math.Float32bits(float32(fraction)*0x1p-24))
	case 0x1f:
		return math.Float32frombits(sign | 0x7f800000 | fraction<<13)
	}
	return math.Float32frombits(sign | (exponent+112)<<23 | fraction<<13)
}

// HalfOf rounds v to the nearest binary16 number, with ties to even.
func HalfOf(v float64) Half {
	sign := Half(math.Float64bits(v)>>48) & 0x8000
	size := math.Abs(v)
	switch {
	case math.IsNaN(v):
		return sign | 0x7e00
	case size >= 65520:
		return sign | 0x7c00
	case size < 0x1p-14:
		return sign | Half(math.RoundToEven(size*0x1p24))
	}
	// A carry out of the fraction raises the exponent, as it should.
	bits := math.Float64bits(size)
	bits += 1<<41 - 1 + bits>>42&1
	return sign | Half(bits>>42-(1023-15)<<10)
}
