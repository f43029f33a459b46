package numpy

import (
	"math"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

func init() {
	numpy.add(
		fn("gradient(f, *varargs, axis?, edge_order?)", gradient),
		lazy("convolve(a, v, mode?)", func(c *call) expr.Array { return c.array("a").Convolve(c.array("v"), c.textOr("mode", "full")) }),
		lazy("correlate(a, v, mode?)", func(c *call) expr.Array { return c.array("a").CrossCorrelate(c.array("v"), c.textOr("mode", "valid")) }),
		lazy("trapezoid(y, x?, dx?, axis?)", func(c *call) expr.Array {
			return c.array("y").Trapezoid(c.operandOr("x", expr.Float(c.floatOr("dx", 1))), c.intOr("axis", -1))
		}).differs("`dx` is one number."),
		lazy("unwrap(p, discont?, axis?, *, period?)", func(c *call) expr.Array {
			period := c.floatOr("period", 2*math.Pi)
			return c.array("p").Unwrap(period, c.floatOr("discont", period/2), c.intOr("axis", -1))
		}),
		lazy("interp(x, xp, fp, left?, right?)", func(c *call) expr.Array {
			return c.array("x").Interp(c.array("xp"), c.array("fp"), c.optional("left"), c.optional("right"))
		}),
		lazy("sinc(x)", func(c *call) expr.Array { return c.array("x").Sinc() }),
		window("hanning", 0.5, 0.5), window("hamming", 0.54, 0.46), window("blackman", 0.42, 0.5, 0.08),
	)
	signal.add(
		lazy("convolve(in1, in2, mode?)", func(c *call) expr.Array { return c.convolution(c.array("in1"), c.array("in2")) }),
		lazy("correlate(in1, in2, mode?)", func(c *call) expr.Array { return c.convolution(c.array("in1"), c.array("in2").Flip()) }),
		lazy("fftconvolve(in1, in2, mode?)", func(c *call) expr.Array {
			x, _ := c.samples("in1")
			kernel, _ := c.samples("in2")
			return c.convolution(x, kernel)
		}).differs("It sums the products directly."),
		lazy("convolve2d(in1, in2, mode?, boundary?)", func(c *call) expr.Array {
			if c.rankOf(c.array("in1")) != 2 {
				fail(python.ValueError, "convolve2d inputs must both be 2-D arrays")
			}
			return c.convolution(c.array("in1"), c.array("in2"))
		}),
	)
	strideTricks.add(fn("sliding_window_view(x, window_shape, axis?)", func(c *call) python.Value {
		a, lengths := c.held("x"), c.ints("window_shape")
		axes := c.axesOf(len(a.shape))
		if len(lengths) != len(axes) {
			fail(python.ValueError, "Must provide matching length window_shape and axis; got %d window_shape elements and %d axes elements.",
				len(lengths), len(axes))
		}
		return c.readOnly(a, func(x expr.Array) expr.Array {
			for i, axis := range axes {
				x = x.Windows(lengths[i], axis)
			}
			return x
		})
	}))
}

// convolution is scipy.signal's, in any number of dimensions.
func (c *call) convolution(x, kernel expr.Array) expr.Array {
	shape, taps, mode := c.shapeOf(x), c.shapeOf(kernel), c.choice("mode", "full", "same", "valid")
	if len(shape) != len(taps) {
		fail(python.ValueError, "in1 and in2 should have the same dimensionality")
	}
	widths := make([][2]int, len(shape))
	for axis, n := range taps {
		if mode == "valid" && n > shape[axis] {
			refuse("in the mode \"valid\", %s() takes the larger array first", c.row.name())
		}
		widths[axis] = map[string][2]int{"full": {n - 1, n - 1}, "same": {n / 2, (n - 1) / 2}}[mode]
	}
	beyond := map[string]string{"fill": "constant", "wrap": "wrap", "symm": "symmetric"}[c.choice("boundary", "fill", "wrap", "symm")]
	x = x.Pad(widths, beyond, expr.Array{})
	var inner []int
	for axis, n := range taps {
		x, inner = x.Windows(n, axis), append(inner, len(taps)+axis)
	}
	products := x.Mul(kernel.Flip())
	return products.Reduce("sum", expr.ReduceOptions{Axes: inner, DType: c.dtypeOf(products)})
}

func window(name string, terms ...float64) *row {
	return lazy(name+"(M)", func(c *call) expr.Array { return expr.CosineWindow(c.int("M"), terms...) })
}

// axesOf is the argument "axis" counted from the first, or else every axis.
func (c *call) axesOf(rank int) []int {
	if c.has("axis") {
		return mapped(c.ints("axis"), func(axis int) int { return axisOf(axis, rank) })
	}
	return allAxes(rank)
}

func allAxes(rank int) []int {
	axes := make([]int, rank)
	for axis := range axes {
		axes[axis] = axis
	}
	return axes
}

func gradient(c *call) python.Value {
	f, spacings := c.array("f"), mapped(c.items(c.need("varargs")), c.weak)
	axes := c.axesOf(c.rankOf(f))
	if n := len(spacings); n != 0 && n != len(axes) && (n != 1 || c.rankOf(spacings[0]) != 0) {
		fail(python.TypeError, "invalid number of arguments")
	}
	slopes := make([]expr.Array, len(axes))
	for i, axis := range axes {
		var spacing expr.Array
		if len(spacings) > 0 {
			spacing = spacings[i%len(spacings)]
		}
		slopes[i] = f.Gradient(spacing, axis, c.intOr("edge_order", 1))
	}
	if len(slopes) == 1 {
		return c.result(slopes[0])
	}
	return c.results(slopes...)
}
