//go:build unix

package checkpoint

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	errLockHeld     = unix.EWOULDBLOCK
	errNoSpace      = unix.ENOSPC
	errReadOnlyDisk = unix.EROFS
)

func tryLock(f *os.File) error {
	return os.NewSyscallError("flock", unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB))
}

func freeSpace(dir string) (int64, error) {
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

// spillParent avoids /tmp if it can, since that is often held in memory.
func spillParent() string {
	const onDisk = "/var/tmp"
	if os.Getenv("TMPDIR") == "" && unix.Access(onDisk, unix.W_OK|unix.X_OK) == nil {
		return onDisk
	}
	return os.TempDir()
}
