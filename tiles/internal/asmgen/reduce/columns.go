package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// strips calls strip for each group of columns, with its width in vectors and
// the mask of a last, partial one. A given value takes givenSize bytes.
func (k *kernel) strips(givenSize int, strip func(width int, mask op)) {
	k.begin("columns")
	k.Set("MOVQ", field("columns"), columnsLeft)
	run := func(width int, mask op) {
		k.Set("MOVQ", first, at)
		k.Set("MOVQ", field("rows"), rowsLeft)
		strip(width, mask)
	}
	for _, width := range []int{unroll, 1} {
		k.Repeat(columnsLeft, width*k.lanes(), func() {
			run(width, nil)
			k.Emit("ADDQ", simd.Imm(width*k.span()), first)
			k.Emit("ADDQ", simd.Imm(width*k.Bytes), results)
			k.Emit("ADDQ", simd.Imm(width*k.lanes()*givenSize), given)
		})
	}
	k.IfAtLeast(columnsLeft, 1, func() { run(1, k.tail) })
	k.Return()
}

// foldColumns sums a band of rows before it adds them to the results, which
// loses less to rounding. Products keep their order.
func (k *kernel) foldColumns() {
	k.strips(k.lane.Size, func(width int, mask op) {
		read := func(from reg.Register) []op {
			return times(width, func(i int) op { return k.Read(k.lane, simd.At(from, i*k.Bytes), mask) })
		}
		centres := make([]op, width)
		if k.operation == "deviations" {
			centres = read(given)
		}
		var totals []op
		if k.adds() {
			totals = times(width, func(int) op { return k.neutral() })
		} else {
			totals = read(results)
		}
		term := func(i int) op { return k.term(simd.At(at, i*k.span()), mask, centres[i]) }
		if width == 1 && k.operation != "prod" {
			k.Repeat(rowsLeft, unroll, func() {
				k.combine(totals[0], k.pairwise(times(unroll, func(int) op {
					defer k.nextRow(1)
					return term(0)
				})))
			})
		}
		k.Repeat(rowsLeft, 1, func() {
			for i, total := range totals {
				k.combine(total, term(i))
			}
			k.nextRow(width)
		})
		for i, total := range totals {
			if k.adds() {
				k.combine(total, k.Read(k.lane, simd.At(results, i*k.Bytes), mask))
			}
			k.Write(k.lane, total, mask, simd.At(results, i*k.Bytes))
		}
	})
}

// foldQuarters is foldColumns for four times the task's rows. It reads each quarter from end to
// end, a vector of each in turn, which is the pattern that a processor's prefetcher follows best.
func (k *kernel) foldQuarters() {
	k.begin("quarters")
	quarter, threeQuarters, result, centre := ahead, reg.R13, reg.R14, reg.R15
	k.Set("MOVQ", field("rows"), rowsLeft)
	k.Set("MOVQ", stride, quarter)
	k.Emit("IMULQ", rowsLeft, quarter)
	k.Set("LEAQ", simd.At(quarter, 0).Idx(quarter, 2), threeQuarters)
	step := func(mask op) {
		var from op
		if k.operation == "deviations" {
			from = k.Read(k.lane, simd.At(centre, 0), mask)
		}
		top := simd.At(at, 0)
		rows := []operand.Mem{top, top.Idx(quarter, 1), top.Idx(quarter, 2), top.Idx(threeQuarters, 1)}
		terms := k.pairwise(times(len(rows), func(i int) op { return k.term(rows[i], mask, from) }))
		k.Write(k.lane, k.combine(k.Read(k.lane, simd.At(result, 0), mask), terms), mask, simd.At(result, 0))
	}
	k.Repeat(rowsLeft, 1, func() {
		k.Set("MOVQ", first, at)
		k.Set("MOVQ", results, result)
		k.Set("MOVQ", given, centre)
		k.Set("MOVQ", field("columns"), columnsLeft)
		k.Repeat(columnsLeft, k.lanes(), func() {
			step(nil)
			k.Emit("ADDQ", simd.Imm(k.span()), at)
			k.Emit("ADDQ", simd.Imm(k.Bytes), result)
			k.Emit("ADDQ", simd.Imm(k.Bytes), centre)
		})
		k.IfAtLeast(columnsLeft, 1, func() { step(k.tail) })
		k.Emit("ADDQ", stride, first)
	})
	k.Return()
}

func (k *kernel) nextRow(width int) {
	k.prefetch(width)
	k.Emit("ADDQ", stride, at)
}

// locateColumns goes up the rows, so that the first match is noted last.
func (k *kernel) locateColumns() {
	k.strips(k.element.Size, func(width int, mask op) {
		wanted := times(width, func(i int) op { return k.load(simd.At(given, i*k.span()), mask) })
		row, one := k.Broadcast(simd.Int64, field("rows")), k.Splat(simd.Int64, 1)
		found := times(width, func(int) op { return k.New("VMOVAPS", row) })
		k.Set("MOVQ", rowsLeft, reg.RAX)
		k.Emit("IMULQ", stride, reg.RAX)
		k.Emit("ADDQ", reg.RAX, at)
		k.Repeat(rowsLeft, 1, func() {
			k.Emit("SUBQ", stride, at)
			k.Emit("VPSUBQ", one, row, row)
			for i, v := range found {
				k.Blend(v, simd.Int64, k.matches(k.load(simd.At(at, i*k.span()), mask), wanted[i]), row, v)
			}
		})
		for i, v := range found {
			k.Write(simd.Int64, v, mask, simd.At(results, i*k.Bytes))
		}
	})
}
