package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// The packing kernels' registers.
var (
	fromFirst, fromAt, fromRow, fromRow3 = reg.RSI, reg.RAX, reg.R8, reg.R9
	toFirst, toAt, toRow, toRow3         = reg.R14, reg.RBX, reg.R10, reg.R11
	ahead, rowsLeft                      = reg.R13, reg.R15
)

func startMove(e *emit.Emitter, name string) {
	e.Kernel(name+e.Suffix(), "move")
	e.MOVQ(e.Arg("from"), fromFirst)
	e.MOVQ(e.Arg("fromRow"), fromRow)
	e.MOVQ(e.Arg("to"), toFirst)
	e.MOVQ(e.Arg("toRow"), toRow)
	e.MOVQ(e.Arg("ahead"), ahead)
	e.MOVQ(e.Arg("rows"), rowsLeft)
}

// alongRow runs vector from fromAt and toAt to the end of a row, with mask 0 for what is left over.
func alongRow(e *emit.Emitter, vector func(mask reg.Register)) {
	e.MOVQ(e.Arg("cols"), left)
	e.Repeat(left, e.Lanes(), func() {
		vector(nil)
		e.ADDQ(emit.Int(e.Width), fromAt)
		e.ADDQ(emit.Int(e.Width), toAt)
	})
	whole := e.NewLabel("whole")
	e.JZ(whole)
	vector(e.Mask(0))
	e.Mark(whole)
}

func copyKernel(e *emit.Emitter) {
	startMove(e, "copy")
	e.MOVQ(e.Arg("cols"), left)
	e.ANDQ(emit.Int(e.Lanes()-1), left)
	e.SetMask(left, e.Mask(0))
	vector := func(mask reg.Register) {
		e.Read(emit.At(fromAt, 0), mask, e.V(0))
		e.PREFETCHT1(emit.At(fromAt, 0).Idx(ahead, 1))
		e.Write(e.V(0), mask, emit.At(toAt, 0))
	}
	e.Repeat(rowsLeft, 1, func() {
		e.MOVQ(fromFirst, fromAt)
		e.MOVQ(toFirst, toAt)
		alongRow(e, vector)
		e.ADDQ(fromRow, fromFirst)
		e.ADDQ(toRow, toFirst)
	})
	e.Return()
}

// transposeKernel takes a vector's worth of source rows at a time, four columns
// wide. Inserting 16-byte halves from memory saves a round of shuffles.
func transposeKernel(e *emit.Emitter) {
	startMove(e, "transpose")
	e.LEAQ(emit.At(fromRow, 0).Idx(fromRow, 2), fromRow3)
	e.LEAQ(emit.At(toRow, 0).Idx(toRow, 2), toRow3)
	e.Repeat(rowsLeft, e.Lanes(), func() {
		e.MOVQ(fromFirst, fromAt)
		e.MOVQ(toFirst, toAt)
		e.MOVQ(e.Arg("cols"), left)
		e.Repeat(left, 4, func() {
			for first := 0; first < e.Lanes(); first += 4 {
				e.LEAQ(emit.At(fromAt, 0).Idx(ahead, 1), cursor)
				if first > 0 {
					e.LEAQ(emit.At(cursor, 0).Idx(fromRow, 4), cursor)
				}
				for row := range 4 {
					e.PREFETCHT1(emit.Strided(cursor, fromRow, fromRow3, row))
				}
			}
			emit.ByType(e, transposeSingles, transposeDoubles)(e)
			for col := range 4 {
				e.VMOVUPS(emit.Y(col), emit.Strided(toAt, toRow, toRow3, col))
			}
			e.ADDQ(emit.Int(4*e.Size), fromAt)
			e.LEAQ(emit.At(toAt, 0).Idx(toRow, 4), toAt)
		})
		e.LEAQ(emit.At(fromFirst, 0).Idx(fromRow, uint8(e.Lanes())), fromFirst)
		e.ADDQ(emit.Int(e.Width), toFirst)
	})
	e.Return()
}

func join(e *emit.Emitter, low, high operand.Mem, to int) {
	e.VMOVUPS(low, emit.X(to))
	e.VINSERTF128(operand.U8(1), high, emit.Y(to), emit.Y(to))
}

func transposeSingles(e *emit.Emitter) {
	y := emit.Y
	e.LEAQ(emit.At(fromAt, 0).Idx(fromRow, 4), cursor)
	for row := range 4 {
		join(e, emit.Strided(fromAt, fromRow, fromRow3, row), emit.Strided(cursor, fromRow, fromRow3, row), row)
	}
	for i := 0; i < 4; i += 2 {
		e.VUNPCKLPS(y(i+1), y(i), y(4+i))
		e.VUNPCKHPS(y(i+1), y(i), y(5+i))
	}
	for i := range 2 {
		e.VUNPCKLPD(y(6+i), y(4+i), y(2*i))
		e.VUNPCKHPD(y(6+i), y(4+i), y(2*i+1))
	}
}

func transposeDoubles(e *emit.Emitter) {
	for col := 0; col < 4; col += 2 {
		at := func(row int) operand.Mem { return emit.Strided(fromAt, fromRow, fromRow3, row).Offset(8 * col) }
		join(e, at(0), at(2), 4)
		join(e, at(1), at(3), 5)
		e.VUNPCKLPD(emit.Y(5), emit.Y(4), emit.Y(col))
		e.VUNPCKHPD(emit.Y(5), emit.Y(4), emit.Y(col+1))
	}
}
