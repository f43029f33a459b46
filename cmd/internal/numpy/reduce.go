package numpy

import (
	"math"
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
			return c.cast(c.cast(c.array("a")).Trace(c.intOr("offset", 0), c.intOr("axis1", 0), c.intOr("axis2", 1)))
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

// combiners has the ufunc that each reduction with an initial value repeats.
var combiners = map[string]string{
	"sum": "add", "nansum": "add", "prod": "multiply", "nanprod": "multiply",
	"min": "minimum", "max": "maximum", "nanmin": "fmin", "nanmax": "fmax",
}

// reduce applies a reduction with the arguments "initial" and "where".
func (c *call) reduce(name string, x expr.Array, opts expr.ReduceOptions) expr.Array {
	if strings.Contains(name, "arg") && c.has("axis") {
		opts.Axes = []int{c.int("axis")}
	}
	if c.dropped = nil; !opts.KeepDims && c.rankOf(x) > 1 && opts.Axes != nil {
		c.dropped = slices.Compact(slices.Sorted(slices.Values(mapped(opts.Axes, func(axis int) int { return axisOf(axis, c.rankOf(x)) }))))
	}
	if c.has("where") && c.arg("where") != python.Bool(true) {
		mask := c.array("where").BroadcastTo(c.shapeOf(x)...)
		if combiners[name] == "" && name != "any" && name != "all" {
			return c.cast(maskedMoment(name, x, mask, opts))
		}
		x = expr.Where(mask, x, c.neutral(name, x))
	}
	if !c.has("initial") {
		return x.Reduce(name, opts)
	}
	if isExtreme := strings.HasSuffix(name, "min") || strings.HasSuffix(name, "max"); isExtreme && must(c.shaped(x).Size()) == 0 {
		return expr.Full(c.operand("initial").AsType(c.dtypeOf(x)), c.shapeOf(x.Reduce("sum", opts))...)
	}
	x = x.Reduce(name, opts)
	return expr.Apply(combiners[name], x, c.operand("initial").AsType(c.dtypeOf(x)))
}

// neutral is an element that does not change a reduction of x.
func (c *call) neutral(name string, x expr.Array) expr.Array {
	switch strings.TrimPrefix(name, "nan") {
	case "sum", "any":
		return expr.Scalar(false)
	case "prod", "all":
		return expr.Scalar(true)
	}
	if !c.has("initial") {
		fail(python.ValueError, "reduction operation '%s' does not have an identity, "+
			"so to use a where mask one has to specify 'initial'", combiners[name])
	}
	return c.operand("initial").AsType(c.dtypeOf(x))
}

// maskedMoment skips what the mask leaves out as it would skip NaN, and then lets the true NaNs tell.
func maskedMoment(name string, x, mask expr.Array, opts expr.ReduceOptions) expr.Array {
	nan := expr.Float(math.NaN())
	if opts.DType.Kind() != 'f' && !opts.DType.IsComplex() {
		opts.DType = 0
	}
	bare, skips := strings.CutPrefix(name, "nan")
	kept := expr.Where(mask, x, nan)
	moment := kept.Reduce("nan"+bare, opts)
	if skips {
		return moment
	}
	if opts.DDof > 0 { // with no freedom left, a spread is divided by zero, where the nan form gives up
		plain := expr.ReduceOptions{Axes: opts.Axes, KeepDims: opts.KeepDims}
		spent := mask.Reduce("count_nonzero", plain).Le(expr.Float(opts.DDof))
		plain.DType = opts.DType
		moment = expr.Where(spent, kept.Reduce("nanvar", plain).Div(expr.Int(0)), moment)
	}
	return expr.Where(x.Ne(x).And(mask).Reduce("any", expr.ReduceOptions{Axes: opts.Axes, KeepDims: opts.KeepDims}), nan, moment)
}

func average(c *call) python.Value {
	x, weights, opts := c.array("a"), c.optional("weights"), c.reduceOptions()
	mean := x.Average(weights, opts)
	if !c.flag("returned") {
		return c.result(mean)
	}
	total := expr.Int(must(c.shaped(x).Size()) / max(must(c.shaped(mean).Size()), 1))
	if c.has("weights") && c.rankOf(weights) == c.rankOf(x) {
		total = weights.Reduce("sum", opts)
	} else if c.has("weights") {
		total = weights.Sum()
	}
	return c.results(mean, mean.FullLike(total))
}

func scan(name string) *row {
	return lazy(name+"(a, axis?, dtype?, out?)", func(c *call) expr.Array {
		x, axis := c.alongAxis(c.array("a"))
		return x.Scan(name, axis, c.dtypeOr(0))
	})
}

func diff(c *call) expr.Array {
	x, axis := c.array("a"), c.intOr("axis", -1)
	end := func(name string) []expr.Array {
		if !c.has(name) {
			return nil
		}
		values := c.array(name)
		if shape := c.shapeOf(x); c.rankOf(values) == 0 {
			shape[axisOf(axis, len(shape))] = 1
			values = values.BroadcastTo(shape...)
		}
		return []expr.Array{values}
	}
	if parts := append(append(end("prepend"), x), end("append")...); len(parts) > 1 {
		x = expr.Concatenate(axis, parts...)
	}
	return x.Diff(c.intOr("n", 1), axis)
}
