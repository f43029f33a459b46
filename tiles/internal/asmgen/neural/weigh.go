package main

import (
	"math"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// weighKernel finds the greatest score, and replaces each by the exponential of its distance from that.
func weighKernel(e simd.Typed) {
	value, power, other, greatest, sum := e.Register(0), e.Register(1), e.Register(2), e.Register(4), e.Register(5)
	e.Kernel("weigh", "weighRun")
	held := func(v float64) op { return e.Splat(e.T, e.T.Bits(v)) }
	each := func(vectors int, body func()) {
		e.Fetch(x, "scores")
		e.Fetch(count, "count")
		e.Repeat(count, e.Width()*vectors, func() {
			body()
			e.Advance(x, e.Bytes*vectors)
		})
	}
	raise := func(v, to op) { e.Do(v, simd.Max, v, to) }

	e.Copy(other, e.Fill(greatest, e.T, e.Arg("greatest")))
	each(2, func() {
		raise(greatest, simd.At(x, 0))
		raise(other, simd.At(x, e.Bytes))
	})
	e.CountDown(count, e.Width(), func() { raise(greatest, simd.At(x, 0)) })
	raise(greatest, other)
	e.AcrossLanes(greatest, simd.Max, e.T, value)
	e.WriteFirst(e.Arg("greatest"), e.T, greatest)

	const ln2High = 0.693359375 // few enough bits that its multiples are exact
	log2e, high, low := held(math.Log2E), held(ln2High), held(math.Ln2-ln2High)
	series := []op{held(1. / 720), held(1. / 120), held(1. / 24), held(1. / 6), held(1. / 2), held(1)}
	series = append(series, series[len(series)-1])
	least := e.Broadcast(e.T, e.Arg("least"))
	e.Zero(sum)
	each(1, func() {
		e.Copy(value, simd.At(x, 0))
		e.Do(value, simd.Sub, value, greatest)
		e.Do(power, simd.Mul, value, log2e)
		kept := e.Compare(e.T, simd.NotLess, value, least)
		e.Round(power, e.T, simd.Nearest, power)
		e.Do(value, simd.MulSub, power, high)
		e.Do(value, simd.MulSub, power, low)
		result := e.Clone(series[0])
		for _, coefficient := range series[1:] {
			result = e.Horner(e.T, result, value, coefficient)
		}
		if e.AVX512 {
			e.Set("VSCALEFPS.Z", power, result, kept, result)
		} else {
			e.Update(result, simd.Add, simd.Int32, e.Update(toInteger(e, power), simd.ShiftLeft, simd.Int32, simd.Imm(23)))
			e.Do(result, simd.And, result, kept)
		}
		e.Copy(simd.At(x, 0), result)
		e.Do(sum, simd.Add, sum, result)
	})
	e.AcrossLanes(sum, simd.Add, e.T, value)
	e.WriteFirst(e.Arg("sum"), e.T, sum)
	e.Return()
}
