package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// PackBits makes a byte of each eight truth values along an axis, with zeros after the last.
func PackBits(x *Node, axis int) *Node {
	if x.DType.Kind() == 'f' {
		graph.Fail(tiles.ErrType, "Expected an input array of integer or boolean data type")
	}
	x = SwapAxes(AsType(x, tiles.Bool), axis, -1)
	last, widths := x.Rank()-1, make([][2]int, x.Rank())
	widths[last][1] = -x.Shape[last] & 7
	octets := Reshape(Pad(x, widths, "constant", nil), append(slices.Clone(x.Shape[:last]), (x.Shape[last]+7)/8, 8))
	return SwapAxes(calls.Batched(calls.Builtin("pack_bits"), tiles.Uint8, last+1, nil, 1, octets), axis, -1)
}

// UnpackBits makes eight zeros or ones of each byte along an axis.
func UnpackBits(x *Node, axis int) *Node {
	if x.DType != tiles.Uint8 {
		graph.Fail(tiles.ErrType, "Expected an input array of unsigned byte data type")
	}
	x = SwapAxes(x, axis, -1)
	last, bits := x.Rank()-1, calls.Batched(calls.Builtin("unpack_bits"), tiles.Uint8, x.Rank(), []int{8}, 1, x)
	return SwapAxes(Reshape(bits, calls.With(x.Shape, last, 8*x.Shape[last])), axis, -1)
}

// bitCount adds the bits of an unsigned integer in ever wider fields.
func bitCount(x *Node) *Node {
	shifted := func(x *Node, by int) *Node { return Apply("right_shift", x, Int(by)) }
	masked := func(x *Node, pattern uint64) *Node {
		return Apply("bitwise_and", x, Int(int(pattern>>(64-8*x.DType.Size()))))
	}
	x = Sub(x, masked(shifted(x, 1), 0x5555555555555555))
	x = Add(masked(x, 0x3333333333333333), masked(shifted(x, 2), 0x3333333333333333))
	x = masked(Add(x, shifted(x, 4)), 0x0F0F0F0F0F0F0F0F)
	for width := 8; width < 8*x.DType.Size(); width *= 2 {
		x = Add(x, shifted(x, width))
	}
	return Cast(x, tiles.Uint8)
}
