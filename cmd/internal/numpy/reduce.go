package numpy

import (
	"math"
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
		scan("cumsum").method(), scan("cumprod").method(), scan("nancumsum"), scan("nancumprod"),
		lazy("diff(a, n?, axis?, prepend?, append?)", diff),
		lazy("ediff1d(ary)", func(c *call) expr.Array { return c.array("ary").Ravel().Diff(1, 0) }),
		lazy("trace(a, offset?, axis1?, axis2?, dtype?, out?)", func(c *call) expr.Array {
			return c.cast(c.cast(c.array("a")).Trace(c.intOr("offset", 0), c.intOr("axis1", 0), c.intOr("axis2", 1)))
		}).method(),
		lazy("bincount(x, /, weights?, minlength?)", func(c *call) expr.Array {
			return c.indexArray(c.need("x")).BinCount(c.optional("weights"), c.intOr("minlength", 0))
		}),
		fn("histogram(a, bins?, range?, density?, weights?)", func(c *call) python.Value {
			edges := binEdges(c)
			return c.results(c.array("a").Histogram(edges, c.optional("weights"), c.flag("density")), edges)
		}).differs(noEstimators),
		lazy("histogram_bin_edges(a, bins?, range?)", binEdges).differs(noEstimators),
	)
	linalg.add(lazy("norm(x, ord?, axis?, keepdims?)", norm))
}

const noEstimators = "`bins` is a number or the edges, not the name of an estimator."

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
	if c.has("where") {
		mask := c.array("where").BroadcastTo(c.shapeOf(x)...)
		if combiners[name] == "" && name != "any" && name != "all" {
			return maskedMoment(name, x, mask, opts)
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
	bare, skips := strings.CutPrefix(name, "nan")
	moment := expr.Where(mask, x, nan).Reduce("nan"+bare, opts)
	if skips {
		return moment
	}
	return expr.Where(x.Ne(x).And(mask).Reduce("any", expr.ReduceOptions{Axes: opts.Axes, KeepDims: opts.KeepDims}), nan, moment)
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

func binEdges(c *call) expr.Array {
	const defaultBins = 10
	var bounds []float64
	if c.has("range") {
		bounds = mapped(c.items(c.arg("range")), c.float)
	}
	switch bins := c.arg("bins"); {
	case isSequence(bins):
		return c.expression(bins)
	case bins != nil && bins.Type() == python.StrType:
		refuse("%s() has no estimators of the number of bins; give a number", c.row.name())
	}
	return c.array("a").BinEdges(c.intOr("bins", defaultBins), bounds...)
}

func norm(c *call) expr.Array {
	x, opts := c.array("x"), c.reduceOptions()
	if !c.has("ord") {
		return x.Norm(2, opts)
	}
	if opts.Axes == nil {
		opts.Axes = []int{0, 1, 2}[:min(c.rankOf(x), 3)]
	}
	return c.normOfOrder(x, c.arg("ord"), opts)
}

func (c *call) normOfOrder(x expr.Array, order python.Value, opts expr.ReduceOptions) expr.Array {
	word, isWord := order.(python.Str)
	switch {
	case len(opts.Axes) == 1 && isWord:
		fail(python.ValueError, "Invalid norm order '%s' for vectors", word)
	case len(opts.Axes) == 1:
		return x.Norm(c.float(order), opts)
	case len(opts.Axes) != 2:
		fail(python.ValueError, "Improper number of dimensions to norm.")
	case word == "fro" || word == "f":
		return x.Norm(2, opts)
	case word == "nuc":
		return c.spectralNorm(x, "sum", opts)
	case isWord:
		fail(python.ValueError, "Invalid norm order for matrices.")
	}
	return c.matrixNorm(x, c.float(order), opts)
}

// matrixNorm is the largest sum of a column or a row or, for a negative order, the smallest.
func (c *call) matrixNorm(x expr.Array, order float64, opts expr.ReduceOptions) expr.Array {
	along, extreme := opts.Axes[:1], "max"
	if order < 0 {
		extreme = "min"
	}
	switch size := math.Abs(order); {
	case math.IsInf(order, 0):
		along = opts.Axes[1:]
	case size == 2:
		return c.spectralNorm(x, extreme, opts)
	case size != 1:
		fail(python.ValueError, "Invalid norm order for matrices.")
	}
	return x.Norm(1, expr.ReduceOptions{Axes: along, KeepDims: true}).Reduce(extreme, opts)
}
