package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// dots is a block of dot products: rows of X, which streams, with rows of Y.
type dots struct {
	simd.Typed
	xRows, yRows simd.Steps
	tail         op
	xs, ys       int
}

// The dot kernel's registers.
var (
	xAt, xRow, xRow3 = reg.RAX, reg.R8, reg.R9
	yAt, yRow, yRow3 = reg.RSI, reg.R10, reg.R11
	xAhead, xFirst   = reg.RBX, reg.R12
	outAt, outStep   = reg.R14, reg.R13
	xsLeft           = reg.R15
)

func dotKernel(e simd.Typed) {
	e.SizedKernel("dots", "dotRun")
	tail := e.TailLanes(e.T, "depth", e.Width())
	e.Fetch(xFirst, "x")
	e.Fetch(xRow, "xRow")
	xRows := e.NewSteps(xRow, 4, xRow3)
	e.Fetch(yRow, "yRow")
	yRows := e.NewSteps(yRow, 4, yRow3)
	e.Fetch(outAt, "out")
	e.Fetch(outStep, "outX")
	e.Fetch(xsLeft, "xs")
	for ys := 1; ys <= e.Registers/8; ys++ {
		e.If(e.Arg("ys"), simd.Is, ys, func() {
			e.Repeat(xsLeft, 4, dots{e, xRows, yRows, tail, 4, ys}.run)
			e.CountDown(xsLeft, 1, dots{e, xRows, yRows, tail, 1, ys}.run)
		})
	}
	e.Return()
}

// Registers 0 to 3 hold X and register 4 holds Y, until the reduction takes them over.
func (d dots) sum(x, y int) op { return d.Register(5 + 4*y + x) }

func (d dots) run() {
	d.Comment(d.xs, " by ", d.ys, " dot products")
	for y := range d.ys {
		for x := range d.xs {
			d.Zero(d.sum(x, y))
		}
	}
	d.Assign(xAt, xFirst)
	d.Fetch(xAhead, "xAhead")
	d.StreamAhead(xAhead, xAt)
	d.Fetch(yAt, "y")
	d.Fetch(left, "depth")
	d.RepeatThen(left, d.Width(), func() {
		d.step(nil)
		d.Advance(xAt, d.Bytes)
		d.StreamAhead(xAhead, simd.Imm(d.Bytes))
		d.Advance(yAt, d.Bytes)
	}, func() { d.step(d.tail) })
	d.Assign(yAt, outAt)
	for y := range d.ys {
		d.reduce(y)
		d.Either(d.Arg("accumulate"), 1, func() { d.store(yAt, true) }, func() { d.store(yAt, false) })
		d.Increase(yAt, d.Arg("outY"))
	}
	if d.xs == 1 {
		d.Increase(xFirst, xRow)
		d.Increase(outAt, outStep)
		return
	}
	d.Increase(xFirst, d.Arg("xNext"))
	d.Increase(outAt, d.Arg("outNext"))
}

func (d dots) step(mask op) {
	for x := range d.xs {
		d.ReadInto(d.Register(x), d.T, d.xRows.At(xAt, x), mask)
		d.PrefetchStream(simd.Near, d.xRows.At(xAhead, x))
	}
	for y := range d.ys {
		d.ReadInto(d.Register(4), d.T, d.yRows.At(yAt, y), mask)
		for x := range d.xs {
			d.Do(d.sum(x, y), simd.MulAdd, d.Register(x), d.Register(4))
		}
	}
}

// part is the first bytes of register i.
func (d dots) part(i, bytes int) op { return simd.Low(d.Register(i), min(bytes, d.Bytes)) }

// reduce leaves the totals for one row of Y in the lanes of register 0, and under NEON those that do not
// fit in register 2. A lone row of X takes all four places, so that its lanes are added in the same order.
func (d dots) reduce(y int) {
	var halves [4]op
	for x := range halves {
		sum := d.sum(x%d.xs, y)
		switch {
		case x >= d.xs:
			halves[x] = halves[0]
		case d.AVX512:
			halves[x] = d.part(x, 32)
			d.Set("VEXTRACTF64X4", simd.Imm(1), sum, halves[x])
			d.Do(halves[x], simd.Add, simd.Low(sum, 32), halves[x])
		default:
			halves[x] = sum
		}
	}
	first, second, third := d.part(0, 32), d.part(1, 32), d.part(2, 32)
	d.addPairs(third, halves[2], halves[3])
	d.addPairs(first, halves[0], halves[1])
	if d.T.Size == 4 {
		d.addPairs(first, first, third)
	}
	switch {
	case d.NEON:
	case d.T.Size == 4:
		d.Set("VEXTRACTF128", simd.Imm(1), first, d.part(1, 16))
		d.Do(d.part(0, 16), simd.Add, d.part(0, 16), d.part(1, 16))
	default:
		d.Set("VPERM2F128", simd.Imm(0x31), third, first, second)
		d.Set("VINSERTF128", simd.Imm(1), d.part(2, 16), first, first)
		d.Do(first, simd.Add, first, second)
	}
}

// addPairs adds the neighbouring lanes of x, and then those of y.
func (d dots) addPairs(to, x, y op) {
	if d.NEON {
		d.Set(d.T.Arm("faddp"), x, y, to)
	} else {
		d.Set(d.T.Opcode("HADD"), y, x, to)
	}
}

// store writes the totals one at a time, since the output may have any stride.
func (d dots) store(to reg.Register, accumulate bool) {
	d.Assign(cursor, to)
	for x := range d.xs {
		if x > 0 {
			d.Increase(cursor, outStep)
			d.bringForward(x)
		}
		total, at := d.part(0, 16), simd.At(cursor, 0)
		if accumulate {
			total = d.AddToFirst(d.part(1, 16), d.T, total, at)
		}
		d.WriteFirst(at, d.T, total)
	}
}

// bringForward puts total x in the first lane, where the one before has been.
func (d dots) bringForward(x int) {
	const rotate = 0b00_11_10_01
	switch totals := d.Register(0); {
	case d.NEON && x == d.Width():
		d.Copy(totals, d.Register(2))
	case d.NEON:
		d.Set(d.T.Arm("ext"), totals, totals, simd.Imm(d.T.Size), totals)
	case d.T.Size == 4:
		d.Set("VPERMILPS", simd.Imm(rotate), d.part(0, 16), d.part(0, 16))
	default:
		d.Set("VPERMPD", simd.Imm(rotate), d.part(0, 32), d.part(0, 32))
	}
}
