package numpy

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

func init() {
	for _, family := range []struct{ names, parameters string }{
		{"sum prod", "(a, axis?, dtype?, out?, keepdims?, initial?, where?)"},
		{"min max", "(a, axis?, out?, keepdims?, initial?, where?)"},
		{"mean", "(a, axis?, dtype?, out?, keepdims?, *, where?)"},
		{"var std", "(a, axis?, dtype?, out?, ddof?, keepdims?, *, where?, correction?)"},
		{"argmin argmax", "(a, axis?, out?, *, keepdims?)"},
	} {
		for name := range strings.FieldsSeq(family.names) {
			numpy.add(reduction(name, family.parameters).method(), reduction("nan"+name, family.parameters))
		}
	}
	numpy.add(
		lazy("amin(a, axis?, out?, keepdims?, initial?, where?)", func(c *call) expr.Array { return c.reduce("min", c.array("a"), c.reduceOptions()) }),
		lazy("amax(a, axis?, out?, keepdims?, initial?, where?)", func(c *call) expr.Array { return c.reduce("max", c.array("a"), c.reduceOptions()) }),
		reduction("any", "(a, axis?, out?, keepdims?, *, where?)").method(),
		reduction("all", "(a, axis?, out?, keepdims?, *, where?)").method(),
		reduction("ptp", "(a, axis?, out?, keepdims?)"),
		reduction("count_nonzero", "(a, axis?, *, keepdims?)"),
		fn("average(a, axis?, weights?, returned?, *, keepdims?)", average),
		scan("cumsum").method(), scan("cumprod").method(), scan("nancumsum"), scan("nancumprod"),
		lazy("diff(a, n?, axis?, prepend?, append?)", diff),
		lazy("ediff1d(ary)", func(c *call) expr.Array { return c.array("ary").Ravel().Diff(1, 0) }),
		lazy("trace(a, offset?, axis1?, axis2?, dtype?, out?)", func(c *call) expr.Array {
			return c.lookUp(c.cast(c.cast(c.array("a")).Trace(c.intOr("offset", 0), c.intOr("axis1", 0), c.intOr("axis2", 1))), false, "a")
		}).method(),
	)
}

func reduction(name, parameters string) *row {
	return lazy(name+parameters, func(c *call) expr.Array { return c.reduce(name, c.array("a"), c.reduceOptions()) })
}

// reduceOptions reads those of "axis", "keepdims", "dtype" and "ddof" that the row has.
func (c *call) reduceOptions() expr.ReduceOptions {
	return expr.ReduceOptions{
		Axes: c.ints("axis"), KeepDims: c.flag("keepdims"), DType: c.dtypeOr(0),
		DDof: c.floatOr("ddof", 0) + c.floatOr("correction", 0),
	}
}

// reduce applies a reduction with the arguments "initial" and "where".
func (c *call) reduce(name string, x expr.Array, opts expr.ReduceOptions) expr.Array {
	if strings.Contains(name, "arg") && c.has("axis") {
		opts.Axes = []int{c.int("axis")}
	}
	if c.dropped = nil; !opts.KeepDims && c.rankOf(x) > 1 && opts.Axes != nil {
		c.dropped = slices.Compact(slices.Sorted(slices.Values(mapped(opts.Axes, func(axis int) int { return axisOf(axis, c.rankOf(x)) }))))
	}
	var mask expr.Array
	if c.has("where") && c.arg("where") != python.Bool(true) {
		mask = c.array("where")
	}
	return x.ReduceWhere(name, mask, expr.WhereOptions{ReduceOptions: opts, Initial: c.optional("initial")})
}

func average(c *call) python.Value {
	x, weights, opts := c.array("a"), c.optional("weights"), c.reduceOptions()
	mean := x.Average(weights, opts)
	if !c.flag("returned") {
		return c.result(mean)
	}
	return c.results(mean, x.TotalWeight(weights, opts))
}

func scan(name string) *row {
	return lazy(name+"(a, axis?, dtype?, out?)", func(c *call) expr.Array {
		x, axis := c.alongAxis(c.array("a"))
		return x.Scan(name, axis, c.dtypeOr(0))
	})
}

func diff(c *call) expr.Array {
	x, axis := c.array("a"), c.intOr("axis", -1)
	var ends [2]expr.Array
	for i, name := range []string{"prepend", "append"} {
		if c.has(name) {
			ends[i] = c.array(name)
		}
	}
	if c.has("prepend") || c.has("append") {
		x = x.Extend(ends[0], ends[1], axis)
	}
	return x.Diff(c.intOr("n", 1), axis)
}
