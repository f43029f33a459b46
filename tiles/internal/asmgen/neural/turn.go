package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// turnKernel turns and scales whole vectors of pairs. Heads are short, so AVX2 serves both levels.
func turnKernel(e *emit.Emitter) {
	a, b, cos, sin, product, result, scale := e.V(0), e.V(1), e.V(2), e.V(3), e.V(4), e.V(5), e.V(6)
	angles := reg.RBX
	e.Kernel("turnPairs", "turnRun")
	e.MOVQ(e.Arg("x"), x)
	e.MOVQ(e.Arg("turn"), angles)
	e.MOVQ(e.Arg("to"), out)
	e.MOVQ(e.Arg("pairs"), apart)
	e.MOVQ(apart, count)
	e.VBROADCASTSS(e.Arg("scale"), scale)
	e.Repeat(count, e.Lanes(), func() {
		e.VMOVUPS(emit.At(x, 0), a)
		e.VMOVUPS(emit.At(x, 0).Idx(apart, 4), b)
		e.VMOVUPS(emit.At(angles, 0), cos)
		e.VMOVUPS(emit.At(angles, 0).Idx(apart, 4), sin)
		e.VMULPS(cos, a, result)
		e.VMULPS(sin, b, product)
		e.Sub(result, product, result)
		e.VMULPS(scale, result, result)
		e.VMOVUPS(result, emit.At(out, 0))
		e.VMULPS(cos, b, result)
		e.VMULPS(sin, a, product)
		e.Add(result, product, result)
		e.VMULPS(scale, result, result)
		e.VMOVUPS(result, emit.At(out, 0).Idx(apart, 4))
		for _, pointer := range []reg.Register{x, angles, out} {
			e.ADDQ(emit.Int(e.Width), pointer)
		}
	})
	e.Return()
}
