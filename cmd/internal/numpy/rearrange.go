package numpy

import (
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

// The functions that fill an array from others by a rule.
func init() {
	numpy.add(
		creating("resize(a, new_shape)", func(c *call) expr.Array { return c.array("a").Resize(c.ints("new_shape")...) }),
		fn("putmask(a, /, mask, values)", func(c *call) python.Value {
			a := c.target("a")
			c.store(a, a.expression().PutMask(c.array("mask"), c.assigned(c.need("values"), a.dtype)))
			return nil
		}),
		fn("place(arr, mask, vals)", func(c *call) python.Value {
			a := c.target("arr")
			c.store(a, a.expression().Place(c.array("mask"), c.assigned(c.need("vals"), a.dtype)))
			return nil
		}),
		lazy("choose(a, choices, out?)", func(c *call) expr.Array {
			return c.indexArray(c.need("a")).Choose(mapped(c.items(c.need("choices")), c.weak)...)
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
		lazy("packbits(a, /, axis?)", func(c *call) expr.Array {
			x, axis := c.alongAxis(c.array("a"))
			return x.PackBits(axis)
		}),
		lazy("unpackbits(a, /, axis?)", func(c *call) expr.Array {
			x, axis := c.alongAxis(c.array("a"))
			return x.UnpackBits(axis)
		}),
	)
	ufuncMethods.add(lazy("reduceat(ufunc, /, array, indices, axis?)", reduceAt).differs("It is for `add`, `multiply`, `maximum`, `minimum`, `fmax` and `fmin`. In an array of more than one tile, the indices must not fall."))
}

func (c *call) nonzeroSpan(x expr.Array) (first, end int) {
	span := c.gather(x.NonzeroSpan())[0]
	return int(span.Int64(0)), int(span.Int64(1))
}

func piecewise(c *call) python.Value {
	if _, ok := c.need("condlist").(*array); ok {
		refuse("piecewise() takes a list of conditions; put the one in brackets")
	}
	// The script's functions run in between, so what is read before them is a snapshot.
	frozen := func(v python.Value) expr.Array { return c.asArray(v).snapshot() }
	x := c.held("x")
	pieces := mapped(c.items(c.need("funclist")), func(piece python.Value) func(expr.Array) expr.Array {
		return func(chosen expr.Array) expr.Array {
			if isArrayLike(piece) {
				return c.assigned(piece, x.dtype)
			} else if given := c.newArray(chosen); given.size() > 0 {
				return frozen(c.assignable(must(c.th.Call(piece, given)), x.dtype))
			}
			return expr.Zeros(x.dtype)
		}
	})
	y := x.snapshot().Piecewise(mapped(c.items(c.need("condlist")), frozen), pieces...)
	return c.inOrder(y, c.orderFor(x, len(x.shape), "K"))
}

func reduceAt(c *call) expr.Array {
	if folds[c.ufuncName()].scan == "" {
		c.fold("")
	}
	return c.array("array").ReduceAt(c.ufuncName(), c.indexArray(c.need("indices")), c.intOr("axis", 0))
}
