package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// turnKernel turns and scales whole vectors of pairs. Heads are short, so AVX2 serves AVX-512 too.
func turnKernel(e simd.Typed) {
	a, b, cos, sin, product, result := e.Register(0), e.Register(1), e.Register(2), e.Register(3), e.Register(4), e.Register(5)
	angles := reg.RBX
	e.Kernel("turn", "turnRun")
	e.Fetch(x, "x")
	e.Fetch(angles, "turn")
	e.Fetch(out, "to")
	e.Fetch(apart, "pairs")
	e.Assign(count, apart)
	scale := e.Factor(e.Register(6), e.T, e.Arg("scale"))
	turned := func(along, across op, o simd.Operation) op {
		e.Do(result, o, e.Do(result, simd.Mul, along, cos), e.Do(product, simd.Mul, across, sin))
		return e.Do(result, simd.Mul, result, scale)
	}
	e.CountDown(count, e.Width(), func() {
		e.Copy(a, simd.At(x, 0))
		e.Copy(b, simd.At(x, 0).Idx(apart, 4))
		e.Copy(cos, simd.At(angles, 0))
		e.Copy(sin, simd.At(angles, 0).Idx(apart, 4))
		e.Copy(simd.At(out, 0), turned(a, b, simd.Sub))
		e.Copy(simd.At(out, 0).Idx(apart, 4), turned(b, a, simd.Add))
		for _, pointer := range []reg.Register{x, angles, out} {
			e.Advance(pointer, e.Bytes)
		}
	})
	e.Return()
}
