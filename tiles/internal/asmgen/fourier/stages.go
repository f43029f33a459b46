package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// eachButterfly writes the loops of a stage twice: without twiddles, and with them. In the body SI is at the first
// point, BX has the bytes between points, and DX is at the twiddles, which the body passes over.
func (g writer) eachButterfly(body func(twiddled bool)) {
	loops := func(twiddled bool) {
		g.Repeat(reg.R8, 1, func() {
			g.fetch("factors", reg.RDX)
			g.fetch("span", reg.RCX)
			g.Repeat(reg.RCX, 1, func() {
				body(twiddled)
				g.advance(reg.RSI, 2*g.Bytes)
			})
			g.Emit("ADDQ", field("step"), reg.RSI)
		})
	}
	g.fetch("panel", reg.RSI)
	g.fetch("count", reg.R8)
	g.fetch("span", reg.RCX)
	g.IfAtLeast(reg.RCX, 2, func() { loops(true) })
	loops(false) // no blocks are left for it if the first has run
	g.Return()
}

func (g writer) findSpan() {
	g.fetch("span", reg.RBX)
	g.Set("IMUL3Q", simd.Imm(2*g.Bytes), reg.RBX, reg.RBX)
}

// stage is a radix whose points all stay in registers.
func (g writer) stage(radix int) {
	g.begin(fmt.Sprint("radix", radix))
	g.findSpan()
	g.fetch("other", reg.R12)
	multiples := map[int]reg.Register{1: reg.RBX, 3: reg.R9, 5: reg.R10, 7: reg.R11}
	for q := 3; q < radix; q += 2 {
		g.Set("IMUL3Q", simd.Imm(q), reg.RBX, multiples[q])
	}
	at := func(q int) operand.Mem {
		if q == 0 {
			return simd.At(reg.RSI, 0)
		}
		scale := q & -q
		return simd.At(reg.RSI, 0).Idx(multiples[q/scale], uint8(scale))
	}
	g.eachButterfly(func(twiddled bool) {
		input := func(q int) point {
			if q == 0 || !twiddled {
				return g.get(at(q))
			}
			return g.times(g.get(at(q)), g.spread(simd.At(reg.RDX, (q-1)*2*g.t.Size)))
		}
		output := func(k int, x point) { g.put(x, at(k)) }
		if radix%2 == 0 {
			g.evenButterfly(radix, input, output)
		} else {
			g.oddButterfly(radix, input, output)
		}
		g.advance(reg.RDX, (radix-1)*2*g.t.Size)
	})
}

// evenButterfly joins the transforms of the even and the odd points, for a radix of up to 8.
func (g writer) evenButterfly(radix int, input func(q int) point, output func(k int, x point)) {
	if radix == 1 {
		output(0, input(0))
		return
	}
	half := radix / 2
	even, odd := make([]point, half), make([]point, half)
	g.evenButterfly(half, func(q int) point { return input(2 * q) }, func(k int, x point) { even[k] = x })
	g.evenButterfly(half, func(q int) point { return input(2*q + 1) }, func(k int, x point) { odd[k] = x })
	for k, e := range even {
		switch o, eighths := odd[k], 8*k/radix; eighths {
		case 0:
			output(k, g.plus(e, o))
			output(k+half, g.minus(e, o))
		case 2:
			g.crossed(e, o, func(x point) { output(k, x) }, func(x point) { output(k+half, x) })
		default:
			root := g.Splat(g.t, g.t.Bits(math.Sqrt2/2))
			sum, difference := g.add(o.re, o.im), g.sub(o.im, o.re)
			if eighths == 1 {
				output(k, point{g.accumulate(g.copyOf(e.re), root, sum), g.accumulate(g.copyOf(e.im), root, difference)})
				output(k+half, point{g.deduct(e.re, root, sum), g.deduct(e.im, root, difference)})
			} else {
				output(k, point{g.accumulate(g.copyOf(e.re), root, difference), g.deduct(g.copyOf(e.im), root, sum)})
				output(k+half, point{g.deduct(e.re, root, difference), g.accumulate(e.im, root, sum)})
			}
		}
	}
}

// crossed passes on x - i*y, and then x + i*y.
func (g writer) crossed(x, y point, first, second func(point)) {
	first(point{g.add(x.re, y.im), g.sub(x.im, y.re)})
	second(point{g.sub(x.re, y.im), g.add(x.im, y.re)})
}

// A mix is the cosine and the sine terms of a pair of outputs.
type mix struct{ even, odd point }

// mixIn adds the sum and the difference of a pair of points, by the cosine and the sine at an address.
func (g writer) mixIn(m mix, sum, difference point, weights operand.Mem) mix {
	cosine := g.Broadcast(g.t, weights)
	g.accumulate(m.even.re, cosine, sum.re)
	g.accumulate(m.even.im, cosine, sum.im)
	sine := g.Broadcast(g.t, weights.Offset(g.t.Size))
	if m.odd.re == nil {
		return mix{m.even, point{g.mul(sine, difference.re), g.mul(sine, difference.im)}}
	}
	return mix{m.even, point{g.accumulate(m.odd.re, sine, difference.re), g.accumulate(m.odd.im, sine, difference.im)}}
}

func (g writer) oddButterfly(radix int, input func(q int) point, output func(k int, x point)) {
	half := radix / 2
	sums, differences := make([]point, half), make([]point, half)
	for q := range half {
		x, y := input(q+1), input(radix-q-1)
		sums[q], differences[q] = g.plus(x, y), g.minus(x, y)
	}
	// The first point is read again for each pair of outputs, to spare registers.
	for k := range half {
		m := mix{even: input(0)}
		for q := range half {
			m = g.mixIn(m, sums[q], differences[q], simd.At(reg.R12, (k/2*2*half+2*q+k%2)*2*g.t.Size))
		}
		g.crossed(m.even, m.odd, func(x point) { output(k+1, x) }, func(x point) { output(radix-k-1, x) })
	}
	total := input(0)
	for _, sum := range sums {
		total = g.plus(total, sum)
	}
	output(0, total)
}

// oddStage is any odd radix. It keeps the sums and differences in spare memory, and makes two pairs of outputs at a time.
func (g writer) oddStage() {
	g.begin("odd")
	g.findSpan()
	low, high, spare, weights, left, pairs := reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.RAX
	start := func() {
		g.Set("LEAQ", simd.At(reg.RSI, 0).Idx(reg.RBX, 1), low)
		g.fetch("step", high)
		g.Emit("ADDQ", reg.RSI, high)
	}
	inward := func() {
		g.Emit("ADDQ", reg.RBX, low)
		g.Emit("SUBQ", reg.RBX, high)
	}
	eachPair := func(body func()) {
		g.fetch("data", spare)
		g.fetch("radix", pairs)
		g.Repeat(pairs, 2, func() {
			body()
			g.advance(spare, 4*g.Bytes)
		})
	}
	assign := func(to, x point) {
		g.Set("VMOVUPS", x.re, to.re)
		g.Set("VMOVUPS", x.im, to.im)
	}
	g.eachButterfly(func(twiddled bool) {
		total := g.get(simd.At(reg.RSI, 0))
		start()
		eachPair(func() {
			x, y := g.get(simd.At(low, 0)), g.get(simd.At(high, 0))
			if twiddled {
				x, y = g.times(x, g.spread(simd.At(reg.RDX, 0))), g.times(y, g.spread(g.partnerTwiddle(pairs)))
				g.advance(reg.RDX, 2*g.t.Size)
			}
			sum := g.plus(x, y)
			g.put(sum, simd.At(spare, 0))
			g.put(g.minus(x, y), simd.At(spare, 2*g.Bytes))
			assign(total, g.plus(total, sum))
			inward()
		})
		g.fetch("radix", left)
		g.Set("LEAQ", simd.At(reg.RDX, -g.t.Size).Idx(left, uint8(g.t.Size)), reg.RDX)
		g.put(total, simd.At(spare, 0))

		start()
		g.fetch("other", weights)
		g.Emit("INCQ", left)
		g.Repeat(left, 4, func() {
			var mixes [2]mix
			for i := range mixes {
				mixes[i] = mix{g.get(simd.At(reg.RSI, 0)), point{g.Splat(g.t, 0), g.Splat(g.t, 0)}}
			}
			eachPair(func() {
				sum, difference := g.get(simd.At(spare, 0)), g.get(simd.At(spare, 2*g.Bytes))
				for _, m := range mixes {
					g.mixIn(m, sum, difference, simd.At(weights, 0))
					g.advance(weights, 2*g.t.Size)
				}
			})
			for _, m := range mixes {
				g.crossed(m.even, m.odd, func(x point) { g.put(x, simd.At(low, 0)) }, func(x point) { g.put(x, simd.At(high, 0)) })
				inward()
			}
		})
		g.put(g.get(simd.At(spare, 0)), simd.At(reg.RSI, 0))
	})
}

// partnerTwiddle is that of the high point of a pair, when DX is at the low one's and so many points are not yet paired.
func (g writer) partnerTwiddle(unpaired reg.Register) operand.Mem {
	g.Set("LEAQ", simd.At(reg.RDX, 0).Idx(unpaired, uint8(g.t.Size)), reg.R13)
	return simd.At(reg.R13, -4*g.t.Size).Idx(unpaired, uint8(g.t.Size))
}
