package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// mirrorKernel turns whole vectors of float64s into exact keys, or back.
func mirrorKernel(e *emit.Emitter) {
	from, to, left := reg.RSI, reg.RBX, reg.RCX
	before, after, zero, bits, flips := e.V(0), e.V(1), e.V(2), e.V(3), e.V(4)
	e.Kernel("mirror"+e.Suffix(), "mirrorRun")
	e.MOVQ(e.Arg("from"), from)
	e.MOVQ(e.Arg("to"), to)
	e.MOVQ(e.Arg("count"), left)
	e.VPBROADCASTQ(e.Arg("before"), before)
	e.VPBROADCASTQ(e.Arg("after"), after)
	e.Zero(2)
	e.Repeat(left, e.Lanes(), func() {
		e.PREFETCHT0(emit.At(from, prefetchDistance))
		e.VPADDQ(emit.At(from, 0), before, bits)
		if e.AVX512() {
			e.VPSRAQ(emit.Int(63), bits, flips)
		} else {
			e.VPCMPGTQ(bits, zero, flips)
		}
		e.VPSRLQ(emit.Int(1), flips, flips)
		e.VXORPS(flips, bits, bits)
		e.VPADDQ(after, bits, bits)
		e.VMOVUPS(bits, emit.At(to, 0))
		e.ADDQ(emit.Int(e.Width), from)
		e.ADDQ(emit.Int(e.Width), to)
	})
	e.Return()
}
