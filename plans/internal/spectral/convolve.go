package spectral

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/fourier"
)

// Convolution is the options of SciPy's convolutions.
type Convolution struct {
	// Mode is "full", "same" or "valid".
	Mode string
	// Method is "auto", "direct" or "fft".
	Method string
	// Axes is nil for all of them. Along the others the arrays broadcast.
	Axes []int
}

// A stretch is the part of a full convolution that is wanted along one axis, and the blocks that make it.
type stretch struct {
	axis, length, taps int
	start, count       int
	// Blocks start a hop apart. If that is 0 there is one, which starts with the array and wraps round.
	block, blocks, hop int
}

// Convolve sums products or multiplies spectra, whichever costs less unless the method says.
func Convolve(x, kernel *node, o Convolution) *node {
	if o.Method = cmp.Or(o.Method, "auto"); o.Method != "auto" && o.Method != "direct" && o.Method != "fft" {
		graph.Fail(tiles.ErrValue, "Acceptable method flags are 'auto', 'direct', or 'fft'.")
	}
	return convolve(ops.Strong(x), ops.Strong(kernel), o)
}

// ConvolveFloats is fftconvolve, which gives floats. Where spectra cost less it takes them, whatever the values.
func ConvolveFloats(x, kernel *node, o Convolution) *node {
	o.Method = "cheaper"
	return convolve(floats(x), floats(kernel), o)
}

func convolve(x, kernel *node, o Convolution) *node {
	dtype := ops.ResultType(x, kernel)
	switch {
	case x.Rank() != kernel.Rank():
		graph.Fail(tiles.ErrValue, "in1 and in2 should have the same dimensionality")
	case x.Size() == 0 || kernel.Size() == 0:
		return ops.Zeros(dtype, []int{0})
	}
	stretches, shape := o.stretches(x, kernel)
	if o.Mode == "same" { // it has the first array's shape along the other axes too
		for axis, length := range x.Shape {
			if extra := shape[axis] - length; extra > 0 {
				kernel, shape[axis] = ops.Range(kernel, axis, extra/2, extra/2+length), length
			}
		}
	}
	if graph.Count(ops.Lengths(kernel, axesOf(stretches))) > graph.Count(ops.Lengths(x, axesOf(stretches))) {
		x, kernel = kernel, x
		for i, s := range stretches {
			stretches[i].length, stretches[i].taps = s.taps, s.length
		}
	}
	x, kernel = ops.Cast(x, dtype), ops.Cast(kernel, dtype)
	switch worthIt := cut(stretches, math.MaxInt); {
	case len(stretches) == 0 || o.Method == "direct" || o.Method != "fft" && !worthIt:
		return summed(x, kernel, stretches)
	case o.Method != "auto":
		return graph.Composite("fftconvolve", fmt.Sprint(stretches), dtype, shape, []*node{x, kernel}, func(e graph.Expander, args []*node) *node {
			return bySpectra(e, args[0], args[1], stretches, shape)
		})
	}
	// Spectra would spread a NaN or an infinity, and would round large integers.
	return graph.Composite("convolve", fmt.Sprint(stretches), dtype, shape, []*node{x, kernel}, func(e graph.Expander, args []*node) *node {
		size := func(x *node) *node { return ops.Cast(ops.Apply("absolute", floats(x)), tiles.Float64) }
		limit := 0x1p40
		if ops.IsInexact(dtype) {
			limit = map[int]float64{4: 1e28, 8: 1e290}[floats(x).DType.Part().Size()]
		}
		bound := ops.Mul(ops.Reduce("max", size(args[0]), ops.ReduceOptions{}), ops.Reduce("sum", size(args[1]), ops.ReduceOptions{}))
		if calls.Value(e, bound).Float64(0) < limit {
			return bySpectra(e, args[0], args[1], stretches, shape)
		}
		return summed(args[0], args[1], stretches)
	})
}

// Correlate is Convolve with the kernel reversed and conjugated.
func Correlate(x, kernel *node, o Convolution) *node {
	return Convolve(x, ops.Conj(ops.Flip(kernel, o.Axes)), o)
}

// Convolve2D is a direct convolution of matrices, which are extended by a boundary: "fill", "wrap" or "symm".
func Convolve2D(x, kernel *node, mode, boundary string, fill *node) *node {
	beyond, ok := map[string]string{"fill": "constant", "wrap": "wrap", "symm": "symmetric"}[boundary]
	switch {
	case x.Rank() != 2 || kernel.Rank() != 2:
		graph.Fail(tiles.ErrValue, "convolve2d inputs must both be 2-D arrays")
	case !ok:
		graph.Fail(tiles.ErrValue, "Acceptable boundary flags are 'fill', 'wrap' and 'symm'.")
	case beyond != "constant":
		fill = nil
	}
	if mode == "full" || mode == "same" {
		widths := make([][2]int, 2)
		for axis, n := range kernel.Shape {
			if widths[axis] = [2]int{n - 1, n - 1}; mode == "same" {
				widths[axis] = [2]int{n / 2, (n - 1) / 2}
			}
		}
		x, mode = ops.Pad(ops.Cast(x, ops.ResultType(x, kernel)), widths, beyond, fill), "valid"
	}
	return Convolve(x, kernel, Convolution{Mode: mode, Method: "direct"})
}

// stretches leaves out the axes that only broadcast. It gives the result's shape too.
func (o Convolution) stretches(x, kernel *node) (stretches []stretch, shape []int) {
	mode, axes := cmp.Or(o.Mode, "full"), ops.Axes(o.Axes, x.Rank())
	if mode != "full" && mode != "same" && mode != "valid" {
		graph.Fail(tiles.ErrValue, "acceptable mode flags are 'valid', 'same', or 'full'")
	}
	var longer, shorter bool
	for axis, length := range x.Shape {
		taps := kernel.Shape[axis]
		broadcasts := length == 1 || taps == 1 || !slices.Contains(axes, axis)
		if !broadcasts || o.Method != "cheaper" {
			longer, shorter = longer || length > taps, shorter || length < taps
		}
		if broadcasts {
			shape = append(shape, graph.BroadcastShape(&node{Shape: []int{length}}, &node{Shape: []int{taps}})[0])
			continue
		}
		full := length + taps - 1
		count := map[string]int{"full": full, "same": length, "valid": max(length-taps, taps-length) + 1}[mode]
		stretches, shape = append(stretches, stretch{axis: axis, length: length, taps: taps, start: (full - count) / 2, count: count}), append(shape, count)
	}
	if mode == "valid" && longer && shorter {
		graph.Fail(tiles.ErrValue, "For 'valid' mode, one must be at least as large as the other in every dimension")
	}
	return stretches, shape
}

func axesOf(stretches []stretch) []int {
	axes := make([]int, len(stretches))
	for i, s := range stretches {
		axes[i] = s.axis
	}
	return axes
}

// cut chooses the blocks, and reports whether their transforms cost less than summing products.
// Costs are in products and sums. A block beyond the longest that a task holds goes in passes.
func cut(stretches []stretch, longest int) bool {
	const cachedLine, perPoint, perLevel, inPasses = 1 << 16, 12, 2, 4
	direct, points, levels := 1.0, 1.0, 0.0
	for i := range stretches {
		s := &stretches[i]
		cost := func(block int) float64 {
			level := math.Log2(float64(block))
			each := perPoint + perLevel*(level+2*max(level-math.Log2(cachedLine), 0))
			if block > max(longest, shortLine) {
				return inPasses * each
			}
			return each
		}
		// What wraps round in a single block must miss the wanted part. The kernel takes a third transform as long.
		s.block, s.blocks, s.hop = fourier.PaddedLength(max(s.start+s.count, s.length+s.taps-1-s.start, s.taps)), 1, 0
		best := 1.5 * float64(s.block) * cost(s.block)
		for block := 64; block < s.length; block *= 2 {
			if block < 2*s.taps {
				continue
			}
			blocks := calls.CeilDiv(s.count, block-s.taps+1)
			if total := (float64(blocks) + 0.5) * float64(block) * cost(block); total < best {
				s.block, s.blocks, s.hop, best = block, blocks, block-s.taps+1, total
			}
		}
		direct *= float64(s.count) * float64(min(s.taps, s.length))
		points, levels = points*float64(s.block*s.blocks), levels+cost(s.block)
	}
	const setup = 50000
	return points*levels+setup < direct
}

// reach is the part of x, with zeros beyond its ends, that so many outputs read.
func (s stretch) reach(x *node, axis, outputs int) *node {
	from, to := s.start-s.taps+1, s.start+outputs
	return padded(ops.Range(x, axis, max(from, 0), min(to, s.length)), axis, max(-from, 0), max(to-s.length, 0))
}

func summed(x, kernel *node, stretches []stretch) *node {
	dtype, rank, axes := x.DType, x.Rank(), axesOf(stretches)
	x, kernel = ops.Cast(x, ops.Widened(dtype)), ops.Flip(ops.Cast(kernel, ops.Widened(dtype)), axes)
	for _, s := range stretches {
		x = s.reach(x, s.axis, s.count)
	}
	// The taps go first, so that the sum runs over whole rows.
	first := make([]int, len(axes))
	for i, s := range stretches {
		x = ops.MoveAxis(ops.Windows(x, s.taps, i+s.axis), rank+i, i)
		kernel, first[i] = ops.SwapAxes(ops.ExpandDims(kernel, i), i, i+1+s.axis), i
	}
	return ops.Cast(ops.Reduce("sum", ops.Mul(x, kernel), ops.ReduceOptions{Axes: first, DType: x.DType}), dtype)
}

// bySpectra is the method of overlap and save. Each axis that is convolved becomes two: the blocks, and their points.
func bySpectra(e graph.Expander, x, kernel *node, stretches []stretch, shape []int) *node {
	const copies = 6 // of a block, in a transform's argument, result and scratch
	stretches = slices.Clone(stretches)
	cut(stretches, e.TaskBytes()/copies/floats(x).DType.Size())
	dtype, o := x.DType, Options{Single: true}
	for i, s := range stretches {
		axis := s.axis + i
		if kernel = ops.ExpandDims(kernel, axis); s.hop == 0 {
			x = ops.ExpandDims(x, axis)
		} else {
			x = ops.MoveAxis(frames(s.reach(x, axis, s.blocks*s.hop), axis, s.block, s.hop), -1, axis+1)
		}
		o.Axes, o.Lengths = append(o.Axes, axis+1), append(o.Lengths, s.block)
	}
	there, back := fourier.RealToHalf, fourier.HalfToReal
	if dtype.IsComplex() {
		there, back = fourier.Forward, fourier.Inverse
	}
	y := FFT(ops.Mul(FFT(x, there, o), FFT(kernel, there, o)), back, o)
	for _, s := range stretches {
		from, to := s.taps-1, s.block
		if s.hop == 0 {
			from, to = s.start, s.start+s.count
		}
		y = ops.Range(y, s.axis+1, from, to)
		y = graph.Reshape(y, slices.Replace(slices.Clone(y.Shape), s.axis, s.axis+2, s.blocks*(to-from)))
		y = ops.Range(y, s.axis, 0, shape[s.axis])
	}
	if !ops.IsInexact(dtype) {
		y = ops.Cast(ops.Apply("rint", y), tiles.Int64)
	}
	return ops.Cast(y, dtype)
}

// frames views the runs of a length that start a hop apart. The runs make a new last axis.
func frames(x *node, axis, length, hop int) *node {
	return graph.Slice(ops.Windows(x, length, axis), axis, 0, hop, (x.Shape[axis]-length)/hop+1)
}
