// Command elementwise writes the handlers of package elementwise's vector
// machine, which machine_amd64.go in that package describes.
package main

import (
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

type op = simd.Op

// machine is the file of handlers for one instruction set.
type machine struct {
	*simd.File
	table []entry
}

// entry is a handler's name and its forms, for an operand that is a strip and a scalar.
type entry struct {
	name          string
	strip, scalar simd.Symbol
}

// nameBytes is the room for a name in the table.
const nameBytes = 32

func main() {
	simd.Generate("elementwise", func(f *simd.File) {
		m := &machine{File: f}
		m.moves()
		m.arithmetic()
		m.comparisons()
		m.casts()
		m.functions()
		m.complexMoves()
		m.writeTable()
	}, "machine_amd64.h")
}

func (m *machine) writeTable() {
	table := m.StaticGlobal("table")
	m.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, e := range m.table {
		m.AppendDatum(operand.String(e.name + strings.Repeat(" ", nameBytes-len(e.name))))
		m.AppendDatum(e.strip.Address())
		m.AppendDatum(e.scalar.Address())
	}
	m.Begin(m.ISA+"Table", "func() (first *byte, n int)")
	m.LEAQ(table, reg.RAX)
	m.Store(reg.RAX, m.Context.Return("first"))
	m.MOVQ(operand.U32(len(m.table)), reg.RAX)
	m.Store(reg.RAX, m.Context.Return("n"))
	m.RET()
}

// accumulator is the registers that hold a strip of t. A strip has as many
// elements as a vector has bytes, and so takes t.Size registers.
func (m *machine) accumulator(t simd.Type) []op {
	registers := make([]op, t.Size)
	for i := range registers {
		registers[i] = m.Register(i)
	}
	return registers
}

// next ends a handler.
func (m *machine) next() { m.Leave("NEXT", nil, m.accumulator(simd.Float64)...) }

// jump ends a handler by running into another.
func (m *machine) jump(to simd.Symbol) {
	m.Leave("JMP", []op{operand.LabelRef(to.Asm())}, m.accumulator(simd.Float64)...)
}

// plain adds a handler that has one form.
func (m *machine) plain(name string, body func()) {
	symbol := m.Begin(name, "")
	body()
	m.next()
	m.table = append(m.table, entry{name, symbol, symbol})
}

// withOperand adds both forms of a handler. Body gets the operand's vectors, and must end the handler.
func (m *machine) withOperand(name string, t simd.Type, body func(y []op)) {
	e := entry{name: name + " " + t.String()}
	e.strip = m.Begin(e.name, "")
	body(m.operand(t))

	e.scalar = m.Begin(e.name+" scalar", "")
	m.Emit("SCALAR")
	scalar, y := m.Broadcast(t, simd.At(reg.RAX, 0)), make([]op, t.Size)
	for i := range y {
		y[i] = scalar
	}
	body(y)
	m.table = append(m.table, e)
}

// operand finds the instruction's operand, a strip of t.
func (m *machine) operand(t simd.Type) []op {
	m.Emit("OPERAND")
	vectors := make([]op, t.Size)
	for i := range vectors {
		vectors[i] = simd.At(reg.RAX, i*m.Bytes)
	}
	return vectors
}

// binary adds a handler in which each updates x, a register of the accumulator.
func (m *machine) binary(name string, t simd.Type, each func(x, y op)) {
	m.withOperand(name, t, func(y []op) {
		for i, x := range m.accumulator(t) {
			each(x, y[i])
		}
		m.next()
	})
}

func (m *machine) unary(name string, t simd.Type, each func(x op)) {
	m.plain(name, func() {
		for _, x := range m.accumulator(t) {
			each(x)
		}
	})
}

var floats = []simd.Type{simd.Float32, simd.Float64}

func integers(kind string) []simd.Type {
	return []simd.Type{{Kind: kind, Size: 1}, {Kind: kind, Size: 2}, {Kind: kind, Size: 4}, {Kind: kind, Size: 8}}
}

// pick chooses by instruction set.
func (m *machine) pick(avx2, avx512 string) string {
	if m.Wide {
		return avx512
	}
	return avx2
}
