package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// strips calls strip for each group of columns, with its width in vectors and
// the mask of a last, partial one. A given value takes givenSize bytes.
func (k *kernel) strips(givenSize int, strip func(width int, mask op)) {
	k.begin("columns")
	k.Fetch(columnsLeft, "columns")
	run := func(width int, mask op) {
		k.Assign(at, first)
		k.Fetch(rowsLeft, "rows")
		strip(width, mask)
	}
	for _, width := range []int{unroll, 1} {
		k.Repeat(columnsLeft, width*k.lanes(), func() {
			run(width, nil)
			k.Advance(first, width*k.span())
			k.Advance(results, width*k.Bytes)
			k.Advance(given, width*k.lanes()*givenSize)
		})
	}
	k.If(columnsLeft, simd.AtLeast, 1, func() { run(1, k.tail) })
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
		k.CountDown(rowsLeft, 1, func() {
			for i, total := range totals {
				k.combine(total, term(i))
			}
			k.nextRow(width)
		})
		for i, total := range totals {
			if k.adds() {
				k.combine(total, k.Read(k.lane, simd.At(results, i*k.Bytes), mask))
			}
			k.Write(simd.At(results, i*k.Bytes), k.lane, total, mask)
		}
	})
}

// foldQuarters is foldColumns for four times the task's rows. It reads each quarter from end to
// end, a vector of each in turn, which is the pattern that a processor's prefetcher follows best.
func (k *kernel) foldQuarters() {
	k.begin("quarters")
	quarter, threeQuarters, result, centre := ahead, reg.R13, reg.R14, reg.R15
	k.Fetch(rowsLeft, "rows")
	k.Product(quarter, stride, rowsLeft)
	quarters := k.NewSteps(quarter, 4, threeQuarters)
	step := func(mask op) {
		var from op
		if k.operation == "deviations" {
			from = k.Read(k.lane, simd.At(centre, 0), mask)
		}
		terms := k.pairwise(times(4, func(i int) op { return k.term(quarters.At(at, i), mask, from) }))
		k.Write(simd.At(result, 0), k.lane, k.combine(k.Read(k.lane, simd.At(result, 0), mask), terms), mask)
	}
	k.CountDown(rowsLeft, 1, func() {
		k.Assign(at, first)
		k.Assign(result, results)
		k.Assign(centre, given)
		k.Fetch(columnsLeft, "columns")
		k.Repeat(columnsLeft, k.lanes(), func() {
			step(nil)
			k.Advance(at, k.span())
			k.Advance(result, k.Bytes)
			k.Advance(centre, k.Bytes)
		})
		k.If(columnsLeft, simd.AtLeast, 1, func() { step(k.tail) })
		k.Increase(first, stride)
	})
	k.Return()
}

func (k *kernel) nextRow(width int) {
	k.prefetch(width)
	k.Increase(at, stride)
}

// locateColumns goes up the rows, so that the first match is noted last.
func (k *kernel) locateColumns() {
	k.strips(k.element.Size, func(width int, mask op) {
		wanted := times(width, func(i int) op { return k.load(simd.At(given, i*k.span()), mask) })
		row, one := k.Broadcast(simd.Int64, k.Arg("rows")), k.Splat(simd.Int64, 1)
		found := times(width, func(int) op { return k.Clone(row) })
		k.Product(reg.RAX, rowsLeft, stride)
		k.Increase(at, reg.RAX)
		k.CountDown(rowsLeft, 1, func() {
			k.Decrease(at, stride)
			k.Update(row, simd.Sub, simd.Int64, one)
			for i, v := range found {
				k.Blend(v, simd.Int64, k.matches(k.load(simd.At(at, i*k.span()), mask), wanted[i]), row, v)
			}
		})
		for i, v := range found {
			k.Write(simd.At(results, i*k.Bytes), simd.Int64, v, mask)
		}
	})
}
