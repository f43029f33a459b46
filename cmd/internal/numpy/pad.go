package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

func init() {
	numpy.add(creating("pad(array, pad_width, mode?, *, constant_values?, end_values?, stat_length?, reflect_type?)", pad).
		differs("The mode cannot be a function."))
}

func pad(c *call) expr.Array {
	x, mode := c.array("array"), c.textOr("mode", "constant")
	if !isInteger(c.dtypeOf(c.array("pad_width"))) {
		fail(python.TypeError, "`pad_width` must be of integral type.")
	}
	opts := expr.PadOptions{Values: c.optional("constant_values"), Odd: c.textOr("reflect_type", "even") == "odd"}
	for name, suits := range map[string]bool{
		"constant_values": mode == "constant", "end_values": mode == "linear_ramp", "reflect_type": mode == "reflect" || mode == "symmetric",
	} {
		if c.has(name) && !suits {
			fail(python.ValueError, "unsupported keyword arguments for mode '%s': {'%s'}", mode, name)
		}
	}
	if c.has("end_values") {
		opts.Values = c.operand("end_values")
	}
	if c.has("stat_length") {
		opts.Lengths = c.pairs("stat_length", c.rankOf(x))
	}
	return x.PadWith(c.pairs("pad_width", c.rankOf(x)), mode, opts)
}

// pairs is an argument that broadcasts to a pair of counts for each axis.
func (c *call) pairs(name string, rank int) [][2]int {
	c.placed(c.array(name).BroadcastTo(max(rank, 1), 2))
	shape, values := append([]int{1, 1}, c.shapeOf(c.array(name))...), c.values(c.held(name))
	rows, columns := shape[len(shape)-2], shape[len(shape)-1]
	pairs := make([][2]int, rank)
	for axis := range pairs {
		for side := range 2 {
			pairs[axis][side] = int(values.Int64(axis%rows*columns + side%columns))
		}
	}
	return pairs
}
