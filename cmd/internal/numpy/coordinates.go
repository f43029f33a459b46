package numpy

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func ravelMultiIndex(c *call) expr.Array {
	indices, shape, modes := c.arrays("multi_index"), c.ints("dims"), []python.Value{python.Str("raise")}
	if c.has("mode") {
		modes = c.oneOrMany(c.arg("mode"))
	}
	if len(indices) != len(shape) || len(modes) != 1 && len(modes) != len(shape) {
		fail(python.ValueError, "parameters multi_index and mode must be sequences of length %d", len(shape))
	}
	axes := slices.All(shape)
	if c.choice("order", "C", "F") == "C" {
		axes = slices.Backward(shape)
	}
	flat, stride := expr.Scalar[int64](0), 1
	for axis, length := range axes {
		if length < 0 || length > 0 && stride > math.MaxInt/length {
			fail(python.ValueError, "invalid dims: array size defined by dims is negative, or larger than the maximum possible size.")
		}
		flat, stride = flat.Add(c.coordinate(indices[axis], length, modes[axis%len(modes)]).Mul(expr.Int(stride))), stride*length
	}
	return flat
}

// coordinate brings indices into an axis of some length, as a mode says.
func (c *call) coordinate(index expr.Array, length int, mode python.Value) expr.Array {
	if c.dtypeOf(index).Kind() == 'f' {
		fail(python.TypeError, "only int indices permitted")
	}
	switch index = index.AsType(tiles.Int64); mode {
	case python.Str("wrap"):
		index = index.Mod(expr.Int(length))
	case python.Str("clip"):
		index = index.Clip(expr.Int(0), expr.Int(length-1))
	case python.Str("raise"):
	default:
		fail(python.ValueError, "clipmode must be one of 'clip', 'raise', or 'wrap'")
	}
	return index.Require(index.Ge(expr.Int(0)).And(index.Lt(expr.Int(length))), "invalid entry in coordinates array")
}
