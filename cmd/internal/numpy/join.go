package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

// The functions that copy elements into another arrangement.
func init() {
	numpy.add(
		lazy("concatenate(arrays, /, axis?, out?, *, dtype?)", func(c *call) expr.Array { return c.cast(c.concatenate(c.arrays("arrays"))) }).alias("concat"),
		lazy("stack(arrays, axis?, out?, *, dtype?)", func(c *call) expr.Array { return c.cast(expr.Stack(c.intOr("axis", 0), c.arrays("arrays")...)) }),
		lazy("vstack(tup, *, dtype?)", func(c *call) expr.Array { return c.cast(expr.VStack(c.arrays("tup")...)) }),
		lazy("hstack(tup, *, dtype?)", func(c *call) expr.Array { return c.cast(expr.HStack(c.arrays("tup")...)) }),
		lazy("column_stack(tup)", func(c *call) expr.Array { return expr.ColumnStack(c.arrays("tup")...) }),
		lazy("dstack(tup)", func(c *call) expr.Array {
			return expr.Concatenate(2, mapped(c.items(c.need("tup")), func(v python.Value) expr.Array {
				return c.withRank(c.asArray(v), threeAxes).expression()
			})...)
		}),
		lazy("block(arrays)", block),
		lazy("append(arr, values, axis?)", func(c *call) expr.Array {
			x, axis := c.alongAxis(c.array("arr"))
			values, _ := c.alongAxis(c.array("values"))
			return expr.Concatenate(axis, x, values)
		}),
		lazy("insert(arr, obj, values, axis?)", insert).differs("`obj` is a position, or a list of two or more."),
		lazy("delete(arr, obj, axis?)", func(c *call) expr.Array {
			x, axis := c.alongAxis(c.array("arr"))
			if _, isArray := c.need("obj").(*array); isArray {
				return x.Delete(c.array("obj"), axis)
			}
			return x.Delete(c.toIndex([]python.Value{c.need("obj")})[0], axis)
		}),
		creating("tile(A, reps)", func(c *call) expr.Array { return c.array("A").Tile(c.ints("reps")...) }),
		lazy("repeat(a, repeats, axis?)", func(c *call) expr.Array {
			x, axis := c.alongAxis(c.array("a"))
			return x.Repeat(c.operand("repeats"), axis)
		}).method(),
		creating("roll(a, shift, axis?)", roll),
	)
}

func (c *call) concatenate(arrays []expr.Array) expr.Array {
	if c.raw("axis") == python.None {
		return expr.Concatenate(0, mapped(arrays, expr.Array.Ravel)...)
	}
	return expr.Concatenate(c.intOr("axis", 0), arrays...)
}

func block(c *call) expr.Array {
	var join func(v python.Value, levels int) expr.Array
	join = func(v python.Value, levels int) expr.Array {
		list, ok := v.(*python.List)
		if ok != (levels > 0) {
			fail(python.ValueError, "List depths are mismatched.")
		} else if !ok {
			return c.expression(v)
		}
		return expr.Block(levels, mapped(list.Items, func(item python.Value) expr.Array { return join(item, levels-1) })...)
	}
	levels := 0
	for list, ok := c.need("arrays").(*python.List); ok && len(list.Items) > 0 && levels < maxRank; list, ok = list.Items[0].(*python.List) {
		levels++
	}
	return join(c.need("arrays"), levels)
}

func insert(c *call) expr.Array {
	x, axis := c.alongAxis(c.array("arr"))
	at, values := c.need("obj"), c.assigned(c.need("values"), c.dtypeOf(x))
	if isNumber(at) || at.Type().Is(integerType) {
		return x.Insert(c.index(at), values, axis)
	}
	if !isSequence(at) || len(c.held("obj").shape) != 1 || c.held("obj").size() < 2 || !isInteger(c.held("obj").dtype) {
		refuse("insert() takes one integer, or a list of several, as its position")
	}
	return x.InsertEach(c.array("obj"), values, axis)
}

func roll(c *call) expr.Array {
	x, shifts, axes := c.array("a"), c.ints("shift"), c.ints("axis")
	shape := c.shapeOf(x)
	if axes == nil {
		x, axes = x.Ravel(), []int{0}
	}
	for i := range c.broadcastShape([]int{len(shifts)}, []int{len(axes)})[0] {
		x = x.Roll(shifts[i%len(shifts)], axes[i%len(axes)])
	}
	return x.Reshape(shape...)
}
