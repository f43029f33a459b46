package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// mirrorKernel turns whole vectors of floats into exact keys, or back.
func mirrorKernel(e simd.Typed) {
	from, to, left := reg.RSI, reg.RBX, reg.RCX
	before, after, zero, bits, flips := e.Register(0), e.Register(1), e.Register(2), e.Register(3), e.Register(4)
	e.SizedKernel("mirror", "mirrorRun")
	e.Fetch(from, "from")
	e.Fetch(to, "to")
	e.Fetch(left, "count")
	e.Fill(before, e.T, e.Arg("before"))
	e.Fill(after, e.T, e.Arg("after"))
	e.Zero(zero)
	e.CountDown(left, e.Width(), func() {
		e.PrefetchStream(simd.Near, simd.At(from, prefetchDistance))
		if e.Do(bits, simd.Add, before, simd.At(from, 0)); e.AVX2 {
			greater(e, zero, bits, flips)
		} else {
			e.Do(flips, simd.ShiftRight, bits, simd.Imm(8*e.T.Size-1))
		}
		e.Update(bits, simd.Xor, simd.Float32, e.Update(flips, simd.ShiftRight, e.T.As("uint"), simd.Imm(1)))
		e.Copy(simd.At(to, 0), e.Do(bits, simd.Add, bits, after))
		e.Advance(from, e.Bytes)
		e.Advance(to, e.Bytes)
	})
	e.Return()
}
