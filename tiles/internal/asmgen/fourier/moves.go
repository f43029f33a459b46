package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// picker is the indices, for a permutation of 4-byte words, that put element from(i) in each lane i.
func (g writer) picker(from func(i int) int) op {
	words, per := make([]uint64, g.Bytes/8), g.t.Size/4
	for w := range g.Bytes / 4 {
		words[w/2] |= uint64(from(w/per)*per+w%per) << (w % 2 * 32)
	}
	return g.copyOf(g.Data(words...))
}

// A shuffle deals the elements of two vectors out to two others.
type shuffle func(x, y op) (op, op)

func (g writer) permuting(from func(i int) int) shuffle {
	lanes := g.Lanes(g.t)
	low, high := g.picker(from), g.picker(func(i int) int { return from(lanes + i) })
	return func(x, y op) (op, op) {
		first, second := g.copyOf(x), g.copyOf(x)
		g.Emit("VPERMT2PS", y, low, first)
		g.Emit("VPERMT2PS", y, high, second)
		return first, second
	}
}

// halves gives the low halves of two AVX2 vectors, and then their high ones.
func (g writer) halves(x, y op) (op, op) {
	return g.New("VPERM2F128", simd.Imm(0x20), y, x), g.New("VPERM2F128", simd.Imm(0x31), y, x)
}

// zipper interleaves two vectors.
func (g writer) zipper() shuffle {
	if g.Wide {
		return g.permuting(func(i int) int { return i/2 + i%2*g.Lanes(g.t) })
	}
	return func(x, y op) (op, op) {
		return g.halves(g.New(g.t.Opcode("UNPCKL"), y, x), g.New(g.t.Opcode("UNPCKH"), y, x))
	}
}

// unzipper undoes a zipper.
func (g writer) unzipper() shuffle {
	if lanes := g.Lanes(g.t); g.Wide {
		return g.permuting(func(i int) int { return i%lanes*2 + i/lanes })
	}
	return func(x, y op) (op, op) {
		if x, y = g.halves(x, y); g.t.Size == 8 {
			return g.New("VUNPCKLPD", y, x), g.New("VUNPCKHPD", y, x)
		}
		return g.New("VSHUFPS", simd.Imm(0x88), y, x), g.New("VSHUFPS", simd.Imm(0xdd), y, x)
	}
}

// beginMove has the panel in BX, the data in SI, and the places in DX. It returns the scale of a store.
func (g writer) beginMove(store bool, name string) (scale op) {
	if store {
		g.begin("store " + name)
		scale = g.Broadcast(g.t, field("scale"))
	} else {
		g.begin("load " + name)
	}
	g.fetch("panel", reg.RBX)
	g.fetch("data", reg.RSI)
	g.fetch("places", reg.RDX)
	g.fetch("placeStep", reg.R9)
	g.fetch("swap", reg.R10)
	g.fetch("count", reg.RCX)
	return scale
}

// nextPlace is where the next real number lies in the panel.
func (g writer) nextPlace() operand.Mem {
	g.Set("MOVL", simd.At(reg.RDX, 0), reg.EAX)
	g.Emit("ADDQ", reg.R9, reg.RDX)
	g.Emit("XORQ", reg.R10, reg.RAX)
	return simd.At(reg.RBX, 0).Idx(reg.RAX, 1)
}

// rows transposes squares. Lanes that are not in use stand for the last that is, whose row is stored last.
func (g writer) rows(store bool) {
	scale, zip, lanes := g.beginMove(store, "rows"), g.zipper(), g.Lanes(g.t)
	row := func(i int) operand.Mem {
		g.Set("MOVQ", field("rows").Offset(8*i), reg.RAX)
		return simd.At(reg.RSI, 0).Idx(reg.RAX, 1)
	}
	g.Repeat(reg.RCX, lanes, func() {
		square := make([]op, lanes)
		for i := range square {
			if store {
				square[i] = g.mul(scale, g.nextPlace())
			} else {
				square[i] = g.copyOf(row(i))
			}
		}
		for round := 1; round < lanes; round *= 2 {
			next := make([]op, lanes)
			for i := range lanes / 2 {
				next[2*i], next[2*i+1] = zip(square[i], square[i+lanes/2])
			}
			square = next
		}
		for i := range square {
			if last := lanes - 1 - i; store {
				g.Set("VMOVUPS", square[last], row(last))
			} else {
				g.Set("VMOVUPS", square[i], g.nextPlace())
			}
		}
		g.advance(reg.RSI, g.Bytes)
	})
	g.Return()
}

// columns moves lanes that are adjacent in the data, and whose elements have one part or two.
func (g writer) columns(store bool, parts int) {
	const rowsAhead = 8
	scale, lanes := g.beginMove(store, []string{1: "reals", 2: "columns"}[parts]), g.Lanes(g.t)
	var deal shuffle
	if parts == 2 && store {
		deal = g.zipper()
	} else if parts == 2 {
		deal = g.unzipper()
	}
	g.fetch("step", reg.R11)
	loop := func(masks [2]op) {
		g.Repeat(reg.RCX, parts, func() {
			var x [2]op
			for i := range parts {
				g.Emit("PREFETCHT0", simd.At(reg.RSI, i*g.Bytes).Idx(reg.R11, rowsAhead))
				if store {
					x[i] = g.mul(scale, g.nextPlace())
				} else {
					x[i] = g.Read(g.t, simd.At(reg.RSI, i*g.Bytes), masks[i])
				}
			}
			if deal != nil {
				x[0], x[1] = deal(x[0], x[1])
			}
			for i := range parts {
				if store {
					g.Write(g.t, x[i], masks[i], simd.At(reg.RSI, i*g.Bytes))
				} else {
					g.Set("VMOVUPS", x[i], g.nextPlace())
				}
			}
			g.Emit("ADDQ", reg.R11, reg.RSI)
		})
	}
	g.fetch("lanes", reg.R8)
	g.IfAtLeast(reg.R8, lanes, func() { loop([2]op{}) })
	// No count is left for this loop if that one has run.
	var masks [2]op
	for i := range parts {
		g.Set("MOVQ", field("filled").Offset(8*i), reg.R8)
		masks[i] = g.FirstLanes(g.t, reg.R8)
	}
	loop(masks)
	g.Return()
}
