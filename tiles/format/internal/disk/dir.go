package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Dir is a directory held open. While it is, a [Draft] that replaces the
// directory leaves the old contents on disk.
type Dir struct {
	file *os.File
	path string
	// root, if set, is the same directory, and keeps links from leading out of it.
	root *os.Root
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
	_ = lock(f, false) // without the lock, a replaced directory is reported as changed
	return &Dir{file: f, path: final}, nil
}

// Open opens a file or directory by its slash-separated name within d.
func (d *Dir) Open(name string) (*os.File, error) {
	if d.root != nil {
		return openBelow(d.root, name)
	}
	return openAt(d.file, name)
}

// Opened is a time after the last change to d so far, even by the clock of a file server that is ahead.
func (d *Dir) Opened() time.Time {
	now := time.Now()
	if info, err := d.file.Stat(); err == nil && info.ModTime().After(now) {
		return info.ModTime()
	}
	return now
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
func (d *Dir) Replaced() bool { return !isAt(d.file, d.path) }

// Close releases the directory, and removes it if it has been replaced and no one else reads it.
func (d *Dir) Close() error {
	replaced := d.Replaced()
	err := d.file.Close()
	if d.root != nil {
		err = errors.Join(err, d.root.Close())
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
