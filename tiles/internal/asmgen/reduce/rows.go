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
	k.Set("LEAQ", field("room").Offset(k.Bytes-1), room)
	k.Emit("ANDQ", simd.Imm(-k.Bytes), room)
	k.Set("MOVQ", field("rows"), rowsLeft)

	k.Label("group")
	k.Set("MOVQ", simd.Imm(k.lanes()), group)
	k.Emit("CMPQ", rowsLeft, group)
	k.Emit("CMOVQLT", rowsLeft, group)
	k.Set("MOVQ", room, filled)
	k.Repeat(group, 1, func() {
		k.Set("VMOVUPS", k.foldRow(neutral), simd.At(filled, 0))
		k.Emit("ADDQ", simd.Imm(k.Bytes), filled)
		k.Emit("ADDQ", stride, first)
	})
	totals := k.foldLanes(0, k.lanes())
	k.IfAtLeast(rowsLeft, k.lanes()+1, func() {
		k.Write(k.lane, totals, nil, simd.At(results, 0))
		k.Emit("ADDQ", simd.Imm(k.Bytes), results)
		k.Emit("SUBQ", simd.Imm(k.lanes()), rowsLeft)
		k.Jump("JMP", "group")
	})
	k.Write(k.lane, totals, k.FirstLanes(k.lane, rowsLeft), simd.At(results, 0))
	k.Return()
}

func (k *kernel) foldRow(neutral op) op {
	var centre op
	if k.operation == "deviations" {
		centre = k.Broadcast(k.lane, simd.At(given, 0))
		k.Emit("ADDQ", simd.Imm(k.lane.Size), given)
	}
	next := func(n int) []op {
		k.prefetch(n)
		terms := times(n, func(i int) op { return k.term(simd.At(at, i*k.span()), nil, centre) })
		k.Emit("ADDQ", simd.Imm(n*k.span()), at)
		return terms
	}
	k.Set("MOVQ", first, at)
	k.Set("MOVQ", field("columns"), columnsLeft)
	total := k.New("VMOVAPS", neutral)
	k.IfAtLeast(columnsLeft, unroll*k.lanes(), func() {
		parts := next(unroll)
		k.Emit("SUBQ", simd.Imm(unroll*k.lanes()), columnsLeft)
		k.Repeat(columnsLeft, unroll*k.lanes(), func() {
			for i, v := range next(unroll) {
				k.combine(parts[i], v)
			}
		})
		k.combine(total, k.pairwise(parts))
	})
	k.Repeat(columnsLeft, k.lanes(), func() { k.combine(total, next(1)[0]) })
	k.IfAtLeast(columnsLeft, 1, func() {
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
		return k.New("VMOVUPS", simd.At(room, from*k.Bytes))
	}
	x, y := k.foldLanes(from, n/2), k.foldLanes(from+n/2, n/2)
	opcode, even, odd := "VSHUFPS", 0x88, 0xdd
	switch within := n*k.lane.Size <= 16; {
	case within && k.lane.Size == 8:
		even, odd = 0x44, 0xee
	case within:
	case k.Wide:
		opcode = "VSHUFF32X4"
	default:
		opcode, even, odd = "VPERM2F128", 0x20, 0x31
	}
	return k.combine(k.New(opcode, simd.Imm(even), y, x), k.New(opcode, simd.Imm(odd), y, x))
}

// locateRows goes through a row backwards, noting each match without a branch,
// since where the match lies cannot be predicted.
func (k *kernel) locateRows() {
	k.begin("rows")
	k.Set("MOVQ", field("rows"), rowsLeft)
	k.Repeat(rowsLeft, 1, func() {
		wanted, column, found := k.Broadcast(k.lane, simd.At(given, 0)), columnsLeft, reg.RDX
		look := func(mask op) {
			v := k.load(simd.At(first, 0).Idx(column, uint8(k.lane.Size)), mask) // 4 or 8.
			k.MaskBits(k.lane, k.matches(v, wanted), reg.EAX)
			k.Emit("TZCNTL", reg.EAX, reg.EAX)
			k.Set("LEAQ", simd.At(reg.RAX, 0).Idx(column, 1), reg.RAX)
			k.Emit("CMOVQCC", reg.RAX, found)
		}
		if !k.Wide {
			k.IfAtLeast(field("columns"), 4*unroll*k.lanes(), func() { k.searchForwards(wanted, found) })
		}
		k.Set("MOVQ", field("columns"), column)
		k.Emit("TESTQ", simd.Imm(k.lanes()-1), column)
		k.Jump("JZ", "whole")
		k.Emit("ANDQ", simd.Imm(-k.lanes()), column)
		look(k.tail) // A cleared lane may match too, but the true match comes before it.
		k.Label("whole")
		k.Emit("SUBQ", simd.Imm(k.lanes()), column)
		k.Jump("JL", "found")
		k.Label("vector")
		look(nil)
		k.Emit("SUBQ", simd.Imm(k.lanes()), column)
		k.Jump("JGE", "vector")
		k.Label("found")
		k.Set("MOVQ", found, simd.At(results, 0))
		k.Emit("ADDQ", simd.Imm(8), results)
		k.Emit("ADDQ", simd.Imm(k.lane.Size), given)
		k.Emit("ADDQ", stride, first)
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
	k.Set("MOVQ", field("columns"), last)
	k.Emit("SUBQ", simd.Imm(step), last)
	k.Set("MOVQ", simd.Imm(-step), column)
	k.Label("forwards")
	k.Emit("CMPQ", column, last)
	k.Jump("JGE", "found")
	k.Emit("ADDQ", simd.Imm(step), column)
	k.Emit("CMPQ", column, last)
	k.Emit("CMOVQGT", last, column)
	some := k.Compare(k.lane, likely, vector(0), wanted)
	for i := 1; i < unroll; i++ {
		k.Emit("VORPS", k.Compare(k.lane, likely, vector(i), wanted), some, some)
	}
	k.MaskBits(k.lane, some, reg.EAX)
	k.Emit("TESTL", reg.EAX, reg.EAX)
	k.Jump("JZ", "forwards")
	k.Set("MOVQ", simd.Imm(0), found)
	for i := unroll - 1; i >= 0; i-- {
		k.MaskBits(k.lane, k.matches(vector(i), wanted), reg.EAX)
		k.Emit("SHLQ", simd.Imm(k.lanes()), found)
		k.Emit("ORQ", reg.RAX, found)
	}
	k.Emit("TZCNTQ", found, found)
	k.Jump("JCS", "forwards") // only a NaN is wanted
	k.Emit("ADDQ", column, found)
	k.Jump("JMP", "found")
}
