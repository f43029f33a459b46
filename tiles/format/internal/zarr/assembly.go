package zarr

import (
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// assembly is a chunk that is being put together from regions.
type assembly struct {
	key     string
	buffer  *raw.Buffer
	regions []tiles.Extent // those that have been written; none overlap
	missing int            // the number of elements still to come
}

// accepts reports whether the count of missing elements stays exact, and cheap to keep, with another region.
func (c *assembly) accepts(region tiles.Extent) bool {
	const mostRegions = 64
	overlaps := func(other tiles.Extent) bool { return other.Intersect(region).Size() > 0 }
	return len(c.regions) < mostRegions && !slices.ContainsFunc(c.regions, overlaps)
}

// add records a region, and joins it with those that make a larger rectangle with it.
func (c *assembly) add(region tiles.Extent) {
	c.missing -= region.Size()
	for i := len(c.regions) - 1; i >= 0; i-- {
		hull := tiles.Extent{Lo: slices.Clone(region.Lo), Hi: slices.Clone(region.Hi)}
		for axis := range hull.Lo {
			hull.Lo[axis], hull.Hi[axis] = min(hull.Lo[axis], c.regions[i].Lo[axis]), max(hull.Hi[axis], c.regions[i].Hi[axis])
		}
		if hull.Size() == region.Size()+c.regions[i].Size() {
			region, c.regions = hull, slices.Delete(c.regions, i, i+1)
		}
	}
	c.regions = append(c.regions, region)
}
