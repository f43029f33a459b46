package claim

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

const errLockHeld = windows.ERROR_LOCK_VIOLATION

func tryLock(f *os.File) error {
	// Locks here bar reading too, so lock a byte far past the file's text.
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1})
	return os.NewSyscallError("LockFileEx", err)
}

// removeLocked closes first, since an open file cannot be removed here.
func removeLocked(f *os.File) error {
	err := f.Close()
	_ = os.Remove(f.Name()) // it fails if another process has taken the file
	return err
}

// isMine is true of all, since each user has a temporary directory here.
func isMine(fs.FileInfo) bool { return true }
