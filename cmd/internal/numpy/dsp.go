package numpy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// The filters and spectra of scipy.signal.
func init() {
	const digital, realFilter = "It designs digital filters only.", "The coefficients are real."
	const segments = "x, fs?, window?, nperseg?, noverlap?, nfft?, detrend?, return_onesided?, "
	signal.add(
		lazy("get_window(window, Nx, fftbins?)", func(c *call) expr.Array {
			if c.flagOr("fftbins", true) {
				return c.window(expr.Window{}).Periodic(c.int("Nx"))
			}
			return c.window(expr.Window{}).Symmetric(c.int("Nx"))
		}).differs("Its windows are those of `scipy.signal.windows`."),
		lazy("firwin(numtaps, cutoff, *, window?, pass_zero?, scale?, fs?)", firwin),
		fn("butter(N, Wn, btype?, analog?, output?, fs?)", iirFilter).differs(digital),
		fn("cheby1(N, rp, Wn, btype?, analog?, output?, fs?)", iirFilter).differs(digital),
		fn("lfilter(b, a, x, axis?, zi?)", filtered).differs(realFilter),
		fn("sosfilt(sos, x, axis?, zi?)", filtered).differs(realFilter),
		fn("filtfilt(b, a, x, axis?, padtype?, padlen?, method?)", filteredTwice).differs("The method is `pad`."),
		fn("sosfiltfilt(sos, x, axis?, padtype?, padlen?)", filteredTwice),
		lazy("lfilter_zi(b, a)", func(c *call) expr.Array { return c.linearFilter().Steady() }),
		lazy("sosfilt_zi(sos)", func(c *call) expr.Array { return c.linearFilter().Steady() }),
		fn("detrend(data, axis?, type?)", func(c *call) python.Value {
			kind := c.textOr("type", "linear")
			kind = cmp.Or(map[string]string{"l": "linear", "c": "constant"}[kind], kind)
			return c.result(c.array("data").Detrend(c.intOr("axis", -1), kind))
		}),
		fn("hilbert(x, N?, axis?)", func(c *call) python.Value {
			if c.intOr("N", 1) < 1 {
				fail(python.ValueError, "N must be positive.")
			}
			return c.result(c.array("x").Hilbert(c.intOr("axis", -1), c.intOr("N", -1)))
		}),
		fn("resample_poly(x, up, down, axis?, window?, padtype?, cval?)", resamplePoly),
		fn("decimate(x, q, n?, ftype?, axis?, zero_phase?)", func(c *call) python.Value {
			return c.result(c.array("x").Decimate(c.int("q"), expr.DecimateOptions{
				Axis: c.intOr("axis", -1), FIR: c.choice("ftype", "iir", "fir") == "fir", Order: c.intOr("n", 0), Delayed: !c.flagOr("zero_phase", true),
			}))
		}),
		fn("welch("+segments+"scaling?, axis?, average?)", func(c *call) python.Value {
			x, window, s := c.segments(expr.Window{Name: "hann"}, 2, "constant")
			frequencies, power := x.Welch(window, s, c.textOr("average", ""))
			return c.results(frequencies, power)
		}),
		fn("spectrogram("+segments+"scaling?, axis?, mode?)", func(c *call) python.Value {
			x, window, s := c.segments(expr.Window{Name: "tukey", Params: []float64{0.25}}, 8, "constant")
			return c.results(x.Spectrogram(window, s, c.textOr("mode", "")))
		}),
		fn("stft("+segments+"boundary?, padded?, axis?, scaling?)", func(c *call) python.Value {
			x, window, s := c.segments(expr.Window{Name: "hann"}, 2, "")
			s.Scaling = map[string]string{"spectrum": "spectrum", "psd": "density"}[c.choice("scaling", "spectrum", "psd")]
			if s.Padded = c.flagOr("padded", true); c.raw("boundary") != python.None {
				s.Boundary = c.textOr("boundary", "zeros")
			}
			return c.results(x.Spectrogram(window, s, "complex"))
		}),
	)
	for name := range strings.FieldsSeq("bartlett blackman blackmanharris boxcar cosine flattop hamming hann nuttall triang") {
		signalWindows.add(namedWindow(name, ""))
	}
	signalWindows.add(namedWindow("gaussian", "std, "), namedWindow("kaiser", "beta, "), namedWindow("tukey", "alpha?, "))
}

func namedWindow(name, parameter string) *row {
	return lazy(name+"(M, "+parameter+"sym?)", func(c *call) expr.Array {
		w := expr.Window{Name: name}
		if given := c.arg(strings.Trim(parameter, "?, ")); given != nil {
			w.Params = []float64{c.float(given)}
		}
		if c.flagOr("sym", true) {
			return w.Symmetric(c.int("M"))
		}
		return w.Periodic(c.int("M"))
	})
}

// window is the argument of that name: a name, a tuple that starts with one, or the beta of Kaiser's.
func (c *call) window(otherwise expr.Window) expr.Window {
	switch v := c.arg("window").(type) {
	case nil:
		return otherwise
	case python.Str:
		return expr.Window{Name: string(v)}
	case python.Tuple:
		if len(v) == 0 {
			fail(python.ValueError, "a window's tuple starts with its name")
		}
		return expr.Window{Name: must(c.th.Text(v[0])), Params: mapped(v[1:], c.float)}
	default:
		return expr.Window{Name: "kaiser", Params: []float64{c.float(v)}}
	}
}

// hasWindowValues reports whether the argument "window" is an array, and not the name of one.
func (c *call) hasWindowValues() bool {
	_, isTuple := c.arg("window").(python.Tuple)
	return c.has("window") && !isTuple && isSequence(c.arg("window"))
}

func (c *call) rate() float64 {
	if c.floatOr("fs", 1) <= 0 {
		fail(python.ValueError, "fs must be positive")
	}
	return c.floatOr("fs", 0)
}

func (c *call) band(kind, cutoffs string) expr.Band {
	return expr.Band{Kind: kind, Cutoffs: mapped(c.oneOrMany(c.need(cutoffs)), c.float), Rate: c.rate()}
}

func firwin(c *call) expr.Array {
	named, isNamed := c.arg("pass_zero").(python.Str)
	band := c.band(string(named), "cutoff")
	if !isNamed {
		kinds := map[[2]bool]string{{true, false}: "lowpass", {false, false}: "highpass", {true, true}: "bandstop", {false, true}: "bandpass"}
		band.Kind = kinds[[2]bool{c.flagOr("pass_zero", true), len(band.Cutoffs) > 1}]
	}
	return band.FIR(c.int("numtaps"), expr.FIROptions{Window: c.window(expr.Window{Name: "hamming"}), Unscaled: !c.flagOr("scale", true)})
}

var bandKinds = map[string]string{
	"l": "lowpass", "low": "lowpass", "lp": "lowpass", "h": "highpass", "high": "highpass", "hp": "highpass",
	"band": "bandpass", "pass": "bandpass", "bp": "bandpass", "bs": "bandstop", "bands": "bandstop", "stop": "bandstop",
}

func iirFilter(c *call) python.Value {
	if c.flag("analog") {
		refuse("%s() designs digital filters only in troupe", c.row.name())
	}
	kind := strings.ToLower(c.textOr("btype", "low"))
	design := expr.IIR{Band: c.band(cmp.Or(bandKinds[kind], kind), "Wn"), Order: c.int("N"), Ripple: c.floatOr("rp", 0)}
	if c.has("rp") && design.Ripple <= 0 {
		fail(python.ValueError, "passband ripple (rp) must be positive")
	}
	switch c.choice("output", "ba", "sos", "zpk") {
	case "sos":
		return c.result(design.Sections().Sections)
	case "zpk":
		return c.results(design.Factors())
	}
	filter := design.Coefficients()
	return c.results(filter.B, filter.A)
}

func (c *call) linearFilter() expr.Filter {
	if c.raw("sos") != nil {
		return expr.Filter{Sections: c.array("sos")}
	}
	return expr.Filter{B: c.array("b"), A: c.array("a")}
}

func filtered(c *call) python.Value {
	x, axis := c.array("x"), c.intOr("axis", -1)
	if c.has("zi") {
		return c.results(c.linearFilter().ApplyFrom(c.array("zi"), x, axis))
	}
	return c.result(c.linearFilter().Apply(x, axis))
}

func filteredTwice(c *call) python.Value {
	c.choice("method", "pad")
	opts := expr.TwiceOptions{Axis: c.intOr("axis", -1), Extension: c.choice("padtype", "odd", "even", "constant"), Points: c.intOr("padlen", -1)}
	if c.raw("padtype") == python.None || opts.Points == 0 {
		opts.Extension = "none"
	}
	return c.result(c.linearFilter().Twice(c.array("x"), opts))
}

func resamplePoly(c *call) python.Value {
	opts := expr.ResampleOptions{Axis: c.intOr("axis", 0), Beyond: c.textOr("padtype", "constant"), Fill: c.floatOr("cval", 0)}
	if c.has("cval") && opts.Beyond != "constant" {
		fail(python.ValueError, "cval has no effect when padtype is %s", opts.Beyond)
	}
	if c.hasWindowValues() {
		opts.Taps = c.array("window")
	} else {
		opts.Window = c.window(expr.Window{})
	}
	return c.result(c.array("x").Resample(c.int("up"), c.int("down"), opts))
}

// segments reads what the spectra share. By default neighbours overlap by one part of so many.
func (c *call) segments(usual expr.Window, parts int, detrend string) (x, window expr.Array, s expr.Segments) {
	const usualLength = 256
	x = c.array("x")
	s = expr.Segments{Axis: c.intOr("axis", -1), Rate: c.rate(), Length: c.intOr("nfft", 0), Scaling: c.textOr("scaling", ""), TwoSided: !c.flagOr("return_onesided", true)}
	size, shape := c.intOr("nperseg", usualLength), c.shapeOf(x)
	if length := shape[axisOf(s.Axis, len(shape))]; c.hasWindowValues() {
		window = c.array("window")
		if given := tiles.Whole(c.shapeOf(window)...).Size(); !c.has("nperseg") {
			size = given
		} else if size != given {
			fail(python.ValueError, "value specified for nperseg is different from length of window")
		}
	} else {
		if size > length {
			c.th.Warn("UserWarning", fmt.Sprintf("nperseg=%d is greater than the signal's length, so using nperseg = %d", size, length))
			size = length
		}
		window = c.window(usual).Periodic(size)
	}
	if s.Overlap = c.intOr("noverlap", size/parts); c.raw("detrend") == nil || c.flag("detrend") {
		s.Detrend = c.textOr("detrend", detrend)
	}
	return x, window, s
}
