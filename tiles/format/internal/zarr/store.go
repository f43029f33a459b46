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

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
)

const maxMetadata = 64 << 20

// ErrNoArray reports a directory that is a group, or has no metadata.
var ErrNoArray = errors.New("not a Zarr array")

// Array is an array in a directory. It is safe for concurrent use.
type Array struct {
	*Metadata
	// Strict makes a missing chunk an error.
	Strict bool

	dir      *disk.Dir
	document string // the name of the metadata's file
	opened   fs.FileInfo
}

// Open reads the metadata of an array. The directory must stay open until the array is closed.
func Open(dir *disk.Dir) (*Array, error) {
	a := &Array{dir: dir}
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
	a.Metadata, err = d.metadata()
	return err
}

func readDocument(r io.Reader) (*document, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxMetadata))
	if err != nil {
		return nil, err
	}
	return parseDocument(text)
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
	if f, err := os.Open(filepath.Join(dir, nodeV3)); err == nil {
		defer f.Close()
		d, err := readDocument(f)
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
		case err != nil, disk.IsDraft(dir):
		case IsArray(dir):
			keys = append(keys, key)
		case entry.IsDir():
			keys, err = appendKeys(keys, root, key)
		}
	}
	return keys, err
}
