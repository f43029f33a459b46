package expr

import "github.com/troupe-array/troupe/tiles/format"

// Geometry places a's voxels in the world, if it is a volume from a file or was computed voxel by voxel from one. Otherwise it is nil.
func (a Array) Geometry() *format.Geometry {
	if x, err := a.open(); err == nil {
		return x.Geometry
	}
	return nil
}

// WithGeometry is a as a volume with a geometry.
func (a Array) WithGeometry(geometry *format.Geometry) Array {
	return op("with_geometry").on(a, func(x *node) *node {
		placed := *x
		placed.Geometry = geometry
		return &placed
	})
}
