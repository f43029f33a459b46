package disk

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// Find returns a path's name within a root, unless the path or a link on it leads outside.
func Find(root *os.Root, path string) (name string, err error) {
	if name, err = filepath.Rel(root.Name(), path); err == nil {
		_, err = root.Stat(name)
	}
	return name, err
}

// openBelow does not wait if it meets a pipe.
func openBelow(root *os.Root, name string) (*os.File, error) {
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// OpenIn is [Open] for a regular file under a root.
func OpenIn(root *os.Root, path string) (*File, error) {
	name, err := Find(root, path)
	if err != nil {
		return nil, err
	}
	f, err := openBelow(root, name)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return pooled(f, info, root, name), nil
}

// OpenDirIn is [OpenDir] for a directory under a root. No link leads out of the directory.
func OpenDirIn(root *os.Root, path string) (*Dir, error) {
	name, err := Find(root, path)
	if err != nil {
		return nil, err
	}
	if root, err = root.OpenRoot(name); err != nil {
		return nil, err
	}
	f, err := root.Open(".")
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return newDir(f, root, ".", path)
}
