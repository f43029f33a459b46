package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// picker is the indices, for a permutation, that put element from(i) in each lane i.
func (g writer) picker(from func(i int) int) op {
	per := g.t.Size / g.unit()
	return g.Clone(g.Elements(g.unit(), g.Bytes/g.unit(), func(w int) uint64 { return uint64(from(w/per)*per + w%per) }))
}

// unit is the size of what a permutation moves.
func (g writer) unit() int { return map[bool]int{false: 4, true: 1}[g.NEON] }

// reverser turns a vector back to front.
func (g writer) reverser() func(x op) op {
	backward := g.picker(func(i int) int { return g.Lanes(g.t) - 1 - i })
	return func(x op) op { return g.New(g.Pick("VPERMPS", g.t, "tbl"), x, backward) }
}

// A shuffle deals the elements of two vectors out to two others.
type shuffle func(x, y op) (op, op)

func (g writer) permuting(from func(i int) int) shuffle {
	lanes := g.Lanes(g.t)
	low, high := g.picker(from), g.picker(func(i int) int { return from(lanes + i) })
	return func(x, y op) (op, op) {
		first, second := g.Clone(x), g.Clone(x)
		g.Emit("VPERMT2PS", y, low, first)
		g.Emit("VPERMT2PS", y, high, second)
		return first, second
	}
}

// halves gives the low halves of two AVX2 vectors, and then their high ones. NEON's are of one piece.
func (g writer) halves(x, y op) (op, op) {
	if g.NEON {
		return x, y
	}
	return g.New("VPERM2F128", simd.Imm(0x20), y, x), g.New("VPERM2F128", simd.Imm(0x31), y, x)
}

// zipper interleaves two vectors.
func (g writer) zipper() shuffle {
	if g.AVX512 {
		return g.permuting(func(i int) int { return i/2 + i%2*g.Lanes(g.t) })
	}
	return func(x, y op) (op, op) {
		return g.halves(g.Interleave(g.NewVector(), g.t, 0, x, y), g.Interleave(g.NewVector(), g.t, 1, x, y))
	}
}

// unzipper undoes a zipper.
func (g writer) unzipper() shuffle {
	if lanes := g.Lanes(g.t); g.AVX512 {
		return g.permuting(func(i int) int { return i%lanes*2 + i/lanes })
	}
	return func(x, y op) (op, op) {
		x, y = g.halves(x, y)
		return g.Alternate(g.NewVector(), g.t, 0, x, y), g.Alternate(g.NewVector(), g.t, 1, x, y)
	}
}

// beginMove has the panel in BX, the data in SI, and the places in DX. It returns the scale of a store.
func (g writer) beginMove(store bool, name string) (scale op) {
	if store {
		g.begin("store " + name)
		scale = g.factor(g.Arg("scale"))
	} else {
		g.begin("load " + name)
	}
	g.Fetch(reg.RBX, "panel")
	g.Fetch(reg.RSI, "data")
	g.Fetch(reg.RDX, "places")
	g.Fetch(reg.R9, "placeStep")
	g.Fetch(reg.R10, "swap")
	g.Fetch(reg.RCX, "count")
	return scale
}

// nextPlace is where the next real number lies in the panel.
func (g writer) nextPlace() operand.Mem {
	g.Assign32(reg.RAX, simd.At(reg.RDX, 0))
	g.Increase(reg.RDX, reg.R9)
	g.Toggle(reg.RAX, reg.R10)
	return simd.At(reg.RBX, 0).Idx(reg.RAX, 1)
}

// rows transposes squares. Lanes that are not in use stand for the last that is, whose row is stored last.
func (g writer) rows(store bool) {
	scale, zip, lanes := g.beginMove(store, "rows"), g.zipper(), g.Lanes(g.t)
	row := func(i int) operand.Mem {
		g.Assign(reg.RAX, g.Arg("rows").Offset(8*i))
		return simd.At(reg.RSI, 0).Idx(reg.RAX, 1)
	}
	g.CountDown(reg.RCX, lanes, func() {
		square := make([]op, lanes)
		for i := range square {
			if store {
				square[i] = g.mul(scale, g.nextPlace())
			} else {
				square[i] = g.Clone(row(i))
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
				g.Copy(row(last), square[last])
			} else {
				g.Copy(g.nextPlace(), square[i])
			}
		}
		g.Advance(reg.RSI, g.Bytes)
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
	g.Fetch(reg.R11, "step")
	loop := func(masks [2]op) {
		g.CountDown(reg.RCX, parts, func() {
			var x [2]op
			for i := range parts {
				g.Prefetch(simd.Near, simd.At(reg.RSI, i*g.Bytes).Idx(reg.R11, rowsAhead))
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
					g.Write(simd.At(reg.RSI, i*g.Bytes), g.t, x[i], masks[i])
				} else {
					g.Copy(g.nextPlace(), x[i])
				}
			}
			g.Increase(reg.RSI, reg.R11)
		})
	}
	g.Fetch(reg.R8, "lanes")
	g.If(reg.R8, simd.AtLeast, lanes, func() { loop([2]op{}) })
	// No count is left for this loop if that one has run.
	var masks [2]op
	for i := range parts {
		g.Assign(reg.R8, g.Arg("filled").Offset(8*i))
		masks[i] = g.FirstLanes(g.t, reg.R8)
	}
	loop(masks)
	g.Return()
}
