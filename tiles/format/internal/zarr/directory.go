package zarr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
)

// Directory is a [Folder] on disk.
type Directory string

func (d Directory) String() string           { return string(d) }
func (d Directory) Name() string             { return filepath.Base(string(d)) }
func (d Directory) Child(name string) Folder { return Directory(d.path(name)) }
func (d Directory) path(name string) string  { return filepath.Join(string(d), name) }

func (d Directory) Parent() Folder {
	if parent := Directory(filepath.Dir(string(d))); parent != d {
		return parent
	}
	return nil
}

func (d Directory) Read(name string) ([]byte, error) {
	text, err := readSmall(os.Open(d.path(name)))
	if errors.Is(err, syscall.ENOTDIR) {
		err = fs.ErrNotExist
	}
	return text, err
}

func (d Directory) describe() (*Array, error) { return reader(d.Read).describe() }

func (d Directory) folders(most int) (names []string, _ error) {
	f, err := os.Open(string(d))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	entries, err := f.ReadDir(most)
	for _, entry := range entries {
		if (entry.IsDir() || entry.Type()&fs.ModeSymlink != 0) && !disk.IsDrafts(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return names, err
}

// isLink is true of a folder that a walk must not enter, since it may lead in a circle.
func isLink(f Folder) bool {
	d, onDisk := f.(Directory)
	if !onDisk {
		return false
	}
	_, err := os.Readlink(string(d))
	return err == nil
}

func (d Directory) isVacant() (bool, error) {
	f, err := os.Open(string(d))
	if err != nil {
		return errors.Is(err, fs.ErrNotExist), nil
	}
	defer f.Close()
	info, err := f.Stat()
	names, _ := f.Readdirnames(8)
	return err == nil && info.IsDir() && !slices.ContainsFunc(names, func(name string) bool { return !disk.IsDrafts(name) }), nil
}

func (d Directory) checkWritable(name string) error { return disk.CheckWritable(d.path(name)) }

// update relies on the caller's lock.
func (d Directory) update(name string, change func(object) object) error {
	old, err := reader(d.Read).object(name)
	if err != nil {
		return err
	}
	changed := change(old)
	if changed == nil {
		return nil
	}
	text, err := encodeObject(changed)
	if err == nil {
		err = os.MkdirAll(string(d), 0o777)
	}
	if err == nil {
		err = disk.WriteFile(d.path(name), text)
	}
	return err
}

// directoryFiles are the chunks in an open directory.
type directoryFiles struct {
	dir    *disk.Dir
	opened fs.FileInfo // of the metadata
	since  time.Time
}

// Open reads the metadata of an array. The directory must stay open until the array is closed.
func Open(dir *disk.Dir) (*Array, error) {
	files := &directoryFiles{dir: dir, since: dir.Opened()}
	a, err := reader(func(name string) ([]byte, error) {
		f, err := dir.Open(name)
		if err == nil && IsMetadata(name) {
			if files.opened, err = f.Stat(); err != nil {
				_ = f.Close() // it was not even read
			}
		}
		return readSmall(f, err)
	}).describe()
	if err != nil {
		return nil, err
	}
	a.files = files
	return a, nil
}

func (d *directoryFiles) read(_ context.Context, a *Array, whole part) error {
	err := a.eachFile(whole, func(key string, piece part) error { return d.readFile(a, key, piece) })
	// Chunks that another program has deleted would otherwise pass for fill values.
	return cmp.Or(d.checkUnchanged(a.document), err)
}

func (d *directoryFiles) readFile(a *Array, key string, piece part) error {
	f, err := d.dir.Open(key)
	if errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(d.checkMissing(key), a.readMissing(piece))
	}
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if err := d.checkAge(info); err != nil {
		return err
	}
	return a.readChunk(a.chunks, io.NewSectionReader(f, 0, info.Size()), place{array: a, key: key}, piece)
}

// checkAge refuses a chunk, or a directory of them, that has been written since the array was opened.
// A time that has yet to come is another clock's, and shows nothing.
func (d *directoryFiles) checkAge(info fs.FileInfo) error {
	if written := info.ModTime(); written.After(d.since) && written.Before(time.Now()) {
		return disk.ErrChanged
	}
	return nil
}

// checkMissing refuses a chunk that may have been removed since the array was opened.
func (d *directoryFiles) checkMissing(key string) error {
	for key != "." {
		key = path.Dir(key)
		if f, err := d.dir.Open(key); err == nil {
			defer f.Close()
			info, err := f.Stat()
			if err != nil {
				return err
			}
			return d.checkAge(info)
		}
	}
	return nil
}

func (d *directoryFiles) checkUnchanged(document string) error {
	f, err := d.dir.Open(document)
	if errors.Is(err, fs.ErrNotExist) {
		return disk.ErrChanged
	}
	if err != nil {
		return err
	}
	defer f.Close()
	now, err := f.Stat()
	if err == nil && (now.Size() != d.opened.Size() || !now.ModTime().Equal(d.opened.ModTime())) {
		return disk.ErrChanged
	}
	return err
}

func (d *directoryFiles) identify(w io.Writer, a *Array) error {
	return d.identifyBelow(w, ".", len(a.Shape))
}

func (d *directoryFiles) identifyBelow(w io.Writer, name string, levels int) error {
	f, err := d.dir.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if !info.IsDir() || levels < 0 {
		_, err := fmt.Fprintf(w, "%q%s", name, disk.Stamp(info))
		return err
	}
	names, err := f.Readdirnames(0)
	slices.Sort(names)
	for _, child := range names {
		if err == nil {
			err = d.identifyBelow(w, path.Join(name, child), levels-1)
		}
	}
	return err
}
