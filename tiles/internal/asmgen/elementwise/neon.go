package main

import (
	"math"
	"math/bits"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// Here is what NEON does by other means than x86.

// neonShift limits the count, since the instruction reads only its low byte. A negative one shifts to the right.
func (m *machine) neonShift(t simd.Type, right bool, x, y op) {
	count := m.Splat(t, uint64(8*t.Size))
	m.Extreme(count, simd.Min, t.As("uint"), false, y)
	if right {
		m.Set(t.Arm("neg"), count, count)
	}
	m.Set(t.Arm(map[string]string{"int": "sshl", "uint": "ushl"}[t.Kind]), x, count, x)
}

// neonMultiply makes a 64-bit product of the two crossed products of halves, and that of the low halves.
func (m *machine) neonMultiply(x, y op) {
	t := simd.Uint32
	crossed := m.New(t.Arm("uaddlp"), m.Of(simd.Mul, t, x, m.New(t.Arm("rev64"), y)))
	lowX, lowY := m.New(t.Arm("xtn"), x), m.New(t.Arm("xtn"), y)
	m.Into(x, simd.ShiftLeft, simd.Uint64, crossed, simd.Imm(32))
	m.Emit(t.Arm("umlal"), lowX, lowY, x)
}

// neonMask is the failures for vector i of elements of a size, which is asked for in order.
// It doubles the mask of half the size, and keeps the latest of each size.
func (m *machine) neonMask(latest *[4]op, size, i int) op {
	level := bits.TrailingZeros(uint(size))
	if size == 1 {
		latest[0] = m.Clone(failures.Offset(i * m.Bytes))
		return latest[0]
	}
	if i%2 == 0 {
		m.neonMask(latest, size/2, i/2)
	}
	latest[level] = m.Interleave(m.NewVector(), simd.Uint8, i%2, latest[level-1], latest[level-1])
	return latest[level]
}

// neonWiden doubles the size of the accumulator's elements as often as it takes, and then changes their kind.
func (m *machine) neonWiden(from, to simd.Type) {
	name := map[string]string{"int": "sxtl", "uint": "uxtl", "float": "fcvtl"}[from.Kind]
	for t := from; t.Size < to.Size; t.Size *= 2 {
		for i, out := range slices.Backward(m.accumulator(simd.Type{Size: 2 * t.Size})) {
			m.Set(t.Arm(name+[]string{"", "2"}[i%2]), m.Register(i/2), out)
		}
	}
	switch {
	case from.Float() && !to.Float():
		m.neonTruncate(to.As("float"), to)
	case to.Float() && !from.Float():
		for _, x := range m.accumulator(to) {
			m.Set(to.Arm("scvtf"), x, x)
		}
	}
}

func (m *machine) neonCasts() {
	for _, to := range []simd.Type{simd.Float16, simd.Float32} {
		m.plain(castName(simd.Type{Kind: "float", Size: 2 * to.Size}, to), func() {
			for i, out := range m.accumulator(to) {
				m.Set(to.Arm("fcvtn"), m.Register(2*i), out)
				m.Emit(to.Arm("fcvtn2"), m.Register(2*i+1), out)
			}
		})
	}
	for _, t := range simd.Floats {
		m.convert(t.As("int"), t, t.Arm("scvtf"))
		m.convert(t.As("uint"), t, t.Arm("ucvtf"))
		m.plain(castName(t, t.As("int")), func() { m.neonTruncate(t, t.As("int")) })
	}
	m.widen(simd.Float32, simd.Int64, "")
	m.plain(castName(simd.Float64, simd.Int32), func() {
		m.neonTruncate(simd.Float64, simd.Int32)
		for i, out := range m.accumulator(simd.Int32) {
			m.Alternate(out, simd.Int32, 0, m.Register(2*i), m.Register(2*i+1))
		}
	})
}

// neonTruncate turns floats into integers of their own size. What does not fit the type to becomes
// its least value, as on x86 and in Go, where the instruction would give the nearest, or 0 for NaN.
func (m *machine) neonTruncate(from, to simd.Type) {
	limit := math.Ldexp(1, 8*to.Size-1)
	above, least := m.Splat(from, from.Bits(limit)), m.Splat(from, from.Bits(-limit))
	for _, x := range m.accumulator(from) {
		m.Blend(x, from, m.Compare(from, simd.Less, x, above), x, least)
		if to.Size < from.Size {
			m.Update(x, simd.Max, from, least)
		}
		m.Set(from.Arm("fcvtzs"), x, x)
	}
}
