// Package x86 encodes the few amd64 instructions that a loop of vector arithmetic needs,
// and makes code executable. Operands are in Intel's order, with the destination first.
package x86

import "encoding/binary"

// Register is the number of a general or a vector register, according to its place in an instruction.
type Register uint8

// The general registers, without those of the stack.
const (
	AX Register = iota
	CX
	DX
	BX
	_
	_
	SI
	DI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
)

// Operand is a register or an address.
type Operand struct {
	base, index Register
	offset      int
	inMemory    bool
	shift       byte // of the index
}

// noIndex is the stack pointer, which cannot be one.
const noIndex Register = 4

// In is a register as an operand.
func In(r Register) Operand { return Operand{base: r} }

// At is the memory at an offset from a register.
func At(base Register, offset int) Operand { return Indexed(base, noIndex, offset) }

// Indexed is the memory at an offset from the sum of two registers.
func Indexed(base, index Register, offset int) Operand { return Operand{base, index, offset, true, 0} }

// Doubled is an address whose index counts twice.
func (o Operand) Doubled() Operand {
	o.shift, o.offset = 1, 2*o.offset
	return o
}

// Plus is an address so many bytes further on.
func (o Operand) Plus(bytes int) Operand {
	o.offset += bytes
	return o
}

// Register returns false for an address.
func (o Operand) Register() (Register, bool) { return o.base, !o.inMemory }

// extension is the X and B bits of a prefix, which complete the operand's register numbers.
func (o Operand) extension() byte {
	if o.inMemory {
		return byte(o.index>>3<<1 | o.base>>3)
	}
	return byte(o.base >> 3)
}

// Assembler collects instructions.
type Assembler struct {
	// Wide selects vectors of 64 bytes rather than 32. Lane is the bytes of an element.
	Wide bool
	Lane int
	Code []byte
}

func (a *Assembler) emit(bytes ...byte) { a.Code = append(a.Code, bytes...) }

func (a *Assembler) emit32(n int) { a.Code = binary.LittleEndian.AppendUint32(a.Code, uint32(n)) }

// operands ends an instruction. An address always takes the longest form, which has no special cases.
func (a *Assembler) operands(r Register, o Operand) {
	if !o.inMemory {
		a.emit(0xC0 | byte(r&7<<3|o.base&7))
		return
	}
	a.emit(0x84|byte(r&7<<3), o.shift<<6|byte(o.index&7<<3|o.base&7))
	a.emit32(o.offset)
}

// ScalarOp is an operation on a general register and an operand, both of 64 bits.
type ScalarOp uint16

// The scalar operations.
const (
	Add      ScalarOp = 0x03
	And      ScalarOp = 0x23
	Subtract ScalarOp = 0x2B
	Xor      ScalarOp = 0x33
	Compare  ScalarOp = 0x3B
	Move     ScalarOp = 0x8B
	Address  ScalarOp = 0x8D
	Multiply ScalarOp = 0x0FAF
)

// Scalar adds an instruction that updates r.
func (a *Assembler) Scalar(op ScalarOp, r Register, o Operand) {
	a.emit(0x48 | byte(r>>3<<2) | o.extension())
	if op > 0xFF {
		a.emit(byte(op >> 8))
	}
	a.emit(byte(op))
	a.operands(r, o)
}

// Increase adds a constant to r, and keeps the flags.
func (a *Assembler) Increase(r Register, by int) { a.Scalar(Address, r, At(r, by)) }

// Halve shifts r to the right by one bit.
func (a *Assembler) Halve(r Register) { a.emit(0x48|byte(r>>3), 0xD1, 0xE8|byte(r&7)) }

// Condition is the outcome of a signed comparison.
type Condition byte

// The conditions.
const (
	Equal        Condition = 0x84
	Less         Condition = 0x8C
	GreaterEqual Condition = 0x8D
	LessEqual    Condition = 0x8E
	Greater      Condition = 0x8F
)

// Skip jumps over the instructions that body adds, on a condition.
func (a *Assembler) Skip(when Condition, body func()) {
	a.emit(0x0F, byte(when), 0, 0, 0, 0)
	start := len(a.Code)
	body()
	binary.LittleEndian.PutUint32(a.Code[start-4:], uint32(len(a.Code)-start))
}

// Repeat runs the instructions that body adds, and again while they leave a condition.
func (a *Assembler) Repeat(while Condition, body func()) {
	start := len(a.Code)
	body()
	a.emit(0x0F, byte(while))
	a.emit32(start - len(a.Code) - 4)
}

// Return ends the code, with the vector registers fit for SSE instructions.
func (a *Assembler) Return() { a.emit(0xC5, 0xF8, 0x77, 0xC3) }
