// Package simd writes a kernel once for AVX2, AVX-512 and NEON, and for any type of element.
//
// Most methods mean the same under every instruction set, and take their destination first.
// [File.Emit], [File.Set] and [File.New] name an instruction of the set at hand, for what only it has.
// Vector registers are physical, or virtual ones that avo allocates. Integer registers are physical,
// and go by their x86 names: arm64 uses the register of the same number.
package simd

import (
	"fmt"
	"log"
	"os"
	"path"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// Op is an instruction's operand.
type Op = operand.Op

// Line is the number of bytes in a cache line.
const Line = 64

// Target is an instruction set. One of its three flags is set.
type Target struct {
	AVX2, AVX512, NEON bool

	ISA, arch string
	Bytes     int // in a vector
	Registers int // for vectors
	Together  int // neighbouring vectors that one instruction moves, if they are copied one after the other
}

// targets has the best of each architecture first.
var targets = []Target{
	{AVX512: true, ISA: "avx512", arch: "amd64", Bytes: 64, Registers: 32, Together: 1},
	{AVX2: true, ISA: "avx2", arch: "amd64", Bytes: 32, Registers: 16, Together: 1},
	{NEON: true, ISA: "neon", arch: "arm64", Bytes: 16, Registers: 32, Together: 2},
}

// File is an assembly file for one instruction set.
type File struct {
	Target

	context   *build.Context
	pool      []uint64
	constants map[string]int // offsets into pool
	kernels   []kernel
	labels    int
	arguments string // the current kernel's struct
	arm       lowering
}

// Generate writes the kernel package at name, from tiles/internal: a file of assembly for each instruction
// set that has any, and the Go that calls it. The headers are named without their architecture.
func Generate(name string, write func(*File), headers ...string) {
	var kernels []kernel
	for _, target := range targets {
		f := &File{Target: target, context: build.NewContext(), constants: map[string]int{}}
		f.context.ConstraintExpr("!noasm")
		write(f)
		text, err := f.text(path.Base(name), headers)
		if err != nil {
			log.Fatalf("%s for %s: %v", name, f.ISA, err)
		}
		if text != nil {
			save(name, f.ISA+"_"+f.arch+".s", text)
		}
		kernels = append(kernels, f.kernels...)
	}
	saveCallers(name, kernels)
}

func save(name, file string, text []byte) {
	if err := os.WriteFile(path.Join("..", name, file), text, 0o644); err != nil { // Source code is public.
		log.Fatal(err)
	}
}

// text is nil if the file has no functions.
func (f *File) text(pkg string, headers []string) ([]byte, error) {
	if len(f.pool) > 0 {
		f.global(poolName)
		for _, word := range f.pool {
			f.context.AppendDatum(operand.U64(word))
		}
	}
	file, err := f.context.Result()
	if err != nil || len(file.Functions()) == 0 {
		return nil, err
	}
	file.Includes = []string{"textflag.h", "go_asm.h"}
	for _, header := range headers {
		file.Includes = append(file.Includes, header+"_"+f.arch+".h")
	}
	compile := pass.Compile
	if f.NEON {
		compile = f.arm.passes()
	}
	if err := compile.Execute(file); err != nil {
		return nil, err
	}
	return printer.NewGoAsm(printer.Config{Name: "asmgen/" + pkg}).Print(file)
}

// Begin starts a function that has no frame, and returns its symbol. A function
// with no signature is private to the file, and can only be jumped to.
func (f *File) Begin(name, signature string) Symbol {
	name = strings.ReplaceAll(name, " ", "_")
	if signature == "" {
		name += "<>"
	}
	f.context.Function(name)
	f.context.Attributes(attr.NOSPLIT | attr.NOFRAME)
	if signature != "" {
		f.context.SignatureExpr(signature)
	}
	f.labels, f.arm.function = 0, function{}
	return Symbol{name: name}
}

// Local gives the function a frame of so many bytes, on x86.
func (f *File) Local(bytes int) operand.Mem {
	f.context.Attributes(attr.NOSPLIT)
	return f.context.AllocLocal(bytes)
}

// Comment adds a line for the reader of the assembly.
func (f *File) Comment(parts ...any) { f.context.Comment(fmt.Sprint(parts...)) }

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

func (f *File) global(name string) operand.Mem {
	at := f.context.StaticGlobal(name)
	f.context.DataAttributes(attr.RODATA | attr.NOPTR)
	return at
}

// Table adds read-only data of so many entries, and a function such as avx2Table that gives both to Go.
func (f *File) Table(entries int, data []operand.Constant) {
	table := f.global("table")
	for _, datum := range data {
		f.context.AppendDatum(datum)
	}
	f.Begin(f.ISA+"Table", "func() (first *byte, n int)")
	f.Locate(reg.RAX, table)
	f.Assign(operand.NewParamAddr("first", 0), reg.RAX)
	f.Assign(reg.RAX, Imm(entries))
	f.Assign(operand.NewParamAddr("n", 8), reg.RAX)
	f.Leave("RET", nil)
}

const poolName = "constants"

// Data is read-only memory that holds words.
func (f *File) Data(words ...uint64) operand.Mem {
	key := fmt.Sprint(words)
	if _, ok := f.constants[key]; !ok {
		f.constants[key] = 8 * len(f.pool)
		f.pool = append(f.pool, words...)
		if f.NEON && len(words)%2 == 1 { // its loads reach furthest at multiples of their size
			f.pool = append(f.pool, 0)
		}
	}
	return operand.NewDataAddr(operand.NewStaticSymbol(poolName), f.constants[key])
}

// Elements is read-only memory that holds n elements of a size.
func (f *File) Elements(size, n int, bits func(i int) uint64) operand.Mem {
	words := make([]uint64, (n*size+7)/8)
	for i := range n {
		words[i*size/8] |= bits(i) << (64 - 8*size) >> (64 - 8*size) << (i * size % 8 * 8)
	}
	return f.Data(words...)
}
