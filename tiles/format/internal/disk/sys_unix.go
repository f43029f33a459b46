//go:build linux || darwin

package disk

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// A node tells a file from all others that exist with it.
type node struct{ device, inode uint64 }

func nodeOf(info fs.FileInfo) node {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return node{uint64(stat.Dev), stat.Ino} //nolint:unconvert // it has 32 bits on macOS
	}
	return node{}
}

func (n node) is(info fs.FileInfo) bool { return n == nodeOf(info) }

func (n node) lineage() uint64 { return n.inode }

// lock takes an advisory lock that lasts until f is closed. It never waits.
func lock(f *os.File, exclusive bool) error {
	how := unix.LOCK_SH
	if exclusive {
		how = unix.LOCK_EX
	}
	err := unix.Flock(int(f.Fd()), how|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return errLocked
	}
	return err
}

// closeAfter renames or removes f first, so that its lock protects it until then.
func closeAfter(f *os.File, move func() error) error {
	return errors.Join(move(), f.Close())
}

func openAt(dir *os.File, name string) (*os.File, error) {
	defer runtime.KeepAlive(dir)
	for {
		// Without O_NONBLOCK, a pipe in place of a chunk would hang.
		fd, err := unix.Openat(int(dir.Fd()), name, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
		if err == nil {
			return os.NewFile(uintptr(fd), name), nil
		}
		if !errors.Is(err, unix.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: name, Err: err}
		}
	}
}

func descriptorLimit() int {
	limit := unix.Rlimit{Cur: 256}
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // the least of any system will do
	return int(min(limit.Cur, 16<<10))
}

// TempDir is where large temporary files go. It avoids /tmp if it can, since that is often held in memory.
func TempDir() string {
	const onDisk = "/var/tmp"
	if os.Getenv("TMPDIR") == "" && unix.Access(onDisk, unix.W_OK|unix.X_OK) == nil {
		return onDisk
	}
	return os.TempDir()
}

func createNameless(dir string) (*os.File, error) {
	f, err := os.CreateTemp(dir, "troupe-spool-")
	if err == nil {
		_ = os.Remove(f.Name()) // or else it stays, and is private
	}
	return f, err
}
