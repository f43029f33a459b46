//go:build unix

package x86

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// executableCopy takes pages of its own, so that no memory is ever writable and executable at once.
func executableCopy(code []byte) uintptr {
	pages, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return 0
	}
	copy(pages, code)
	if unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC) != nil {
		_ = unix.Munmap(pages)
		return 0
	}
	return uintptr(unsafe.Pointer(&pages[0]))
}
