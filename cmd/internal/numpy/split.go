package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

// The functions that cut an array into views.
func init() {
	numpy.add(
		fn("split(ary, indices_or_sections, axis?)", func(c *call) python.Value { return c.split(c.intOr("axis", 0), true) }),
		fn("array_split(ary, indices_or_sections, axis?)", func(c *call) python.Value { return c.split(c.intOr("axis", 0), false) }),
		fn("vsplit(ary, indices_or_sections)", func(c *call) python.Value { return c.split(0, true) }),
		fn("hsplit(ary, indices_or_sections)", func(c *call) python.Value { return c.split(min(len(c.held("ary").shape)-1, 1), true) }),
		fn("unstack(x, /, *, axis?)", func(c *call) python.Value {
			first := func(x expr.Array) expr.Array { return x.MoveAxes([]int{c.intOr("axis", 0)}, []int{0}) }
			return python.Tuple(c.items(c.permuted(c.held("x"), first)))
		}),
	)
}

func (c *call) split(axis int, equal bool) python.Value {
	a, by := c.held("ary"), c.need("indices_or_sections")
	axis = axisOf(axis, len(a.shape))
	cuts := []python.Value{python.Int(0)}
	if isSequence(by) {
		cuts = append(append(cuts, c.items(by)...), python.None)
	} else {
		sections := c.index(by)
		if equal && sections > 0 && a.shape[axis]%sections != 0 {
			fail(python.ValueError, "array split does not result in an equal division")
		}
		check(python.CheckLength(max(sections, 0)))
		end := 0
		for _, part := range blank(a).Split(sections, axis) {
			end += c.shapeOf(part)[axis]
			cuts = append(cuts, python.Int(end))
		}
	}
	parts := make([]python.Value, len(cuts)-1)
	for i := range parts {
		parts[i] = c.part(a, append(slices.Repeat([]python.Value{wholeAxis}, axis), slice(cuts[i], cuts[i+1], python.None)))
	}
	return python.NewList(parts)
}
