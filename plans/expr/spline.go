package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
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

// ZoomOptions are the options of [Array.Zoom].
type ZoomOptions struct {
	Spline
	// Edges is grid_mode=True: the outer edges of the outermost points stay in place, and not their centres.
	Edges bool
}

// Zoom scales each axis by a factor, or all by one.
func (a Array) Zoom(factors []float64, opts ZoomOptions) Array {
	factors = slices.Clone(factors)
	return op("zoom", factors, opts).on(a, func(x *node) *node { return ndimage.Spline(opts.Spline).Zoom(x, factors, opts.Edges) })
}

// Translate is SciPy's shift: it moves a by a distance along each axis, or by one along all.
func (a Array) Translate(distances []float64, s Spline) Array {
	distances = slices.Clone(distances)
	return op("shift", distances, s).on(a, func(x *node) *node { return ndimage.Spline(s).Shift(x, distances) })
}

// RotateOptions are the options of [Array.Rotate].
type RotateOptions struct {
	Spline
	// Axes are the two that span the plane of the rotation. Nil means the first two.
	Axes []int
	// Cropped is reshape=False: the result has the array's shape, and may not hold all of it.
	Cropped bool
}

// Rotate turns a about its centre.
func (a Array) Rotate(degrees float64, opts RotateOptions) Array {
	if opts.Axes = slices.Clone(opts.Axes); opts.Axes == nil {
		opts.Axes = []int{1, 0}
	}
	return op("rotate", degrees, opts).on(a, func(x *node) *node {
		if len(opts.Axes) != 2 {
			graph.Fail(tiles.ErrValue, "axes should contain exactly two values")
		}
		return ndimage.Spline(opts.Spline).Rotate(x, degrees, [2]int(opts.Axes), opts.Cropped)
	})
}

// AffineOptions are the options of [Array.AffineTransform].
type AffineOptions struct {
	Spline
	// Offset is optional. A matrix with one more column than rows has its offset there.
	Offset Array
	// Shape is the result's. Nil means the array's.
	Shape []int
}

// AffineTransform interpolates a at matrix @ index + offset, for each index of the result. A vector is a diagonal matrix.
func (a Array) AffineTransform(matrix Array, opts AffineOptions) Array {
	s, shape := opts.Spline, slices.Clone(opts.Shape)
	return op("affine_transform", shape, s).of([]Array{a, matrix, optional(opts.Offset)}, func(x []*node) *node {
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
