package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// acrossLanes leaves in every lane of v the combination of them all.
func acrossLanes(e *emit.Emitter, v, spare reg.Register, combine func(...operand.Op)) {
	if e.AVX512() {
		e.VSHUFF32X4(operand.U8(0x4e), v, v, spare)
		combine(spare, v, v)
		e.VSHUFF32X4(operand.U8(0xb1), v, v, spare)
	} else {
		e.VPERM2F128(operand.U8(1), v, v, spare)
	}
	combine(spare, v, v)
	for _, order := range []operand.U8{0x4e, 0xb1} {
		e.VPERMILPS(order, v, spare)
		combine(spare, v, v)
	}
}

// weighKernel finds the greatest score, and replaces each by the exponential of its distance from that.
func weighKernel(e *emit.Emitter) {
	const notLess = operand.U8(5)
	value, power, result, kept, greatest, sum := e.V(0), e.V(1), e.V(2), e.V(3), e.V(4), e.V(5)
	e.Kernel("weighScores"+level(e), "weighRun")
	free := 6
	held := func(v float64) reg.Register {
		fill(e, math.Float32bits(float32(v)), e.V(free))
		free++
		return e.V(free - 1)
	}
	each := func(vectors int, body func()) {
		e.MOVQ(e.Arg("scores"), x)
		e.MOVQ(e.Arg("count"), count)
		e.Repeat(count, e.Lanes()*vectors, func() {
			body()
			e.ADDQ(emit.Int(e.Width*vectors), x)
		})
	}

	e.VBROADCASTSS(e.Arg("greatest"), greatest)
	e.VMOVAPS(greatest, result)
	each(2, func() {
		e.VMAXPS(emit.At(x, 0), greatest, greatest)
		e.VMAXPS(emit.At(x, e.Width), result, result)
	})
	e.Repeat(count, e.Lanes(), func() { e.VMAXPS(emit.At(x, 0), greatest, greatest) })
	e.VMAXPS(result, greatest, greatest)
	acrossLanes(e, greatest, value, e.VMAXPS)
	e.VMOVSS(emit.X(4), e.Arg("greatest"))

	const ln2High = 0.693359375 // few enough bits that its multiples are exact
	log2e, high, low := held(math.Log2E), held(ln2High), held(math.Ln2-ln2High)
	series := []reg.Register{held(1. / 720), held(1. / 120), held(1. / 24), held(1. / 6), held(1. / 2), held(1)}
	series = append(series, series[len(series)-1])
	least := e.V(free)
	e.VBROADCASTSS(e.Arg("least"), least)
	e.Zero(5)
	each(1, func() {
		e.VMOVUPS(emit.At(x, 0), value)
		e.Sub(value, greatest, value)
		e.VMULPS(log2e, value, power)
		if e.AVX512() {
			e.VCMPPS(notLess, least, value, reg.K1)
			e.VRNDSCALEPS(operand.U8(0), power, power)
		} else {
			e.VCMPPS(notLess, least, value, kept)
			e.VROUNDPS(operand.U8(0), power, power)
		}
		e.VFNMADD231PS(high, power, value)
		e.VFNMADD231PS(low, power, value)
		e.VMOVAPS(series[0], result)
		for _, coefficient := range series[1:] {
			e.VFMADD213PS(coefficient, value, result)
		}
		if e.AVX512() {
			e.VSCALEFPS_Z(power, result, reg.K1, result)
		} else {
			e.VCVTPS2DQ(power, power)
			e.VPSLLD(operand.U8(23), power, power)
			e.VPADDD(power, result, result)
			e.VANDPS(kept, result, result)
		}
		e.VMOVUPS(result, emit.At(x, 0))
		e.Add(sum, result, sum)
	})
	acrossLanes(e, sum, value, e.VADDPS)
	e.VMOVSS(emit.X(5), e.Arg("sum"))
	e.Return()
}
