package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
	"github.com/troupe-array/troupe/plans/expr"
)

var (
	nansApart = expr.UniqueOptions{NaNsApart: true}

	uniqueCounts  = stdlib.NamedTuple("UniqueCountsResult", "values", "counts")
	uniqueInverse = stdlib.NamedTuple("UniqueInverseResult", "values", "inverse_indices")
	uniqueAll     = stdlib.NamedTuple("UniqueAllResult", "values", "indices", "inverse_indices", "counts")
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
		lazy("unique_values(x, /)", func(c *call) expr.Array {
			values, _, _, _ := c.array("x").Unique(nansApart)
			return values
		}).differs("The values are sorted, which NumPy leaves open."),
		fn("unique_counts(x, /)", func(c *call) python.Value {
			values, _, _, counts := c.array("x").Unique(nansApart)
			return uniqueCounts(c.results(values, counts))
		}),
		fn("unique_inverse(x, /)", func(c *call) python.Value {
			values, _, inverse, _ := c.array("x").Unique(nansApart)
			return uniqueInverse(c.results(values, inverse))
		}),
		fn("unique_all(x, /)", func(c *call) python.Value { return uniqueAll(c.results(c.array("x").Unique(nansApart))) }),
		lazy("union1d(ar1, ar2)", func(c *call) expr.Array { return c.array("ar1").Union(c.array("ar2")) }),
		lazy("intersect1d(ar1, ar2, assume_unique?, return_indices?)", func(c *call) expr.Array {
			c.raw("assume_unique")
			return c.array("ar1").Intersection(c.array("ar2"))
		}).differs("It returns no indices."),
		lazy("setdiff1d(ar1, ar2, assume_unique?)", func(c *call) expr.Array {
			if c.flag("assume_unique") {
				return c.array("ar1").Without(c.array("ar2"))
			}
			return c.array("ar1").Difference(c.array("ar2"))
		}),
		lazy("setxor1d(ar1, ar2, assume_unique?)", func(c *call) expr.Array {
			c.raw("assume_unique")
			return c.array("ar1").SymmetricDifference(c.array("ar2"))
		}),
	)
}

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
