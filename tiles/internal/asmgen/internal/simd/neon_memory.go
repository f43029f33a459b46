package simd

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/arm64"
)

// withoutIndex is the same memory as a base and an offset. It adds an index to the base, unless that has just been done.
func (f *File) withoutIndex(at operand.Mem) operand.Mem {
	if at.Symbol.Name == poolName {
		at.Symbol, at.Base = operand.Symbol{}, poolBase
	}
	if at.Index == nil {
		return at
	}
	if sum := At(at.Base, 0).Idx(at.Index, at.Scale); sum != f.arm.located {
		f.line("ADD", shifted(at.Index, "<<", int(at.Scale)), at.Base, scratch)
		f.arm.located = sum
	}
	return operand.Mem{Symbol: at.Symbol, Disp: at.Disp, Base: scratch}
}

func hasOffset(at operand.Mem) bool { return at.Disp != 0 || at.Symbol.Name != "" }

func (f *File) armLocate(to reg.Register, at operand.Mem) {
	if at.Index != nil && !hasOffset(at) {
		f.line("ADD", shifted(at.Index, "<<", int(at.Scale)), at.Base, to)
	} else {
		f.line("MOVD", operand.LabelRef("$"+f.spell(at)), to)
	}
}

// armPointer is a register that holds an address.
func (f *File) armPointer(at operand.Mem) reg.Register {
	if at = f.withoutIndex(at); !hasOffset(at) {
		return at.Base
	}
	f.armLocate(scratch, at)
	return scratch
}

// A transfer is an instruction that moves a vector to or from memory.
type transfer struct {
	in     *ir.Instruction
	stores bool
	at     operand.Mem
	vector Op
}

func (f *File) armCopy(to, from Op) {
	if mask, ok := from.(firstLanes); ok {
		from = mask.Op
	}
	next := transfer{vector: to}
	if at, ok := to.(operand.Mem); ok {
		next = transfer{stores: true, at: at, vector: from}
	} else if next.at, ok = from.(operand.Mem); !ok {
		in := f.deferred([]Op{to, from}, []Op{from}, []Op{to}, func(v []int) string {
			return map[bool]string{true: fmt.Sprintf("VMOV V%d.B16, V%d.B16", v[1], v[0])}[v[0] != v[1]]
		})
		f.arm.copies[in] = true
		return
	}
	last := f.arm.transfer
	if last.in == nil || last.stores != next.stores || last.at.Offset(f.Bytes) != next.at || !next.stores && last.vector == next.vector {
		next.in = f.armMove(next.stores, f.Bytes, next.at, next.vector)
		f.arm.transfer = next
		return
	}
	// Neighbours in memory move as a pair, in the place of the first.
	f.arm.drop(last.in)
	opcode := map[bool]string{false: "FLDPQ", true: "FSTPQ"}[next.stores]
	f.move(next.stores, opcode, "(F%d, F%d)", f.spell(last.at), last.vector, next.vector)
}

// move adds a load or a store in Go's syntax, given the format of its registers.
func (f *File) move(stores bool, opcode, format, memory string, vectors ...Op) *ir.Instruction {
	reads, writes := vectors, []Op(nil)
	if !stores {
		reads, writes = writes, reads
	}
	return f.deferred(slices.Clone(vectors), reads, writes, func(v []int) string {
		registers := fmt.Sprintf(format, []any{v[0], v[len(v)-1]}[:len(v)]...)
		if stores {
			return opcode + " " + registers + ", " + memory
		}
		return opcode + " " + memory + ", " + registers
	})
}

// armMove moves the first 4, 8 or 16 bytes of a register. A load clears the rest.
func (f *File) armMove(stores bool, bytes int, at operand.Mem, v Op) *ir.Instruction {
	opcode := map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}[bytes]
	if at.Scale != 1 || hasOffset(at) {
		return f.move(stores, opcode, "F%d", f.spell(at), v)
	}
	in := f.move(stores, opcode, "F%d", "("+f.spell(at.Base)+")("+f.spell(at.Index)+")", v)
	if bytes == f.Bytes {
		f.arm.texts[in] = func(v []int) string {
			name := map[bool]string{false: "ldr", true: "str"}[stores]
			return word(arm64.Instruction{Name: name, Size: 1, D: v[0], N: number(at.Base), M: number(at.Index)})
		}
	}
	return in
}

func (t Type) armLetter() string { return map[int]string{1: "B", 2: "H", 4: "S", 8: "D"}[t.Size] }

func (f *File) armFill(to Op, t Type, element operand.Mem) {
	f.move(false, "VLD1R", fmt.Sprintf("[V%%d.%s%d]", t.armLetter(), f.Lanes(t)), f.spell(At(f.armPointer(element), 0)), to)
}

// armLanes moves the first count lanes. NEON has no masks, but the branches go the same way each time.
func (f *File) armLanes(stores bool, t Type, v Op, at operand.Mem, count reg.Register) {
	done := f.NewLabel("moved")
	f.If(count, Is, f.Lanes(t), func() {
		f.armMove(stores, f.Bytes, at, v)
		f.Jump(done)
	})
	if !stores {
		f.Zero(v)
	}
	f.armLocate(scratch, at)
	for lane := range f.Lanes(t) - 1 {
		f.JumpIf(count, Is, Imm(lane), done)
		opcode := map[bool]string{false: "VLD1.P", true: "VST1.P"}[stores]
		in := f.move(stores, opcode, fmt.Sprintf("V%%d.%s[%d]", t.armLetter(), lane), f.spell(At(scratch, t.Size)), v)
		in.Inputs = []Op{v}
	}
	f.Label(done)
}
