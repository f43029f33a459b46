package neural

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

// prefetchRun is the argument of the kernel that does [Prefetch].
type prefetchRun struct {
	from  unsafe.Pointer
	bytes int
}

// Prefetch asks for the whole lines of some memory. Portable code cannot.
func Prefetch(memory []byte) {
	vectorPrefetch(isa.Current(), &prefetchRun{unsafe.Pointer(unsafe.SliceData(memory)), len(memory)})
}
