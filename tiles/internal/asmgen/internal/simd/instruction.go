package simd

import (
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Operands come destination last. On x86 the others are in Go's order, and on arm64 in ARM's.
func (f *File) instruction(opcode string, operands []Op, readsLast bool) {
	if f.NEON {
		f.armVector(opcode, operands, readsLast)
		return
	}
	in := &ir.Instruction{Opcode: opcode, Operands: operands, Inputs: operands}
	if n := len(operands); n > 0 {
		if in.Outputs = operands[n-1:]; !readsLast {
			in.Inputs = operands[:n-1]
		}
	}
	f.add(in)
}

func (f *File) add(in *ir.Instruction) {
	f.arm.transfer = transfer{}
	f.context.Instruction(in)
}

// Emit adds an instruction that may both read and write its last operand. NEON's are named by [Type.Arm].
func (f *File) Emit(opcode string, operands ...Op) { f.instruction(opcode, operands, true) }

// Set adds an instruction that only writes its last operand.
func (f *File) Set(opcode string, operands ...Op) { f.instruction(opcode, operands, false) }

// New adds an instruction that writes a new vector, and returns that.
func (f *File) New(opcode string, inputs ...Op) Op {
	v := f.NewVector()
	f.Set(opcode, append(slices.Clip(inputs), v)...)
	return v
}

// Macro adds a header's macro, which uses no vector.
func (f *File) Macro(name string) { f.line(name) }

// Leave adds an instruction or macro after which control does not come back.
// The registers in live keep their values from the start of the function on.
func (f *File) Leave(opcode string, operands []Op, live ...Op) {
	for i := f.Registers; i < 32; i++ { // avo does not know that AVX2 has only 16 registers.
		live = append(live, f.Register(i))
	}
	f.add(&ir.Instruction{Opcode: opcode, Operands: operands, Inputs: live, IsTerminal: true})
	f.arm.located = operand.Mem{}
}

// NewVector makes a virtual register for a vector.
func (f *File) NewVector() Op { return f.NewPart(f.Bytes) }

// NewPart makes a virtual register of 16, 32 or 64 bytes.
func (f *File) NewPart(bytes int) Op { return f.context.Vec(spec(bytes)) }

func spec(bytes int) reg.Spec {
	return map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[max(bytes, 16)]
}

// Register is physical vector register i.
func (f *File) Register(i int) Op { return reg.Vector.Lookup(reg.Index(i), spec(f.Bytes)) }

// Low is the first 16, 32 or 64 bytes of a vector register. Fewer than 16 give 16.
func Low(v Op, bytes int) Op {
	if physical, ok := v.(reg.Physical); ok {
		return reg.Vector.Lookup(physical.PhysicalIndex(), spec(bytes))
	}
	switch vector := v.(reg.Vec); {
	case bytes <= 16:
		return vector.AsX()
	case bytes == 32:
		return vector.AsY()
	}
	return v
}

// At is the memory at an offset from a register.
func At(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

// Field is a field of a Go struct that base points to, named as in go_asm.h.
func Field(base reg.Register, name string) operand.Mem {
	return operand.Mem{Symbol: operand.Symbol{Name: name}, Base: base}
}

// Imm is an immediate operand.
func Imm(v int) Op { return operand.I32(v) }
