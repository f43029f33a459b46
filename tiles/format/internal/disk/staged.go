package disk

import (
	"errors"
	"os"
	"path/filepath"
)

// Staged is a private place for a file that the caller writes by its name, and that then replaces a path.
type Staged struct {
	folder *Draft
	name   string
}

// Stage checks that a path may be replaced, and makes a place for what will replace it.
func Stage(path string) (*Staged, error) {
	final, err := Resolve(path)
	if err != nil {
		return nil, err
	}
	if err := CheckWritable(final); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	folder := &Draft{final: final, isDir: true}
	if err := folder.start(filepath.Dir(final)); err != nil {
		return nil, err
	}
	_ = folder.Chmod(folder.mode&^os.ModePerm | 0o700) // some file systems have no modes
	return &Staged{folder, filepath.Join(folder.Name(), filepath.Base(path))}, nil
}

// Path is where to write. Its last element is that of the path that it will replace.
func (s *Staged) Path() string { return s.name }

// Secure makes what has been written durable, and gives it the permissions of what it will replace.
func (s *Staged) Secure() error {
	if info, err := os.Stat(s.name); err != nil || info.IsDir() {
		return err // a directory's own draft has synced it
	}
	if err := syncPath(s.name); err != nil {
		return err
	}
	if _, err := os.Stat(s.folder.final); err != nil {
		return nil
	}
	return Inherit(s.name, s.folder.final)
}

// Publish gives what has been secured its final name.
func (s *Staged) Publish() error {
	defer s.Discard()
	return replace(s.folder.final, func() error { return os.Rename(s.name, s.folder.final) })
}

// Discard removes all that is not published.
func (s *Staged) Discard() { s.folder.Discard() }
