package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles/format"
)

// Geometry places a's voxels in the world, if it is a volume from a file or lies on the grid of one. Otherwise it is nil.
func (a Array) Geometry() *format.Geometry { return a.Annotation().Geometry() }

// WithGeometry is a as a volume with a geometry.
func (a Array) WithGeometry(geometry *format.Geometry) Array {
	return op("with_geometry").on(a, func(x *node) *node {
		return x.Annotated(graph.Annotate(x.Shape, geometry, x.Annotation.Labels()))
	})
}

// Annotation is all that follows an array from its file to its output: geometry, dimension names and attributes.
//
// Seam: for the arrays of scripts, which keep it while they hold the values themselves.
type Annotation = graph.Annotation

// Annotation is nil for most arrays.
//
// Seam: for the arrays of scripts.
func (a Array) Annotation() *Annotation {
	if x, err := a.open(); err == nil {
		return x.Annotation
	}
	return nil
}

// WithAnnotation is a with the annotation of an array of its shape. It is a itself if the shapes differ.
//
// Seam: for the arrays of scripts.
func (a Array) WithAnnotation(annotation *Annotation) Array {
	x, err := a.open()
	if err != nil || annotation != nil && !slices.Equal(annotation.Shape(), x.Shape) {
		return a
	}
	return wrap(x.Annotated(annotation))
}
