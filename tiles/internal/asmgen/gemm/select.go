package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// selectKernel adds each row of B to the row of C that its index names, or else to the spare row.
func selectKernel(e simd.Typed) {
	index, first, rows, spare := reg.R9, reg.R11, reg.R12, reg.R13
	value, sum, suspect := e.Register(0), e.Register(1), e.Register(2)
	e.SizedKernel("select", "selectRun")
	for _, arg := range []struct {
		field string
		to    reg.Register
	}{
		{"b", fromFirst}, {"bRow", fromRow}, {"c", toFirst}, {"cRow", toRow}, {"count", rowsLeft},
		{"index", index}, {"first", first}, {"rows", rows}, {"spare", spare},
	} {
		e.Fetch(arg.to, arg.field)
	}
	tail := e.TailLanes(e.T, "cols", e.Width())
	e.Zero(suspect)
	vector := func(mask op) {
		e.ReadInto(value, e.T, simd.At(fromAt, 0), mask)
		e.ReadInto(sum, e.T, simd.At(toAt, 0), mask)
		e.Write(simd.At(toAt, 0), e.T, e.Do(sum, simd.Add, sum, value), mask)
		// Only a finite value less itself is zero.
		e.Update(suspect, simd.Or, simd.Float32, e.Do(value, simd.Sub, value, value))
	}
	e.CountDown(rowsLeft, 1, func() {
		e.Assign(left, simd.At(index, 0))
		e.Decrease(left, first)
		e.Product(toAt, left, toRow)
		e.Increase(toAt, toFirst)
		e.AssignIf(left, simd.Beyond, rows, toAt, spare)
		e.Assign(fromAt, fromFirst)
		alongRow(e, tail, vector)
		e.Increase(fromFirst, fromRow)
		e.Advance(index, 8)
	})
	e.ReportNaNs("nonFinite", e.T, suspect)
	e.Return()
}
