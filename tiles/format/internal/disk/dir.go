package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Dir is a directory held open. While it is, a [Draft] that replaces the
// directory leaves the old contents on disk.
type Dir struct {
	handle *handle
	path   string
}

// OpenDir opens a directory.
func OpenDir(path string) (*Dir, error) {
	final, err := Resolve(path)
	if err != nil {
		return nil, err
	}
	f, err := os.Open(final)
	if err != nil {
		return nil, err
	}
	return newDir(f, nil, final, final)
}

// newDir takes over a descriptor, and a root that keeps links from leading out of it, if there is one.
func newDir(f *os.File, root *os.Root, name, path string) (*Dir, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	_ = lock(f, false) // without the lock, a replaced directory is reported as changed
	return &Dir{adopt(f, info, root, name), path}, nil
}

// Open opens a file or directory by its slash-separated name within d.
func (d *Dir) Open(name string) (f *os.File, err error) {
	if root := d.handle.root; root != nil {
		return openBelow(root, name)
	}
	err = d.handle.use(func(dir *os.File, _ io.ReaderAt) error {
		f, err = openAt(dir, name)
		return err
	})
	return f, err
}

// Opened is a time after the last change to d so far, even by the clock of a file server that is ahead.
func (d *Dir) Opened() time.Time {
	if written := time.Unix(0, d.handle.opened.modified); written.After(time.Now()) {
		return written
	}
	return time.Now()
}

// Exclusively runs a short change to a directory while no other process of troupe's does, where there are locks.
func Exclusively(dir string, change func() error) error {
	const pause, patience = 5 * time.Millisecond, time.Minute
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	for start := time.Now(); errors.Is(lock(f, true), errLocked); time.Sleep(pause) {
		if time.Since(start) > patience {
			return fmt.Errorf("another process has kept %s locked for %v", dir, patience)
		}
	}
	return change()
}

// Replaced reports whether d's path now leads elsewhere.
func (d *Dir) Replaced() bool {
	now, err := os.Stat(d.path)
	return err != nil || !d.handle.opened.is(now)
}

// Close releases the directory, and removes it if it has been replaced and no one else reads it.
func (d *Dir) Close() (err error) {
	replaced := d.Replaced()
	if d.handle.close(); d.handle.root != nil {
		err = d.handle.root.Close()
	}
	if replaced {
		Sweep(filepath.Dir(d.path))
	}
	return err
}

// syncEach syncs every file below a directory, several at once so that the system can batch them.
func syncEach(root string) error {
	const atOnce = 32
	paths := make(chan string)
	failures := make([]error, atOnce)
	var group sync.WaitGroup
	for i := range atOnce {
		group.Go(func() {
			for path := range paths {
				if failures[i] == nil {
					failures[i] = syncPath(path)
				}
			}
		})
	}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths <- path
		}
		return err
	})
	close(paths)
	group.Wait()
	return errors.Join(append(failures, err)...)
}

func syncPath(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrPermission) {
		return nil // it was carried over, and not written
	}
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
