package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

func init() {
	numpy.add(
		fn("unique(ar, return_index?, return_inverse?, return_counts?, axis?, *, equal_nan?, sorted?)", unique),
		creating("isin(element, test_elements, assume_unique?, invert?, *, kind?)", func(c *call) expr.Array {
			c.raw("assume_unique") // Both only promise or choose a way to the same result.
			c.raw("kind")
			found := c.array("element").IsIn(c.array("test_elements"))
			if c.flag("invert") {
				return found.Not()
			}
			return found
		}),
		lazy("union1d(ar1, ar2)", func(c *call) expr.Array {
			return distinct(expr.Concatenate(0, c.array("ar1").Ravel(), c.array("ar2").Ravel()))
		}),
		lazy("intersect1d(ar1, ar2, assume_unique?)", func(c *call) expr.Array {
			c.raw("assume_unique")
			a, b := distinct(c.array("ar1")), c.array("ar2")
			return a.Index(a.IsIn(b)).AsType(promoted(c.dtypeOf(c.array("ar1")), c.dtypeOf(b)))
		}),
		lazy("setdiff1d(ar1, ar2, assume_unique?)", func(c *call) expr.Array {
			if c.flag("assume_unique") {
				return without(c.array("ar1").Ravel(), c.array("ar2"))
			}
			return without(distinct(c.array("ar1")), c.array("ar2"))
		}),
		lazy("setxor1d(ar1, ar2, assume_unique?)", func(c *call) expr.Array {
			c.raw("assume_unique")
			a, b := c.array("ar1").Ravel(), c.array("ar2").Ravel()
			return distinct(expr.Concatenate(0, without(a, b), without(b, a)))
		}),
	)
}

func distinct(x expr.Array) expr.Array {
	values, _, _, _ := x.Unique(expr.UniqueOptions{})
	return values
}

func without(x, set expr.Array) expr.Array { return x.Index(x.IsIn(set).Not()) }

func unique(c *call) python.Value {
	c.raw("sorted") // False only leaves the order open.
	opts := expr.UniqueOptions{Slices: c.has("axis"), Axis: c.intOr("axis", 0), NaNsApart: !c.flagOr("equal_nan", true)}
	values, index, inverse, counts := c.array("ar").Unique(opts)
	results := python.Tuple{c.newArray(values)}
	for i, name := range []string{"return_index", "return_inverse", "return_counts"} {
		if c.flag(name) {
			results = append(results, c.newArray([]expr.Array{index, inverse, counts}[i]))
		}
	}
	if len(results) == 1 {
		return results[0]
	}
	return results
}
