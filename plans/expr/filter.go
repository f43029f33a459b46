package expr

import (
	"cmp"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ndimage"
	"github.com/troupe-array/troupe/tiles"
)

// FilterOptions are the options that the filters of SciPy's ndimage share.
// A list has one entry for each filtered axis, or one for all.
type FilterOptions struct {
	// Axes are the axes to filter. Nil means all of them.
	Axes []int
	// Modes continue the array beyond its ends: "reflect" (the default), "constant", "nearest", "mirror" or "wrap".
	Modes []string
	// Fill is the value beyond the ends in the mode "constant".
	Fill float64
	// Origins shift the window towards lower indices.
	Origins []int
	// DType is the result's, if it is not the input's. Integers are truncated.
	DType tiles.DType
}

// filter builds from an array, an optional one that shapes the window, and a copy of the options.
func (c call) filter(a, window Array, o FilterOptions, build func(x, window *node, o ndimage.Options) *node) Array {
	o.Axes, o.Modes, o.Origins = slices.Clone(o.Axes), slices.Clone(o.Modes), slices.Clone(o.Origins)
	c.params = append(c.params, o)
	return c.pair(a, window, func(x, window *node) *node { return build(x, window, ndimage.Options(o)) })
}

var noWindow = optional(Array{})

// CorrelateFilter sums each window's elements times weights, which have an axis for each filtered axis.
func (a Array) CorrelateFilter(weights Array, opts FilterOptions) Array {
	return op("correlate").filter(a, weights, opts, ndimage.Correlate)
}

// ConvolveFilter is CorrelateFilter with the weights reversed.
func (a Array) ConvolveFilter(weights Array, opts FilterOptions) Array {
	return op("convolve").filter(a, weights, opts, ndimage.Convolve)
}

// UniformFilter is the mean of each window.
func (a Array) UniformFilter(sizes []int, opts FilterOptions) Array {
	sizes = slices.Clone(sizes)
	return op("uniform_filter", sizes).filter(a, noWindow, opts, func(x, _ *node, o ndimage.Options) *node {
		return ndimage.Uniform(x, sizes, o)
	})
}

// Gaussian describes a bell curve. A list has one entry for each filtered axis, or one for all.
type Gaussian struct {
	// Sigmas are the standard deviations. One of 0 leaves its axis alone.
	Sigmas []float64
	// Orders choose a derivative of the curve.
	Orders []int
	// Radii cut the curve off. Where they are absent or negative, that is after Truncate deviations, or 4 for 0.
	Radii    []int
	Truncate float64
}

// GaussianFilter smooths with a Gaussian, or with a derivative of one.
func (a Array) GaussianFilter(g Gaussian, opts FilterOptions) Array {
	g = Gaussian{slices.Clone(g.Sigmas), slices.Clone(g.Orders), slices.Clone(g.Radii), cmp.Or(g.Truncate, 4)}
	return op("gaussian_filter", g).filter(a, noWindow, opts, func(x, _ *node, o ndimage.Options) *node {
		return ndimage.Gaussian(x, ndimage.Bell(g), o)
	})
}

// EdgeFilter takes a central difference along an axis, and smooths along the others by the weights
// 1, middle, 1. Sobel's filter has a middle of 2, and Prewitt's of 1.
func (a Array) EdgeFilter(axis int, middle float64, opts FilterOptions) Array {
	return op("edge_filter", axis, middle).filter(a, noWindow, opts, func(x, _ *node, o ndimage.Options) *node {
		return ndimage.Edge(x, axis, middle, o)
	})
}

// LaplaceFilter sums the second differences along the axes.
func (a Array) LaplaceFilter(opts FilterOptions) Array {
	return op("laplace").filter(a, noWindow, opts, func(x, _ *node, o ndimage.Options) *node { return ndimage.Laplace(x, o) })
}

// RankFilter picks by rank among the elements under the true ones of a footprint. Rank 0 is
// the minimum and -1 the maximum, both of which are NaN if any element is.
func (a Array) RankFilter(footprint Array, rank int, opts FilterOptions) Array {
	return op("rank_filter", rank).filter(a, footprint, opts, func(x, f *node, o ndimage.Options) *node {
		return ndimage.Rank(x, f, rank, o)
	})
}

// PercentileFilter is RankFilter for a percentage of the footprint's size. The median is 50.
func (a Array) PercentileFilter(footprint Array, percent float64, opts FilterOptions) Array {
	return op("percentile_filter", percent).filter(a, footprint, opts, func(x, f *node, o ndimage.Options) *node {
		return ndimage.Percentile(x, f, percent, o)
	})
}

// Stencil cross-correlates images (N, C, H, W) with filters (F, C, h, w). The padding "same" adds
// zeros to give ⌈H / stride⌉ rows, with any odd one at the far edge, and "valid" adds none.
func (a Array) Stencil(filters Array, stride int, padding string) Array {
	return op("stencil", stride, padding).pair(a, filters, func(x, f *node) *node { return ndimage.Stencil(x, f, stride, padding) })
}

// MaxPool is the maximum of each square window of images (N, C, H, W). It has
// ⌈H / stride⌉ rows, and clips the windows at the far edges.
func (a Array) MaxPool(size, stride int) Array {
	return op("maxpool", size, stride).on(a, func(x *node) *node { return ndimage.MaxPool(x, size, stride) })
}

// GreyDilate is the maximum under a mirrored footprint, and takes no Origins. The erosion that it pairs with is [Array.RankFilter] of rank 0.
func (a Array) GreyDilate(footprint Array, opts FilterOptions) Array {
	return op("grey_dilation").filter(a, footprint, opts, ndimage.GreyDilate)
}
