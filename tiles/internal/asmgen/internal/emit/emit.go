// Package emit lets one description of a float kernel serve AVX2 and AVX-512,
// in both precisions.
//
// A kernel takes a pointer to a Go struct, and finds its fields through
// go_asm.h. Registers are physical, since these kernels use nearly all of them.
package emit

import (
	"flag"
	"fmt"
	"os"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// Line is the number of bytes in a cache line.
const Line = 64

// Emitter writes kernels for one vector width and one element size.
type Emitter struct {
	*build.Context
	Width, Size int // in bytes

	masks  operand.Mem
	args   string
	labels int
}

// Main calls kernels for every width and size, and writes the file named by -out.
func Main(kernels func(e *Emitter)) {
	flags := flag.NewFlagSet(os.Args[0], flag.ExitOnError)
	options := build.NewFlags(flags)
	_ = flags.Parse(os.Args[1:]) // exits on error

	ctx := build.NewContext()
	ctx.ConstraintExpr("!noasm")
	masks := ctx.StaticGlobal("masks")
	ctx.DataAttributes(attr.RODATA | attr.NOPTR)
	for i := range 8 {
		ctx.AppendDatum(operand.I64(i/4 - 1))
	}
	for _, width := range []int{32, 64} {
		for _, size := range []int{4, 8} {
			kernels(&Emitter{Context: ctx, Width: width, Size: size, masks: masks})
		}
	}
	config := options.Config()
	config.Passes = append([]pass.Interface{pass.Func(func(f *ir.File) error {
		f.Includes = append(f.Includes, "go_asm.h")
		return nil
	})}, config.Passes...)
	os.Exit(build.Main(config, ctx))
}

// AVX512 reports whether vectors are 64 bytes wide.
func (e *Emitter) AVX512() bool { return e.Width == 64 }

// Lanes is the number of elements in a vector.
func (e *Emitter) Lanes() int { return e.Width / e.Size }

// Suffix names the element type and the instruction set, as in "32AVX2".
func (e *Emitter) Suffix() string {
	if e.AVX512() {
		return fmt.Sprint(8*e.Size, "AVX512")
	}
	return fmt.Sprint(8*e.Size, "AVX2")
}

// Kernel starts func name(args *argsType). The pointer stays in DI.
func (e *Emitter) Kernel(name, argsType string) {
	e.Function(name)
	e.Attributes(attr.NOSPLIT)
	e.SignatureExpr("func(args *byte)")
	e.Load(e.Param("args"), reg.RDI)
	e.args, e.labels = argsType, 0
}

// Return leaves the kernel.
func (e *Emitter) Return() {
	e.VZEROUPPER()
	e.RET()
}

// Arg is a field of the kernel's argument.
func (e *Emitter) Arg(field string) operand.Mem {
	return operand.Mem{Symbol: operand.Symbol{Name: e.args + "_" + field}, Base: reg.RDI}
}

// At is the memory at a distance from base.
func At(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

// Strided is the memory i steps after base, for i up to 3. Step3 holds three steps.
func Strided(base, step, step3 reg.Register, i int) operand.Mem {
	at := At(base, 0)
	return []operand.Mem{at, at.Idx(step, 1), at.Idx(step, 2), at.Idx(step3, 1)}[i]
}

// Int is an immediate operand.
func Int(n int) operand.Op {
	if n >= 0 && n < 128 {
		return operand.U8(n)
	}
	return operand.I32(n)
}

// NewLabel returns a label that is unique in the kernel.
func (e *Emitter) NewLabel(name string) operand.LabelRef {
	e.labels++
	return operand.LabelRef(fmt.Sprint(name, e.labels))
}

// Mark places a label.
func (e *Emitter) Mark(label operand.LabelRef) { e.Label(string(label)) }

// Repeat runs body while counter is at least step, taking step from it each time.
func (e *Emitter) Repeat(counter reg.Register, step int, body func()) {
	loop, done := e.NewLabel("loop"), e.NewLabel("done")
	e.SUBQ(Int(step), counter)
	e.JL(done)
	e.Mark(loop)
	body()
	e.SUBQ(Int(step), counter)
	e.JGE(loop)
	e.Mark(done)
	e.ADDQ(Int(step), counter)
}

// If runs body if the integer x equals n.
func (e *Emitter) If(x operand.Op, n int, body func()) {
	skip := e.NewLabel("skip")
	e.CMPQ(x, Int(n))
	e.JNE(skip)
	body()
	e.Mark(skip)
}

// Either runs yes if the integer x equals n, and no otherwise.
func (e *Emitter) Either(x operand.Op, n int, yes, no func()) {
	end := e.NewLabel("end")
	e.If(x, n, func() {
		yes()
		e.JMP(end)
	})
	no()
	e.Mark(end)
}
