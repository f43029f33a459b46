package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// mirrorKernel turns whole vectors of floats into exact keys, or back.
func mirrorKernel(e *emit.Emitter) {
	from, to, left := reg.RSI, reg.RBX, reg.RCX
	before, after, zero, bits, flips := e.V(0), e.V(1), e.V(2), e.V(3), e.V(4)
	add := emit.ByType(e, e.VPADDD, e.VPADDQ)
	e.Kernel("mirror"+e.Suffix(), "mirrorRun")
	e.MOVQ(e.Arg("from"), from)
	e.MOVQ(e.Arg("to"), to)
	e.MOVQ(e.Arg("count"), left)
	broadcast(e, e.Arg("before"), before)
	broadcast(e, e.Arg("after"), after)
	e.Zero(2)
	e.Repeat(left, e.Lanes(), func() {
		e.PREFETCHT0(emit.At(from, prefetchDistance))
		add(emit.At(from, 0), before, bits)
		if e.AVX512() {
			emit.ByType(e, e.VPSRAD, e.VPSRAQ)(emit.Int(8*e.Size-1), bits, flips)
		} else {
			greater(e, zero, bits, flips)
		}
		emit.ByType(e, e.VPSRLD, e.VPSRLQ)(emit.Int(1), flips, flips)
		e.VXORPS(flips, bits, bits)
		add(after, bits, bits)
		e.VMOVUPS(bits, emit.At(to, 0))
		e.ADDQ(emit.Int(e.Width), from)
		e.ADDQ(emit.Int(e.Width), to)
	})
	e.Return()
}
