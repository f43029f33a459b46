package resident

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func adviseHuge(room []byte) {
	skip := int(-uintptr(unsafe.Pointer(&room[0])) % uintptr(os.Getpagesize()))
	_ = unix.Madvise(room[skip:], unix.MADV_HUGEPAGE) // It is only advice.
}
