package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

// The interpolations of scipy.ndimage.
func init() {
	const shared = "output?, order?, mode?, cval?, prefilter?"
	ndimage.add(
		interpolation("zoom(input, zoom, "+shared+", *, grid_mode?)", func(c *call, x expr.Array, s expr.Spline) expr.Array {
			return x.Zoom(mapped(c.oneOrMany(c.need("zoom")), c.float), expr.ZoomOptions{Spline: s, Edges: c.flag("grid_mode")})
		}),
		interpolation("shift(input, shift, "+shared+")", func(c *call, x expr.Array, s expr.Spline) expr.Array {
			return x.Translate(mapped(c.oneOrMany(c.need("shift")), c.float), s)
		}),
		interpolation("rotate(input, angle, axes?, reshape?, "+shared+")", func(c *call, x expr.Array, s expr.Spline) expr.Array {
			return x.Rotate(c.float(c.need("angle")), expr.RotateOptions{Spline: s, Axes: c.ints("axes"), Cropped: !c.flagOr("reshape", true)})
		}),
		interpolation("affine_transform(input, matrix, offset?, output_shape?, "+shared+")", func(c *call, x expr.Array, s expr.Spline) expr.Array {
			shape := c.ints("output_shape")
			if out, ok := c.arg("output").(*array); ok && shape == nil {
				shape = shapeOfLeaf(out)
			}
			return x.AffineTransform(c.array("matrix"), expr.AffineOptions{Spline: s, Offset: c.optional("offset"), Shape: shape})
		}),
		interpolation("map_coordinates(input, coordinates, "+shared+")", func(c *call, x expr.Array, s expr.Spline) expr.Array {
			return x.MapCoordinates(c.array("coordinates"), s)
		}),
		interpolation("spline_filter(input, order?, output?, mode?)", func(_ *call, x expr.Array, s expr.Spline) expr.Array { return x.SplineFilter(s) }),
		interpolation("spline_filter1d(input, order?, axis?, output?, mode?)", func(c *call, x expr.Array, s expr.Spline) expr.Array {
			return x.SplineFilter(s, c.intOr("axis", -1))
		}),
	)
}

func interpolation(signature string, body func(c *call, x expr.Array, s expr.Spline) expr.Array) *row {
	return fn(signature, func(c *call) python.Value {
		return c.output(body(c, c.array("input"), expr.Spline{
			Order: c.intOr("order", 3), Mode: c.textOr("mode", ""), Fill: c.floatOr("cval", 0),
			Unfiltered: !c.flagOr("prefilter", true), DType: c.outputType(),
		}))
	})
}
