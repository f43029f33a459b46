package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// complexMoves adds the handlers that read a part of a strip of complex numbers, and that store two parts as one.
//
// A shuffle of two vectors a and b works within 128-bit lanes, so a part comes out as 64 bits
// of a and 64 of b in turn. A permutation of such words puts them in order, or takes them out of it.
func (m *machine) complexMoves() {
	for _, part := range simd.Floats {
		t := simd.Type{Kind: "complex", Size: 2 * part.Size}
		m.readPart("real", t, part, 0)
		m.readPart("imag", t, part, 1)
		m.stores(t, m.storePairs)
	}
}

func (m *machine) readPart(name string, t, part simd.Type, which int) {
	e := entry{name: name + " " + t.String()}
	e.strip = m.Begin(e.name, "")
	from, order := m.operand(t), m.wordOrder(0, 2, 4, 6, 1, 3, 5, 7)
	for i, x := range m.accumulator(part) {
		m.Copy(x, order(m.Alternate(x, part, which, m.InRegister(from[2*i]), from[2*i+1])))
	}
	m.next()

	e.scalar = m.Begin(e.name+" scalar", "")
	m.Macro("SCALAR")
	scalar := m.Broadcast(part, simd.At(reg.RAX, which*part.Size))
	for _, x := range m.accumulator(part) {
		m.Copy(x, scalar)
	}
	m.next()
	m.table = append(m.table, e)
}

// storePairs takes the real parts from the accumulator, and the imaginary ones from the state's y.
func (m *machine) storePairs(put func(to, from op), t simd.Type, to []op) {
	part, order := simd.Type{Kind: "float", Size: t.Size / 2}, m.wordOrder(0, 4, 1, 5, 2, 6, 3, 7)
	for i, x := range m.accumulator(part) {
		re, im := order(x), order(simd.Field(reg.RDI, "state_y").Offset(i*m.Bytes))
		im = m.InRegister(im)
		low, high := m.Interleave(m.NewVector(), part, 0, re, im), m.Interleave(m.NewVector(), part, 1, re, im)
		put(to[2*i], low)
		put(to[2*i+1], high)
	}
}

// wordOrder returns a permutation of 64-bit words. Under AVX2, which has four, it swaps the middle two, and NEON needs none.
func (m *machine) wordOrder(wide ...uint64) func(op) op {
	if !m.AVX512 {
		return func(v op) op { return m.SwapMiddle(m.NewVector(), v) }
	}
	indices := m.InRegister(m.Data(wide...))
	return func(v op) op { return m.New("VPERMPD", v, indices) }
}
