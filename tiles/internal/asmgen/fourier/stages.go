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
		g.CountDown(reg.R8, 1, func() {
			g.Fetch(reg.RDX, "factors")
			g.Fetch(reg.RCX, "span")
			g.CountDown(reg.RCX, 1, func() {
				body(twiddled)
				g.Advance(reg.RSI, 2*g.Bytes)
			})
			g.Increase(reg.RSI, g.Arg("step"))
		})
	}
	g.Fetch(reg.RSI, "panel")
	g.Fetch(reg.R8, "count")
	g.Fetch(reg.RCX, "span")
	g.If(reg.RCX, simd.AtLeast, 2, func() { loops(true) })
	loops(false) // no blocks are left for it if the first has run
	g.Return()
}

func (g writer) findSpan() {
	g.Fetch(reg.RBX, "span")
	g.Product(reg.RBX, reg.RBX, simd.Imm(2*g.Bytes))
}

// stage is a radix whose points all stay in registers.
func (g writer) stage(radix int) {
	g.begin(fmt.Sprint("radix", radix))
	g.findSpan()
	g.Fetch(reg.R12, "other")
	points := g.NewSteps(reg.RBX, radix, reg.R9, reg.R10, reg.R11)
	at := func(q int) operand.Mem { return points.At(reg.RSI, q) }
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
		g.Advance(reg.RDX, (radix-1)*2*g.t.Size)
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
				output(k, point{g.accumulate(g.Clone(e.re), root, sum), g.accumulate(g.Clone(e.im), root, difference)})
				output(k+half, point{g.deduct(e.re, root, sum), g.deduct(e.im, root, difference)})
			} else {
				output(k, point{g.accumulate(g.Clone(e.re), root, difference), g.deduct(g.Clone(e.im), root, sum)})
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
	cosine := g.factor(weights)
	g.accumulate(m.even.re, cosine, sum.re)
	g.accumulate(m.even.im, cosine, sum.im)
	sine := g.factor(weights.Offset(g.t.Size))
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
		g.Locate(low, simd.At(reg.RSI, 0).Idx(reg.RBX, 1))
		g.Fetch(high, "step")
		g.Increase(high, reg.RSI)
	}
	inward := func() {
		g.Increase(low, reg.RBX)
		g.Decrease(high, reg.RBX)
	}
	eachPair := func(body func()) {
		g.Fetch(spare, "data")
		g.Fetch(pairs, "radix")
		g.CountDown(pairs, 2, func() {
			body()
			g.Advance(spare, 4*g.Bytes)
		})
	}
	assign := func(to, x point) {
		g.Copy(to.re, x.re)
		g.Copy(to.im, x.im)
	}
	g.eachButterfly(func(twiddled bool) {
		total := g.get(simd.At(reg.RSI, 0))
		start()
		eachPair(func() {
			x, y := g.get(simd.At(low, 0)), g.get(simd.At(high, 0))
			if twiddled {
				x, y = g.times(x, g.spread(simd.At(reg.RDX, 0))), g.times(y, g.spread(g.partnerTwiddle(pairs)))
				g.Advance(reg.RDX, 2*g.t.Size)
			}
			sum := g.plus(x, y)
			g.put(sum, simd.At(spare, 0))
			g.put(g.minus(x, y), simd.At(spare, 2*g.Bytes))
			assign(total, g.plus(total, sum))
			inward()
		})
		g.Fetch(left, "radix")
		g.Locate(reg.RDX, simd.At(reg.RDX, -g.t.Size).Idx(left, uint8(g.t.Size)))
		g.put(total, simd.At(spare, 0))

		start()
		g.Fetch(weights, "other")
		g.Advance(left, 1)
		g.CountDown(left, 4, func() {
			var mixes [2]mix
			for i := range mixes {
				mixes[i] = mix{g.get(simd.At(reg.RSI, 0)), point{g.Splat(g.t, 0), g.Splat(g.t, 0)}}
			}
			eachPair(func() {
				sum, difference := g.get(simd.At(spare, 0)), g.get(simd.At(spare, 2*g.Bytes))
				for _, m := range mixes {
					g.mixIn(m, sum, difference, simd.At(weights, 0))
					g.Advance(weights, 2*g.t.Size)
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

// partnerTwiddle is that of the high point of a pair, when DX is at the low one's and so many points lie between the two.
func (g writer) partnerTwiddle(between reg.Register) operand.Mem {
	g.Locate(reg.R13, simd.At(reg.RDX, 0).Idx(between, uint8(g.t.Size)))
	return simd.At(reg.R13, 0).Idx(between, uint8(g.t.Size))
}
