package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// splitKernel moves the keys below the pivot to the low lanes of each vector, and stores the
// vector at both ends of the gap. Later vectors overwrite the lanes that do not belong there.
func splitKernel(e simd.Typed) {
	from, low, high, left, table, mask := reg.RSI, reg.RBX, reg.RDX, reg.RCX, reg.R8, reg.RAX
	pivot, keys, lanes := e.Register(0), e.Register(1), e.Register(2)
	size, reverse := uint8(e.T.Size), e.Register(3)
	// Sixteen lanes have too many masks for a table.
	compresses := e.Width() > 8
	below, parts := lanes, 8
	if e.AVX512 {
		below = reg.K1
	} else if e.NEON {
		parts = e.Bytes
	}
	e.SizedKernel("split", "splitRun")
	e.Fetch(from, "from")
	e.Fetch(low, "to")
	e.Fetch(left, "count")
	e.Locate(high, simd.At(low, -e.Bytes).Idx(left, size))
	if compresses {
		loadLanes(e, partners(e, e.Width()-1), reverse)
	} else {
		e.Locate(table, splitOrders(e, parts))
	}
	e.Fill(pivot, e.T, e.Arg("pivot"))
	e.CountDown(left, e.Width(), func() {
		e.PrefetchStream(simd.Near, simd.At(from, prefetchDistance))
		e.PrefetchStream(simd.Near, simd.At(low, prefetchDistance/2))
		e.PrefetchStream(simd.Near, simd.At(high, -prefetchDistance/2))
		e.Copy(keys, simd.At(from, 0))
		greater(e, pivot, keys, below)
		e.MaskBits(mask, e.T, below)
		switch order := simd.At(table, 0).Idx(mask, uint8(parts)); {
		case compresses:
			e.Set("KNOTW", below, reg.K2)
			e.Set("VPCOMPRESSD.Z", keys, reg.K2, lanes)
			e.Set("VPERMD", lanes, reverse, lanes)
			e.Emit("VPCOMPRESSD", keys, below, lanes)
			keys = lanes
		case e.AVX512:
			loadLanes(e, order, lanes)
			e.Set("VPERMQ", keys, lanes, keys)
		case e.AVX2:
			e.Set("VPMOVZXBD", order, lanes)
			e.Set("VPERMD", keys, lanes, keys)
		default:
			e.Set(e.T.Arm("tbl"), keys, order, keys)
		}
		e.Copy(simd.At(low, 0), keys)
		e.Copy(simd.At(high, 0), keys)
		e.CountLanes(mask)
		e.Locate(low, simd.At(low, 0).Idx(mask, size))
		e.Locate(high, simd.At(high, -e.Bytes).Idx(mask, size))
		e.Advance(from, e.Bytes)
	})
	e.Decrease(low, e.Arg("to"))
	e.Halve(low, 2+e.T.Size/8)
	e.Assign(e.Arg("below"), low)
	e.Return()
}

// splitOrders has, for each mask, a byte for each of the parts that a permutation moves: those
// of the mask's lanes, and then the others. AVX2 permutes halves of wide keys, and NEON bytes.
func splitOrders(e simd.Typed, parts int) operand.Mem {
	var orders []uint64
	for mask := range 1 << e.Width() {
		for _, set := range []int{1, 0} {
			for part := range parts {
				if mask>>(part*e.Width()/parts)&1 == set {
					orders = append(orders, uint64(part))
				}
			}
		}
	}
	return e.Elements(1, len(orders), func(i int) uint64 { return orders[i] })
}
