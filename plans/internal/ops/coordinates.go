package ops

import (
	"fmt"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// isBelow tests whether indices are from 0 up to a length.
func isBelow(indices *Node, length int) *Node {
	return Apply("bitwise_and", Apply("greater_equal", indices, Int(0)), Apply("less", indices, Int(length)))
}

func inBounds(indices *Node, length int, message string) *Node {
	return Require(indices, isBelow(indices, length), message)
}

func integerIndices(x *Node) *Node {
	if IsInexact(x.DType) || x.DType.IsTime() {
		graph.Fail(tiles.ErrType, "only int indices permitted")
	}
	return Cast(x, tiles.Int64)
}

// Confined brings indices into an axis of some length by the mode "wrap" or "clip". The mode "raise" leaves them.
func Confined(indices *Node, length int, mode string) *Node {
	switch mode {
	case "wrap":
		return Apply("remainder", AsType(indices, tiles.Int64), Int(length))
	case "clip":
		return Clip(indices, Int(0), Int(length-1))
	case "raise":
	default:
		graph.Fail(tiles.ErrValue, "clipmode must be one of 'clip', 'raise', or 'wrap'")
	}
	return indices
}

// RavelIndex is the positions in a flattened shape of an index for each axis. There is a mode for each, or one for all.
func RavelIndex(indices []*Node, shape []int, modes []string, columnMajor bool) *Node {
	if len(indices) != len(shape) || len(modes) != 1 && len(modes) != len(shape) {
		graph.Fail(tiles.ErrValue, "parameters multi_index and mode must be sequences of length %d", len(shape))
	}
	axes := slices.Backward(shape)
	if columnMajor {
		axes = slices.All(shape)
	}
	flat, stride := Const(tiles.Int64, 0), 1
	for axis, length := range axes {
		if length < 0 || length > 0 && stride > math.MaxInt/length {
			graph.Fail(tiles.ErrValue, "invalid dims: array size defined by dims is negative, or larger than the maximum possible size.")
		}
		index := inBounds(Confined(integerIndices(indices[axis]), length, modes[axis%len(modes)]), length, "invalid entry in coordinates array")
		flat, stride = Add(flat, Mul(index, Int(stride))), stride*length
	}
	return flat
}

// UnravelIndex is the index along each axis of a shape, for row-major positions.
func UnravelIndex(flat *Node, shape []int) []*Node {
	if len(shape) == 0 {
		shape = []int{1}
	}
	graph.CheckShape(shape)
	size := graph.Count(shape)
	return unravel(inBounds(integerIndices(flat), size, fmt.Sprintf("an index is out of bounds for array with size %d", size)), shape)
}

// OpenGrid lays each vector along an axis of its own.
func OpenGrid(vectors []*Node) []*Node {
	grids := make([]*Node, len(vectors))
	for axis, vector := range vectors {
		grids[axis] = onAxis(Strong(vector), axis, len(vectors))
	}
	return grids
}

// onAxis lays all x's elements along one of so many axes.
func onAxis(x *Node, axis, rank int) *Node {
	return Reshape(x, calls.With(slices.Repeat([]int{1}, rank), axis, x.Size()))
}

// NonzeroSpan is the first position of a vector that is not zero, and the one after the last. Without any, both are 0.
func NonzeroSpan(x *Node) *Node {
	if x.Rank() != 1 {
		graph.Fail(tiles.ErrValue, "zeros are trimmed from a vector, not from an array of %d axes", x.Rank())
	}
	if x.Size() == 0 {
		return Zeros(tiles.Int64, []int{2})
	}
	at, all := Count(tiles.Int64, x.Shape), ReduceOptions{}
	first, end := Reduce("min", Where(x, at, Int(x.Size())), all), Add(Reduce("max", Where(x, at, Int(-1)), all), Int(1))
	return Stack([]*Node{Apply("minimum", first, end), end}, 0)
}
