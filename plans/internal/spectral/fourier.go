// Package spectral composes Fourier transforms, and the functions of signals that stand on them.
package spectral

import (
	"fmt"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/fourier"
)

type node = graph.Node

// Options are those of NumPy's transforms.
type Options struct {
	// Axes is nil for all of them, or for as many of the last as there are Lengths.
	Axes []int
	// Lengths are those of the whole signal. Each axis is cut or padded to suit, and -1 leaves it as it is.
	Lengths []int
	Norm    string
	// Single transforms float32 in single precision, and not in double.
	Single bool
}

// FFT is a transform of a kind along the last of the axes, and a complex one in the same direction along the others.
func FFT(x *node, kind fourier.Kind, o Options) *node {
	if kind == fourier.RealToHalf {
		ops.NeedReal("rfft", x)
	}
	axes := o.axes(x, kind)
	whole, order := fourier.Forward, slices.Backward(axes)
	if kind.IsInverse() {
		whole, order = fourier.Inverse, slices.All(axes)
	}
	x = floats(x)
	shape := x.Shape
	for i, axis := range order {
		t := transform{kind: whole, n: shape[axis], axis: axis}
		if i == len(axes)-1 {
			t.kind = kind
		}
		if o.Lengths != nil && o.Lengths[i] != -1 {
			t.n = o.Lengths[i]
		} else if t.kind == fourier.HalfToReal {
			t.n = 2 * (t.n - 1)
		}
		if t.n < 1 {
			graph.Fail(tiles.ErrValue, "Invalid number of FFT data points (%d) specified.", t.n)
		}
		t.scale = o.scale(t.n, kind.IsInverse())
		length, _ := t.kind.Lengths(t.n)
		x = resized(x, axis, length)
		dtype, _ := t.result(x)
		if !o.Single {
			x = ops.Cast(x, ops.Promote(x.DType, tiles.Float64))
		}
		x = ops.Cast(t.of(x), dtype)
	}
	return x
}

func (o Options) axes(x *node, kind fourier.Kind) []int {
	axes := slices.Clone(o.Axes)
	if axes == nil {
		count := x.Rank()
		if o.Lengths != nil {
			count = len(o.Lengths)
		}
		for i := range count {
			axes = append(axes, i-count)
		}
	}
	for i, axis := range axes {
		axes[i] = ops.Axis(axis, x.Rank())
	}
	if o.Lengths != nil && len(o.Lengths) != len(axes) {
		graph.Fail(tiles.ErrValue, "Shape and axes have different lengths.")
	}
	if len(axes) == 0 && kind > fourier.Inverse {
		graph.Fail(tiles.ErrIndex, "a real transform needs at least one axis")
	}
	return axes
}

func (o Options) scale(n int, inverse bool) float64 {
	switch o.Norm {
	case "ortho":
		return 1 / math.Sqrt(float64(n))
	case "", "backward", "forward":
		if inverse == (o.Norm == "forward") {
			return 1
		}
		return 1 / float64(n)
	}
	graph.Fail(tiles.ErrValue, `Invalid norm value %s; should be "backward", "ortho" or "forward".`, o.Norm)
	return 0
}

// Hermitian is hfft, whose signal is half of a symmetric one and whose spectrum is real, or its inverse.
func Hermitian(x *node, inverse bool, o Options) *node {
	if opposite, ok := map[string]string{"": "forward", "backward": "forward", "forward": "backward"}[o.Norm]; ok {
		o.Norm = opposite
	}
	if inverse {
		return ops.Conj(FFT(x, fourier.RealToHalf, o))
	}
	return FFT(ops.Conj(x), fourier.HalfToReal, o)
}

// floats is x in a dtype that has kernels.
func floats(x *node) *node {
	if !ops.IsInexact(x.DType) {
		return ops.Cast(ops.Strong(x), tiles.Float64)
	}
	return ops.Cast(ops.Strong(x), ops.Promote(x.DType, tiles.Float32))
}

func complexes(x *node) *node { return ops.Cast(x, ops.ComplexFor(x.DType)) }

// resized cuts an axis to a length, or pads its end with zeros.
func resized(x *node, axis, length int) *node {
	if length <= x.Shape[axis] {
		return ops.Range(x, axis, 0, length)
	}
	return padded(x, axis, 0, length-x.Shape[axis])
}

func padded(x *node, axis, before, after int) *node {
	zeros := func(n int) *node { return ops.Zeros(x.DType, calls.With(x.Shape, axis, n)) }
	return ops.Concatenate([]*node{zeros(before), x, zeros(after)}, axis)
}

// A transform is that of n points along one axis.
type transform struct {
	kind    fourier.Kind
	n, axis int
	scale   float64
}

// of takes floats or complex numbers, whose axis has the length that the kind asks for.
func (t transform) of(x *node) *node {
	const anyTask = 64 << 10
	if t.kind == fourier.Forward && !x.DType.IsComplex() {
		t.kind = fourier.RealToWhole
	} else if t.kind.IsInverse() {
		x = complexes(x)
	}
	dtype, shape := t.result(x)
	switch {
	case x.Size() == 0:
		return ops.Zeros(dtype, shape)
	case x.Bytes() <= anyTask:
		return t.call(x, anyTask)
	}
	return graph.Composite("fourier", fmt.Sprint(t), dtype, shape, []*node{x}, func(e graph.Expander, args []*node) *node {
		if t.fits(args[0], e.TaskBytes()) {
			return t.call(args[0], e.TileBytes())
		}
		return t.inPasses(args[0])
	})
}

func (t transform) result(x *node) (tiles.DType, []int) {
	_, length := t.kind.Lengths(t.n)
	if t.kind == fourier.HalfToReal {
		return x.DType.Part(), calls.With(x.Shape, t.axis, length)
	}
	return ops.ComplexFor(x.DType), calls.With(x.Shape, t.axis, length)
}

// call has each task take whole lines: as many as fill a vector's lanes, if so many bytes hold them.
func (t transform) call(x *node, room int) *node {
	dtype, shape := t.result(x)
	align := calls.With(calls.Ones(x.Rank()), t.axis, shape[t.axis])
	for axis, length := range slices.Backward(shape) {
		if axis != t.axis && length > 1 {
			align[axis] = min(64/dtype.Part().Size(), max(room/(shape[t.axis]*dtype.Size()), 1), length)
			break
		}
	}
	call := calls.Builtin("fourier", int(t.kind), t.n, t.axis)
	call.Floats = []float64{t.scale}
	hints := graph.Hints{Align: align, Cost: 4 + 2*math.Log2(float64(t.n))}
	if !fourier.IsSmooth(t.n) {
		hints.Cost *= 5
	}
	return graph.Call(call, dtype, shape, hints, calls.AlignedBut(x, t.axis, graph.Fixed(0, x.Shape[t.axis])))
}

// Shift moves the zero frequency to the middle of some axes, or back from there. Nil is all of them.
func Shift(x *node, axes []int, inverse bool) *node {
	for _, axis := range (Options{Axes: axes}).axes(x, fourier.Forward) {
		by := x.Shape[axis] / 2
		if inverse {
			by = -by
		}
		x = ops.Roll(x, by, axis)
	}
	return x
}

// Frequencies are those of a transform's points, or of the first half, for n samples that are a spacing apart.
func Frequencies(n int, spacing float64, half bool) *node {
	if n < 1 {
		graph.Fail(tiles.ErrValue, "the number of samples must be positive, not %d", n)
	}
	cycles := graph.Iota(n/2 + 1)
	if !half {
		cycles = ops.Concatenate([]*node{graph.Iota((n + 1) / 2), ops.ArangeInts(tiles.Int64, int64(-(n / 2)), 0, 1)}, 0)
	}
	return ops.Mul(cycles, ops.Float(1/(float64(n)*spacing)))
}

// FastLength is the least length, from n up, whose factors are all up to 11, or up to 5 for a real transform.
func FastLength(n int, isReal bool) int {
	if n < 1 || n > 1<<58 {
		return n
	}
	if isReal {
		return fourier.NextProduct(n, 2, 3, 5)
	}
	return fourier.NextProduct(n, 2, 3, 5, 7, 11)
}
