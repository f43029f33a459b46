package checkpoint

import (
	"os"

	"golang.org/x/sys/windows"
)

const (
	errLockHeld     = windows.ERROR_LOCK_VIOLATION
	errNoSpace      = windows.ERROR_DISK_FULL
	errReadOnlyDisk = windows.ERROR_WRITE_PROTECT
)

func tryLock(f *os.File) error {
	// Locks here bar reading too, so lock a byte far past the marker's text.
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1})
	return os.NewSyscallError("LockFileEx", err)
}

func freeSpace(dir string) (int64, error) {
	name, err := windows.UTF16PtrFromString(dir + `\`)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return int64(min(free, unlimitedSpace)), os.NewSyscallError("GetDiskFreeSpaceEx", err)
}

func allocatedBytes(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func spillParent() string { return os.TempDir() }
