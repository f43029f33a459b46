//go:build unix

package checkpoint

import (
	"math"
	"os"

	"golang.org/x/sys/unix"
)

const (
	errNoSpace      = unix.ENOSPC
	errReadOnlyDisk = unix.EROFS
)

// fileLimit is how many files the process may have open.
func fileLimit() uint64 {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxUint64
	}
	return uint64(limit.Cur) //nolint:unconvert // The type varies by system.
}

// FreeSpace is how many bytes the user may still write to the disk of dir.
func FreeSpace(dir string) (int64, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return 0, os.NewSyscallError("statfs", err)
	}
	if stat.Blocks == 0 {
		return unlimitedSpace, nil // the file system does not say
	}
	return int64(stat.Bavail) * int64(stat.Bsize), nil //nolint:unconvert // The types vary by system.
}

// allocatedBytes is the disk that a file takes. Badger's open logs are sparse.
func allocatedBytes(path string) int64 {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	return stat.Blocks * 512
}
