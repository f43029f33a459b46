package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// squaresKernel keeps four sums, which is quicker and more accurate than one.
func squaresKernel(e simd.Typed) {
	sums, value := []op{e.Register(0), e.Register(1), e.Register(2), e.Register(3)}, e.Register(4)
	e.Kernel("squares", "squaresRun")
	e.Fetch(x, "x")
	e.Fetch(count, "count")
	for _, sum := range sums {
		e.Zero(sum)
	}
	for _, vectors := range []int{len(sums), 1} {
		e.Repeat(count, vectors*e.Width(), func() {
			for i, sum := range sums[:vectors] {
				e.Copy(value, simd.At(x, i*e.Bytes))
				e.Do(sum, simd.MulAdd, value, value)
			}
			e.Advance(x, vectors*e.Bytes)
		})
	}
	e.Do(sums[0], simd.Add, e.Do(sums[0], simd.Add, sums[0], sums[1]), e.Do(sums[2], simd.Add, sums[2], sums[3]))
	e.AcrossLanes(sums[0], simd.Add, e.T, value)
	e.WriteFirst(e.Arg("sum"), e.T, sums[0])
	e.Assign(e.Arg("count"), count)
	e.Return()
}

func scaleKernel(e simd.Typed) {
	value := e.Register(0)
	e.Kernel("scale", "scaleRun")
	e.Fetch(x, "x")
	e.Fetch(weights, "weights")
	e.Fetch(out, "to")
	e.Fetch(count, "count")
	factor := e.Fill(e.Register(1), e.T, e.Arg("factor"))
	each := func(weighted bool) func() {
		return func() {
			e.Repeat(count, e.Width(), func() {
				if e.Do(value, simd.Mul, factor, simd.At(x, 0)); weighted {
					e.Do(value, simd.Mul, value, simd.At(weights, 0))
				}
				e.Copy(simd.At(out, 0), value)
				for _, pointer := range []reg.Register{x, weights, out} {
					e.Advance(pointer, e.Bytes)
				}
			})
		}
	}
	e.Either(weights, 0, each(false), each(true))
	e.Assign(e.Arg("count"), count)
	e.Return()
}
