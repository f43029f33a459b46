package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// The pooling kernel's registers.
var (
	from, fromRow, fromAt = reg.RSI, reg.R8, reg.RAX
	to, rowsLeft          = reg.RBX, reg.R15
	down, across          = reg.R9, reg.R10
)

// Its vector registers, after the two that hold the best values so far.
const value, spare, sign = 2, 3, 4

// pooler takes maxima in which a NaN wins and +0 beats -0, as NEON's instruction does. On x86 they are
// negated minima: the instruction favours its second operand, and an OR of both orders puts that right.
type pooler struct {
	shuffler
	// The masks of the two vectors that are read, and of the one that is written.
	halves [2]op
	cols   op
}

func poolKernel(s shuffler) {
	s.SizedKernel("pool", "poolRun")
	s.loadOrders()
	if !s.NEON {
		s.SplatInto(s.Register(sign), s.T, s.T.SignBit())
	}
	s.Fetch(from, "from")
	s.Fetch(to, "to")
	s.Fetch(rowsLeft, "rows")
	p := pooler{s, [2]op{s.ArgLanes(s.T, "low"), s.ArgLanes(s.T, "high")}, s.ArgLanes(s.T, "cols")}
	for stride := 1; stride <= 2; stride++ {
		s.If(s.Arg("stride"), simd.Is, stride, func() {
			s.CountDown(rowsLeft, 1, func() { p.row(stride) })
		})
	}
	s.Return()
}

func (p pooler) negated(v op) op {
	if !p.NEON {
		p.Update(v, simd.Xor, simd.Float32, p.Register(sign))
	}
	return v
}

func (p pooler) keepBest(best, v op) {
	if p.NEON {
		p.Do(best, simd.Max, best, v)
		return
	}
	other := p.Do(p.Register(spare), simd.Min, best, v)
	p.Update(p.Do(best, simd.Min, v, best), simd.Or, simd.Float32, other)
}

func (p pooler) row(stride int) {
	read := func(half int, base reg.Register, into op) op {
		return p.negated(p.ReadInto(into, p.T, simd.At(base, half*p.Bytes), p.halves[half]))
	}
	for half := range stride {
		read(half, from, p.Register(half))
	}
	p.Assign(fromRow, from)
	p.Fetch(down, "height")
	p.CountDown(down, 1, func() {
		p.Assign(fromAt, fromRow)
		p.Fetch(across, "width")
		p.CountDown(across, 1, func() {
			for half := range stride {
				p.keepBest(p.Register(half), read(half, fromAt, p.Register(value)))
			}
			p.Advance(fromAt, p.T.Size)
		})
		p.Increase(fromRow, p.Arg("fromRow"))
	})
	result := p.Register(0)
	if stride == 2 {
		result = p.Register(value)
		p.pick(0, p.Register(0), p.Register(1), result)
	}
	p.negated(result)
	p.WithMask(p.T, p.Arg("cols"), p.cols, func(mask op) { p.Write(simd.At(to, 0), p.T, result, mask) })
	p.Increase(from, p.Arg("fromNext"))
	p.Increase(to, p.Arg("toNext"))
}
