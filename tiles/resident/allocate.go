package resident

import (
	"strings"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// hugeBytes is the size from which an array is worth the system's large pages, which spare a walk down its columns most misses.
const hugeBytes = 4 << 20

// Allocate is memory on the Go heap that begins a cache line, with anything in it.
func Allocate(n int) []byte {
	// A builder is Go's one way to memory that it does not clear first. No string outlives this.
	var b strings.Builder
	b.Grow(n + nd.Line)
	b.WriteByte(0)
	room := nd.AlignedIn(unsafe.Slice(unsafe.StringData(b.String()), n+nd.Line), n)
	if n >= hugeBytes {
		adviseHuge(room)
	}
	return room
}
