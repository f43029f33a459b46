package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// bitValues are those of a byte's bits, from the highest.
func bitValues() *Node { return graph.FromDense(tiles.Wrap([]uint8{128, 64, 32, 16, 8, 4, 2, 1}, 8)) }

// PackBits makes a byte of each eight truth values along an axis, with zeros after the last.
func PackBits(x *Node, axis int) *Node {
	if x.DType.Kind() == 'f' {
		graph.Fail(tiles.ErrType, "Expected an input array of integer or boolean data type")
	}
	x = SwapAxes(AsType(x, tiles.Bool), axis, -1)
	last, widths := x.Rank()-1, make([][2]int, x.Rank())
	widths[last][1] = -x.Shape[last] & 7
	octets := Reshape(Pad(x, widths, "constant", nil), append(slices.Clone(x.Shape[:last]), (x.Shape[last]+7)/8, 8))
	return SwapAxes(Cast(Sum(Mul(octets, bitValues()), -1), tiles.Uint8), axis, -1)
}

// UnpackBits makes eight zeros or ones of each byte along an axis.
func UnpackBits(x *Node, axis int) *Node {
	if x.DType != tiles.Uint8 {
		graph.Fail(tiles.ErrType, "Expected an input array of unsigned byte data type")
	}
	x = SwapAxes(x, axis, -1)
	last, bits := x.Rank()-1, Apply("minimum", Apply("bitwise_and", ExpandDims(x, -1), bitValues()), Int(1))
	return SwapAxes(Reshape(bits, calls.With(x.Shape, last, 8*x.Shape[last])), axis, -1)
}
