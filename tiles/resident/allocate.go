package resident

import "github.com/troupe-array/troupe/tiles/internal/nd"

// hugeBytes is the size from which an array is worth the system's large pages, which spare a walk down its columns most misses.
const hugeBytes = 4 << 20

// Allocate is zeroed memory on the Go heap that begins a cache line.
func Allocate(n int) []byte {
	room := nd.Aligned(n)
	if n >= hugeBytes {
		adviseHuge(room)
	}
	return room
}
