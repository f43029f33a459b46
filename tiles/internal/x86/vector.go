package x86

import "math/bits"

// VectorOp is an operation on vectors. One on integers has its map of opcodes in the upper byte.
type VectorOp uint16

// The vector operations. Those up to SquareRoot are unary. A Stream is a Store past the caches, to an aligned address.
const (
	Load       VectorOp = 0x10
	Store      VectorOp = 0x11
	Stream     VectorOp = 0x2B
	SquareRoot VectorOp = 0x51

	BitwiseAnd VectorOp = 0x54
	BitwiseOr  VectorOp = 0x56
	BitwiseXor VectorOp = 0x57
	Sum        VectorOp = 0x58
	Product    VectorOp = 0x59
	Difference VectorOp = 0x5C
	Quotient   VectorOp = 0x5E

	// These interleave the lower halves of two vectors' groups of 16 bytes, or the upper.
	InterleaveLow  VectorOp = 0x14
	InterleaveHigh VectorOp = 0x15
)

// An IntegerOp has the instructions for lanes of 1, 2, 4 and 8 bytes.
type IntegerOp [4]VectorOp

// The operations on integers. A product keeps its low bits.
var (
	IntegerSum        = IntegerOp{0x1FC, 0x1FD, 0x1FE, 0x1D4}
	IntegerDifference = IntegerOp{0x1F8, 0x1F9, 0x1FA, 0x1FB}
	IntegerProduct    = IntegerOp{0, 0x1D5, 0x240, 0x240}
	SignedMinimum     = IntegerOp{0x238, 0x1EA, 0x239, 0x239}
	SignedMaximum     = IntegerOp{0x23C, 0x1EE, 0x23D, 0x23D}
	UnsignedMinimum   = IntegerOp{0x1DA, 0x23A, 0x23B, 0x23B}
	UnsignedMaximum   = IntegerOp{0x1DE, 0x23E, 0x23F, 0x23F}
)

// For is the instruction for a size of lane and of vector, or 0 if there is none.
func (ops IntegerOp) For(lane int, wide bool) VectorOp {
	op := ops[bits.TrailingZeros(uint(lane))]
	if lane == 8 && op == ops[2] && !wide { // only the wide prefix tells them apart
		return 0
	}
	return op
}

// Bytes is the size of a vector.
func (a *Assembler) Bytes() int {
	if a.Wide {
		return 64
	}
	return 32
}

// Vectors is the number of vector registers.
func (a *Assembler) Vectors() int { return a.Bytes() / 2 }

// Unary adds an instruction from o to r or, if it stores, from r to o.
func (a *Assembler) Unary(op VectorOp, r Register, o Operand) { a.Binary(op, r, 0, o) }

// Binary sets a register to x op y.
func (a *Assembler) Binary(op VectorOp, to, x Register, y Operand) {
	if opcodeMap := byte(op >> 8); opcodeMap != 0 {
		a.prefix(opcodeMap, 1, to, x, y)
	} else {
		a.prefix(1, bit(a.Lane == 8), to, x, y)
	}
	a.emit(byte(op))
	a.operands(to, y)
}

// Broadcast fills a register with the element at an address.
func (a *Assembler) Broadcast(to Register, from Operand) {
	a.prefix(2, 1, to, 0, from)
	a.emit([...]byte{1: 0x78, 2: 0x79, 4: 0x18, 8: 0x19}[a.Lane])
	a.operands(to, from)
}

// Alternate takes the even lanes, for parity 0, or the odd ones, of x and then of y in each group of 16 bytes.
func (a *Assembler) Alternate(parity int, to, x Register, y Operand) {
	const shuffle = 0xC6
	a.Binary(shuffle, to, x, y)
	if a.Lane == 8 {
		a.emit([2]byte{0x00, 0xFF}[parity])
	} else {
		a.emit([2]byte{0x88, 0xDD}[parity])
	}
}

// Permute takes the words of 4 bytes that a register of indices names.
func (a *Assembler) Permute(to, indices Register, from Operand) {
	words := Assembler{Wide: a.Wide, Code: a.Code}
	words.prefix(2, 1, to, indices, from)
	words.emit(0x16)
	words.operands(to, from)
	a.Code = words.Code
}

// prefix adds a VEX or an EVEX prefix. Both hold their registers' bits inverted.
func (a *Assembler) prefix(opcodeMap, legacyPrefix byte, r, x Register, y Operand) {
	first, second := byte(r&8<<4)|y.extension()<<5|opcodeMap, byte(x&15<<3)|4|legacyPrefix
	if !a.Wide {
		a.emit(0xC4, first^0xE0, second^0x78)
		return
	}
	a.emit(0x62, (first|byte(r&16))^0xF0, (second|bit(a.Lane == 8)<<7)^0x78, byte(x&16>>1)^0x48)
}

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}
