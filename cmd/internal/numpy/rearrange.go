package numpy

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// The functions that fill an array from others by a rule.
func init() {
	numpy.add(
		creating("resize(a, new_shape)", func(c *call) expr.Array { return c.cycled(c.array("a"), c.ints("new_shape")) }),
		fn("putmask(a, /, mask, values)", func(c *call) python.Value {
			a := c.target("a")
			c.store(a, expr.Where(c.maskFor(a), c.cycled(c.assigned(c.need("values"), a.dtype), a.shape).AsType(a.dtype), a.expression()))
			return nil
		}),
		fn("place(arr, mask, vals)", func(c *call) python.Value {
			a := c.target("arr")
			mask := c.maskFor(a)
			c.store(a, a.expression().Set(c.cycled(c.assigned(c.need("vals"), a.dtype), []int{c.index(c.numberOf(mask.Sum()))}), mask))
			return nil
		}),
		lazy("choose(a, choices, out?)", func(c *call) expr.Array {
			index, choices := c.indexArray(c.need("a")).AsType(tiles.Int64), mapped(c.items(c.need("choices")), c.weak)
			if len(choices) == 0 || c.numberOf(index.Lt(expr.Int(0)).Or(index.Ge(expr.Int(len(choices)))).Any()) == python.Bool(true) {
				fail(python.ValueError, "invalid entry in choice array")
			}
			x := expr.Zeros(must(expr.ResultType(choices[0], choices[1:]...)))
			for i, choice := range choices {
				x = expr.Where(index.Eq(expr.Int(i)), choice, x)
			}
			return x
		}).method(),
		fn("piecewise(x, condlist, funclist)", piecewise).differs("`condlist` is a list."),
		fn("trim_zeros(filt, trim?)", func(c *call) python.Value {
			x, trim := c.array("filt"), strings.ToLower(c.choice("trim", "fb", "f", "b", "bf"))
			if c.rankOf(x) != 1 {
				refuse("trim_zeros() takes only a vector; call it for each row or column")
			}
			first, end := c.nonzeroSpan(x)
			if !strings.Contains(trim, "f") {
				first = 0
			} else if !strings.Contains(trim, "b") && end > 0 {
				end = c.shapeOf(x)[0]
			}
			return must(c.th.GetItem(c.need("filt"), slice(python.Int(first), python.Int(end), python.None)))
		}).differs("It takes a vector."),
		lazy("packbits(a, /, axis?)", packBits),
		lazy("unpackbits(a, /, axis?)", func(c *call) expr.Array {
			x, axis := c.alongAxis(c.array("a"))
			if c.dtypeOf(x) != tiles.Uint8 {
				fail(python.TypeError, "Expected an input array of unsigned byte data type")
			}
			x = x.SwapAxes(axis, -1)
			shape := slices.Clone(c.shapeOf(x))
			shape[len(shape)-1] *= 8
			return expr.Apply("bitwise_and", x.ExpandDims(-1), bitValues()).Minimum(expr.Int(1)).Reshape(shape...).SwapAxes(axis, -1)
		}),
	)
	ufuncMethods.add(lazy("reduceat(ufunc, /, array, indices, axis?)", reduceAt).differs("It is for `add`, `multiply`, `maximum`, `minimum`, `fmax` and `fmin`. In an array of more than one tile, the indices must not fall."))
}

// cycled repeats x's elements to fill a shape.
func (c *call) cycled(x expr.Array, shape []int) expr.Array {
	size, have := resident.Count(c.broadcastShape(shape)), must(c.shaped(x).Size())
	if have == 0 {
		return expr.Zeros(c.dtypeOf(x), shape...)
	}
	return x.Ravel().Tile((size + have - 1) / have).Index(expr.Range(0, size)).Reshape(shape...)
}

func (c *call) maskFor(a *array) expr.Array {
	return c.array("mask").AsType(tiles.Bool).Reshape(a.shape...)
}

// nonzeroSpan is the part of a vector from its first element that is not zero to its last.
func (c *call) nonzeroSpan(x expr.Array) (first, end int) {
	at := c.shaped(x.Nonzero()[0])
	if c.shapeOf(at)[0] == 0 {
		return 0, 0
	}
	ends := c.gather(at.Min(), at.Max())
	return int(ends[0].Int64(0)), int(ends[1].Int64(0)) + 1
}

func piecewise(c *call) python.Value {
	if _, ok := c.need("condlist").(*array); ok {
		refuse("piecewise() takes a list of conditions; put the one in brackets")
	}
	x, conditions, functions := c.ndarray(c.held("x")), c.arrays("condlist"), c.items(c.need("funclist"))
	if len(functions) == len(conditions)+1 {
		conditions = append(conditions, expr.Stack(0, conditions...).Any(0).Not())
	}
	if len(functions) != len(conditions) {
		fail(python.ValueError, "piecewise() takes a function for each condition, and at most one more")
	}
	y := c.newArray(blank(x))
	for i, piece := range functions {
		mask := c.newArray(conditions[i].AsType(tiles.Bool))
		if !isArrayLike(piece) {
			chosen := c.getItem(x, mask)
			if chosen.size() == 0 {
				continue
			}
			piece = must(c.th.Call(piece, chosen))
		}
		c.setItem(y, mask, piece)
	}
	return y
}

func bitValues() expr.Array { return expr.FromSlice([]uint8{128, 64, 32, 16, 8, 4, 2, 1}, 8) }

func packBits(c *call) expr.Array {
	x, axis := c.alongAxis(c.array("a"))
	if c.dtypeOf(x).Kind() == 'f' {
		fail(python.TypeError, "Expected an input array of integer or boolean data type")
	}
	x = x.AsType(tiles.Bool).SwapAxes(axis, -1)
	shape := slices.Clone(c.shapeOf(x))
	last, widths := len(shape)-1, make([][2]int, len(shape))
	widths[last][1], shape[last] = -shape[last]&7, (shape[last]+7)/8
	return x.Pad(widths, "constant", expr.Array{}).Reshape(append(shape, 8)...).Mul(bitValues()).Sum(-1).AsType(tiles.Uint8).SwapAxes(axis, -1)
}

func reduceAt(c *call) expr.Array {
	if folds[c.ufuncName()].scan == "" {
		c.fold("")
	}
	return c.array("array").ReduceAt(c.ufuncName(), c.indexArray(c.need("indices")), c.intOr("axis", 0))
}
