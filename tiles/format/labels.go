package format

import "github.com/troupe-array/troupe/tiles/format/internal/zarr"

// Labels are what a file says of an array beyond its elements and its [Geometry]. They must not be changed.
//
// Seam: for package graph, which has them follow an array from its source to its output.
type Labels struct {
	// Dims is nil, or has a name for each axis. A name may be empty.
	Dims []string
	// Attrs describe the values, and Packing how those of a raw source are to be decoded.
	Attrs, Packing map[string]any
	// Stored marks the values of a raw source, and what is computed from them in the same dtype.
	Stored bool
}

// Labels are empty but for a Zarr array, and a scaled volume that is read raw.
//
// Seam: for package graph.
func (s *Source) Labels() Labels { return s.labels }

func (l Labels) ofZarr() zarr.Labels {
	return zarr.Labels{Dims: l.Dims, Attrs: l.Attrs, Packing: l.Packing}
}
