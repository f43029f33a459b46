package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

const (
	blockDepth = 64
	// A block of x has its values, its scale and its offset.
	scaleAt, offsetAt, quantizedBytes = blockDepth, blockDepth + 4, blockDepth + 8
)

// quantizedConstant is the weights' bias under NEON. AVX2 adds pairs by multiplying them with ones.
func quantizedConstant(t simd.Target) uint64 {
	if t.NEON {
		return 0x80808080
	}
	return 0x00010001
}

// quantizedBlock adds one block's products as integers, and then scales the sums.
func (p product) quantizedBlock() {
	const fours = 2
	p.eachRegister(func(row, _ int, sum op) {
		if p.AVX512 {
			p.Fill(sum, simd.Int32, p.inRow(row, offsetAt))
		} else {
			p.Zero(sum)
		}
	})
	p.Assign(count, simd.Imm(blockDepth))
	p.Decrease(left, count)
	p.CountDown(count, 4*fours, func() {
		for i := range fours {
			if p.prefetch(); p.AVX2 {
				p.signedFours(i)
			} else {
				p.dottedFours(i)
			}
		}
		p.advance(fours*simd.Line, 4*fours)
	})
	p.prefetch()
	var scale op
	p.eachRegister(func(row, column int, sum op) {
		if column == 0 {
			scale = p.Factor(p.factor(), p.T, p.inRow(row, 0))
		}
		scales, part := p.weightsOf(column)
		p.Set(p.Pick("VCVTDQ2PS", p.T, "scvtf"), sum, sum)
		p.Do(sum, simd.Mul, sum, scales.Offset(part*p.Bytes))
		p.Do(sum, simd.Mul, sum, scale)
	})
	p.advance(simd.Line, quantizedBytes-scaleAt)
}

// dottedFours adds the products of the ith four elements of each row, by an instruction that sums four.
// That of VNNI takes the weights with their bias, and NEON's without.
func (p product) dottedFours(i int) {
	p.step(i, simd.Int32, func(p product, from operand.Mem, i, part int, to op) {
		if from = from.Offset(i*simd.Line + part*p.Bytes); p.NEON {
			p.Do(to, simd.Xor, p.constant(), from)
		} else {
			p.Copy(to, from)
		}
	}, func(sum, factor, weights op) { p.Emit(p.Pick("VPDPBUSD", simd.Int32, "sdot"), factor, weights, sum) })
}

// signedFours does so with AVX2, whose sums of pairs would overflow with the bias. It moves the weights' signs to x.
func (p product) signedFours(i int) {
	signed, magnitudes, products := p.widened(0), p.widened(1), p.factor()
	for column := range p.columns() {
		from, part := p.weightsOf(column)
		p.Update(p.Fill(signed, simd.Int32, p.Arg("biases")), simd.Xor, simd.Int32, from.Offset(i*simd.Line+part*p.Bytes))
		p.Set("VPABSB", signed, magnitudes)
		for row := range p.rows {
			p.Fill(products, simd.Int32, p.inRow(row, 4*i))
			p.Set("VPSIGNB", signed, products, products)
			p.Set("VPMADDUBSW", products, magnitudes, products)
			p.Set("VPMADDWD", p.constant(), products, products)
			p.Update(p.sum(row, column), simd.Add, simd.Int32, products)
		}
	}
}

// quantizeKernel rounds blocks of float32s to bytes, with the scale that makes the largest 127.
func quantizeKernel(e simd.Typed) {
	value, scale, inverse, total := e.Register(0), e.Register(1), e.Register(2), e.Register(3)
	e.Kernel("quantize", "quantizeRun")
	magnitude, most := e.SplatInto(e.Register(4), e.T, math.MaxInt32), e.SplatInto(e.Register(5), e.T, e.T.Bits(math.MaxInt8))
	one, finite := e.SplatInto(e.Register(6), e.T, e.T.Bits(1)), e.SplatInto(e.Register(7), e.T, e.T.Bits(math.MaxFloat32))
	e.Fetch(x, "from")
	e.Fetch(out, "to")
	e.Fetch(count, "blocks")
	e.CountDown(count, 1, func() {
		e.Zero(scale)
		for k := 0; k < blockDepth; k += e.Width() {
			e.Update(scale, simd.Max, simd.Uint32, e.Do(value, simd.And, magnitude, simd.At(x, 4*k)))
		}
		e.AcrossLanes(scale, simd.Max, simd.Uint32, value)
		e.Do(scale, simd.Div, scale, most)
		e.Do(inverse, simd.Min, e.Do(inverse, simd.Div, one, scale), finite)
		e.WriteFirst(simd.At(out, scaleAt), e.T, scale)
		e.Zero(total)
		for k := 0; k < blockDepth; k += e.Width() {
			e.Update(total, simd.Sub, simd.Int32, toInteger(e, e.Do(value, simd.Mul, inverse, simd.At(x, 4*k))))
			writeBytes(e, simd.At(out, k), value, scale)
		}
		e.AcrossLanes(total, simd.Add, simd.Int32, value)
		e.WriteFirst(simd.At(out, offsetAt), e.T, e.Update(total, simd.ShiftLeft, simd.Int32, simd.Imm(7)))
		e.Advance(x, 4*blockDepth)
		e.Advance(out, quantizedBytes)
	})
	e.Return()
}

// toInteger rounds to the nearest, in place.
func toInteger(e simd.Typed, v op) op {
	e.Set(e.Pick("VCVTPS2DQ", e.T, "fcvtns"), v, v)
	return v
}

// writeBytes stores a byte for each lane of v, and overwrites both registers.
func writeBytes(e simd.Typed, to operand.Mem, v, spare op) {
	switch low := simd.Low(v, 16); {
	case e.AVX512:
		e.Set("VPMOVSDB", v, to)
	case e.AVX2:
		e.Set("VEXTRACTI128", simd.Imm(1), v, simd.Low(spare, 16))
		e.Set("VPACKSSDW", simd.Low(spare, 16), low, low)
		e.Set("VPACKSSWB", low, low, low)
		e.Set("VMOVQ", low, to)
	default:
		e.Alternate(v, simd.Uint8, 0, v, v)
		e.WriteFirst(to, e.T, e.Alternate(v, simd.Uint8, 0, v, v))
	}
}
