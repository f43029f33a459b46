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
			return c.lookUp(c.array("x").Interp(c.array("xp"), c.array("fp"), c.optional("left"), c.optional("right")), true, "xp", "fp")
		}),
		lazy("sinc(x)", func(c *call) expr.Array { return c.array("x").Sinc() }),
		window("hanning", 0.5, 0.5), window("hamming", 0.54, 0.46), window("blackman", 0.42, 0.5, 0.08),
	)
	signal.add(
		convolution("convolve(in1, in2, mode?, method?)", expr.Array.ConvolveWith),
		convolution("correlate(in1, in2, mode?, method?)", expr.Array.CorrelateWith),
		convolution("fftconvolve(in1, in2, mode?, axes?)", expr.Array.FFTConvolve).alias("oaconvolve"),
		fn("convolve2d(in1, in2, mode?, boundary?, fillvalue?)", func(c *call) python.Value {
			x, kernel := c.array("in1"), c.array("in2")
			opts := expr.Convolve2DOptions{Mode: c.textOr("mode", "full"), Boundary: c.textOr("boundary", "fill"), Fill: c.optional("fillvalue")}
			return c.result(x.Convolve2D(kernel, opts))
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

func convolution(signature string, of func(x, kernel expr.Array, opts expr.ConvolveOptions) expr.Array) *row {
	return fn(signature, func(c *call) python.Value {
		opts := expr.ConvolveOptions{Mode: c.textOr("mode", ""), Method: c.textOr("method", ""), Axes: c.ints("axes")}
		return c.result(of(c.array("in1"), c.array("in2"), opts))
	})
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
