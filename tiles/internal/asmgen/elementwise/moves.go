package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

const prefetchDistance = 2 << 10 // covers the latency of memory

func (m *machine) moves() {
	m.plain("test", m.test)
	for _, t := range integers("uint") {
		m.withOperand("load", t, func(y []op) {
			for i, x := range m.accumulator(t) {
				m.Copy(x, y[i])
			}
			m.next()
		})
		m.stores(t, m.store)
		m.withOperand("where", t, func(y []op) { m.where(t, y) })
	}
}

// A storer writes a strip of t, each vector by put.
type storer func(put func(to, from op), t simd.Type, to []op)

// stores adds the handlers that meet memory. arm64's processors choose for themselves
// what to prefetch, and when to store past the caches.
func (m *machine) stores(t simd.Type, store storer) {
	m.plain("store "+t.String(), func() { store(m.Copy, t, m.operand(t)) })
	if !m.NEON {
		m.plain("stream "+t.String(), func() { m.stream(t, store) })
		m.plain("prefetch "+t.String(), func() { m.prefetch(t) })
	}
}

func (m *machine) prefetch(t simd.Type) {
	m.Macro("OPERAND")
	for offset := 0; offset < t.Size*m.strip; offset += simd.Line {
		m.Prefetch(simd.Near, simd.At(reg.RAX, prefetchDistance+offset))
	}
}

func (m *machine) store(put func(to, from op), t simd.Type, to []op) {
	for i, x := range m.accumulator(t) {
		put(to[i], x)
	}
}

// stream stores past the caches, where the address allows it.
func (m *machine) stream(t simd.Type, store storer) {
	to := m.operand(t)
	m.JumpIfBits(reg.RAX, simd.Imm(m.Bytes-1), simd.IsNot, "unaligned")
	store(func(to, from op) { m.Set("VMOVNTPS", from, to) }, t, to)
	m.next()
	m.Label("unaligned")
	store(m.Copy, t, to)
}

// failures is where test keeps its bytes.
var failures = simd.Field(reg.RDI, "state_result")

// test notes which bools in the accumulator are false, for the next where: in
// K7 under AVX-512, and otherwise as bytes in memory.
func (m *machine) test() {
	if m.AVX512 {
		m.Set("VPTESTNMB", m.Register(0), m.Register(0), reg.K7)
		return
	}
	zero := m.Splat(simd.Uint8, 0)
	for i, x := range m.accumulator(simd.Uint8) {
		m.Copy(failures.Offset(i*m.Bytes), m.Compare(simd.Uint8, simd.Equal, x, zero))
	}
}

// where replaces the accumulator's elements that failed the last test.
func (m *machine) where(t simd.Type, y []op) {
	var widening [4]op
	m.pairs(t, y, func(i int, x, y op) {
		failed, first := op(reg.K1), i*m.Lanes(t)
		switch bytes := failures.Offset(first); {
		case m.AVX512:
			m.Set("KSHIFTRQ", simd.Imm(first), reg.K7, failed)
		case t.Size == 1:
			failed = m.InRegister(bytes)
		case m.NEON:
			failed = m.neonMask(&widening, t.Size, i)
		default:
			failed = m.New("VPMOVSXB"+t.Letter(), bytes)
		}
		m.Blend(x, t, failed, y, x)
	})
	m.next()
}
