package numpy

import (
	"math"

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
		return c.spectralNorm(x, "sum", opts)
	case isWord:
		fail(python.ValueError, "Invalid norm order for matrices.")
	}
	return c.matrixNorm(x, c.float(order), opts)
}

// matrixNorm is the largest sum of a column or a row or, for a negative order, the smallest.
func (c *call) matrixNorm(x expr.Array, order float64, opts expr.ReduceOptions) expr.Array {
	along, extreme := opts.Axes[:1], "max"
	if order < 0 {
		extreme = "min"
	}
	switch size := math.Abs(order); {
	case math.IsInf(order, 0):
		along = opts.Axes[1:]
	case size == 2:
		return c.spectralNorm(x, extreme, opts)
	case size != 1:
		fail(python.ValueError, "Invalid norm order for matrices.")
	}
	return x.Norm(1, expr.ReduceOptions{Axes: along, KeepDims: true}).Reduce(extreme, opts)
}
