package simd

import (
	"fmt"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A Relation holds between two integers. Its neighbour in the list is its opposite.
type Relation int

// The relations.
const (
	Is Relation = iota
	IsNot
	Below
	AtLeast
	Above
	AtMost
	// Within and Beyond are Below and AtLeast without signs.
	Within
	Beyond
)

func (f *File) condition(r Relation) string {
	if f.NEON {
		return [...]string{"EQ", "NE", "LT", "GE", "GT", "LE", "LO", "HS"}[r]
	}
	return [...]string{"EQ", "NE", "LT", "GE", "GT", "LE", "CS", "CC"}[r]
}

// NewLabel makes a label that is unique in its function.
func (f *File) NewLabel(name string) string {
	f.labels++
	return fmt.Sprint(name, f.labels)
}

// Label places one.
func (f *File) Label(label string) {
	f.context.Label(label)
	f.arm.transfer, f.arm.located = transfer{}, operand.Mem{}
}

func (f *File) branch(opcode, label string) {
	f.add(&ir.Instruction{Opcode: opcode, Operands: []Op{operand.LabelRef(label)}, IsBranch: true, IsConditional: opcode != "JMP"})
}

// Jump goes to a label.
func (f *File) Jump(label string) { f.branch("JMP", label) }

// jumpOnFlags follows an instruction that compares.
func (f *File) jumpOnFlags(r Relation, label string) {
	f.branch(map[bool]string{false: "J", true: "B"}[f.NEON]+f.condition(r), label)
}

// Only x may be memory, or else y. Only y may be an immediate.
func (f *File) compare(x, y Op) {
	if f.NEON {
		f.line("CMP", f.armInteger(y), f.armInteger(x))
	} else {
		f.Emit("CMPQ", x, y)
	}
}

// JumpIf goes to a label if x r y holds.
func (f *File) JumpIf(x Op, r Relation, y Op, label string) {
	f.compare(x, y)
	f.jumpOnFlags(r, label)
}

// JumpIfBits goes to a label if x & y r 0 holds.
func (f *File) JumpIfBits(x reg.Register, y Op, r Relation, label string) {
	if f.NEON {
		f.line("TST", y, x)
	} else {
		f.Emit("TESTQ", y, x)
	}
	f.jumpOnFlags(r, label)
}

// AssignIf sets to = value if x r y holds, without a branch.
func (f *File) AssignIf(x Op, r Relation, y Op, to, value reg.Register) {
	if f.compare(x, y); f.NEON {
		f.line("CSEL", operand.LabelRef(f.condition(r)), value, to, to)
	} else {
		f.Emit("CMOVQ"+f.condition(r), value, to)
	}
}

// If runs body if x r n holds.
func (f *File) If(x Op, r Relation, n int, body func()) {
	skip := f.NewLabel("skip")
	f.JumpIf(x, r^1, Imm(n), skip)
	body()
	f.Label(skip)
}

// Either runs yes if x is n, and no otherwise.
func (f *File) Either(x Op, n int, yes, no func()) {
	end := f.NewLabel("end")
	f.If(x, Is, n, func() {
		yes()
		f.Jump(end)
	})
	no()
	f.Label(end)
}

// CountDown runs body for as long as step can be taken from counter, which it leaves negative.
// The body sees what is left after its own step.
func (f *File) CountDown(counter reg.Register, step int, body func()) {
	loop, done := f.NewLabel("loop"), f.NewLabel("done")
	f.update("SUBQ", "SUBS", counter, Imm(step))
	f.jumpOnFlags(Below, done)
	f.Label(loop)
	body()
	f.update("SUBQ", "SUBS", counter, Imm(step))
	f.jumpOnFlags(AtLeast, loop)
	f.Label(done)
}

// Repeat is CountDown that leaves the remainder in counter.
func (f *File) Repeat(counter reg.Register, step int, body func()) {
	f.CountDown(counter, step, body)
	f.update("ADDQ", "ADDS", counter, Imm(step))
}

// RepeatThen is Repeat, and then rest if anything remains.
func (f *File) RepeatThen(counter reg.Register, step int, body, rest func()) {
	f.Repeat(counter, step, body)
	whole := f.NewLabel("whole")
	f.jumpOnFlags(Is, whole)
	rest()
	f.Label(whole)
}
