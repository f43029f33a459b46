package zarr

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
)

// ErrNoArray reports a directory that is a group, or has no metadata.
var ErrNoArray = errors.New("not a Zarr array")

// Array is an array in a directory. It is safe for concurrent use.
type Array struct {
	*Metadata
	// Strict makes a missing chunk an error.
	Strict bool
	Labels Labels

	dir      *disk.Dir
	document string // the name of the metadata's file
	opened   fs.FileInfo
	since    time.Time
}

// Open reads the metadata of an array. The directory must stay open until the array is closed.
func Open(dir *disk.Dir) (*Array, error) {
	a := &Array{dir: dir, since: dir.Opened()}
	for _, a.document = range []string{nodeV3, arrayV2} {
		f, err := dir.Open(a.document)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if err := errors.Join(a.readMetadata(f), f.Close()); err != nil {
			return nil, fmt.Errorf("%s: %w", a.document, err)
		}
		return a, nil
	}
	return nil, ErrNoArray
}

func (a *Array) readMetadata(f *os.File) (err error) {
	if a.opened, err = f.Stat(); err != nil {
		return err
	}
	d, err := readDocument(f)
	if err != nil {
		return err
	}
	if d.NodeType == "group" {
		return ErrNoArray
	}
	attributes, err := d.attributes(a.dir.Open)
	if err != nil {
		return err
	}
	a.Labels = labelsOf(d, attributes)
	a.Metadata, err = d.metadata()
	return err
}

// checkAge refuses a chunk, or a directory of them, that has been written since the array was opened.
// A time that has yet to come is another clock's, and shows nothing.
func (a *Array) checkAge(info fs.FileInfo) error {
	if written := info.ModTime(); written.After(a.since) && written.Before(time.Now()) {
		return disk.ErrChanged
	}
	return nil
}

// checkMissing refuses a chunk that may have been removed since the array was opened.
func (a *Array) checkMissing(key string) error {
	for key != "." {
		key = path.Dir(key)
		if f, err := a.dir.Open(key); err == nil {
			defer f.Close()
			info, err := f.Stat()
			if err != nil {
				return err
			}
			return a.checkAge(info)
		}
	}
	return nil
}

func (a *Array) checkUnchanged() error {
	f, err := a.dir.Open(a.document)
	if errors.Is(err, fs.ErrNotExist) {
		return disk.ErrChanged
	}
	if err != nil {
		return err
	}
	defer f.Close()
	now, err := f.Stat()
	if err == nil && (now.Size() != a.opened.Size() || !now.ModTime().Equal(a.opened.ModTime())) {
		return disk.ErrChanged
	}
	return err
}

// Close frees the array's cached chunks.
func (a *Array) Close() error {
	decoded.forget(a)
	return nil
}

// Identify writes the name and version of each of the array's files.
func (a *Array) Identify(w io.Writer) error { return a.identify(w, ".", 0) }

func (a *Array) identify(w io.Writer, name string, depth int) error {
	f, err := a.dir.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if !info.IsDir() || depth > len(a.Shape) {
		_, err := fmt.Fprintf(w, "%q%s", name, disk.Stamp(info))
		return err
	}
	names, err := f.Readdirnames(0)
	slices.Sort(names)
	for _, child := range names {
		if err == nil {
			err = a.identify(w, path.Join(name, child), depth+1)
		}
	}
	return err
}

// IsArray reports whether a directory holds an array, even one that cannot be read.
func IsArray(dir string) bool {
	if has(dir, nodeV3) {
		d, err := documentAt(filepath.Join(dir, nodeV3))
		return err != nil || d.NodeType != "group"
	}
	return has(dir, arrayV2)
}

// IsNode reports whether a directory holds an array or a group.
func IsNode(dir string) bool { return has(dir, nodeV3) || has(dir, arrayV2) || has(dir, groupV2) }

// IsMetadata reports whether a file's name is that of an array's or a group's metadata.
func IsMetadata(name string) bool { return name == nodeV3 || name == arrayV2 || name == groupV2 }

func has(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// Keys lists the arrays below a group, in order, as slash-separated paths.
func Keys(group string) ([]string, error) { return appendKeys([]string{}, group, "") }

func appendKeys(keys []string, root, group string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(root, group))
	for _, entry := range entries {
		key := path.Join(group, entry.Name())
		switch dir := filepath.Join(root, key); {
		case err != nil, disk.IsDrafts(dir):
		case IsArray(dir):
			keys = append(keys, key)
		case entry.IsDir():
			keys, err = appendKeys(keys, root, key)
		}
	}
	return keys, err
}
