package emit

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// X is the low 16 bytes of vector register i.
func X(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S128) }

// Y is the low 32 bytes of vector register i.
func Y(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S256) }

// V is vector register i at full width.
func (e *Emitter) V(i int) reg.Register {
	if e.AVX512() {
		return reg.Vector.Lookup(reg.Index(i), reg.S512)
	}
	return Y(i)
}

// ByType picks the instruction for float32 or the one for float64.
func ByType[F any](e *Emitter, single, double F) F {
	if e.Size == 4 {
		return single
	}
	return double
}

// Zero clears register i.
func (e *Emitter) Zero(i int) { e.VXORPS(X(i), X(i), X(i)) }

// Broadcast fills to with the element at from.
func (e *Emitter) Broadcast(from, to operand.Op) { ByType(e, e.VBROADCASTSS, e.VBROADCASTSD)(from, to) }

// Add sets to = x + y. Only y may be memory.
func (e *Emitter) Add(x, y, to operand.Op) { ByType(e, e.VADDPS, e.VADDPD)(y, x, to) }

// Sub sets to = x - y. Only y may be memory.
func (e *Emitter) Sub(x, y, to operand.Op) { ByType(e, e.VSUBPS, e.VSUBPD)(y, x, to) }

// MulAdd adds x * y to sum. Only y may be memory.
func (e *Emitter) MulAdd(x, y, sum operand.Op) { ByType(e, e.VFMADD231PS, e.VFMADD231PD)(y, x, sum) }

// Mask is the register of mask 0, 1 or 2. AVX2 spends vector register 15-i on it.
func (e *Emitter) Mask(i int) reg.Register {
	if e.AVX512() {
		return []reg.Register{reg.K1, reg.K2, reg.K3}[i]
	}
	return Y(15 - i)
}

// SetMask selects the first count lanes, from none to all. It overwrites CX and DX.
func (e *Emitter) SetMask(count operand.Op, mask reg.Register) {
	e.MOVQ(count, reg.RCX)
	if e.AVX512() {
		e.MOVQ(operand.I32(-1), reg.RDX)
		e.BZHIQ(reg.RCX, reg.RDX, reg.RDX)
		e.KMOVW(reg.EDX, mask)
		return
	}
	e.NEGQ(reg.RCX)
	e.LEAQ(e.masks, reg.RDX)
	e.VMOVUPS(At(reg.RDX, e.Width).Idx(reg.RCX, uint8(e.Size)), mask)
}

// Read loads the lanes that mask selects and clears the rest. A nil mask selects all.
func (e *Emitter) Read(from operand.Mem, mask, to reg.Register) {
	switch {
	case mask == nil:
		e.VMOVUPS(from, to)
	case e.AVX512():
		ByType(e, e.VMOVUPS_Z, e.VMOVUPD_Z)(from, mask, to)
	default:
		ByType(e, e.VMASKMOVPS, e.VMASKMOVPD)(from, mask, to)
	}
}

// Write stores the lanes that mask selects. A nil mask selects all.
func (e *Emitter) Write(from, mask reg.Register, to operand.Mem) {
	switch {
	case mask == nil:
		e.VMOVUPS(from, to)
	case e.AVX512():
		ByType(e, e.VMOVUPS, e.VMOVUPD)(from, mask, to)
	default:
		ByType(e, e.VMASKMOVPS, e.VMASKMOVPD)(from, mask, to)
	}
}

// WithMask runs body with mask i, which selects count lanes. AVX2's masked moves
// are slow, so there a full vector gets a second copy of body, with a nil mask.
func (e *Emitter) WithMask(count operand.Op, i int, body func(mask reg.Register)) {
	if e.AVX512() {
		body(e.Mask(i))
		return
	}
	e.Either(count, e.Lanes(), func() { body(nil) }, func() { body(e.Mask(i)) })
}

// Comparisons for [Emitter.LaneBits].
const (
	Unordered = operand.U8(3)
	Unequal   = operand.U8(4) // or unordered
)

// LaneBits sets a bit of a 32-bit register for each lane in which a comparison holds.
// Only y may be memory. It overwrites spare or K7.
func (e *Emitter) LaneBits(comparison operand.U8, x, y, spare, to operand.Op) {
	compare := ByType(e, e.VCMPPS, e.VCMPPD)
	if e.AVX512() {
		compare(comparison, y, x, reg.K7)
		e.KMOVW(reg.K7, to)
		return
	}
	compare(comparison, y, x, spare)
	ByType(e, e.VMOVMSKPS, e.VMOVMSKPD)(spare, to)
}
