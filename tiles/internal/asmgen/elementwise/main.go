// Command elementwise writes the handlers of package elementwise's vector
// machine, which machine.go in that package describes.
package main

import (
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

type op = simd.Op

// machine is the file of handlers for one instruction set.
type machine struct {
	*simd.File
	// strip is the number of elements that go through a program together.
	strip int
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
		m := &machine{File: f, strip: max(f.Bytes, 32)}
		m.moves()
		m.arithmetic()
		m.comparisons()
		m.casts()
		m.functions()
		m.complexMoves()
		m.writeTable()
	}, "machine")
}

func (m *machine) writeTable() {
	var data []operand.Constant
	for _, e := range m.table {
		data = append(data, operand.String(e.name+strings.Repeat(" ", nameBytes-len(e.name))), e.strip.Address(), e.scalar.Address())
	}
	m.Table(len(m.table), data)
}

// vectors is how many a strip of t fills.
func (m *machine) vectors(t simd.Type) int { return m.strip * t.Size / m.Bytes }

// accumulator is the registers that hold a strip of t.
func (m *machine) accumulator(t simd.Type) []op {
	registers := make([]op, m.vectors(t))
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
	m.Macro("SCALAR")
	scalar, y := m.Broadcast(t, simd.At(reg.RAX, 0)), make([]op, m.vectors(t))
	for i := range y {
		y[i] = scalar
	}
	body(y)
	m.table = append(m.table, e)
}

// operand finds the instruction's operand, a strip of t.
func (m *machine) operand(t simd.Type) []op {
	m.Macro("OPERAND")
	return m.stripAt(simd.At(reg.RAX, 0), t)
}

func (m *machine) stripAt(at operand.Mem, t simd.Type) []op {
	vectors := make([]op, m.vectors(t))
	for i := range vectors {
		vectors[i] = at.Offset(i * m.Bytes)
	}
	return vectors
}

// binary adds a handler in which each updates x, a register of the accumulator.
func (m *machine) binary(name string, t simd.Type, each func(x, y op)) {
	m.withOperand(name, t, func(y []op) {
		m.pairs(t, y, func(_ int, x, y op) { each(x, y) })
		m.next()
	})
}

// pairs visits each register of the accumulator with its part of an operand. Where an instruction
// cannot read memory itself, it first loads as many parts as one load takes.
func (m *machine) pairs(t simd.Type, y []op, visit func(i int, x, y op)) {
	for i, x := range m.accumulator(t) {
		for k := i; m.NEON && i%m.Together == 0 && k < i+m.Together; k++ {
			y[k] = m.InRegister(y[k])
		}
		visit(i, x, y[i])
	}
}

func (m *machine) unary(name string, t simd.Type, each func(x op)) {
	m.plain(name, func() {
		for _, x := range m.accumulator(t) {
			each(x)
		}
	})
}

func integers(kind string) []simd.Type {
	return []simd.Type{{Kind: kind, Size: 1}, {Kind: kind, Size: 2}, {Kind: kind, Size: 4}, {Kind: kind, Size: 8}}
}

// pick chooses between the instruction sets of x86.
func (m *machine) pick(avx2, avx512 string) string {
	if m.AVX512 {
		return avx512
	}
	return avx2
}
