package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// The pooling kernel's registers.
var (
	from, fromRow, fromAt = reg.RSI, reg.R8, reg.RAX
	to, rowsLeft          = reg.RBX, reg.R15
	down, across          = reg.R9, reg.R10
)

// Its vector registers, after the two that hold the best values so far.
const value, spare, sign = 2, 3, 4

// poolKernel takes maxima as negated minima. The minimum instruction favours its
// second operand for NaNs and zeros, and an OR of both orders puts that right.
func poolKernel(s shuffler) {
	s.Kernel("pool"+s.Suffix(), "poolRun")
	s.loadOrders()
	s.MOVQ(emit.ByType(s.Emitter, operand.U64(1<<31), operand.U64(1<<63)), reg.RAX)
	s.VMOVQ(reg.RAX, emit.X(sign))
	s.Broadcast(emit.X(sign), s.V(sign))
	s.MOVQ(s.Arg("from"), from)
	s.MOVQ(s.Arg("to"), to)
	s.MOVQ(s.Arg("rows"), rowsLeft)
	s.SetMask(s.Arg("low"), s.Mask(0))
	s.SetMask(s.Arg("high"), s.Mask(1))
	s.SetMask(s.Arg("cols"), s.Mask(2))
	for stride := 1; stride <= 2; stride++ {
		s.If(s.Arg("stride"), stride, func() {
			s.Repeat(rowsLeft, 1, func() { poolRow(s, stride) })
		})
	}
	s.Return()
}

func poolRow(s shuffler, stride int) {
	negated := func(half int, base, into reg.Register) {
		s.Read(emit.At(base, half*s.Width), s.Mask(half), into)
		s.VXORPS(s.V(sign), into, into)
	}
	minimum := emit.ByType(s.Emitter, s.VMINPS, s.VMINPD)
	for half := range stride {
		negated(half, from, s.V(half))
	}
	s.MOVQ(from, fromRow)
	s.MOVQ(s.Arg("height"), down)
	s.Repeat(down, 1, func() {
		s.MOVQ(fromRow, fromAt)
		s.MOVQ(s.Arg("width"), across)
		s.Repeat(across, 1, func() {
			for half := range stride {
				best := s.V(half)
				negated(half, fromAt, s.V(value))
				minimum(s.V(value), best, s.V(spare))
				minimum(best, s.V(value), best)
				s.VORPS(s.V(spare), best, best)
			}
			s.ADDQ(emit.Int(s.Size), fromAt)
		})
		s.ADDQ(s.Arg("fromRow"), fromRow)
	})
	result := s.V(0)
	if stride == 2 {
		result = s.V(value)
		s.pick(0, s.V(0), s.V(1), result)
	}
	s.VXORPS(s.V(sign), result, result)
	s.WithMask(s.Arg("cols"), 2, func(mask reg.Register) { s.Write(result, mask, emit.At(to, 0)) })
	s.ADDQ(s.Arg("fromNext"), from)
	s.ADDQ(s.Arg("toNext"), to)
}
