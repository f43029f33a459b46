package numpy

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/numpy/complexes"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// A transform is a kind of Fourier transform. The real ones keep half of the spectrum along their last axis.
type transform struct{ inverse, real bool }

func init() {
	for name, t := range map[string]transform{"fft": {}, "ifft": {inverse: true}, "rfft": {real: true}, "irfft": {inverse: true, real: true}} {
		fft.add(
			fn(name+"(a, n?, axis?, norm?)", func(c *call) python.Value { return t.apply(c, []int{c.intOr("axis", -1)}, c.ints("n")) }),
			fn(name+"2(a, s?, axes?, norm?)", func(c *call) python.Value { return t.apply(c, c.lastAxes(2), c.ints("s")) }),
			fn(name+"n(a, s?, axes?, norm?)", func(c *call) python.Value {
				if c.has("s") {
					return t.apply(c, c.lastAxes(len(c.ints("s"))), c.ints("s"))
				}
				return t.apply(c, c.lastAxes(c.rankOf(c.firstPair().Re)), nil)
			}),
		)
	}
	fft.add(
		lazy("fftfreq(n, d?)", func(c *call) expr.Array {
			n := c.int("n")
			return c.frequencies(expr.Arange(tiles.Int64, -(n/2), (n+1)/2, 1).Roll(-(n / 2), 0))
		}),
		lazy("rfftfreq(n, d?)", func(c *call) expr.Array { return c.frequencies(expr.Count(tiles.Int64, c.int("n")/2+1)) }),
		spectrumShift("fftshift", 1), spectrumShift("ifftshift", -1),
	)
	scipyFFT.add(fft.rows...)
}

// lastAxes is the argument "axes", or else so many of the last.
func (c *call) lastAxes(count int) []int {
	if c.has("axes") {
		return c.ints("axes")
	}
	return mapped(allAxes(count), func(axis int) int { return axis - count })
}

func (c *call) frequencies(cycles expr.Array) expr.Array {
	duration := float64(c.int("n")) * c.floatOr("d", 1)
	if duration == 0 {
		fail(python.ZeroDivisionError, "float division by zero")
	}
	return cycles.Mul(expr.Float(1 / duration))
}

func spectrumShift(name string, direction int) *row {
	return lazy(name+"(x, axes?)", func(c *call) expr.Array {
		x := c.array("x")
		shape := c.shapeOf(x)
		for _, axis := range c.lastAxes(len(shape)) {
			x = x.Roll(direction*(shape[axisOf(axis, len(shape))]/2), axis)
		}
		return x
	})
}

func (t transform) apply(c *call, axes, lengths []int) python.Value {
	if lengths != nil && len(lengths) != len(axes) {
		fail(python.ValueError, "Shape and axes have different lengths.")
	}
	if t.real && !t.inverse && isComplex(c.need("a")) {
		fail(python.TypeError, "%s() takes real numbers", c.row.name())
	}
	z, part := c.firstPair(), tiles.Float64
	if given := c.dtypeOf(c.pair(c.need("a")).Re); given.Kind() == 'f' {
		part = promoted(given, tiles.Float32)
	}
	z = z.Map(func(x expr.Array) expr.Array { return x.AsType(tiles.Float64) })
	order := allAxes(len(axes))
	if !t.inverse {
		slices.Reverse(order)
	}
	for _, i := range order {
		step, axis := transform{t.inverse, t.real && i == len(axes)-1}, axisOf(axes[i], c.rankOf(z.Re))
		n := c.shapeOf(z.Re)[axis]
		if lengths != nil {
			n = lengths[i]
		} else if step.real && step.inverse {
			n = 2 * (n - 1)
		}
		swap := func(x expr.Array) expr.Array { return x.SwapAxes(axis, -1) }
		z = step.alongLast(c, z.Map(swap), n).Map(swap)
	}
	z = z.Map(func(x expr.Array) expr.Array { return x.AsType(part) })
	if t.real && t.inverse {
		return c.result(z.Re)
	}
	return c.complexResult(z)
}

// alongLast transforms n points along the last axis.
func (t transform) alongLast(c *call, z complexes.Array, n int) complexes.Array {
	if n < 1 {
		fail(python.ValueError, "Invalid number of FFT data points (%d) specified.", n)
	}
	given := c.shapeOf(z.Re)
	shape := append(slices.Clone(given[:len(given)-1]), n)
	c.placed(expr.Zeros(tiles.Float64, shape...))
	switch {
	case t.inverse && t.real:
		z = z.Resize(given, n/2+1).Mirror(n).Inverse(shape)
	case t.inverse:
		z = z.Resize(given, n).Inverse(shape)
	case t.real:
		z = z.Resize(given, n).Transform(shape).Resize(shape, n/2+1)
	default:
		z = z.Resize(given, n).Transform(shape)
	}
	scale := 1.0
	if norm := c.choice("norm", "backward", "ortho", "forward"); norm == "ortho" {
		scale = math.Sqrt(float64(n))
	} else if t.inverse == (norm == "backward") {
		scale = float64(n)
	}
	return z.Map(func(x expr.Array) expr.Array { return x.Mul(expr.Float(1 / scale)) })
}
