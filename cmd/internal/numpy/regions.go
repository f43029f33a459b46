package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func init() {
	const (
		single   = "(input, structure?, iterations?, mask?, output?, border_value?, origin?, brute_force?, *, axes?)"
		paired   = "(input, structure?, iterations?, output?, origin?, mask?, border_value?, brute_force?, *, axes?)"
		labelled = "(input, labels?, index?)"
	)
	ndimage.add(
		lazy("generate_binary_structure(rank, connectivity)", func(c *call) expr.Array {
			return expr.Structure(c.int("rank"), c.int("connectivity"))
		}),
		morphology("binary_erosion"+single, expr.Array.Erode),
		morphology("binary_dilation"+single, expr.Array.Dilate),
		morphology("binary_opening"+paired, expr.Array.Erode, expr.Array.Dilate),
		morphology("binary_closing"+paired, expr.Array.Dilate, expr.Array.Erode),
		morphology("binary_fill_holes(input, structure?, output?, origin?, *, axes?)", expr.Array.FillHoles),
		morphology("binary_propagation(input, structure?, mask?, output?, border_value?, origin?, *, axes?)",
			func(x expr.Array, opts expr.MorphologyOptions) expr.Array {
				opts.Iterations = -1
				return x.Dilate(opts)
			}),
		lazy("distance_transform_edt(input, sampling?, return_distances?, return_indices?)", func(c *call) expr.Array {
			if !c.has("sampling") {
				return c.array("input").Distances()
			}
			return c.array("input").Distances(mapped(c.oneOrMany(c.arg("sampling")), c.float)...)
		}).differs("It gives only distances, which are infinite if there is no zero."),
		fn("label(input, structure?, output?)", label),
		converted("find_objects(input, max_label?)", boxes, findObjects),
		lazy("sum_labels"+labelled, func(c *call) expr.Array { return c.measure("sum") }).alias("sum"),
	)
	ndimage.hints = hints(map[string]string{
		"gaussian_laplace gaussian_gradient_magnitude": "Combine the derivatives from gaussian_filter(order=...)",
		"generic_filter": "Reduce the windows from np.lib.stride_tricks.sliding_window_view",
	})
	for _, name := range []string{"mean", "variance", "standard_deviation", "median", "minimum", "maximum"} {
		ndimage.add(lazy(name+labelled, func(c *call) expr.Array { return c.measure(name) }))
	}
	for _, name := range []string{"center_of_mass", "minimum_position", "maximum_position"} {
		ndimage.add(converted(name+labelled, (*call).points, func(c *call) expr.Array { return c.measure(name) }))
	}
}

// morphology is a row that applies some steps in turn.
func morphology(signature string, steps ...func(expr.Array, expr.MorphologyOptions) expr.Array) *row {
	return fn(signature, func(c *call) python.Value {
		c.raw("brute_force") // It only chooses a way to the same result.
		x, opts := c.array("input"), expr.MorphologyOptions{
			Structure: c.optional("structure"), Mask: c.optional("mask"), Iterations: c.intOr("iterations", 1),
			Border: c.flag("border_value"), Axes: c.ints("axes"), Origins: c.ints("origin"),
		}
		if opts.Iterations == 0 {
			opts.Iterations = -1
		}
		for _, step := range steps {
			x = step(x, opts)
		}
		return c.output(x)
	})
}

func label(c *call) python.Value {
	labels, count := c.array("input").Label(c.optional("structure"))
	parts := c.numberOf(count)
	if dtype := c.outputType(); dtype != 0 && !python.Same(c.numberOf(count.AsType(dtype).AsType(tiles.Int64)), parts) {
		fail(python.RuntimeError, "insufficient bit-depth in requested output type")
	}
	if out := c.output(labels); out != c.arg("output") {
		return python.Tuple{out, parts}
	}
	return parts
}

func (c *call) measure(statistic string) expr.Array {
	return c.array("input").Measure(statistic, c.optional("labels"), c.optional("index"))
}

// points is a tuple of scalars for a vector, and otherwise a list with one for each row.
func (c *call) points(a *array) python.Value {
	d := a.nd.Values()
	shape := d.Shape()
	rank := shape[len(shape)-1]
	points := make([]python.Value, d.Size()/rank)
	for i := range points {
		point := make(python.Tuple, rank)
		for axis := range point {
			point[axis] = c.scalarOf(d.DType(), numberAt(d, i*rank+axis))
		}
		points[i] = point
	}
	if len(shape) == 1 {
		return points[0]
	}
	return python.NewList(points)
}

func findObjects(c *call) expr.Array {
	labels, count := c.array("input"), c.intOr("max_label", 0)
	if count < 1 {
		count = max(c.index(c.numberOf(labels.Max())), 0)
	}
	check(python.CheckLength(count))
	return labels.Measure("bounds", labels, expr.Arange(tiles.Int64, 1, count+1, 1)).Reshape(count, c.rankOf(labels), 2)
}

func boxes(_ *call, a *array) python.Value {
	bounds, rank := tiles.Values[int64](a.nd.Values()), a.shape[1]
	objects := make([]python.Value, a.shape[0])
	for i := range objects {
		box := make(python.Tuple, rank)
		for axis := range box {
			ends := bounds[2*(i*rank+axis):]
			box[axis] = python.Slice{Start: python.Int(ends[0]), Stop: python.Int(ends[1]), Step: python.None}
		}
		if objects[i] = box; bounds[2*i*rank+1] == 0 {
			objects[i] = python.None
		}
	}
	return python.NewList(objects)
}
