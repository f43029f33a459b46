package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

func exchange(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }

func syncTree(dir *os.File) error { return syncEach(dir.Name()) }

// WriteBehind does nothing on this system.
func WriteBehind(*os.File, int64, int64) {}

// birth is when a file was made, in nanoseconds.
func birth(f *os.File) int64 {
	var stat unix.Stat_t
	_ = unix.Fstat(int(f.Fd()), &stat) // 0 will do
	return stat.Btim.Nano()
}

func freeRange(*os.File, int64, int64) {}
