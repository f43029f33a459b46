package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// selectKernel adds each row of B to the row of C that its index names, or else to the spare row.
func selectKernel(e *emit.Emitter) {
	index, first, rows, spare := reg.R9, reg.R11, reg.R12, reg.R13
	value, sum, suspect := e.V(0), e.V(1), e.V(2)
	e.Kernel("select"+e.Suffix(), "selectRun")
	for _, arg := range []struct {
		field string
		to    reg.Register
	}{
		{"b", fromFirst}, {"bRow", fromRow}, {"c", toFirst}, {"cRow", toRow}, {"count", rowsLeft},
		{"index", index}, {"first", first}, {"rows", rows}, {"spare", spare}, {"cols", left},
	} {
		e.MOVQ(e.Arg(arg.field), arg.to)
	}
	e.ANDQ(emit.Int(e.Lanes()-1), left)
	e.SetMask(left, e.Mask(0))
	e.Zero(2)
	vector := func(mask reg.Register) {
		e.Read(emit.At(fromAt, 0), mask, value)
		e.Read(emit.At(toAt, 0), mask, sum)
		e.Add(sum, value, sum)
		e.Write(sum, mask, emit.At(toAt, 0))
		// Only a finite value less itself is zero.
		e.Sub(value, value, value)
		e.VORPS(value, suspect, suspect)
	}
	e.Repeat(rowsLeft, 1, func() {
		e.MOVQ(emit.At(index, 0), left)
		e.SUBQ(first, left)
		e.MOVQ(left, toAt)
		e.IMULQ(toRow, toAt)
		e.ADDQ(toFirst, toAt)
		e.CMPQ(left, rows)
		e.CMOVQCC(spare, toAt)
		e.MOVQ(fromFirst, fromAt)
		alongRow(e, vector)
		e.ADDQ(fromRow, fromFirst)
		e.ADDQ(emit.Int(8), index)
	})
	e.LaneBits(emit.Unordered, suspect, suspect, value, reg.EAX)
	e.MOVQ(reg.RAX, e.Arg("nonFinite"))
	e.Return()
}
