package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// beginProduct has the panel in BX, the data in SI, the factors in DX and the count in CX.
func (g writer) beginProduct(name string) {
	g.begin(name)
	g.Fetch(reg.RBX, "panel")
	g.Fetch(reg.RSI, "data")
	g.Fetch(reg.RDX, "factors")
	g.Fetch(reg.RCX, "count")
}

func (g writer) turn() {
	g.beginProduct("turn")
	g.CountDown(reg.RCX, 1, func() {
		g.put(g.times(g.get(simd.At(reg.RBX, 0)), g.times(g.get(simd.At(reg.RSI, 0)), g.spread(simd.At(reg.RDX, 0)))), simd.At(reg.RBX, 0))
		g.Advance(reg.RBX, 2*g.Bytes)
		g.Advance(reg.RSI, 2*g.Bytes)
		g.Advance(reg.RDX, 2*g.t.Size)
	})
	g.Return()
}

// directed conjugates a factor if the task's sign says so.
func (g writer) directed(factor point) point {
	return point{factor.re, g.mul(factor.im, g.factor(g.Arg("sign")))}
}

func (g writer) untangled(x, y, factor point) (point, point) {
	sum := point{g.add(x.re, y.re), g.sub(x.im, y.im)}
	turned := g.times(point{g.sub(x.re, y.re), g.add(x.im, y.im)}, g.directed(factor))
	return g.plus(sum, turned), point{g.sub(sum.re, turned.re), g.sub(turned.im, sum.im)}
}

func (g writer) untangle() {
	g.beginProduct("untangle")
	g.Fetch(reg.R8, "places")
	g.Fetch(reg.RSI, "other")
	g.CountDown(reg.RCX, 1, func() {
		var at [4]operand.Mem
		var parts [4]op
		for i, offset := range []reg.GPPhysical{reg.R9, reg.R10, reg.R11, reg.R12} {
			g.Assign32(offset, simd.At([]reg.Register{reg.R8, reg.RSI}[i/2], i%2*4))
			g.Toggle(offset, g.Arg("swap"))
			at[i] = simd.At(reg.RBX, 0).Idx(offset, 1)
			parts[i] = g.Clone(at[i])
		}
		x, y := g.untangled(point{parts[0], parts[1]}, point{parts[2], parts[3]}, g.spread(simd.At(reg.RDX, 0)))
		for i, part := range []op{x.re, x.im, y.re, y.im} {
			g.Copy(at[i], part)
		}
		g.Advance(reg.R8, 8)
		g.Advance(reg.RSI, -8)
		g.Advance(reg.RDX, 2*g.t.Size)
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
	reverse := g.reverser()
	reversed := func(x point) point { return point{reverse(x.re), reverse(x.im)} }
	g.Fetch(reg.R8, "span")
	g.Advance(reg.R8, -(lanes-1)*2*g.t.Size)
	g.CountDown(reg.RCX, lanes, func() {
		factor := g.times(get(simd.At(reg.RDX, 0)), g.spread(g.Arg("scale")))
		x, y := g.untangled(get(simd.At(reg.RSI, 0)), reversed(get(simd.At(reg.RSI, 0).Idx(reg.R8, 1))), factor)
		put(x, simd.At(reg.RBX, 0))
		put(reversed(y), simd.At(reg.RBX, 0).Idx(reg.R8, 1))
		g.Advance(reg.R8, -4*g.Bytes)
		g.advanceLines()
	})
	g.Return()
}

func (g writer) advanceLines() {
	for _, pointer := range []reg.Register{reg.RBX, reg.RSI, reg.RDX} {
		g.Advance(pointer, 2*g.Bytes)
	}
}

func (g writer) multiply() {
	g.beginProduct("multiply")
	get, put := g.interleaved()
	g.CountDown(reg.RCX, g.Lanes(g.t), func() {
		put(g.times(get(simd.At(reg.RSI, 0)), g.directed(get(simd.At(reg.RDX, 0)))), simd.At(reg.RBX, 0))
		g.advanceLines()
	})
	g.Return()
}
