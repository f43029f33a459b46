package host

import "golang.org/x/sys/unix"

// adviseHugePages is only advice: a system without huge pages is slower, not wrong.
func adviseHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
