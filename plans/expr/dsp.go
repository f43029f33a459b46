package expr

import (
	"cmp"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/spectral"
)

// A Window is one of scipy.signal's: bartlett, blackman, blackmanharris, boxcar, cosine, flattop,
// hamming, hann, nuttall or triang, or with one parameter gaussian, kaiser or tukey.
type Window struct {
	Name   string
	Params []float64
}

// Periodic is SciPy's get_window, which suits spectra.
func (w Window) Periodic(n int) Array {
	return op("window").leaf(func() *node { return spectral.Window(w).Array(n, true) })
}

// Symmetric is the window that suits filters.
func (w Window) Symmetric(n int) Array {
	return op("window").leaf(func() *node { return spectral.Window(w).Array(n, false) })
}

// A Band is the frequencies that a filter passes.
type Band struct {
	// Kind is "lowpass", the default, "highpass", "bandpass" or "bandstop".
	Kind    string
	Cutoffs []float64
	// Rate is that of the samples, in the cutoffs' unit. At 0 it is 2.
	Rate float64
}

// FIROptions are the options of [Band.FIR]. The zero value has SciPy's defaults.
type FIROptions struct {
	// Window is Hamming's unless it has a name.
	Window Window
	// Unscaled is scale=False. Otherwise the taps have a gain of 1 in the first band that passes.
	Unscaled bool
}

// FIR is SciPy's firwin: the taps of a filter that passes the band.
func (b Band) FIR(taps int, opts FIROptions) Array {
	window := spectral.Window{Name: cmp.Or(opts.Window.Name, "hamming"), Params: opts.Window.Params}
	return op("firwin").leaf(func() *node { return spectral.FIR(taps, spectral.Band(b), window, opts.Unscaled) })
}

// An IIR is SciPy's butter or, with a Ripple in decibels, its cheby1.
type IIR struct {
	Band   Band
	Order  int
	Ripple float64
}

func (f IIR) design() spectral.IIR {
	return spectral.IIR{Band: spectral.Band(f.Band), Order: f.Order, Ripple: f.Ripple}
}

// Sections is the filter as second-order sections, which keep their digits at any order.
func (f IIR) Sections() Filter { return Filter{Sections: op("iirfilter").leaf(f.design().Sections)} }

// Coefficients is the filter as a numerator and a denominator.
func (f IIR) Coefficients() Filter {
	parts := op("iirfilter").several(2, nil, func([]*node) []*node { return f.design().Coefficients() })
	return Filter{B: parts[0], A: parts[1]}
}

// Factors are those of the filter's transfer function.
func (f IIR) Factors() (zeros, poles, gain Array) {
	parts := op("iirfilter").several(3, nil, func([]*node) []*node { return f.design().Factors() })
	return parts[0], parts[1], parts[2]
}

// A Filter has Sections, as sosfilt takes them, or else lfilter's B and A. Its coefficients are real.
type Filter struct{ Sections, B, A Array }

// with builds from the filter and some arrays.
func (c call) with(f Filter, count int, args []Array, build func(f spectral.Filter, x []*node) []*node) []Array {
	if f.Sections != (Array{}) {
		return c.several(count, append(args, f.Sections), func(x []*node) []*node { return build(spectral.Cascade(x[len(args)]), x) })
	}
	return c.several(count, append(args, f.B, f.A), func(x []*node) []*node { return build(spectral.Direct(x[len(args)], x[len(args)+1]), x) })
}

// Steady is the state that a long run of ones leaves: lfilter_zi or sosfilt_zi.
func (f Filter) Steady() Array {
	return op("steady").with(f, 1, nil, func(f spectral.Filter, _ []*node) []*node { return []*node{f.Steady()} })[0]
}

// Apply is lfilter or sosfilt along an axis, from rest.
func (f Filter) Apply(x Array, axis int) Array {
	y, _ := f.ApplyFrom(Array{}, x, axis)
	return y
}

// ApplyFrom is Apply from a state, which is SciPy's zi. It gives the final state too.
func (f Filter) ApplyFrom(state, x Array, axis int) (y, final Array) {
	parts := op("lfilter", axis).with(f, 2, []Array{x, optional(state)}, func(f spectral.Filter, x []*node) []*node { return f.Apply(x[0], x[1], axis) })
	return parts[0], parts[1]
}

// TwiceOptions are the options of [Filter.Twice].
type TwiceOptions struct {
	Axis int
	// Extension is SciPy's padtype: each end is first extended as "odd", the default, "even" or "constant", or with "none" not at all.
	Extension string
	// Points, unless 0, is by how much. The default is three times the filter's length.
	Points int
}

// Twice is filtfilt or sosfiltfilt, which run forwards and then backwards, and so leave no delay.
func (f Filter) Twice(x Array, opts TwiceOptions) Array {
	axis, extension, points := opts.Axis, cmp.Or(opts.Extension, "odd"), cmp.Or(opts.Points, -1)
	if extension == "none" {
		extension, points = "odd", 0
	}
	return op("filtfilt", axis, extension, points).with(f, 1, []Array{x}, func(f spectral.Filter, x []*node) []*node {
		return []*node{f.Twice(x[0], axis, extension, points)}
	})[0]
}

// ResampleOptions are those of SciPy's resample_poly. The zero value has its defaults.
type ResampleOptions struct {
	Axis int
	// Taps, unless it is the zero Array, is the filter. Otherwise the Window designs one.
	Taps   Array
	Window Window
	// Beyond is SciPy's padtype. If it is "constant" or empty, the signal is Fill past its ends.
	Beyond string
	Fill   float64
}

// Resample changes the rate of samples by up over down.
func (a Array) Resample(up, down int, opts ResampleOptions) Array {
	window := spectral.Window{Name: opts.Window.Name, Params: slices.Clone(opts.Window.Params)}
	r := spectral.Resampling{Up: up, Down: down, Axis: opts.Axis, Window: window, Beyond: opts.Beyond, Fill: opts.Fill}
	return op("resample_poly", r).pair(a, optional(opts.Taps), r.Resample)
}

// DecimateOptions are those of SciPy's decimate.
type DecimateOptions struct {
	Axis int
	// FIR picks a Hamming window's filter over Chebyshev's. Order, unless 0, replaces 20 times the factor or 8.
	FIR   bool
	Order int
	// Delayed filters in one direction only.
	Delayed bool
}

// Decimate keeps one sample of so many, after a filter against aliasing.
func (a Array) Decimate(factor int, opts DecimateOptions) Array {
	d := spectral.Decimation{Factor: factor, Axis: opts.Axis, FIR: opts.FIR, Order: opts.Order, Delayed: opts.Delayed}
	return op("decimate", d).on(a, d.Decimate)
}

// Detrend takes from each line along an axis its mean, if the kind is "constant", or its "linear" fit.
func (a Array) Detrend(axis int, kind string) Array {
	return op("detrend", axis, kind).on(a, func(x *node) *node { return spectral.Detrend(x, axis, kind) })
}

// Hilbert is the analytic signal along an axis, which is first cut or padded to n points unless n is -1.
func (a Array) Hilbert(axis, n int) Array {
	return op("hilbert", axis, n).on(a, func(x *node) *node { return spectral.Analytic(x, axis, n) })
}

// Segments says how a signal is cut into parts as long as a window, and how each is transformed.
type Segments struct {
	Axis int
	// Rate is that of the samples. At 0 it is 1.
	Rate float64
	// Overlap is the points that neighbours share, and Length, unless 0, is what each is padded to.
	Overlap, Length int
	// Detrend is "constant", "linear" or empty.
	Detrend string
	// Scaling is "density", the default, or "spectrum".
	Scaling string
	// TwoSided keeps the negative frequencies of a real signal.
	TwoSided bool
	// Boundary, unless empty, extends both ends by half of a window: "zeros", "even", "odd" or "constant".
	// Padded adds zeros until the last segment is whole.
	Boundary string
	Padded   bool
}

// Spectrogram has the frequencies along the signal's axis, and the times along a new last one.
// The mode is "psd", the default, "magnitude", "angle", "phase", or "complex" as in SciPy's stft.
func (a Array) Spectrogram(window Array, s Segments, mode string) (frequencies, times, values Array) {
	parts := op("spectrogram", s, mode).several(3, []Array{a, window}, func(x []*node) []*node {
		return spectral.Segments(s).Spectrogram(x[0], x[1], cmp.Or(mode, "psd"))
	})
	return parts[0], parts[1], parts[2]
}

// Welch averages the power of the segments, by their "mean", the default, or their "median".
func (a Array) Welch(window Array, s Segments, average string) (frequencies, power Array) {
	parts := op("welch", s, average).several(2, []Array{a, window}, func(x []*node) []*node {
		return spectral.Segments(s).Welch(x[0], x[1], cmp.Or(average, "mean"))
	})
	return parts[0], parts[1]
}
