package tiles

import "github.com/troupe-array/troupe/tiles/internal/nd"

// Prefetch asks for memory to be brought into this core's cache. It reads nothing, so the memory may have been freed.
//
// Seam: for package actors.
func Prefetch(memory []byte) { nd.Prefetch(memory) }
