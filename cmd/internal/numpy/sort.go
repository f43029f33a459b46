package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

func init() {
	const anyOrder = "The order on each side of `kth` may differ from NumPy's, which leaves it open."
	numpy.add(
		lazy("sort(a, axis?, kind?, order?, *, stable?, descending?)", sorted),
		lazy("argsort(a, axis?, kind?, order?, *, stable?, descending?)", func(c *call) expr.Array {
			x, axis := c.alongAxis(c.array("a"), -1)
			return x.ArgSort(axis, c.sortOptions())
		}).method().differs("Every kind is stable."),
		lazy("lexsort(keys, axis?)", func(c *call) expr.Array { return expr.LexSort(c.intOr("axis", -1), c.arrays("keys")...) }),
		lazy("partition(a, kth, axis?, kind?, order?)", partitioning(expr.Array.Partition)).differs(anyOrder),
		lazy("argpartition(a, kth, axis?, kind?, order?)", partitioning(expr.Array.ArgPartition)).method().differs(anyOrder),
		lazy("searchsorted(a, v, side?, sorter?)", searchSorted).method(),
	)
	arrayMethods.add(
		fn("sort(a, axis?, kind?, order?, *, stable?, descending?)", inPlace(sorted)),
		fn("partition(a, kth, axis?, kind?, order?)", inPlace(partitioning(expr.Array.Partition))).differs(anyOrder),
	)
	const parameters = "(a, q, axis?, out?, overwrite_input?, method?, keepdims?, *, weights?)"
	for _, prefix := range []string{"", "nan"} {
		numpy.add(
			lazy(prefix+"median(a, axis?, out?, overwrite_input?, keepdims?)", func(c *call) expr.Array {
				return c.array("a").Median(c.quantileOptions(prefix))
			}),
			lazy(prefix+"quantile"+parameters, func(c *call) expr.Array {
				return c.array("a").Quantile(c.operand("q"), c.quantileOptions(prefix))
			}).differs("It takes no weights."),
			lazy(prefix+"percentile"+parameters, func(c *call) expr.Array {
				return c.array("a").Percentile(c.operand("q"), c.quantileOptions(prefix))
			}).differs("It takes no weights."),
		)
	}
}

// inPlace stores a function's result in its argument "a".
func inPlace(body func(c *call) expr.Array) func(c *call) python.Value {
	return func(c *call) python.Value {
		if c.raw("axis") == python.None {
			fail(python.TypeError, "'NoneType' object cannot be interpreted as an integer")
		}
		c.store(c.target("a"), body(c))
		return nil
	}
}

func sorted(c *call) expr.Array {
	x, axis := c.alongAxis(c.array("a"), -1)
	return x.Sort(axis, c.sortOptions())
}

func (c *call) sortOptions() expr.SortOptions {
	kind := c.choice("kind", "quicksort", "heapsort", "mergesort", "stable")
	return expr.SortOptions{Stable: c.flag("stable") || kind == "stable" || kind == "mergesort", Descending: c.flag("descending")}
}

func partitioning(arrange func(x expr.Array, ranks []int, axis int) expr.Array) func(c *call) expr.Array {
	return func(c *call) expr.Array {
		c.choice("kind", "introselect")
		x, axis := c.alongAxis(c.array("a"), -1)
		return arrange(x, c.indices(c.need("kth")), axis)
	}
}

func searchSorted(c *call) expr.Array {
	x, side := c.array("a"), c.textOr("side", "left")
	if side != "left" && side != "right" {
		fail(python.ValueError, "search side must be 'left' or 'right' (got '%s')", side)
	}
	if c.has("sorter") {
		x = x.Take(c.array("sorter"), 0)
	}
	return c.lookUp(x.SearchSorted(c.array("v"), side == "right"), true, "a", "sorter")
}

func (c *call) quantileOptions(prefix string) expr.QuantileOptions {
	c.raw("overwrite_input") // It allows a change, and demands none.
	return expr.QuantileOptions{Axes: c.ints("axis"), KeepDims: c.flag("keepdims"), SkipNaN: prefix == "nan", Method: c.textOr("method", "")}
}
