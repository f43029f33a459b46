// Package disk is the file system as array formats need it.
//
// A [File] or [Dir] keeps reading what it opened after its path has been
// replaced, and can tell when it was changed in place. A [Draft] is an output
// that appears complete or not at all. Any number of files may be open, since
// their descriptors come from a bounded pool.
//
// Advisory locks tell live drafts and directories from the leftovers of a
// killed run. Where there are none, as on Windows, and for another machine's
// drafts, leftovers stay for a day.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/zeebo/blake3"
)

// ErrChanged reports that a file was modified while it was open.
var ErrChanged = errors.New("the file changed while it was being read; load it again")

// File is read-only bytes, safe for concurrent use.
type File struct {
	*io.SectionReader
	named   *handle // nil if the bytes are private
	version []byte  // set if they are on another machine
	release func()
	shares  atomic.Int32
}

// Open opens a file. A pipe or device is read to its end, into tempDir.
func Open(path, tempDir string) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil {
		path, err = Resolve(path)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	if info.Mode().IsRegular() {
		return pooled(f, info, nil, path), nil
	}
	defer f.Close()
	return SpoolFrom(tempDir, f)
}

func pooled(f *os.File, info fs.FileInfo, root *os.Root, path string) *File {
	h := adopt(f, info, root, path)
	file := &File{SectionReader: io.NewSectionReader(h, 0, info.Size()), release: h.close}
	if path != "" {
		file.named = h
	}
	return file
}

// Elsewhere is a file on another machine, whose reads fail once it is no longer of that version.
func Elsewhere(contents *io.SectionReader, version []byte, release func()) *File {
	return &File{SectionReader: contents, version: version, release: release}
}

// ReadAt implements [io.ReaderAt].
func (h *handle) ReadAt(p []byte, offset int64) (n int, err error) {
	err = h.use(func(f *os.File, copied io.ReaderAt) error {
		if f != nil {
			copied = f
		}
		n, err = copied.ReadAt(p, offset)
		return err
	})
	return n, err
}

// From reads the file from an offset to its end, independently of other readers.
func (f *File) From(offset int64) *io.SectionReader {
	return io.NewSectionReader(f, offset, max(f.Size()-offset, 0))
}

// Path is where [Open] found the file, free of links. It is empty for a file that has no name.
func (f *File) Path() string {
	if f.named == nil {
		return ""
	}
	return f.named.path
}

// Check returns [ErrChanged] if the file has been written since it was opened.
func (f *File) Check() error {
	if f.named == nil {
		return nil
	}
	return f.named.check()
}

// Version is a few bytes that differ for every version of the file.
func (f *File) Version() ([]byte, error) {
	if f.named != nil {
		return f.named.opened.stamp(), nil
	}
	if f.version != nil {
		return f.version, nil
	}
	hash := blake3.New()
	_, err := io.Copy(hash, f.From(0))
	return hash.Sum(nil), err
}

// Share returns f, which now needs one more Close.
func (f *File) Share() *File {
	f.shares.Add(1)
	return f
}

// Close releases the file.
func (f *File) Close() error {
	if f.shares.Add(-1) == -1 {
		f.release()
	}
	return nil
}
