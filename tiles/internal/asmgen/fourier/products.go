package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// beginProduct has the panel in BX, the data in SI, the factors in DX and the count in CX.
func (g writer) beginProduct(name string) {
	g.begin(name)
	g.fetch("panel", reg.RBX)
	g.fetch("data", reg.RSI)
	g.fetch("factors", reg.RDX)
	g.fetch("count", reg.RCX)
}

func (g writer) turn() {
	g.beginProduct("turn")
	g.Repeat(reg.RCX, 1, func() {
		g.put(g.times(g.get(simd.At(reg.RBX, 0)), g.times(g.get(simd.At(reg.RSI, 0)), g.spread(simd.At(reg.RDX, 0)))), simd.At(reg.RBX, 0))
		g.advance(reg.RBX, 2*g.Bytes)
		g.advance(reg.RSI, 2*g.Bytes)
		g.advance(reg.RDX, 2*g.t.Size)
	})
	g.Return()
}

// directed conjugates a factor if the task's sign says so.
func (g writer) directed(factor point) point {
	return point{factor.re, g.mul(factor.im, g.Broadcast(g.t, field("sign")))}
}

func (g writer) untangled(x, y, factor point) (point, point) {
	sum := point{g.add(x.re, y.re), g.sub(x.im, y.im)}
	turned := g.times(point{g.sub(x.re, y.re), g.add(x.im, y.im)}, g.directed(factor))
	return g.plus(sum, turned), point{g.sub(sum.re, turned.re), g.sub(turned.im, sum.im)}
}

func (g writer) untangle() {
	g.beginProduct("untangle")
	g.fetch("places", reg.R8)
	g.fetch("other", reg.RSI)
	g.Repeat(reg.RCX, 1, func() {
		var at [4]operand.Mem
		var parts [4]op
		for i, offset := range []reg.GPPhysical{reg.R9, reg.R10, reg.R11, reg.R12} {
			g.Set("MOVL", simd.At([]reg.Register{reg.R8, reg.RSI}[i/2], i%2*4), offset.As32())
			g.Emit("XORQ", field("swap"), offset)
			at[i] = simd.At(reg.RBX, 0).Idx(offset, 1)
			parts[i] = g.copyOf(at[i])
		}
		x, y := g.untangled(point{parts[0], parts[1]}, point{parts[2], parts[3]}, g.spread(simd.At(reg.RDX, 0)))
		for i, part := range []op{x.re, x.im, y.re, y.im} {
			g.Set("VMOVUPS", part, at[i])
		}
		g.advance(reg.R8, 8)
		g.advance(reg.RSI, -8)
		g.advance(reg.RDX, 2*g.t.Size)
	})
	g.Return()
}

// interleaved reads and writes complex numbers as arrays hold them.
func (g writer) interleaved() (get func(operand.Mem) point, put func(point, operand.Mem)) {
	zip, unzip := g.zipper(), g.unzipper()
	get = func(at operand.Mem) (x point) {
		x = g.get(at)
		x.re, x.im = unzip(x.re, x.im)
		return x
	}
	return get, func(x point, at operand.Mem) {
		x.re, x.im = zip(x.re, x.im)
		g.put(x, at)
	}
}

func (g writer) untangleLine() {
	g.beginProduct("untangle line")
	get, put := g.interleaved()
	lanes := g.Lanes(g.t)
	backward := g.picker(func(i int) int { return lanes - 1 - i })
	reversed := func(x point) point { return point{g.New("VPERMPS", x.re, backward), g.New("VPERMPS", x.im, backward)} }
	g.fetch("span", reg.R8)
	g.advance(reg.R8, -(lanes-1)*2*g.t.Size)
	g.Repeat(reg.RCX, lanes, func() {
		factor := g.times(get(simd.At(reg.RDX, 0)), g.spread(field("scale")))
		x, y := g.untangled(get(simd.At(reg.RSI, 0)), reversed(get(simd.At(reg.RSI, 0).Idx(reg.R8, 1))), factor)
		put(x, simd.At(reg.RBX, 0))
		put(reversed(y), simd.At(reg.RBX, 0).Idx(reg.R8, 1))
		g.advance(reg.R8, -4*g.Bytes)
		g.advanceLines()
	})
	g.Return()
}

func (g writer) advanceLines() {
	for _, pointer := range []reg.Register{reg.RBX, reg.RSI, reg.RDX} {
		g.advance(pointer, 2*g.Bytes)
	}
}

func (g writer) multiply() {
	g.beginProduct("multiply")
	get, put := g.interleaved()
	g.Repeat(reg.RCX, g.Lanes(g.t), func() {
		put(g.times(get(simd.At(reg.RSI, 0)), g.directed(get(simd.At(reg.RDX, 0)))), simd.At(reg.RBX, 0))
		g.advanceLines()
	})
	g.Return()
}
