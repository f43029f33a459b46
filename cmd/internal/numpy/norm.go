package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

func init() { linalg.add(lazy("norm(x, ord?, axis?, keepdims?)", norm)) }

func norm(c *call) expr.Array {
	x, opts := c.array("x"), c.reduceOptions()
	if !c.has("ord") {
		return x.Norm(2, opts)
	}
	if opts.Axes == nil {
		opts.Axes = []int{0, 1, 2}[:min(c.rankOf(x), 3)]
	}
	return c.normOfOrder(x, c.arg("ord"), opts)
}

func (c *call) normOfOrder(x expr.Array, order python.Value, opts expr.ReduceOptions) expr.Array {
	word, isWord := order.(python.Str)
	switch {
	case len(opts.Axes) == 1 && isWord:
		fail(python.ValueError, "Invalid norm order '%s' for vectors", word)
	case len(opts.Axes) == 1:
		return x.Norm(c.float(order), opts)
	case len(opts.Axes) != 2:
		fail(python.ValueError, "Improper number of dimensions to norm.")
	case word == "fro" || word == "f":
		return x.Norm(2, opts)
	case word == "nuc":
		return x.NuclearNorm(opts)
	case isWord:
		fail(python.ValueError, "Invalid norm order for matrices.")
	}
	return x.MatrixNorm(c.float(order), opts)
}
