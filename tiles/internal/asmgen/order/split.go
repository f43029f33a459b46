package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// splitKernel moves the keys below the pivot to the low lanes of each vector, and stores the
// vector at both ends of the gap. Later vectors overwrite the lanes that do not belong there.
func splitKernel(e *emit.Emitter) {
	from, low, high, left, table, mask := reg.RSI, reg.RBX, reg.RDX, reg.RCX, reg.R8, reg.RAX
	pivot, keys, lanes := e.V(0), e.V(1), e.V(2)
	size, reverse := uint8(e.Size), e.V(3)
	// Sixteen lanes have too many masks for a table.
	compresses := e.Lanes() > 8
	var orders operand.Mem
	if compresses {
		orders = laneTable(e, "reverse", e.Lanes()-1)
	} else {
		orders = splitOrders(e)
	}
	e.Kernel("split"+e.Suffix(), "splitRun")
	e.MOVQ(e.Arg("from"), from)
	e.MOVQ(e.Arg("to"), low)
	e.MOVQ(e.Arg("count"), left)
	e.LEAQ(emit.At(low, -e.Width).Idx(left, size), high)
	if compresses {
		e.VPMOVZXBD(orders, reverse)
	} else {
		e.LEAQ(orders, table)
	}
	broadcast(e, e.Arg("pivot"), pivot)
	e.Repeat(left, e.Lanes(), func() {
		e.PREFETCHT0(emit.At(from, prefetchDistance))
		e.PREFETCHT0(emit.At(low, prefetchDistance/2))
		e.PREFETCHT0(emit.At(high, -prefetchDistance/2))
		e.VMOVUPS(emit.At(from, 0), keys)
		order := emit.At(table, 0).Idx(mask, 8)
		switch {
		case compresses:
			greater(e, pivot, keys, reg.K1)
			e.KMOVW(reg.K1, reg.EAX)
			e.KNOTW(reg.K1, reg.K2)
			e.VPCOMPRESSD_Z(keys, reg.K2, lanes)
			e.VPERMD(lanes, reverse, lanes)
			e.VPCOMPRESSD(keys, reg.K1, lanes)
			keys = lanes
		case e.AVX512():
			greater(e, pivot, keys, reg.K1)
			e.KMOVB(reg.K1, reg.EAX)
			e.VPMOVZXBQ(order, lanes)
			e.VPERMQ(keys, lanes, keys)
		default:
			greater(e, pivot, keys, lanes)
			emit.ByType(e, e.VMOVMSKPS, e.VMOVMSKPD)(lanes, reg.EAX)
			e.VPMOVZXBD(order, lanes)
			e.VPERMD(keys, lanes, keys)
		}
		e.VMOVUPS(keys, emit.At(low, 0))
		e.VMOVUPS(keys, emit.At(high, 0))
		e.POPCNTQ(mask, mask)
		e.LEAQ(emit.At(low, 0).Idx(mask, size), low)
		e.LEAQ(emit.At(high, -e.Width).Idx(mask, size), high)
		e.ADDQ(emit.Int(e.Width), from)
	})
	e.SUBQ(e.Arg("to"), low)
	e.SHRQ(emit.Int(emit.ByType(e, 2, 3)), low)
	e.MOVQ(low, e.Arg("below"))
	e.Return()
}

// splitOrders has, for each mask, eight bytes that list its lanes and then the others.
// AVX2 permutes halves of wide keys.
func splitOrders(e *emit.Emitter) operand.Mem {
	table := e.StaticGlobal("orders" + e.Suffix())
	e.DataAttributes(attr.RODATA | attr.NOPTR)
	parts := 8 / e.Lanes()
	for mask := range 1 << e.Lanes() {
		var order []int
		for _, set := range []int{1, 0} {
			for part := range 8 {
				if mask>>(part/parts)&1 == set {
					order = append(order, part)
				}
			}
		}
		e.AppendDatum(packBytes(func(i int) int { return order[i] }))
	}
	return table
}

func packBytes(at func(i int) int) (word operand.U64) {
	for i := range 8 {
		word |= operand.U64(at(i)) << (8 * i)
	}
	return word
}
