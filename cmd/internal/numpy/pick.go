package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// The functions that make or use arrays of indices.
func init() {
	numpy.add(
		lazy("take(a, indices, axis?, out?, mode?)", take).method(),
		lazy("take_along_axis(arr, indices, axis?)", func(c *call) expr.Array {
			x, axis := c.alongAxis(c.array("arr"), -1)
			return c.lookUp(x.TakeAlongAxis(c.array("indices"), axis), true, "arr")
		}),
		fn("put_along_axis(arr, indices, values, axis)", putAlongAxis),
		fn("put(a, ind, v)", put).method(),
		lazy("compress(condition, a, axis?, out?)", compress),
		lazy("extract(condition, arr)", func(c *call) expr.Array {
			return c.compressed(c.array("arr").Ravel(), c.array("condition").Ravel(), 0)
		}),
		fn("fill_diagonal(a, val)", func(c *call) python.Value {
			a := c.target("a")
			c.store(a, a.expression().FillDiagonal(c.assigned(c.need("val"), a.dtype)))
			return nil
		}),
		fn("nonzero(a)", func(c *call) python.Value { return c.nonzero(c.array("a")) }).method(),
		lazy("flatnonzero(a)", func(c *call) expr.Array { return c.array("a").Ravel().Nonzero()[0] }),
		fn("argwhere(a)", func(c *call) python.Value {
			return c.inOrder(c.array("a").ArgWhere(), ndarray.ColumnMajor(2))
		}),
		fn("unravel_index(indices, shape)", func(c *call) python.Value {
			shape := c.ints("shape")
			return c.results(c.array("indices").UnravelIndex(shape...)...)[:len(shape)]
		}),
		lazy("ravel_multi_index(multi_index, dims, mode?, order?)", ravelMultiIndex),
		fn("diag_indices(n, ndim?)", func(c *call) python.Value {
			return c.results(slices.Repeat([]expr.Array{expr.Count(tiles.Int64, c.int("n"))}, min(max(c.intOr("ndim", 2), 0), maxRank))...)
		}),
		fn("diag_indices_from(arr)", func(c *call) python.Value { return c.results(c.counts(cubical(c.held("arr").shape), tiles.Int64)...) }),
		triangleIndices("triu_indices(n, k?, m?)", expr.Array.Triu),
		triangleIndices("tril_indices(n, k?, m?)", expr.Array.Tril),
		triangleIndices("triu_indices_from(arr, k?)", expr.Array.Triu),
		triangleIndices("tril_indices_from(arr, k?)", expr.Array.Tril),
	)
}

func put(c *call) python.Value {
	a := c.target("a")
	places, ok := c.need("ind").(*array)
	if !ok || places.dtype != tiles.Int64 || len(places.shape) != 1 {
		places = c.newArray(c.indexArray(c.need("ind")).AsType(tiles.Int64).Ravel())
	}
	values, ok := c.need("v").(*array)
	if !ok || !slices.Equal(values.shape, places.shape) {
		given := c.assigned(c.need("v"), a.dtype)
		if slices.Contains(c.shapeOf(given), 0) {
			return nil
		}
		values = c.newArray(given.Resize(places.shape...))
	}
	check((&flat{a}).SetItem(c.th, places, values))
	return nil
}

// putAlongAxis is an assignment by index, so that it costs what it touches.
func putAlongAxis(c *call) python.Value {
	a, indices := c.target("arr"), c.held("indices")
	if !isInteger(indices.dtype) {
		fail(python.IndexError, "`indices` must be an integer array")
	}
	if len(indices.shape) != len(a.shape) {
		fail(python.ValueError, "`indices` and `arr` must have the same number of dimensions")
	}
	key, along := make(python.Tuple, len(a.shape)), axisOf(c.int("axis"), len(a.shape))
	for axis, length := range a.shape {
		if key[axis] = indices; axis != along {
			lying := slices.Repeat([]int{1}, len(a.shape))
			lying[axis] = length
			key[axis] = c.newArray(expr.Count(tiles.Int64, length).Reshape(lying...))
		}
	}
	c.setItem(a, key, c.need("values"))
	return nil
}

// cubical is the shape of an array that has a main diagonal.
func cubical(shape []int) []int {
	if len(shape) < 2 || slices.Min(shape) != slices.Max(shape) {
		fail(python.ValueError, "the array must be at least 2-d, and all its dimensions of equal length")
	}
	return shape
}

func (c *call) nonzero(x expr.Array) python.Tuple { return c.results(x.Nonzero()...) }

func compress(c *call) expr.Array {
	x, axis := c.alongAxis(c.array("a"))
	return c.lookUp(c.compressed(x, c.array("condition"), axis), false, "a")
}

// compressed takes a condition of any length. One that is a vector's mask needs no indices.
func (c *call) compressed(x, condition expr.Array, axis int) expr.Array {
	if shape := c.shapeOf(x); len(shape) == 1 && (axis == 0 || axis == -1) && slices.Equal(shape, c.shapeOf(condition)) {
		return x.Index(condition.AsType(tiles.Bool))
	}
	return x.Take(condition.Nonzero()[0], axis)
}

func take(c *call) expr.Array {
	x, axis := c.alongAxis(c.array("a"))
	return c.lookUp(x.TakeWith(c.indexArray(c.need("indices")), axis, c.choice("mode", "raise", "wrap", "clip")), false, "a")
}

func ravelMultiIndex(c *call) expr.Array {
	opts := expr.RavelOptions{ColumnMajor: c.choice("order", "C", "F") == "F"}
	if c.has("mode") {
		opts.Modes = mapped(c.oneOrMany(c.arg("mode")), func(v python.Value) string { return must(c.th.TextOr(v, "raise")) })
	}
	return expr.RavelIndex(c.arrays("multi_index"), c.ints("dims"), opts)
}

func triangleIndices(signature string, triangle func(expr.Array, int) expr.Array) *row {
	return fn(signature, func(c *call) python.Value {
		var shape []int
		if c.has("arr") {
			if shape = c.held("arr").shape; len(shape) != 2 {
				fail(python.ValueError, "input array must be 2-d")
			}
		} else {
			shape = []int{c.int("n"), c.intOr("m", c.int("n"))}
		}
		return c.nonzero(triangle(expr.Ones(tiles.Bool, shape...), c.intOr("k", 0)))
	})
}
