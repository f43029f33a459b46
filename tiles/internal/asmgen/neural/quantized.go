package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

const (
	blockDepth = 64
	// A block of x has its values, its scale and its offset.
	scaleAt, offsetAt, quantizedBytes = blockDepth, blockDepth + 4, blockDepth + 8
)

// quantizedBlock adds one block's products as integers, and then scales the sums.
func (p product) quantizedBlock() {
	const fours = 2
	e := p.Emitter
	p.eachRegister(func(row, _ int, sum reg.Register) {
		if e.AVX512() {
			p.VPBROADCASTD(inRow(row, offsetAt), sum)
		} else {
			p.VPXOR(sum, sum, sum)
		}
	})
	p.MOVQ(operand.U32(blockDepth), count)
	p.SUBQ(count, left)
	p.Repeat(count, 4*fours, func() {
		for i := range fours {
			if p.prefetch(); e.AVX512() {
				p.biasedFours(i)
			} else {
				p.signedFours(i)
			}
		}
		p.advance(fours*emit.Line, 4*fours)
	})
	p.prefetch()
	p.eachRegister(func(row, column int, sum reg.Register) {
		if column == 0 {
			p.VBROADCASTSS(inRow(row, 0), factor(e))
		}
		scales, part := p.weightsOf(column)
		p.VCVTDQ2PS(sum, sum)
		p.VMULPS(scales.Offset(part*e.Width), sum, sum)
		p.VMULPS(factor(e), sum, sum)
	})
	p.advance(emit.Line, quantizedBytes-scaleAt)
}

func (p product) eachRegister(visit func(row, column int, sum reg.Register)) {
	for row := range p.rows {
		for column := range p.columns() {
			visit(row, column, p.sum(row, column))
		}
	}
}

// biasedFours adds the products of the ith four elements of each row, with VNNI.
func (p product) biasedFours(i int) {
	e := p.Emitter
	for column := range p.columns() {
		p.VMOVDQU32(inStream(weights, column).Offset(i*emit.Line), p.V(sumCount(e)+column))
	}
	p.eachRegister(func(row, column int, sum reg.Register) {
		if column == 0 {
			p.VPBROADCASTD(inRow(row, 4*i), factor(e))
		}
		p.VPDPBUSD(factor(e), p.V(sumCount(e)+column), sum)
	})
}

// signedFours does so with AVX2, whose sums of pairs would overflow with the bias. It moves the weights' signs to x.
func (p product) signedFours(i int) {
	e := p.Emitter
	signed, magnitudes, products := p.V(sumCount(e)), p.V(sumCount(e)+1), factor(e)
	for column := range p.columns() {
		from, part := p.weightsOf(column)
		p.VPBROADCASTD(p.Arg("biases"), signed)
		p.VPXOR(from.Offset(i*emit.Line+part*e.Width), signed, signed)
		p.VPABSB(signed, magnitudes)
		for row := range p.rows {
			p.VPBROADCASTD(inRow(row, 4*i), products)
			p.VPSIGNB(signed, products, products)
			p.VPMADDUBSW(products, magnitudes, products)
			p.VPMADDWD(constant(e), products, products)
			p.VPADDD(products, p.sum(row, column), p.sum(row, column))
		}
	}
}

// quantizeKernel rounds blocks of float32s to bytes, with the scale that makes the largest 127.
func quantizeKernel(e *emit.Emitter) {
	value, scale, inverse, total := e.V(0), e.V(1), e.V(2), e.V(3)
	magnitude, most, one, finite := e.V(4), e.V(5), e.V(6), e.V(7)
	e.Kernel("quantizeBlocks"+level(e), "quantizeRun")
	fill(e, math.MaxInt32, magnitude)
	fill(e, math.Float32bits(math.MaxInt8), most)
	fill(e, math.Float32bits(1), one)
	fill(e, math.Float32bits(math.MaxFloat32), finite)
	e.MOVQ(e.Arg("from"), x)
	e.MOVQ(e.Arg("to"), out)
	e.MOVQ(e.Arg("blocks"), count)
	e.Repeat(count, 1, func() {
		e.Zero(1)
		for k := 0; k < blockDepth; k += e.Lanes() {
			e.VANDPS(emit.At(x, 4*k), magnitude, value)
			e.VPMAXUD(value, scale, scale)
		}
		acrossLanes(e, scale, value, e.VPMAXUD)
		e.VDIVPS(most, scale, scale)
		e.VDIVPS(scale, one, inverse)
		e.VMINPS(finite, inverse, inverse)
		e.VMOVSS(emit.X(1), emit.At(out, scaleAt))
		e.Zero(3)
		for k := 0; k < blockDepth; k += e.Lanes() {
			e.VMULPS(emit.At(x, 4*k), inverse, value)
			e.VCVTPS2DQ(value, value)
			if e.VPSUBD(value, total, total); e.AVX512() {
				e.VPMOVSDB(value, emit.At(out, k))
				continue
			}
			e.VEXTRACTI128(operand.U8(1), value, emit.X(1))
			e.VPACKSSDW(emit.X(1), emit.X(0), emit.X(0))
			e.VPACKSSWB(emit.X(0), emit.X(0), emit.X(0))
			e.VMOVQ(emit.X(0), emit.At(out, k))
		}
		acrossLanes(e, total, value, e.VPADDD)
		e.VPSLLD(operand.U8(7), total, total)
		e.VMOVSS(emit.X(3), emit.At(out, offsetAt))
		e.ADDQ(emit.Int(4*blockDepth), x)
		e.ADDQ(emit.Int(quantizedBytes), out)
	})
	e.Return()
}
