package ndimage

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Correlate sums each window's elements times the conjugates of their weights.
func Correlate(x, weights *node, opts Options) *node {
	return correlate(x, ops.Conj(weights), opts, opts.window(x, weights.Shape))
}

// Convolve is Correlate with the weights reversed and conjugated.
func Convolve(x, weights *node, opts Options) *node {
	return correlate(x, ops.Flip(weights, nil), opts, opts.window(x, weights.Shape).reversed())
}

func correlate(x, weights *node, opts Options, w window) *node {
	if weights.DType.IsComplex() {
		t := cmp.Or(opts.DType, ops.ComplexFor(x.DType))
		w.dtype = ops.Wide(x.DType)
		re, im := correlate(x, ops.Real(weights), opts, w), correlate(x, ops.Imag(weights), opts, w)
		return ops.Cast(ops.Add(re, ops.Mul(im, ops.Complex(1i))), t)
	}
	kind := weighted
	if len(opts.Axes) == 1 {
		kind = weightedLine
	}
	return w.withWeights("correlate", fmt.Sprint(kind), x, weights, func(x *node, weights []float64) *node {
		return w.apply(x, kind, 0, weights)
	})
}

// withWeights builds a filter once its weights are known. The parameter is all else that build captures.
func (w window) withWeights(name string, param string, x, weights *node, build func(x *node, weights []float64) *node) *node {
	return graph.Composite(name, fmt.Sprint(w, param), w.dtype, x.Shape, []*node{x, weights}, func(e graph.Expander, args []*node) *node {
		return build(args[0], weightsOf(e, args[1]))
	})
}

func weightsOf(e graph.Expander, weights *node) []float64 {
	known := calls.Value(e, weights)
	values := make([]float64, known.Size())
	for i := range values {
		values[i] = known.Float64(i)
	}
	return values
}

// Uniform is the mean of each window.
func Uniform(x *node, sizes []int, opts Options) *node {
	return opts.window(x, perAxis(sizes, len(opts.axes(x)), "size")).separately(x, func(x *node, line window, _ int) *node {
		if line.extents[0].size == 1 {
			return x
		}
		return line.apply(x, mean, 0, nil)
	})
}

// Bell describes a Gaussian along each filtered axis.
type Bell struct {
	Sigmas []float64
	// Orders are those of its derivatives.
	Orders []int
	// Radii, unless they are absent or negative, replace Truncate times sigma.
	Radii    []int
	Truncate float64
}

// Gaussian smooths with a Gaussian, or with a derivative of one.
func Gaussian(x *node, bell Bell, opts Options) *node {
	const negligible, widest, highestOrder = 1e-15, 1 << 24, 1000
	count := len(opts.axes(x))
	sigmas, orders, radii := perAxis(bell.Sigmas, count, "sigma"), perAxis(bell.Orders, count, "order"), perAxis(bell.Radii, count, "radius")
	sizes := calls.Ones(count)
	for i, sigma := range sigmas {
		radius := bell.Truncate*sigma + 0.5
		if len(bell.Radii) > 0 && radii[i] >= 0 {
			radius = float64(radii[i])
		}
		switch {
		case !(sigma > negligible):
		case !(radius >= 0 && radius <= widest):
			graph.Fail(tiles.ErrValue, "a Gaussian's radius must lie between 0 and %d, not %g", widest, radius)
		case orders[i] < 0:
			graph.Fail(tiles.ErrValue, "order must be non-negative")
		case orders[i] > highestOrder:
			graph.Fail(tiles.ErrValue, "a derivative of order %d is beyond the limit of %d", orders[i], highestOrder)
		default:
			sizes[i] = 2*int(radius) + 1
		}
	}
	return opts.window(x, sizes).separately(x, func(x *node, line window, i int) *node {
		if !(sigmas[i] > negligible) {
			return x
		}
		return line.apply(x, weightedLine, 0, gaussianWeights(sigmas[i], orders[i], sizes[i]/2))
	})
}

// gaussianWeights samples a Gaussian, normalises it, and multiplies it by the Hermite polynomial of its derivative.
func gaussianWeights(sigma float64, order, radius int) []float64 {
	variance, weights := sigma*sigma, make([]float64, 2*radius+1)
	for i := range weights {
		weights[i] = math.Exp(-0.5 / variance * float64((i-radius)*(i-radius)))
	}
	total := pairwiseSum(weights)
	for i := range weights {
		before, factor := 0.0, 1.0
		for k := range order {
			before, factor = factor, (float64(i-radius)*factor-float64(k)*before)/variance
		}
		weights[i] = weights[i] / total * factor
	}
	return weights
}

// pairwiseSum adds in NumPy's order. The last bit of the weights' sum decides how a flat image is truncated.
func pairwiseSum(values []float64) (sum float64) {
	const lanes, block = 8, 128
	whole := len(values) - len(values)%lanes
	if len(values) > block {
		half := len(values) / 2 / lanes * lanes
		return pairwiseSum(values[:half]) + pairwiseSum(values[half:])
	}
	var r [lanes]float64
	for i, v := range values[:whole] {
		r[i%lanes] += v
	}
	sum = ((r[0] + r[1]) + (r[2] + r[3])) + ((r[4] + r[5]) + (r[6] + r[7]))
	for _, v := range values[whole:] {
		sum += v
	}
	return sum
}

// Edge takes a central difference along an axis, and smooths along the others by the
// weights 1, middle, 1. Sobel's filter has 2 there, and Prewitt's 1.
func Edge(x *node, axis int, middle float64, opts Options) *node {
	axis = ops.Axis(axis, x.Rank())
	w := opts.window(x, slices.Repeat([]int{3}, len(opts.axes(x))))
	first := slices.IndexFunc(w.extents, func(e extent) bool { return e.axis == axis })
	if first < 0 {
		graph.Fail(tiles.ErrAxis, "axis %d is not among the filtered axes", axis)
	}
	w.extents = slices.Concat(w.extents[first:first+1], w.extents[:first], w.extents[first+1:])
	return w.separately(x, func(x *node, line window, i int) *node {
		if i == 0 {
			return line.apply(x, weightedLine, 0, []float64{-1, 0, 1})
		}
		return line.apply(x, weightedLine, 0, []float64{1, middle, 1})
	})
}

// Laplace sums the second differences along the axes.
func Laplace(x *node, opts Options) *node {
	return opts.window(x, slices.Repeat([]int{3}, len(opts.axes(x)))).separately(x, func(sum *node, line window, i int) *node {
		second := line.apply(x, weightedLine, 0, []float64{1, -2, 1})
		if i == 0 {
			return second
		}
		return ops.Add(sum, second)
	})
}
