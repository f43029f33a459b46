package disk

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

// syncTree makes a directory's files durable. For many files one call on the
// whole file system is quickest; for a few it would wait on unrelated writers.
func syncTree(dir *os.File) error {
	const few = 64
	seen := 0
	_ = fs.WalkDir(os.DirFS(dir.Name()), ".", func(string, fs.DirEntry, error) error {
		if seen++; seen > few {
			return fs.SkipAll
		}
		return nil
	})
	if seen > few && unix.Syncfs(int(dir.Fd())) == nil {
		return nil
	}
	return syncEach(dir.Name())
}

// WriteBehind starts sending part of a file to the disk, which shortens the sync that ends a save.
func WriteBehind(f *os.File, offset, size int64) {
	_ = unix.SyncFileRange(int(f.Fd()), offset, size, unix.SYNC_FILE_RANGE_WRITE) // only a hint
}

// birth is when a file was made, in nanoseconds, or 0 if the file system does not say.
func birth(f *os.File) int64 {
	var stat unix.Statx_t
	if unix.Statx(int(f.Fd()), "", unix.AT_EMPTY_PATH, unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec)
}

// freeRange gives back the disk under a part of a file, if the file system can.
func freeRange(f *os.File, offset, size int64) {
	_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, size) // or else it goes with the file
}
