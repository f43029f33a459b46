package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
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
			axis = axisOf(axis, c.rankOf(x))
			kept := expr.Ones(tiles.Bool, c.shapeOf(x)[axis]).Set(expr.Scalar(false), c.toIndex([]python.Value{c.need("obj")})...)
			return x.Index(along(axis, kept)...)
		}),
		creating("tile(A, reps)", func(c *call) expr.Array { return c.array("A").Tile(c.ints("reps")...) }),
		lazy("repeat(a, repeats, axis?)", func(c *call) expr.Array {
			x, axis := c.alongAxis(c.array("a"))
			return x.Repeat(c.operand("repeats"), axis)
		}).method(),
		creating("roll(a, shift, axis?)", roll),
	)
}

// along is the subscript that applies one item to an axis, which is counted from the first.
func along(axis int, item expr.Index) []expr.Index {
	return append(slices.Repeat([]expr.Index{expr.Whole()}, axis), item)
}

func (c *call) concatenate(arrays []expr.Array) expr.Array {
	if c.raw("axis") == python.None {
		return expr.Concatenate(0, mapped(arrays, expr.Array.Ravel)...)
	}
	return expr.Concatenate(c.intOr("axis", 0), arrays...)
}

// block joins the innermost lists along the last axis, those around them along the last but one, and so on.
func block(c *call) expr.Array {
	var join func(v python.Value, levels int) expr.Array
	join = func(v python.Value, levels int) expr.Array {
		list, ok := v.(*python.List)
		if ok != (levels > 0) {
			fail(python.ValueError, "List depths are mismatched.")
		} else if !ok {
			return c.expression(v)
		}
		parts, rank := mapped(list.Items, func(item python.Value) expr.Array { return join(item, levels-1) }), levels
		for _, x := range parts {
			rank = max(rank, c.rankOf(x))
		}
		return expr.Concatenate(-levels, mapped(parts, func(x expr.Array) expr.Array { return x.ExpandDims(allAxes(rank - c.rankOf(x))...) })...)
	}
	levels := 0
	for list, ok := c.need("arrays").(*python.List); ok && len(list.Items) > 0 && levels < maxRank; list, ok = list.Items[0].(*python.List) {
		levels++
	}
	return join(c.need("arrays"), levels)
}

func insert(c *call) expr.Array {
	x, axis := c.alongAxis(c.array("arr"))
	shape := c.shapeOf(x)
	axis = axisOf(axis, len(shape))
	if !isNumber(c.need("obj")) && !c.need("obj").Type().Is(integerType) {
		return c.insertSeveral(x, axis)
	}
	at := c.int("obj")
	if at < -shape[axis] || at > shape[axis] {
		fail(python.IndexError, "index %d is out of bounds for axis %d with size %d", at, axis, shape[axis])
	}
	values := c.assigned(c.need("values"), c.dtypeOf(x)).AsType(c.dtypeOf(x))
	for c.rankOf(values) < len(shape) {
		values = values.ExpandDims(0)
	}
	shape[axis] = c.shapeOf(values)[0]
	values = values.MoveAxes([]int{0}, []int{axis}).BroadcastTo(shape...)
	return expr.Concatenate(axis, x.Index(along(axis, expr.Range(0, at))...), values, x.Index(along(axis, expr.Range(at, expr.Omitted))...))
}

// insertSeveral sorts the new items in among the old ones, each before the item at its position.
func (c *call) insertSeveral(x expr.Array, axis int) expr.Array {
	if !isSequence(c.need("obj")) || len(c.held("obj").shape) != 1 || c.held("obj").size() < 2 || !isInteger(c.held("obj").dtype) {
		refuse("insert() takes one integer, or a list of several, as its position")
	}
	shape, at := slices.Clone(c.shapeOf(x)), c.array("obj").AsType(tiles.Int64)
	length := expr.Int(shape[axis])
	if c.numberOf(at.Abs().Gt(length).Any()) == python.Bool(true) {
		fail(python.IndexError, "an index is out of bounds for axis %d with size %d", axis, shape[axis])
	}
	keys := expr.Concatenate(0, expr.Where(at.Lt(expr.Int(0)), at.Add(length), at), expr.Count(tiles.Int64, shape[axis]))
	shape[axis] = c.held("obj").size()
	values := c.assigned(c.need("values"), c.dtypeOf(x)).AsType(c.dtypeOf(x)).BroadcastTo(shape...)
	return expr.Concatenate(axis, values, x).Take(keys.ArgSort(0, expr.SortOptions{}), axis)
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
