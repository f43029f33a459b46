package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// shuffler separates and merges even and odd elements.
type shuffler struct {
	*emit.Emitter
	table operand.Mem
}

// AVX-512 keeps its four permutations in the registers from this one on.
const firstOrder = 28

func newShuffler(e *emit.Emitter) shuffler {
	if !e.AVX512() {
		return shuffler{Emitter: e}
	}
	table, lanes := e.StaticGlobal("orders"+e.Suffix()), e.Lanes()
	e.DataAttributes(attr.RODATA | attr.NOPTR)
	add := func(lane int) {
		e.AppendDatum(emit.ByType[operand.Constant](e, operand.U32(lane), operand.U64(lane)))
	}
	for i := range 2 * lanes {
		add(i%lanes*2 + i/lanes)
	}
	for i := range 2 * lanes {
		add(i%2*lanes + i/2)
	}
	return shuffler{e, table}
}

func (s shuffler) loadOrders() {
	for i := 0; i < 4 && s.AVX512(); i++ {
		s.VMOVUPS(s.table.Offset(i*s.Width), s.V(firstOrder+i))
	}
}

func (s shuffler) permute(order int, first, second, to reg.Register) {
	s.VMOVAPS(s.V(firstOrder+order), to)
	emit.ByType(s.Emitter, s.VPERMI2PS, s.VPERMI2PD)(second, first, to)
}

// swapMiddle exchanges the middle two quarters of an AVX2 vector.
func (s shuffler) swapMiddle(v reg.Register) { s.VPERMPD(operand.U8(0b11_01_10_00), v, v) }

// pick takes the even (parity 0) or odd elements of two consecutive vectors.
func (s shuffler) pick(parity int, low, high, to reg.Register) {
	if s.AVX512() {
		s.permute(parity, low, high, to)
		return
	}
	if s.Size == 4 {
		s.VSHUFPS([]operand.U8{0b10_00_10_00, 0b11_01_11_01}[parity], high, low, to)
	} else {
		s.VSHUFPD([]operand.U8{0b0000, 0b1111}[parity], high, low, to)
	}
	s.swapMiddle(to)
}

// merge is the inverse of pick. It may overwrite even and odd.
func (s shuffler) merge(even, odd, low, high reg.Register) {
	if s.AVX512() {
		s.permute(2, even, odd, low)
		s.permute(3, even, odd, high)
		return
	}
	s.swapMiddle(even)
	s.swapMiddle(odd)
	emit.ByType(s.Emitter, s.VUNPCKLPS, s.VUNPCKLPD)(odd, even, low)
	emit.ByType(s.Emitter, s.VUNPCKHPS, s.VUNPCKHPD)(odd, even, high)
}
