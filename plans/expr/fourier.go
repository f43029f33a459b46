package expr

import (
	"cmp"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/spectral"
	"github.com/troupe-array/troupe/tiles/fourier"
)

// FFTOptions are those of NumPy's fftn and its kin. The zero value transforms every axis.
type FFTOptions struct {
	// Axes is nil for all of them, or for as many of the last as there are Lengths.
	Axes []int
	// Lengths are those of the whole signal. Each axis is cut or padded to suit, and -1 leaves it as it is.
	Lengths []int
	// Norm says which direction divides by the length: "backward", the default, "forward" or "ortho".
	Norm string
	// Single transforms float32 and complex64 in single precision, as scipy.fft does. That takes half of the time.
	// Otherwise each axis is transformed in double precision and then rounded.
	Single bool
}

func (c call) transform(a Array, o FFTOptions, build func(x *node, o spectral.Options) *node) Array {
	o.Axes, o.Lengths = slices.Clone(o.Axes), slices.Clone(o.Lengths)
	c.params = []any{o}
	return c.on(a, func(x *node) *node { return build(x, spectral.Options(o)) })
}

func ofKind(kind fourier.Kind) func(x *node, o spectral.Options) *node {
	return func(x *node, o spectral.Options) *node { return spectral.FFT(x, kind, o) }
}

// FFT is the discrete Fourier transform, of any length. It is complex64 for float32 and complex64, and else complex128.
func (a Array) FFT(opts FFTOptions) Array {
	return op("fft").transform(a, opts, ofKind(fourier.Forward))
}

// IFFT undoes FFT.
func (a Array) IFFT(opts FFTOptions) Array {
	return op("ifft").transform(a, opts, ofKind(fourier.Inverse))
}

// RFFT is the FFT of real numbers. Along the last of its axes it gives the first n/2 + 1 points, which the rest mirror.
func (a Array) RFFT(opts FFTOptions) Array {
	return op("rfft").transform(a, opts, ofKind(fourier.RealToHalf))
}

// IRFFT undoes RFFT. Without Lengths, the last of its axes gets an even one.
func (a Array) IRFFT(opts FFTOptions) Array {
	return op("irfft").transform(a, opts, ofKind(fourier.HalfToReal))
}

// HFFT is the real spectrum of a signal that mirrors its first half, which is a.
func (a Array) HFFT(opts FFTOptions) Array {
	return op("hfft").transform(a, opts, func(x *node, o spectral.Options) *node { return spectral.Hermitian(x, false, o) })
}

// IHFFT undoes HFFT.
func (a Array) IHFFT(opts FFTOptions) Array {
	return op("ihfft").transform(a, opts, func(x *node, o spectral.Options) *node { return spectral.Hermitian(x, true, o) })
}

// FFTShift moves the zero frequency to the middle of some axes, or of all.
func (a Array) FFTShift(axes ...int) Array {
	axes = slices.Clone(axes)
	return op("fftshift", axes).on(a, func(x *node) *node { return spectral.Shift(x, axes, false) })
}

// IFFTShift undoes FFTShift.
func (a Array) IFFTShift(axes ...int) Array {
	axes = slices.Clone(axes)
	return op("ifftshift", axes).on(a, func(x *node) *node { return spectral.Shift(x, axes, true) })
}

// FFTFreq has the frequency of each point of an FFT, for n samples that are a spacing apart.
func FFTFreq(n int, spacing float64) Array {
	return op("fftfreq").leaf(func() *node { return spectral.Frequencies(n, spacing, false) })
}

// RFFTFreq is FFTFreq for RFFT.
func RFFTFreq(n int, spacing float64) Array {
	return op("rfftfreq").leaf(func() *node { return spectral.Frequencies(n, spacing, true) })
}

// NextFastLen is SciPy's: the least length from n up that is quick to transform. It is n itself below 1, or above 2⁵⁸.
func NextFastLen(n int) int { return spectral.FastLength(n, false) }

// NextFastRealLen is NextFastLen for RFFT.
func NextFastRealLen(n int) int { return spectral.FastLength(n, true) }

// ConvolveOptions are those of the convolutions of scipy.signal. The zero value has SciPy's defaults.
type ConvolveOptions struct {
	// Mode is "full", "same" or "valid".
	Mode string
	// Method is "direct", "fft", or "auto" for the cheaper that gives the same result up to rounding.
	Method string
	// Axes is nil for all of them. Along the others the arrays broadcast.
	Axes []int
}

func (c call) convolution(a, kernel Array, o ConvolveOptions, build func(x, kernel *node, o spectral.Convolution) *node) Array {
	o.Axes = slices.Clone(o.Axes)
	c.params = []any{o}
	return c.pair(a, kernel, func(x, kernel *node) *node { return build(x, kernel, spectral.Convolution(o)) })
}

// ConvolveWith is scipy.signal.convolve, for arrays of one rank. By spectra, it goes in blocks whose size it chooses.
func (a Array) ConvolveWith(kernel Array, opts ConvolveOptions) Array {
	return op("convolve").convolution(a, kernel, opts, spectral.Convolve)
}

// CorrelateWith is ConvolveWith for the kernel reversed and conjugated.
func (a Array) CorrelateWith(kernel Array, opts ConvolveOptions) Array {
	return op("correlate").convolution(a, kernel, opts, spectral.Correlate)
}

// FFTConvolve is SciPy's fftconvolve and oaconvolve. It gives floats, by the cheaper method, whatever Method is.
func (a Array) FFTConvolve(kernel Array, opts ConvolveOptions) Array {
	return op("fftconvolve").convolution(a, kernel, opts, spectral.ConvolveFloats)
}

// Convolve2DOptions are the options of [Array.Convolve2D]. The zero value has SciPy's defaults.
type Convolve2DOptions struct {
	// Mode is "full", "same" or "valid".
	Mode string
	// Boundary is "fill", "wrap" or "symm". Fill is the optional scalar of the first.
	Boundary string
	Fill     Array
}

// Convolve2D is SciPy's convolve2d.
func (a Array) Convolve2D(kernel Array, opts Convolve2DOptions) Array {
	mode, boundary := cmp.Or(opts.Mode, "full"), cmp.Or(opts.Boundary, "fill")
	return op("convolve2d", mode, boundary).of([]Array{a, kernel, optional(opts.Fill)}, func(x []*node) *node {
		return spectral.Convolve2D(x[0], x[1], mode, boundary, x[2])
	})
}
