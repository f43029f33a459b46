package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

const (
	panelRows  = 16
	kernelRows = 6
	sumDepth   = 128
	unrolled   = 4
)

var (
	x, xBelow, xRow    = reg.RSI, reg.R9, reg.R8
	weights, apart     = reg.RBX, reg.R10
	ahead, aheadStep   = reg.R11, reg.R12
	count, left, panel = reg.RCX, reg.R15, reg.RDX
	// adds is 0 until out has something to add to.
	out, adds = reg.R13, reg.R14
	// spare holds three times apart, except while sums are stored.
	spare = reg.RAX
)

// The vector registers are the sums, then the widened weights, a factor from x, and the encoding's constant.
func sumCount(e *emit.Emitter) int          { return 3 * e.Width / 8 }
func widenedCount(e *emit.Emitter) int      { return sumCount(e) / kernelRows }
func factor(e *emit.Emitter) reg.Register   { return e.V(sumCount(e) + widenedCount(e)) }
func constant(e *emit.Emitter) reg.Register { return e.V(sumCount(e) + widenedCount(e) + 1) }

// parts is how many vectors the rows of a panel fill.
func parts(e *emit.Emitter) int { return panelRows / e.Lanes() }

// An encoding is how a panel holds its weights.
type encoding struct {
	name     string
	constant uint32
	// stretch sets the sums to the products of the next elements of each row, and counts them off from left.
	stretch func(p product)
}

var encodings = []encoding{
	{"Int8", 0x00010001, product.quantizedBlock},
	{"BFloat16", 0xffff0000, floats(2, 2, func(e *emit.Emitter, from operand.Mem, k, part int, to reg.Register) {
		switch from = from.Offset(k/2*4*panelRows + part*e.Width); {
		case k%2 == 1:
			e.VANDPS(from, constant(e), to)
		case e.AVX512():
			e.VPSLLD(operand.U8(16), from, to)
		default:
			e.VMOVDQU(from, to)
			e.VPSLLD(operand.U8(16), to, to)
		}
	})},
	{"Float16", 0, floats(2, 1, func(e *emit.Emitter, from operand.Mem, k, part int, to reg.Register) {
		e.VCVTPH2PS(from.Offset(2*(k*panelRows+part*e.Lanes())), to)
	})},
	{"Float32", 0, floats(4, 1, func(e *emit.Emitter, from operand.Mem, k, part int, to reg.Register) {
		e.VMOVUPS(from.Offset(4*k*panelRows+part*e.Width), to)
	})},
}

// A widener gives one vector of the weights that element k of x meets.
type widener func(e *emit.Emitter, from operand.Mem, k, part int, to reg.Register)

// floats is for weights of a size, of which each row has some side by side.
func floats(size, together int, widen widener) func(product) {
	return func(p product) {
		for i := range p.rows * p.columns() {
			p.Zero(i)
		}
		p.MOVQ(operand.U32(sumDepth), count)
		p.CMPQ(left, count)
		p.CMOVQLT(left, count)
		p.SUBQ(count, left)
		for _, n := range slices.Compact([]int{unrolled, together, 1}) {
			p.Repeat(count, n, func() { p.steps(n, size, widen) })
		}
	}
}

func fill(e *emit.Emitter, bits uint32, to reg.Register) {
	e.MOVL(operand.U32(bits), reg.EAX)
	e.VMOVD(reg.EAX, emit.X(0))
	e.VBROADCASTSS(emit.X(0), to)
}

// productKernel has a loop for each number of rows of x and of streams of panels whose sums fit the registers.
func productKernel(e *emit.Emitter, c encoding) {
	e.Kernel("product"+c.name+level(e), "productRun")
	e.MOVQ(e.Arg("xRow"), xRow)
	e.MOVQ(e.Arg("apart"), apart)
	e.MOVQ(e.Arg("ahead"), ahead)
	e.MOVQ(e.Arg("aheadStep"), aheadStep)
	e.MOVQ(e.Arg("out"), out)
	e.XORQ(panel, panel)
	fill(e, c.constant, constant(e))
	for streams := 1; streams <= widenedCount(e); streams *= 2 {
		e.If(e.Arg("streams"), streams, func() {
			for rows := 1; rows <= kernelRows && rows*streams*parts(e) <= sumCount(e); rows++ {
				e.If(e.Arg("rows"), rows, func() {
					product{e, c, rows, streams}.panels()
					e.Return()
				})
			}
		})
	}
	e.Return()
}

type product struct {
	*emit.Emitter
	encoding
	rows, streams int
}

// A column is one vector of one stream's panel.
func (p product) columns() int { return p.streams * parts(p.Emitter) }

func (p product) sum(row, column int) reg.Register { return p.V(row*p.columns() + column) }

func inStream(base reg.Register, stream int) operand.Mem {
	return emit.Strided(base, apart, spare, stream)
}

func inRow(row, offset int) operand.Mem {
	return emit.Strided([]reg.Register{x, xBelow}[row/3], xRow, nil, row%3).Offset(offset)
}

// weightsOf is where a column's stream has got to, and which vector of it the column takes.
func (p product) weightsOf(column int) (from operand.Mem, part int) {
	return inStream(weights, column/parts(p.Emitter)), column % parts(p.Emitter)
}

func (p product) panels() {
	nextPanel, nextStretch := p.NewLabel("panel"), p.NewLabel("stretch")
	p.Mark(nextPanel)
	p.MOVQ(p.Arg("x"), x)
	p.LEAQ(emit.At(x, 0).Idx(xRow, 2), xBelow)
	p.ADDQ(xRow, xBelow)
	p.MOVQ(p.Arg("pitch"), weights)
	p.IMULQ(panel, weights)
	p.ADDQ(p.Arg("weights"), weights)
	p.MOVQ(p.Arg("depth"), left)
	p.MOVQ(p.Arg("accumulate"), adds)
	p.Mark(nextStretch)
	p.LEAQ(emit.At(apart, 0).Idx(apart, 2), spare)
	p.stretch(p)
	p.If(adds, 1, func() { p.eachSum(func(sum reg.Register, at operand.Mem) { p.Add(sum, at, sum) }) })
	p.eachSum(func(sum reg.Register, at operand.Mem) { p.VMOVUPS(sum, at) })
	p.MOVQ(operand.U32(1), adds)
	p.TESTQ(left, left)
	p.JG(nextStretch)
	p.ADDQ(emit.Int(4*panelRows), out)
	p.INCQ(panel)
	p.CMPQ(panel, p.Arg("panels"))
	p.JL(nextPanel)
}

func (p product) eachSum(move func(sum reg.Register, at operand.Mem)) {
	for stream := range p.streams {
		p.MOVQ(out, spare)
		for range stream {
			p.ADDQ(p.Arg("outApart"), spare)
		}
		for row := range p.rows {
			for part := range parts(p.Emitter) {
				move(p.sum(row, stream*parts(p.Emitter)+part), emit.At(spare, part*p.Width))
			}
			p.ADDQ(p.Arg("outRow"), spare)
		}
	}
}

func (p product) prefetch() {
	for stream := range p.streams {
		p.PREFETCHT0(inStream(ahead, stream))
	}
	p.ADDQ(aheadStep, ahead)
}

// steps adds the products of the next n elements of each row.
func (p product) steps(n, size int, widen widener) {
	e, stride := p.Emitter, panelRows*size
	for k := range n {
		if n == unrolled && k*stride%emit.Line == 0 {
			p.prefetch()
		}
		for first := 0; first < p.columns(); first += widenedCount(e) {
			together := min(widenedCount(e), p.columns()-first)
			for i := range together {
				from, part := p.weightsOf(first + i)
				widen(e, from, k, part, p.V(sumCount(e)+i))
			}
			for row := range p.rows {
				if first == 0 || p.rows > 1 {
					p.VBROADCASTSS(inRow(row, 4*k), factor(e))
				}
				for i := range together {
					p.MulAdd(factor(e), p.V(sumCount(e)+i), p.sum(row, first+i))
				}
			}
		}
	}
	p.advance(n*stride, 4*n)
}

func (p product) advance(weightBytes, xBytes int) {
	p.ADDQ(emit.Int(weightBytes), weights)
	p.ADDQ(emit.Int(xBytes), x)
	if p.rows > 3 {
		p.ADDQ(emit.Int(xBytes), xBelow)
	}
}
