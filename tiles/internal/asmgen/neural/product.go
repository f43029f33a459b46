package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

const (
	panelRows  = 16
	kernelRows = 6
	blockDepth = 64
	unrolled   = 4
)

var (
	x, xBelow, xRow        = reg.RSI, reg.R9, reg.R8
	weights, apart, scales = reg.RBX, reg.R10, reg.R14
	ahead, aheadStep       = reg.R11, reg.R12
	count, left, panel     = reg.RCX, reg.R15, reg.RDX
	out                    = reg.R13
	// spare holds three times apart, except while sums are moved.
	spare = reg.RAX
)

// The vector registers are the sums, then the widened weights, a factor from x, and a mask.
func sumCount(e *emit.Emitter) int           { return 3 * e.Width / 8 }
func widenedCount(e *emit.Emitter) int       { return sumCount(e) / kernelRows }
func factor(e *emit.Emitter) reg.Register    { return e.V(sumCount(e) + widenedCount(e)) }
func upperBits(e *emit.Emitter) reg.Register { return e.V(sumCount(e) + widenedCount(e) + 1) }

// parts is how many vectors the rows of a panel fill.
func parts(e *emit.Emitter) int { return panelRows / e.Lanes() }

// An encoding widens one vector of the weights that element k of x meets.
type encoding struct {
	name  string
	size  int
	widen func(e *emit.Emitter, from, scale operand.Mem, k, part int, to reg.Register)
}

var (
	quantized = encoding{"Int8", 1, func(e *emit.Emitter, from, scale operand.Mem, k, part int, to reg.Register) {
		e.VPMOVSXBD(from.Offset(k*panelRows+part*e.Lanes()), to)
		e.VCVTDQ2PS(to, to)
		e.VMULPS(scale.Offset(part*e.Width), to, to)
	}}
	paired = encoding{"BFloat16", 2, func(e *emit.Emitter, from, _ operand.Mem, k, part int, to reg.Register) {
		switch from = from.Offset(k/2*4*panelRows + part*e.Width); {
		case k%2 == 1:
			e.VANDPS(from, upperBits(e), to)
		case e.AVX512():
			e.VPSLLD(operand.U8(16), from, to)
		default:
			e.VMOVDQU(from, to)
			e.VPSLLD(operand.U8(16), to, to)
		}
	}}
	encodings = []encoding{
		quantized, paired,
		{"Float16", 2, func(e *emit.Emitter, from, _ operand.Mem, k, part int, to reg.Register) {
			e.VCVTPH2PS(from.Offset(2*(k*panelRows+part*e.Lanes())), to)
		}},
		{"Float32", 4, func(e *emit.Emitter, from, _ operand.Mem, k, part int, to reg.Register) {
			e.VMOVUPS(from.Offset(4*k*panelRows+part*e.Width), to)
		}},
	}
)

// alongDepth runs body for each stretch of a panel that has one scale, whose length is in count.
func (c encoding) alongDepth(e *emit.Emitter, body func()) {
	e.MOVQ(e.Arg("depth"), count)
	if c.size > 1 {
		body()
		return
	}
	block := e.NewLabel("block")
	e.MOVQ(count, left)
	e.Mark(block)
	e.MOVQ(operand.U32(blockDepth), count)
	e.CMPQ(left, count)
	e.CMOVQLT(left, count)
	e.MOVQ(weights, scales)
	e.ADDQ(emit.Int(4*panelRows), weights)
	body()
	e.SUBQ(emit.Int(blockDepth), left)
	e.JG(block)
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
	e.MOVL(operand.U32(0xffff0000), reg.EAX)
	e.VMOVD(reg.EAX, emit.X(0))
	e.VBROADCASTSS(emit.X(0), upperBits(e))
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

func (p product) panels() {
	next := p.NewLabel("panel")
	p.Mark(next)
	p.Either(p.Arg("accumulate"), 0, func() {
		for i := range p.rows * p.columns() {
			p.Zero(i)
		}
	}, func() { p.eachSum(func(sum reg.Register, at operand.Mem) { p.VMOVUPS(at, sum) }) })
	p.LEAQ(emit.At(apart, 0).Idx(apart, 2), spare)
	p.MOVQ(p.Arg("x"), x)
	p.LEAQ(emit.At(x, 0).Idx(xRow, 2), xBelow)
	p.ADDQ(xRow, xBelow)
	p.MOVQ(p.Arg("pitch"), weights)
	p.IMULQ(panel, weights)
	p.ADDQ(p.Arg("weights"), weights)
	p.alongDepth(p.Emitter, func() {
		if p.size == 1 {
			p.prefetch()
		}
		p.Repeat(count, unrolled, func() { p.steps(unrolled) })
		if p.name == paired.name {
			p.Repeat(count, 2, func() { p.steps(2) })
		}
		p.Repeat(count, 1, func() { p.steps(1) })
	})
	p.eachSum(func(sum reg.Register, at operand.Mem) { p.VMOVUPS(sum, at) })
	p.ADDQ(emit.Int(4*panelRows), out)
	p.INCQ(panel)
	p.CMPQ(panel, p.Arg("panels"))
	p.JL(next)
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
func (p product) steps(n int) {
	e, stride := p.Emitter, panelRows*p.size
	for k := range n {
		if n == unrolled && k*stride%emit.Line == 0 {
			p.prefetch()
		}
		for first := 0; first < p.columns(); first += widenedCount(e) {
			together := min(widenedCount(e), p.columns()-first)
			for i := range together {
				stream, part := (first+i)/parts(e), (first+i)%parts(e)
				p.widen(e, inStream(weights, stream), inStream(scales, stream), k, part, p.V(sumCount(e)+i))
			}
			for row := range p.rows {
				if first == 0 || p.rows > 1 {
					p.VBROADCASTSS(emit.Strided([]reg.Register{x, xBelow}[row/3], xRow, nil, row%3).Offset(4*k), factor(e))
				}
				for i := range together {
					p.MulAdd(factor(e), p.V(sumCount(e)+i), p.sum(row, first+i))
				}
			}
		}
	}
	p.ADDQ(emit.Int(n*stride), weights)
	p.ADDQ(emit.Int(4*n), x)
	if p.rows > 3 {
		p.ADDQ(emit.Int(4*n), xBelow)
	}
}

// widenKernel turns a stretch of a quantized panel into float32.
func widenKernel(e *emit.Emitter) {
	e.Kernel("widenInt8"+level(e), "productRun")
	e.MOVQ(e.Arg("weights"), weights)
	e.MOVQ(e.Arg("out"), out)
	quantized.alongDepth(e, func() {
		e.Repeat(count, 1, func() {
			for part := range parts(e) {
				quantized.widen(e, emit.At(weights, 0), emit.At(scales, 0), 0, part, e.V(part))
				e.VMOVUPS(e.V(part), emit.At(out, part*e.Width))
			}
			e.ADDQ(emit.Int(panelRows), weights)
			e.ADDQ(emit.Int(4*panelRows), out)
		})
	})
	e.Return()
}
