package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// The functions that make or use arrays of indices.
func init() {
	numpy.add(
		lazy("take(a, indices, axis?, out?, mode?)", take).method(),
		lazy("take_along_axis(arr, indices, axis?)", func(c *call) expr.Array {
			x, axis := c.alongAxis(c.array("arr"), -1)
			return x.TakeAlongAxis(c.array("indices"), axis)
		}),
		fn("put_along_axis(arr, indices, values, axis)", func(c *call) python.Value {
			a := c.target("arr")
			index := c.openGrid(c.counts(a.shape, tiles.Int64))
			index[axisOf(c.int("axis"), len(a.shape))] = c.array("indices")
			c.store(a, a.expression().Set(c.assigned(c.need("values"), a.dtype), asIndex(index)...))
			return nil
		}),
		fn("put(a, ind, v)", func(c *call) python.Value {
			a, places := c.target("a"), c.indexArray(c.need("ind")).AsType(tiles.Int64).Ravel()
			if values := c.assigned(c.need("v"), a.dtype); !slices.Contains(c.shapeOf(values), 0) {
				check((&flat{a}).SetItem(c.th, c.newArray(places), c.newArray(c.cycled(values, c.shapeOf(places)))))
			}
			return nil
		}).method(),
		lazy("compress(condition, a, axis?, out?)", compress),
		lazy("extract(condition, arr)", func(c *call) expr.Array {
			return c.array("arr").Ravel().Take(c.array("condition").Ravel().Nonzero()[0], 0)
		}),
		fn("fill_diagonal(a, val)", func(c *call) python.Value {
			a := c.target("a")
			if len(a.shape) != 2 {
				cubical(a.shape)
			}
			n, values := slices.Min(a.shape), c.assigned(c.need("val"), a.dtype)
			if shape := c.shapeOf(values); slices.Contains(shape, 0) {
				return nil
			} else if len(shape) > 0 {
				values = c.cycled(values, []int{n})
			}
			c.store(a, a.expression().Set(values, slices.Repeat([]expr.Index{expr.Count(tiles.Int64, n)}, len(a.shape))...))
			return nil
		}),
		fn("nonzero(a)", func(c *call) python.Value { return c.nonzero(c.array("a")) }).method(),
		lazy("flatnonzero(a)", func(c *call) expr.Array { return c.array("a").Ravel().Nonzero()[0] }),
		fn("argwhere(a)", func(c *call) python.Value {
			return c.inOrder(c.array("a").ArgWhere(), ndarray.ColumnMajor(2))
		}),
		fn("unravel_index(indices, shape)", unravelIndex),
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

// cubical is the shape of an array that has a main diagonal.
func cubical(shape []int) []int {
	if len(shape) < 2 || slices.Min(shape) != slices.Max(shape) {
		fail(python.ValueError, "the array must be at least 2-d, and all its dimensions of equal length")
	}
	return shape
}

func asIndex(arrays []expr.Array) []expr.Index {
	return mapped(arrays, func(x expr.Array) expr.Index { return x })
}

func (c *call) nonzero(x expr.Array) python.Tuple { return c.results(x.Nonzero()...) }

func compress(c *call) expr.Array {
	x, axis := c.alongAxis(c.array("a"))
	return x.Take(c.array("condition").Nonzero()[0], axis)
}

func take(c *call) expr.Array {
	x, axis := c.alongAxis(c.array("a"))
	indices, length := c.indexArray(c.need("indices")), c.shapeOf(x)[axisOf(axis, c.rankOf(x))]
	switch c.choice("mode", "raise", "wrap", "clip") {
	case "wrap":
		indices = indices.AsType(tiles.Int64).Mod(expr.Int(length))
	case "clip":
		indices = indices.Clip(expr.Int(0), expr.Int(length-1))
	}
	return x.Take(indices, axis)
}

func unravelIndex(c *call) python.Value {
	flat, shape := c.held("indices"), c.ints("shape")
	if !isInteger(flat.dtype) {
		fail(python.TypeError, "only int indices permitted")
	}
	x, size := flat.expression().AsType(tiles.Int64), resident.Count(shape)
	if c.numberOf(x.Lt(expr.Int(0)).Or(x.Ge(expr.Int(size))).Any()) == python.Bool(true) {
		fail(python.ValueError, "an index is out of bounds for array with size %d", size)
	}
	indices := make([]expr.Array, len(shape))
	for axis, length := range slices.Backward(shape) {
		indices[axis], x = x.Mod(expr.Int(length)), x.FloorDiv(expr.Int(length))
	}
	return c.results(indices...)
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
