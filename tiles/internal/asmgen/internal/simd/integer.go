package simd

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The methods here work on 64-bit integers. An x is a register, memory or an immediate.

// Assign sets a register to x, or memory to a register.
func (f *File) Assign(to, x Op) {
	if f.NEON {
		f.line("MOVD", x, to)
	} else {
		f.Set("MOVQ", x, to)
	}
}

// Assign32 sets a register to four bytes of memory, without a sign.
func (f *File) Assign32(to reg.GPPhysical, from operand.Mem) {
	if f.NEON {
		f.line("MOVWU", from, to)
	} else {
		f.Set("MOVL", from, to.As32())
	}
}

// Locate sets a register to an address.
func (f *File) Locate(to reg.Register, at operand.Mem) {
	if f.NEON {
		f.armLocate(to, at)
	} else {
		f.Set("LEAQ", at, to)
	}
}

func (f *File) update(x86, arm string, r reg.Register, x Op) {
	if f.NEON {
		f.line(arm, f.armInteger(x), r)
	} else {
		f.Emit(x86, x, r)
	}
}

// Increase is r += x.
func (f *File) Increase(r reg.Register, x Op) { f.update("ADDQ", "ADD", r, x) }

// Advance is r += n.
func (f *File) Advance(r reg.Register, n int) { f.Increase(r, Imm(n)) }

// Decrease is r -= x.
func (f *File) Decrease(r reg.Register, x Op) { f.update("SUBQ", "SUB", r, x) }

// Keep is r &= x.
func (f *File) Keep(r reg.Register, x Op) { f.update("ANDQ", "AND", r, x) }

// Include is r |= x.
func (f *File) Include(r reg.Register, x Op) { f.update("ORQ", "ORR", r, x) }

// Toggle is r ^= x.
func (f *File) Toggle(r reg.Register, x Op) { f.update("XORQ", "EOR", r, x) }

// Halve is r >>= times, without a sign.
func (f *File) Halve(r reg.Register, times int) { f.update("SHRQ", "LSR", r, Imm(times)) }

// Product is to = x * y. Only y may be an immediate, and then x is a register. Otherwise y is not to.
func (f *File) Product(to reg.Register, x, y Op) {
	_, immediate := y.(operand.I32)
	switch {
	case immediate && f.NEON:
		f.Assign(loaded, y)
		f.line("MUL", loaded, x, to)
	case immediate:
		f.Set("IMUL3Q", y, x, to)
	default:
		f.Assign(to, x)
		f.update("IMULQ", "MUL", to, y)
	}
}

// Steps addresses rows that lie a register's value apart.
type Steps struct{ multiples map[int]reg.Register }

// NewSteps serves so many rows. It sets the further registers to 3, 5 and 7 steps, as far as the rows need them.
func (f *File) NewSteps(step reg.Register, rows int, odd ...reg.Register) Steps {
	s := Steps{map[int]reg.Register{1: step}}
	for i := 2; i < rows; i++ {
		switch {
		case i%2 == 0 && f.NEON: // which cannot scale an index
			s.multiples[i] = f.arm.spareRegister(fmt.Sprint(i, step.Asm()))
			f.line("ADD", s.multiples[i/2], s.multiples[i/2], s.multiples[i])
		case i%2 == 0:
		case i <= 5:
			s.multiples[i] = odd[i/2-1]
			f.Locate(s.multiples[i], At(step, 0).Idx(step, uint8(i-1)))
		default:
			s.multiples[i] = odd[i/2-1]
			f.Product(s.multiples[i], step, Imm(i))
		}
	}
	return s
}

// At is the memory so many steps after base.
func (s Steps) At(base reg.Register, steps int) operand.Mem {
	if steps == 0 {
		return At(base, 0)
	}
	scale := 1
	for s.multiples[steps/scale] == nil {
		scale *= 2
	}
	return At(base, 0).Idx(s.multiples[steps/scale], uint8(scale))
}
