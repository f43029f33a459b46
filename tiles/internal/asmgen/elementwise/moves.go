package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

const (
	cacheLine        = 64
	prefetchDistance = 2 << 10 // covers the latency of memory
)

func (m *machine) moves() {
	m.plain("test", m.test)
	for _, t := range integers("uint") {
		m.binary("load", t, func(x, y op) { m.Set("VMOVUPS", y, x) })
		m.plain("store "+t.String(), func() { m.store("VMOVUPS", t, m.operand(t)) })
		m.plain("stream "+t.String(), func() { m.stream(t, m.store) })
		m.plain("prefetch "+t.String(), func() { m.prefetch(t) })
		m.withOperand("where", t, func(y []op) { m.where(t, y) })
	}
}

func (m *machine) prefetch(t simd.Type) {
	m.Emit("OPERAND")
	for offset := 0; offset < t.Size*m.Bytes; offset += cacheLine {
		m.Emit("PREFETCHT0", simd.At(reg.RAX, prefetchDistance+offset))
	}
}

func (m *machine) store(opcode string, t simd.Type, to []op) {
	for i, x := range m.accumulator(t) {
		m.Set(opcode, x, to[i])
	}
}

// stream stores past the caches, where the address allows it.
func (m *machine) stream(t simd.Type, store func(opcode string, t simd.Type, to []op)) {
	to := m.operand(t)
	m.Emit("TESTQ", simd.Imm(m.Bytes-1), reg.RAX)
	m.Jump("JNZ", "unaligned")
	store("VMOVNTPS", t, to)
	m.next()
	m.Label("unaligned")
	store("VMOVUPS", t, to)
}

// test notes which bools in the accumulator are false, for the next where: in
// K7, or under AVX2 as bytes in memory.
func (m *machine) test() {
	x := m.Register(0)
	if m.Wide {
		m.Set("VPTESTNMB", x, x, reg.K7)
		return
	}
	m.Set("VMOVUPS", m.Compare(simd.Uint8, simd.Equal, x, m.Splat(simd.Uint8, 0)), simd.Field(reg.RDI, "state_result"))
}

// where replaces the accumulator's elements that failed the last test.
func (m *machine) where(t simd.Type, y []op) {
	for i, x := range m.accumulator(t) {
		failed, first := op(reg.K1), i*m.Lanes(t)
		switch bytes := simd.Field(reg.RDI, "state_result").Offset(first); {
		case m.Wide:
			m.Set("KSHIFTRQ", simd.Imm(first), reg.K7, failed)
		case t.Size == 1:
			failed = m.InRegister(bytes)
		default:
			failed = m.New("VPMOVSXB"+t.Letter(), bytes)
		}
		m.Blend(x, t, failed, y[i], x)
	}
	m.next()
}
