package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ndimage"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// A Spline is the options that the interpolations of scipy.ndimage share.
type Spline struct {
	// Order is from 0, for the nearest point, to 5. SciPy's default is 3.
	Order int
	// Mode is "constant", the default, "grid-constant", "nearest", "mirror", "reflect", "wrap" or "grid-wrap".
	Mode string
	Fill float64
	// Unfiltered is prefilter=False: it takes the array for the spline's coefficients.
	Unfiltered bool
	// DType is the result's, or 0 for the array's. An integer is rounded and clipped.
	DType tiles.DType
}

// Zoom scales each axis by a factor, or all by one. The centres of the outermost points stay in place or, with edges, their outer edges do.
func (a Array) Zoom(factors []float64, edges bool, s Spline) Array {
	factors = slices.Clone(factors)
	return op("zoom", factors, edges, s).on(a, func(x *node) *node { return ndimage.Spline(s).Zoom(x, factors, edges) })
}

// Translate is SciPy's shift: it moves a by a distance along each axis, or by one along all.
func (a Array) Translate(distances []float64, s Spline) Array {
	distances = slices.Clone(distances)
	return op("shift", distances, s).on(a, func(x *node) *node { return ndimage.Spline(s).Shift(x, distances) })
}

// Rotate turns a about its centre, in the plane of two axes. Unless it is cropped to a's shape, the result holds all of a.
func (a Array) Rotate(degrees float64, axes [2]int, cropped bool, s Spline) Array {
	return op("rotate", degrees, axes, cropped, s).on(a, func(x *node) *node { return ndimage.Spline(s).Rotate(x, degrees, axes, cropped) })
}

// AffineTransform interpolates a at matrix @ index + offset, for each index of a shape, or of a's if that is nil.
// A vector is a diagonal matrix. One with another column has the offset there, which is otherwise optional.
func (a Array) AffineTransform(matrix, offset Array, shape []int, s Spline) Array {
	shape = slices.Clone(shape)
	return op("affine_transform", shape, s).of([]Array{a, matrix, optional(offset)}, func(x []*node) *node {
		if x[2] == nil {
			return ndimage.Spline(s).Affine(x[0], x[1], ops.Float(0), shape)
		}
		return ndimage.Spline(s).Affine(x[0], x[1], x[2], shape)
	})
}

// MapCoordinates interpolates a at some points. The first axis of the coordinates runs over a's axes.
func (a Array) MapCoordinates(coordinates Array, s Spline) Array {
	return op("map_coordinates", s).pair(a, coordinates, ndimage.Spline(s).MapCoordinates)
}

// SplineFilter has the coefficients of the spline through a, along some axes or all. Its defaults are "mirror" and float64.
func (a Array) SplineFilter(s Spline, axes ...int) Array {
	axes = slices.Clone(axes)
	return op("spline_filter", s, axes).on(a, func(x *node) *node { return ndimage.Spline(s).Coefficients(x, axes) })
}
