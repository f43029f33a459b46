//go:build unix

package host

import "golang.org/x/sys/unix"

// mapMemory falls back on the heap, which reports a lack of memory in the usual way.
func mapMemory(size int) []byte {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return make([]byte, size)
	}
	adviseHugePages(memory)
	return memory
}

// unmapMemory does nothing to memory that came from the heap.
func unmapMemory(memory []byte) { _ = unix.Munmap(memory) }

func discardPages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }
