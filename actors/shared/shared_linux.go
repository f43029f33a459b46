package shared

import (
	"os"

	"golang.org/x/sys/unix"
)

func mapFile(file *os.File, offset int64, size int) []byte {
	memory, _ := unix.Mmap(int(file.Fd()), offset, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED) // nil after an error
	return memory
}

func unmap(memory []byte) { _ = unix.Munmap(memory) }

// Discard gives whole pages back to the system.
func Discard(pages []byte) { _ = unix.Madvise(pages, unix.MADV_REMOVE) }
