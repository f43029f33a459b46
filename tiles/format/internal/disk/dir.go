package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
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
	final, err := resolve(path)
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
		Sweep(d.path)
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
		if err == nil && !entry.IsDir() {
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
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
