package spectral

import (
	"cmp"
	"math"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/fourier"
)

// Detrend takes from each line along an axis its mean, if the kind is "constant", or its "linear" fit.
func Detrend(x *node, axis int, kind string) *node {
	if kind != "constant" && kind != "linear" {
		graph.Fail(tiles.ErrValue, "Trend type must be 'linear' or 'constant'.")
	}
	x, axis = floats(x), ops.Axis(axis, x.Rank())
	along, n := ops.ReduceOptions{Axes: []int{axis}, KeepDims: true}, float64(x.Shape[axis])
	level := ops.Sub(x, ops.Reduce("mean", x, along))
	if kind == "constant" || n < 2 {
		return level
	}
	// The ramp has a mean of 0 and a norm of 1.
	ramp := ops.Mul(ops.Sub(graph.Iota(x.Shape[axis]), ops.Float((n-1)/2)), ops.Float(math.Sqrt(12/(n*(n*n-1)))))
	ramp = transform{axis: axis}.along(x, ops.Cast(ramp, x.DType.Part()))
	return ops.Sub(level, ops.Mul(ramp, ops.Reduce("sum", ops.Mul(level, ramp), along)))
}

// Analytic is SciPy's hilbert: the signal with no negative frequency whose real part is x, cut or padded to n points unless n is -1.
func Analytic(x *node, axis, n int) *node {
	if x.DType.IsComplex() {
		graph.Fail(tiles.ErrValue, "x must be real.")
	}
	if axis = ops.Axis(axis, x.Rank()); n == -1 {
		n = x.Shape[axis]
	}
	// The inverse ignores the imaginary parts at the two ends of the spectrum, which must not count.
	o := Options{Axes: []int{axis}, Lengths: []int{n}, Single: true}
	spectrum := FFT(x, fourier.RealToHalf, o)
	turned := ops.FromParts(ops.Imag(spectrum), ops.Apply("negative", ops.Real(spectrum)))
	return ops.FromParts(resized(floats(x), axis, n), FFT(turned, fourier.HalfToReal, o))
}

// Segments says how a signal is cut, and each part transformed.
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
	// Boundary, unless empty, extends both ends by half of a window. Padded adds zeros until the last segment is whole.
	Boundary string
	Padded   bool
}

// spectra has the segments along the last axis but one, and the frequencies along the last.
type spectra struct {
	frequencies, times, values *node
	// folded doubles the power of each frequency that stands for its negative too.
	folded *node
	axis   int
}

func (s Segments) spectra(x, window *node) spectra {
	ops.NeedReal("a window", window)
	axis, rate, size := ops.Axis(s.Axis, x.Rank()), cmp.Or(s.Rate, 1), window.Size()
	length, hop, last := cmp.Or(s.Length, size), size-s.Overlap, x.Rank()-1
	switch {
	case window.Rank() != 1 || size == 0 || size > x.Shape[axis]:
		graph.Fail(tiles.ErrValue, "the window must be a vector that is neither empty nor longer than the signal")
	case length < size:
		graph.Fail(tiles.ErrValue, "nfft must be greater than or equal to nperseg.")
	case hop < 1:
		graph.Fail(tiles.ErrValue, "noverlap must be less than nperseg.")
	case s.Scaling != "" && s.Scaling != "density" && s.Scaling != "spectrum":
		graph.Fail(tiles.ErrValue, "Unknown scaling: %q", s.Scaling)
	}
	x = ops.MoveAxis(ops.Cast(x, ops.Promote(x.DType, tiles.Float32)), axis, last)
	start := float64(size) / 2
	if s.Boundary != "" {
		x, start = extended(x, s.Boundary, size/2), 0
	}
	if s.Padded {
		x = padded(x, last, 0, (hop-(x.Shape[last]-size)%hop)%hop%size)
	}
	if x = frames(x, last, size, hop); s.Detrend != "" {
		x = Detrend(x, -1, s.Detrend)
	}
	window = ops.Cast(window, tiles.Float64)
	norm := ops.Apply("sqrt", ops.Mul(ops.Float(rate), ops.Sum(ops.Mul(window, window), 0)))
	if s.Scaling == "spectrum" {
		norm = ops.Apply("absolute", ops.Sum(window, 0))
	}
	half, kind := !s.TwoSided && !x.DType.IsComplex(), fourier.Forward
	out := spectra{frequencies: Frequencies(length, 1/rate, half), folded: ops.Int(1), axis: axis}
	if half {
		k := graph.Iota(length/2 + 1)
		inner := ops.Apply("logical_and", ops.Apply("greater", k, ops.Int(0)), ops.Apply("less", k, ops.Int((length+1)/2)))
		kind, out.folded = fourier.RealToHalf, ops.Add(ops.Cast(inner, x.DType), ops.Int(1))
	}
	out.times = ops.Div(ops.Add(ops.Mul(graph.Iota(x.Shape[last]), ops.Int(hop)), ops.Float(start)), ops.Float(rate))
	out.values = FFT(ops.Mul(x, ops.Cast(ops.Div(window, norm), x.DType.Part())), kind, Options{Lengths: []int{length}, Single: true})
	return out
}

func (s spectra) power() *node { return ops.Mul(ops.SquaredSize(s.values), s.folded) }

// Spectrogram gives the frequencies, the times and the values, which have the frequencies along the signal's
// axis and the times along a new last one. The mode is "psd", "complex", "magnitude", "angle" or "phase".
func (s Segments) Spectrogram(x, window *node, mode string) []*node {
	all := s.spectra(x, window)
	values := all.values
	switch mode {
	case "psd":
		values = all.power()
	case "magnitude":
		values = ops.Apply("absolute", values)
	case "angle":
		values = ops.Angle(values, false)
	case "phase":
		values = ops.Unwrap(ops.Angle(values, false), 2*math.Pi, math.Pi, -1)
	case "complex":
	default:
		graph.Fail(tiles.ErrValue, "unknown value for mode %s, must be one of psd, complex, magnitude, angle and phase", mode)
	}
	return []*node{all.frequencies, all.times, ops.MoveAxis(values, -1, all.axis)}
}

// Welch gives the frequencies, and the "mean" or the "median" of the segments' power.
func (s Segments) Welch(x, window *node, average string) []*node {
	all := s.spectra(x, window)
	power, along := all.power(), []int{x.Rank() - 1}
	switch average {
	case "mean":
		power = ops.Reduce("mean", power, ops.ReduceOptions{Axes: along})
	case "median":
		// That of so many exponential values is this share of their mean.
		bias := 1.0
		for k := 2.0; int(k) < all.times.Size(); k += 2 {
			bias += 1/(k+1) - 1/k
		}
		power = ops.Div(sorting.Median(power, sorting.QuantileOptions{Axes: along}), ops.Float(bias))
	default:
		graph.Fail(tiles.ErrValue, `average must be "median" or "mean", got %s`, average)
	}
	return []*node{all.frequencies, ops.MoveAxis(power, -1, all.axis)}
}
