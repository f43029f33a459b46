package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

const (
	panelRows   = 16
	kernelRows  = 6
	mostStreams = 4
	sumDepth    = 128
	unrolled    = 4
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

// An encoding is how a panel holds its weights.
type encoding struct {
	name string
	// kept, unless nil, is what each word of the constant register holds.
	kept func(simd.Target) uint64
	// stretch sets the sums to the products of the next elements of each row, and counts them off from left.
	stretch func(p product)
}

var encodings = []encoding{
	{"Int8", quantizedConstant, product.quantizedBlock},
	{"BFloat16", func(simd.Target) uint64 { return 0xffff0000 }, floats(2, 2, func(p product, from operand.Mem, k, part int, to op) {
		switch from = from.Offset(k/2*4*panelRows + part*p.Bytes); {
		case k%2 == 1:
			p.Do(to, simd.And, p.constant(), from)
		case p.AVX2:
			p.Copy(to, from)
			p.Update(to, simd.ShiftLeft, simd.Int32, simd.Imm(16))
		default:
			p.Into(to, simd.ShiftLeft, simd.Int32, from, simd.Imm(16))
		}
	})},
	{"Float16", nil, floats(2, 1, func(p product, from operand.Mem, k, part int, to op) {
		p.Widened(to, simd.Float16, from.Offset(2*(k*panelRows+part*p.Width())))
	})},
	{"Float32", nil, floats(4, 1, func(p product, from operand.Mem, k, part int, to op) {
		p.Copy(to, from.Offset(4*k*panelRows+part*p.Bytes))
	})},
}

// A widener gives one vector of the weights that element k of x meets.
type widener func(p product, from operand.Mem, k, part int, to op)

// floats is for weights of a size, of which each row has some side by side.
func floats(size, together int, widen widener) func(product) {
	return func(p product) {
		p.eachRegister(func(_, _ int, sum op) { p.Zero(sum) })
		p.Assign(count, simd.Imm(sumDepth))
		p.AssignIf(left, simd.Below, count, count, left)
		p.Decrease(left, count)
		for _, n := range slices.Compact([]int{unrolled, together, 1}) {
			p.Repeat(count, n, func() { p.steps(n, size, widen) })
		}
	}
}

// productKernel has a loop for each number of rows of x and of streams of panels whose sums fit the registers.
func productKernel(e simd.Typed, c encoding) {
	e.Kernel("product "+c.name, "productRun")
	e.Fetch(xRow, "xRow")
	p := product{Typed: e, encoding: c, xRows: e.NewSteps(xRow, 3)}
	e.Fetch(apart, "apart")
	e.Fetch(ahead, "ahead")
	e.Fetch(aheadStep, "aheadStep")
	e.Fetch(out, "out")
	e.Assign(panel, simd.Imm(0))
	if c.kept != nil {
		e.SplatInto(p.constant(), simd.Int32, c.kept(e.Target))
	}
	for p.streams = 1; p.streams <= mostStreams; p.streams *= 2 {
		e.If(e.Arg("streams"), simd.Is, p.streams, func() {
			for p.rows = 1; p.rows <= kernelRows && p.rows*p.columns() <= p.sumCount(); p.rows++ {
				e.If(e.Arg("rows"), simd.Is, p.rows, func() {
					p.panels()
					e.Return()
				})
			}
		})
	}
	e.Return()
}

type product struct {
	simd.Typed
	encoding
	xRows, streamsApart simd.Steps
	rows, streams       int
}

// The vector registers are the sums, then the widened weights, a factor from x, and the encoding's constant.
func (p product) sumCount() int     { return 3 * p.Registers / 4 }
func (p product) widenedCount() int { return p.sumCount() / kernelRows }
func (p product) widened(i int) op  { return p.Register(p.sumCount() + i) }
func (p product) factor() op        { return p.widened(p.widenedCount()) }
func (p product) constant() op      { return p.widened(p.widenedCount() + 1) }

// parts is how many vectors the rows of a panel fill.
func (p product) parts() int { return panelRows / p.Width() }

// A column is one vector of one stream's panel.
func (p product) columns() int { return p.streams * p.parts() }

func (p product) sum(row, column int) op { return p.Register(row*p.columns() + column) }

func (p product) eachRegister(visit func(row, column int, sum op)) {
	for row := range p.rows {
		for column := range p.columns() {
			visit(row, column, p.sum(row, column))
		}
	}
}

func (p product) inRow(row, offset int) operand.Mem {
	return p.xRows.At([]reg.Register{x, xBelow}[row/3], row%3).Offset(offset)
}

// weightsOf is where a column's stream has got to, and which vector of it the column takes.
func (p product) weightsOf(column int) (from operand.Mem, part int) {
	return p.streamsApart.At(weights, column/p.parts()), column % p.parts()
}

func (p product) panels() {
	nextPanel, nextStretch := p.NewLabel("panel"), p.NewLabel("stretch")
	p.Label(nextPanel)
	p.Fetch(x, "x")
	p.Locate(xBelow, simd.At(x, 0).Idx(xRow, 2))
	p.Increase(xBelow, xRow)
	p.Product(weights, p.Arg("pitch"), panel)
	p.Increase(weights, p.Arg("weights"))
	p.Fetch(left, "depth")
	p.Fetch(adds, "accumulate")
	p.Label(nextStretch)
	p.streamsApart = p.NewSteps(apart, p.streams, spare)
	p.stretch(p)
	p.If(adds, simd.Is, 1, func() { p.eachSum(func(sum op, at operand.Mem) { p.Do(sum, simd.Add, sum, at) }) })
	p.eachSum(func(sum op, at operand.Mem) { p.Copy(at, sum) })
	p.Assign(adds, simd.Imm(1))
	p.JumpIfBits(left, left, simd.Above, nextStretch)
	p.Advance(out, 4*panelRows)
	p.Advance(panel, 1)
	p.JumpIf(panel, simd.Below, p.Arg("panels"), nextPanel)
}

func (p product) eachSum(move func(sum op, at operand.Mem)) {
	for stream := range p.streams {
		p.Assign(spare, out)
		for range stream {
			p.Increase(spare, p.Arg("outApart"))
		}
		for row := range p.rows {
			for part := range p.parts() {
				move(p.sum(row, stream*p.parts()+part), simd.At(spare, part*p.Bytes))
			}
			p.Increase(spare, p.Arg("outRow"))
		}
	}
}

func (p product) prefetch() {
	// A lone row reads each weight once. Kept out of the caches, the weights leave all else of a step in them.
	cache := simd.Near
	if !p.NEON && p.rows == 1 && p.name != "Float32" {
		cache = simd.Once
	}
	for stream := range p.streams {
		p.Prefetch(cache, p.streamsApart.At(ahead, stream))
	}
	p.Increase(ahead, aheadStep)
}

// steps adds the products of the next n elements of each row.
func (p product) steps(n, size int, widen widener) {
	stride := panelRows * size
	for k := range n {
		if n == unrolled && k*stride%simd.Line == 0 {
			p.prefetch()
		}
		p.step(k, p.T, widen, func(sum, factor, weights op) { p.Do(sum, simd.MulAdd, factor, weights) })
	}
	p.advance(n*stride, 4*n)
}

// step has add meet word k of each row of x, as an element of a type, with each column's weights.
func (p product) step(k int, t simd.Type, widen widener, add func(sum, factor, weights op)) {
	var factor op
	for first := 0; first < p.columns(); first += p.widenedCount() {
		together := min(p.widenedCount(), p.columns()-first)
		for i := range together {
			from, part := p.weightsOf(first + i)
			widen(p, from, k, part, p.widened(i))
		}
		for row := range p.rows {
			if first == 0 || p.rows > 1 {
				factor = p.Factor(p.factor(), t, p.inRow(row, 4*k))
			}
			for i := range together {
				add(p.sum(row, first+i), factor, p.widened(i))
			}
		}
	}
}

func (p product) advance(weightBytes, xBytes int) {
	p.Advance(weights, weightBytes)
	p.Advance(x, xBytes)
	if p.rows > 3 {
		p.Advance(xBelow, xBytes)
	}
}
