package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// dots is a block of dot products: rows of X, which streams, with rows of Y.
type dots struct {
	*emit.Emitter
	xs, ys int
}

// The dot kernel's registers.
var (
	xAt, xRow, xRow3 = reg.RAX, reg.R8, reg.R9
	yAt, yRow, yRow3 = reg.RSI, reg.R10, reg.R11
	xAhead, xFirst   = reg.RBX, reg.R12
	outAt, outStep   = reg.R14, reg.R13
	xsLeft           = reg.R15
)

func dotKernel(e *emit.Emitter) {
	e.Kernel("dots"+e.Suffix(), "dotRun")
	e.MOVQ(e.Arg("depth"), left)
	e.ANDQ(emit.Int(e.Lanes()-1), left)
	e.SetMask(left, e.Mask(0))
	e.MOVQ(e.Arg("x"), xFirst)
	e.MOVQ(e.Arg("xRow"), xRow)
	e.LEAQ(emit.At(xRow, 0).Idx(xRow, 2), xRow3)
	e.MOVQ(e.Arg("yRow"), yRow)
	e.LEAQ(emit.At(yRow, 0).Idx(yRow, 2), yRow3)
	e.MOVQ(e.Arg("out"), outAt)
	e.MOVQ(e.Arg("outX"), outStep)
	e.MOVQ(e.Arg("xs"), xsLeft)
	for ys := 1; ys <= e.Width/16; ys++ {
		e.If(e.Arg("ys"), ys, func() {
			e.Repeat(xsLeft, 4, dots{e, 4, ys}.run)
			e.Repeat(xsLeft, 1, dots{e, 1, ys}.run)
		})
	}
	e.Return()
}

// Registers 0 to 3 hold X and register 4 holds Y, until the reduction takes them over.
func (d dots) sum(x, y int) int { return 5 + 4*y + x }

func (d dots) run() {
	d.Commentf("%d by %d dot products", d.xs, d.ys)
	for y := range d.ys {
		for x := range d.xs {
			d.Zero(d.sum(x, y))
		}
	}
	d.MOVQ(xFirst, xAt)
	d.MOVQ(d.Arg("xAhead"), xAhead)
	d.ADDQ(xAt, xAhead)
	d.MOVQ(d.Arg("y"), yAt)
	d.MOVQ(d.Arg("depth"), left)
	d.Repeat(left, d.Lanes(), func() {
		d.step(nil)
		for _, at := range []reg.Register{xAt, xAhead, yAt} {
			d.ADDQ(emit.Int(d.Width), at)
		}
	})
	whole := d.NewLabel("whole")
	d.JZ(whole)
	d.step(d.Mask(0))
	d.Mark(whole)
	d.MOVQ(outAt, yAt)
	for y := range d.ys {
		d.reduce(y)
		d.store(yAt)
		d.ADDQ(d.Arg("outY"), yAt)
	}
	if d.xs == 1 {
		d.ADDQ(xRow, xFirst)
		d.ADDQ(outStep, outAt)
		return
	}
	d.ADDQ(d.Arg("xNext"), xFirst)
	d.ADDQ(d.Arg("outNext"), outAt)
}

func (d dots) step(mask reg.Register) {
	for x := range d.xs {
		d.Read(emit.Strided(xAt, xRow, xRow3, x), mask, d.V(x))
		d.PREFETCHT0(emit.Strided(xAhead, xRow, xRow3, x))
	}
	for y := range d.ys {
		d.Read(emit.Strided(yAt, yRow, yRow3, y), mask, d.V(4))
		for x := range d.xs {
			d.MulAdd(d.V(x), d.V(4), d.V(d.sum(x, y)))
		}
	}
}

// reduce leaves the totals for one row of Y in the lanes of Y0. A lone row of X
// takes all four places, so that its lanes are added in the same order.
func (d dots) reduce(y int) {
	var halves [4]reg.Register
	for x := range halves {
		sum := d.sum(x%d.xs, y)
		switch {
		case x >= d.xs:
			halves[x] = halves[0]
		case d.AVX512():
			halves[x] = emit.Y(x)
			d.VEXTRACTF64X4(operand.U8(1), d.V(sum), halves[x])
			d.Add(emit.Y(sum), halves[x], halves[x])
		default:
			halves[x] = emit.Y(sum)
		}
	}
	pairs := emit.ByType(d.Emitter, d.VHADDPS, d.VHADDPD)
	pairs(halves[3], halves[2], emit.Y(2))
	pairs(halves[1], halves[0], emit.Y(0))
	if d.Size == 4 {
		pairs(emit.Y(2), emit.Y(0), emit.Y(0))
		d.VEXTRACTF128(operand.U8(1), emit.Y(0), emit.X(1))
		d.Add(emit.X(0), emit.X(1), emit.X(0))
		return
	}
	d.VPERM2F128(operand.U8(0x31), emit.Y(2), emit.Y(0), emit.Y(1))
	d.VINSERTF128(operand.U8(1), emit.X(2), emit.Y(0), emit.Y(0))
	d.Add(emit.Y(0), emit.Y(1), emit.Y(0))
}

// store writes the lanes of Y0 one at a time, since the output may have any stride.
func (d dots) store(to reg.Register) {
	const rotate = operand.U8(0b00_11_10_01)
	each := func(accumulate bool) {
		d.MOVQ(to, cursor)
		for x := range d.xs {
			if x > 0 {
				d.ADDQ(outStep, cursor)
				if d.Size == 4 {
					d.VPERMILPS(rotate, emit.X(0), emit.X(0))
				} else {
					d.VPERMPD(rotate, emit.Y(0), emit.Y(0))
				}
			}
			total := emit.X(0)
			if accumulate {
				total = emit.X(1)
				emit.ByType(d.Emitter, d.VADDSS, d.VADDSD)(emit.At(cursor, 0), emit.X(0), total)
			}
			emit.ByType(d.Emitter, d.VMOVSS, d.VMOVSD)(total, emit.At(cursor, 0))
		}
	}
	d.Either(d.Arg("accumulate"), 1, func() { each(true) }, func() { each(false) })
}
