package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

type transform func(expr.Array, expr.FFTOptions) expr.Array

func init() {
	for name, t := range map[string]transform{"fft": expr.Array.FFT, "ifft": expr.Array.IFFT, "rfft": expr.Array.RFFT, "irfft": expr.Array.IRFFT} {
		t.bind(name, "n?, axis?", alongOneAxis)
		t.bind(name+"2", "s?, axes?", func(c *call) (axes, lengths []int) {
			if c.raw("axes") == nil {
				return []int{-2, -1}, c.ints("s")
			}
			return alongAxes(c)
		})
		t.bind(name+"n", "s?, axes?", alongAxes)
	}
	transform(expr.Array.HFFT).bind("hfft", "n?, axis?", alongOneAxis)
	transform(expr.Array.IHFFT).bind("ihfft", "n?, axis?", alongOneAxis)
	for _, t := range []*table{fft, scipyFFT} {
		t.add(
			frequencies("fftfreq", expr.FFTFreq), frequencies("rfftfreq", expr.RFFTFreq),
			lazy("fftshift(x, axes?)", func(c *call) expr.Array { return c.array("x").FFTShift(c.ints("axes")...) }),
			lazy("ifftshift(x, axes?)", func(c *call) expr.Array { return c.array("x").IFFTShift(c.ints("axes")...) }),
		)
	}
	scipyFFT.add(fn("next_fast_len(target, real?)", func(c *call) python.Value {
		if c.int("target") < 0 {
			fail(python.ValueError, "Target length must be positive")
		}
		if c.flag("real") {
			return python.Int(expr.NextFastRealLen(c.int("target")))
		}
		return python.Int(expr.NextFastLen(c.int("target")))
	}))
}

func alongOneAxis(c *call) (axes, lengths []int) {
	if c.has("n") {
		if lengths = []int{c.int("n")}; lengths[0] < 0 {
			lengths[0] = 0 // only a list of lengths may have -1
		}
	}
	return []int{c.intOr("axis", -1)}, lengths
}

func alongAxes(c *call) (axes, lengths []int) { return c.ints("axes"), c.ints("s") }

// bind adds a transform to NumPy's module and to SciPy's.
func (t transform) bind(name, extents string, read func(c *call) (axes, lengths []int)) {
	body := func(c *call, single bool) python.Value {
		axes, lengths := read(c)
		return c.result(t(c.array("a"), expr.FFTOptions{Axes: axes, Lengths: lengths, Norm: c.textOr("norm", ""), Single: single}))
	}
	fft.add(fn(name+"(a, "+extents+", norm?, out?)", func(c *call) python.Value { return body(c, false) }))
	scipyFFT.add(fn(name+"(a, "+extents+", norm?, overwrite_x?, workers?)", func(c *call) python.Value {
		c.flag("overwrite_x") // these only permit, and the engine has its own threads
		c.intOr("workers", 1)
		return body(c, true)
	}))
}

func frequencies(name string, of func(n int, spacing float64) expr.Array) *row {
	return lazy(name+"(n, d?)", func(c *call) expr.Array {
		n, spacing := c.int("n"), c.floatOr("d", 1)
		if float64(n)*spacing == 0 {
			fail(python.ZeroDivisionError, "float division by zero")
		}
		return of(n, spacing)
	})
}
