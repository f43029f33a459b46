package nd

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

// prefetchRun is the argument of the kernel that does [PrefetchStrided].
type prefetchRun struct {
	from        uintptr
	step, lines int
}

// Prefetch asks for the whole lines of some memory.
func Prefetch(memory []byte) {
	PrefetchStrided(uintptr(unsafe.Pointer(unsafe.SliceData(memory))), Line, len(memory)/Line)
}

// PrefetchStrided asks for lines that are so many bytes apart, at any address. Portable code cannot.
func PrefetchStrided(from uintptr, step, lines int) {
	vectorPrefetch(isa.Current(), &prefetchRun{from, step, lines})
}
