package format

import (
	"reflect"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/tiles/format/internal/zarr"
)

// A description is all that is known of a source but its shape and its place. It never changes, and
// the files of a series share one, which more than halves their memory.
type description struct {
	info   Info
	zarr   *zarr.Array
	chunk  []int
	labels Labels
	// options are set, and are part of the identity, if the source was opened with them.
	options Options
	opened  bool
}

var lately struct {
	sync.Mutex
	described []*description
	sought    description // spares an allocation
}

// shared is d, or an equal one that was made lately.
func (d description) shared() *description {
	const remembered = 8
	if d.zarr != nil || d.info.Geometry != nil || d.options.Root != nil {
		return new(d)
	}
	lately.Lock()
	defer lately.Unlock()
	lately.sought = d
	for _, known := range lately.described {
		if known.info.DType == d.info.DType && known.info.Format == d.info.Format && reflect.DeepEqual(known, &lately.sought) {
			return known
		}
	}
	lately.described = slices.Insert(lately.described[:min(len(lately.described), remembered-1)], 0, new(d))
	return lately.described[0]
}
