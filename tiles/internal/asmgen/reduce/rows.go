package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// The row kernels' further registers.
var room, filled, group = reg.R13, reg.R14, reg.R15

// foldRows takes as many rows at a time as a vector has lanes. It folds each into
// one vector, and then all of those into one, so that short rows share the
// cost of combining lanes.
func (k *kernel) foldRows() {
	k.begin("rows")
	neutral := k.neutral()
	k.Locate(room, k.Arg("room").Offset(k.Bytes-1))
	k.Keep(room, simd.Imm(-k.Bytes))
	k.Fetch(rowsLeft, "rows")

	k.Label("group")
	k.Assign(group, simd.Imm(k.lanes()))
	k.AssignIf(rowsLeft, simd.Below, group, group, rowsLeft)
	k.Assign(filled, room)
	k.CountDown(group, 1, func() {
		k.Copy(simd.At(filled, 0), k.foldRow(neutral))
		k.Advance(filled, k.Bytes)
		k.Increase(first, stride)
	})
	totals := k.foldLanes(0, k.lanes())
	k.If(rowsLeft, simd.AtLeast, k.lanes()+1, func() {
		k.Write(simd.At(results, 0), k.lane, totals, nil)
		k.Advance(results, k.Bytes)
		k.Decrease(rowsLeft, simd.Imm(k.lanes()))
		k.Jump("group")
	})
	k.Write(simd.At(results, 0), k.lane, totals, k.FirstLanes(k.lane, rowsLeft))
	k.Return()
}

func (k *kernel) foldRow(neutral op) op {
	var centre op
	if k.operation == "deviations" {
		centre = k.Broadcast(k.lane, simd.At(given, 0))
		k.Advance(given, k.lane.Size)
	}
	next := func(n int) []op {
		k.prefetch(n)
		terms := times(n, func(i int) op { return k.term(simd.At(at, i*k.span()), nil, centre) })
		k.Advance(at, n*k.span())
		return terms
	}
	k.Assign(at, first)
	k.Fetch(columnsLeft, "columns")
	total := k.Clone(neutral)
	k.If(columnsLeft, simd.AtLeast, unroll*k.lanes(), func() {
		parts := next(unroll)
		k.Decrease(columnsLeft, simd.Imm(unroll*k.lanes()))
		k.Repeat(columnsLeft, unroll*k.lanes(), func() {
			for i, v := range next(unroll) {
				k.combine(parts[i], v)
			}
		})
		k.combine(total, k.pairwise(parts))
	})
	k.Repeat(columnsLeft, k.lanes(), func() { k.combine(total, next(1)[0]) })
	k.If(columnsLeft, simd.AtLeast, 1, func() {
		k.prefetch(1)
		v := k.term(simd.At(at, 0), k.tail, centre)
		k.Blend(v, k.lane, k.tail, v, neutral)
		k.combine(total, v)
	})
	return total
}

// foldLanes packs n of the vectors in room into one, halving the lanes that
// each has at every step: first within 16-byte parts, then between them.
func (k *kernel) foldLanes(from, n int) op {
	if n == 1 {
		return k.Clone(simd.At(room, from*k.Bytes))
	}
	x, y := k.foldLanes(from, n/2), k.foldLanes(from+n/2, n/2)
	if n*k.lane.Size <= 16 {
		return k.combine(k.Alternate(k.NewVector(), k.lane, 0, x, y), k.Alternate(k.NewVector(), k.lane, 1, x, y))
	}
	opcode, even, odd := "VPERM2F128", 0x20, 0x31
	if k.AVX512 {
		opcode, even, odd = "VSHUFF32X4", 0x88, 0xdd
	}
	return k.combine(k.New(opcode, simd.Imm(even), y, x), k.New(opcode, simd.Imm(odd), y, x))
}

// locateRows goes through a row backwards, noting each match without a branch,
// since where the match lies cannot be predicted.
func (k *kernel) locateRows() {
	k.begin("rows")
	k.Fetch(rowsLeft, "rows")
	k.CountDown(rowsLeft, 1, func() {
		wanted, column, found := k.Broadcast(k.lane, simd.At(given, 0)), columnsLeft, reg.RDX
		look := func(mask op) {
			v := k.load(simd.At(first, 0).Idx(column, uint8(k.lane.Size)), mask) // 4 or 8.
			k.NoteFirst(found, column, k.lane, k.matches(v, wanted))
		}
		if k.AVX2 {
			k.If(k.Arg("columns"), simd.AtLeast, 4*unroll*k.lanes(), func() { k.searchForwards(wanted, found) })
		}
		k.Fetch(column, "columns")
		k.JumpIfBits(column, simd.Imm(k.lanes()-1), simd.Is, "whole")
		k.Keep(column, simd.Imm(-k.lanes()))
		look(k.tail) // A cleared lane may match too, but the true match comes before it.
		k.Label("whole")
		k.CountDown(column, k.lanes(), func() { look(nil) })
		k.Label("found")
		k.Assign(simd.At(results, 0), found)
		k.Advance(results, 8)
		k.Advance(given, k.lane.Size)
		k.Increase(first, stride)
	})
	k.Return()
}

// searchForwards serves a row so long that stopping at the match repays a wrong guess of the branch.
// Its last step overlaps the one before.
func (k *kernel) searchForwards(wanted op, found reg.Register) {
	const equalOrUnordered = simd.Predicate(0x08)
	column, last, step := columnsLeft, at, unroll*k.lanes()
	vector := func(i int) op { return k.load(simd.At(first, i*k.Bytes).Idx(column, uint8(k.lane.Size)), nil) } // 4 or 8.
	likely := simd.Equal
	if k.lane.Float() {
		likely = equalOrUnordered
	}
	k.Fetch(last, "columns")
	k.Decrease(last, simd.Imm(step))
	k.Assign(column, simd.Imm(-step))
	k.Label("forwards")
	k.JumpIf(column, simd.AtLeast, last, "found")
	k.Advance(column, step)
	k.AssignIf(column, simd.Above, last, column, last)
	some := k.Compare(k.lane, likely, vector(0), wanted)
	for i := 1; i < unroll; i++ {
		k.Unite(some, k.Compare(k.lane, likely, vector(i), wanted))
	}
	k.MaskBits(reg.RAX, k.lane, some)
	k.JumpIfBits(reg.RAX, reg.RAX, simd.Is, "forwards")
	k.Assign(found, simd.Imm(0))
	for i := unroll - 1; i >= 0; i-- {
		k.MaskBits(reg.RAX, k.lane, k.matches(vector(i), wanted))
		k.Emit("SHLQ", simd.Imm(k.lanes()), found)
		k.Include(found, reg.RAX)
	}
	k.JumpIfBits(found, found, simd.Is, "forwards") // only a NaN is wanted
	k.Emit("TZCNTQ", found, found)
	k.Increase(found, column)
	k.Jump("found")
}
