package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func init() {
	const (
		edges    = "output?, mode?, cval?"
		windowed = "size?, footprint?, " + edges + ", origin?, *, axes?)"
		nan      = "A window with a NaN gives NaN."
	)
	for name, apply := range map[string]func(x, weights expr.Array, opts expr.FilterOptions) expr.Array{
		"correlate": expr.Array.CorrelateFilter, "convolve": expr.Array.ConvolveFilter,
	} {
		body := func(c *call, x expr.Array, opts expr.FilterOptions) expr.Array {
			return apply(x, c.array("weights"), opts)
		}
		ndimage.add(filter(name+"(input, weights, "+edges+", origin?, *, axes?)", body),
			lineFilter(name+"1d(input, weights, axis?, "+edges+", origin?)", body))
	}
	for name, rank := range map[string]int{"minimum": 0, "maximum": -1} {
		body := func(c *call, x expr.Array, opts expr.FilterOptions) expr.Array {
			return x.RankFilter(c.footprint(x, opts), rank, opts)
		}
		ndimage.add(filter(name+"_filter(input, "+windowed, body).differs(nan),
			lineFilter(name+"_filter1d(input, size, axis?, "+edges+", origin?)", body).differs(nan))
	}
	erode := func(x, footprint expr.Array, opts expr.FilterOptions) expr.Array {
		return x.RankFilter(footprint, 0, opts)
	}
	for name, steps := range map[string][]func(x, footprint expr.Array, opts expr.FilterOptions) expr.Array{
		"erosion": {erode}, "dilation": {expr.Array.GreyDilate}, "opening": {erode, expr.Array.GreyDilate}, "closing": {expr.Array.GreyDilate, erode},
	} {
		ndimage.add(filter("grey_"+name+"(input, size?, footprint?, *, mode?, cval?)", func(c *call, x expr.Array, opts expr.FilterOptions) expr.Array {
			for _, step := range steps {
				x = step(x, c.footprint(x, opts), opts)
			}
			return x
		}).differs(nan))
	}
	for name, middle := range map[string]float64{"sobel": 2, "prewitt": 1} {
		ndimage.add(filter(name+"(input, axis?, "+edges+", *, axes?)", func(c *call, x expr.Array, opts expr.FilterOptions) expr.Array {
			return x.EdgeFilter(c.intOr("axis", -1), middle, opts)
		}))
	}
	ndimage.add(
		filter("uniform_filter(input, size?, "+edges+", origin?, *, axes?)", uniformFilter),
		lineFilter("uniform_filter1d(input, size, axis?, "+edges+", origin?)", uniformFilter),
		filter("gaussian_filter(input, sigma, order?, "+edges+", truncate?, *, radius?, axes?)", gaussianFilter),
		lineFilter("gaussian_filter1d(input, sigma, axis?, order?, "+edges+", truncate?, *, radius?)", gaussianFilter),
		filter("laplace(input, "+edges+", *, axes?)", func(_ *call, x expr.Array, opts expr.FilterOptions) expr.Array {
			return x.LaplaceFilter(opts)
		}),
		filter("median_filter(input, "+windowed, func(c *call, x expr.Array, opts expr.FilterOptions) expr.Array {
			return x.PercentileFilter(c.footprint(x, opts), 50, opts)
		}),
		filter("percentile_filter(input, percentile, "+windowed, func(c *call, x expr.Array, opts expr.FilterOptions) expr.Array {
			return x.PercentileFilter(c.footprint(x, opts), c.float(c.need("percentile")), opts)
		}),
		filter("rank_filter(input, rank, "+windowed, func(c *call, x expr.Array, opts expr.FilterOptions) expr.Array {
			return x.RankFilter(c.footprint(x, opts), c.int("rank"), opts)
		}),
	)
	troupe.add(
		lazy("stencil(images, filters, stride?, padding?)", func(c *call) expr.Array {
			return c.array("images").Stencil(c.array("filters"), c.intOr("stride", 1), c.textOr("padding", "same"))
		}).differs("Cross-correlates images (N, C, H, W) with filters (F, C, h, w). The padding is \"same\" or \"valid\"."),
		lazy("maxpool(images, pool_size?, stride?)", func(c *call) expr.Array {
			return c.array("images").MaxPool(c.intOr("pool_size", 2), c.intOr("stride", 2))
		}).differs("The maximum of each window of images (N, C, H, W), clipped at the far edges."),
	)
}

type filtering func(c *call, x expr.Array, opts expr.FilterOptions) expr.Array

// filter is a row that reads the arguments that SciPy's filters share.
func filter(signature string, body filtering) *row {
	return fn(signature, func(c *call) python.Value {
		opts := expr.FilterOptions{Axes: c.ints("axes"), Fill: c.floatOr("cval", 0), Origins: c.ints("origin"), DType: c.outputType()}
		if c.has("mode") {
			opts.Modes = mapped(c.oneOrMany(c.arg("mode")), func(v python.Value) string { return must(c.th.TextOr(v, "")) })
		}
		return c.output(body(c, c.array("input"), opts))
	})
}

// lineFilter is a filter along the argument "axis".
func lineFilter(signature string, body filtering) *row {
	return filter(signature, func(c *call, x expr.Array, opts expr.FilterOptions) expr.Array {
		opts.Axes = []int{c.intOr("axis", -1)}
		return body(c, x, opts)
	})
}

// outputType is the dtype of the argument "output", which is a dtype or an array. It is 0 if there is none.
func (c *call) outputType() tiles.DType {
	switch out := c.arg("output").(type) {
	case nil:
		return 0
	case *array:
		return out.dtype
	default:
		return c.toDType(out)
	}
}

// output is x as the argument "output" asks for it.
func (c *call) output(x expr.Array) *array {
	if dtype := c.outputType(); dtype != 0 {
		x = x.AsType(dtype)
	}
	out, ok := c.arg("output").(*array)
	if !ok {
		return c.newArray(x)
	}
	if !slices.Equal(out.shape, c.shapeOf(x)) {
		fail(python.RuntimeError, "output shape not correct")
	}
	return c.into(out, x)
}

func (c *call) footprint(x expr.Array, opts expr.FilterOptions) expr.Array {
	if !c.has("size") && !c.has("footprint") {
		fail(python.RuntimeError, "no footprint or filter size provided")
	}
	if c.has("footprint") {
		return c.array("footprint")
	}
	sizes, axes := c.ints("size"), len(opts.Axes)
	if opts.Axes == nil {
		axes = c.rankOf(x)
	}
	if !isSequence(c.arg("size")) {
		sizes = slices.Repeat(sizes, axes)
	}
	return expr.Full(expr.Scalar(true), sizes...)
}

func uniformFilter(c *call, x expr.Array, opts expr.FilterOptions) expr.Array {
	if !c.has("size") {
		return x.UniformFilter([]int{3}, opts)
	}
	return x.UniformFilter(c.ints("size"), opts)
}

func gaussianFilter(c *call, x expr.Array, opts expr.FilterOptions) expr.Array {
	g := expr.Gaussian{Sigmas: mapped(c.oneOrMany(c.need("sigma")), c.float), Orders: c.ints("order"), Truncate: c.floatOr("truncate", 4)}
	switch {
	case c.has("radius"):
		g.Radii = mapped(c.oneOrMany(c.arg("radius")), func(v python.Value) int {
			radius := must(c.th.IndexOr(v, -1))
			if radius < 0 && python.Given(v) {
				fail(python.ValueError, "Radius must be a nonnegative integer.")
			}
			return radius
		})
	case g.Truncate == 0:
		g.Radii = []int{0}
	}
	return x.GaussianFilter(g, opts)
}
