// Package simd writes assembly once for both AVX2 and AVX-512, and for any
// element type.
//
// It names instructions by string, so that a type can supply the suffix. The Go
// assembler checks them, and avo allocates the vector and mask registers.
package simd

import (
	"fmt"
	"log"
	"os"
	"path"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// Op is an instruction's operand. Operands come in Go's order, destination last.
type Op = operand.Op

// File is an assembly file for one instruction set.
type File struct {
	*build.Context
	ISA   string // "avx2" or "avx512"
	Wide  bool   // AVX-512
	Bytes int    // in a vector

	pool      []uint64
	constants map[string]int // offsets into pool
	labels    int
	listed    []string // the kernels that Go finds by name
}

// Generate writes avx2_amd64.s and avx512_amd64.s in the kernel package at name, from tiles/internal.
// It leaves out a file that has no functions.
func Generate(name string, write func(*File), includes ...string) {
	for _, f := range []*File{{ISA: "avx2", Bytes: 32}, {ISA: "avx512", Bytes: 64, Wide: true}} {
		f.Context, f.constants = build.NewContext(), map[string]int{}
		f.ConstraintExpr("!noasm")
		write(f)
		if err := f.save(name, includes); err != nil {
			log.Fatalf("%s for %s: %v", name, f.ISA, err)
		}
	}
}

func (f *File) save(name string, includes []string) error {
	if len(f.pool) > 0 {
		f.StaticGlobal("constants")
		f.DataAttributes(attr.RODATA | attr.NOPTR)
		for _, word := range f.pool {
			f.AppendDatum(operand.U64(word))
		}
	}
	file, err := f.Result()
	if err != nil || len(file.Functions()) == 0 {
		return err
	}
	file.Includes = append([]string{"textflag.h", "go_asm.h"}, includes...)
	if err := pass.Compile.Execute(file); err != nil {
		return err
	}
	text, err := printer.NewGoAsm(printer.Config{Name: "asmgen/" + path.Base(name)}).Print(file)
	if err != nil {
		return err
	}
	if err := f.write(name, "s", text); err != nil || len(f.listed) == 0 {
		return err
	}
	return f.write(name, "go", f.declarations(path.Base(name)))
}

func (f *File) write(name, extension string, text []byte) error {
	return os.WriteFile(fmt.Sprintf("../%s/%s_amd64.%s", name, f.ISA, extension), text, 0o644) // Source code is public.
}

// Begin starts a function that has no frame, and returns its symbol. A function
// with no signature is private to the file, and can only be jumped to.
func (f *File) Begin(name, signature string) Symbol {
	name = strings.ReplaceAll(name, " ", "_")
	if signature == "" {
		name += "<>"
	}
	f.Function(name)
	f.Attributes(attr.NOSPLIT | attr.NOFRAME)
	if signature != "" {
		f.SignatureExpr(signature)
	}
	f.labels = 0
	return Symbol{name: name}
}

// Symbol is a function, as the target of a jump.
type Symbol struct{ name string }

// Asm is the symbol in the assembler's syntax.
func (s Symbol) Asm() string { return "·" + s.name + "(SB)" }

// Address is the function's address, as a datum.
func (s Symbol) Address() operand.Constant { return address{text: "$" + s.Asm()} }

type address struct {
	operand.U64
	text string
}

func (a address) Asm() string { return a.text }

func (f *File) instruction(opcode string, operands, inputs []Op) *ir.Instruction {
	in := &ir.Instruction{Opcode: opcode, Operands: operands, Inputs: inputs}
	if n := len(operands); n > 0 {
		in.Outputs = operands[n-1:]
	}
	f.Instruction(in)
	return in
}

// Emit adds an instruction that may both read and write its last operand.
func (f *File) Emit(opcode string, operands ...Op) { f.instruction(opcode, operands, operands) }

// Set adds an instruction that only writes its last operand.
func (f *File) Set(opcode string, operands ...Op) {
	f.instruction(opcode, operands, operands[:len(operands)-1])
}

// NewVector makes a register for a vector.
func (f *File) NewVector() Op {
	if f.Wide {
		return f.ZMM()
	}
	return f.YMM()
}

// New adds an instruction that writes a new vector, and returns that.
func (f *File) New(opcode string, inputs ...Op) Op {
	v := f.NewVector()
	f.Set(opcode, append(inputs[:len(inputs):len(inputs)], v)...)
	return v
}

// Leave adds an instruction or macro after which control does not come back.
// The registers in live keep their values from the start of the function on.
func (f *File) Leave(opcode string, operands []Op, live ...Op) {
	if !f.Wide { // avo does not know that AVX2 has only 16 registers.
		for i := 16; i < 32; i++ {
			live = append(live, f.Register(i))
		}
	}
	in := f.instruction(opcode, operands, live)
	in.Outputs, in.IsTerminal = nil, true
}

// Return ends a function that Go called.
func (f *File) Return() {
	f.Emit("VZEROUPPER")
	f.Leave("RET", nil)
}

// NewLabel makes a label that is unique in its function.
func (f *File) NewLabel(name string) string {
	f.labels++
	return fmt.Sprint(name, f.labels)
}

// Jump adds a jump, conditional unless opcode is JMP.
func (f *File) Jump(opcode, label string) {
	f.Instruction(&ir.Instruction{
		Opcode: opcode, Operands: []Op{operand.LabelRef(label)}, IsBranch: true, IsConditional: opcode != "JMP",
	})
}

// Register is physical vector register i.
func (f *File) Register(i int) reg.Physical {
	size := reg.S256
	if f.Wide {
		size = reg.S512
	}
	return reg.Vector.Lookup(reg.Index(i), size)
}

// Low is the first 16, 32 or 64 bytes of a vector register. Fewer than 16 give 16.
func Low(v Op, bytes int) Op {
	if physical, ok := v.(reg.Physical); ok {
		return reg.Vector.Lookup(physical.PhysicalIndex(), map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[max(bytes, 16)])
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

// Data is read-only memory that holds words.
func (f *File) Data(words ...uint64) operand.Mem {
	key := fmt.Sprint(words)
	if _, ok := f.constants[key]; !ok {
		f.constants[key] = 8 * len(f.pool)
		f.pool = append(f.pool, words...)
	}
	return operand.NewDataAddr(operand.NewStaticSymbol("constants"), f.constants[key])
}
