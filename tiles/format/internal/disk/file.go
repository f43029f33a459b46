// Package disk is the file system as array formats need it.
//
// A [File] or [Dir] keeps reading what it opened after its path has been
// replaced, and can tell when it was changed in place. A [Draft] is an output
// that appears complete or not at all.
//
// Advisory locks tell live drafts and directories from the leftovers of a
// killed run. Where there are none, as on Windows, and for another machine's
// drafts, leftovers stay for a day.
package disk

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/zeebo/blake3"
)

// ErrChanged reports that a file was modified while it was open.
var ErrChanged = errors.New("the file changed while it was being read; load it again")

// smallFile is the most that Spool keeps in memory.
const smallFile = 256 << 10

// File is read-only bytes, safe for concurrent use.
type File struct {
	*io.SectionReader
	file   *os.File    // nil if the bytes are in memory
	opened fs.FileInfo // nil if the bytes are private
	remove bool        // the system would not unlink the file while it was open
	shares atomic.Int32
}

// Open opens a file. A pipe or device is read to its end, into tempDir.
func Open(path, tempDir string) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	if info.Mode().IsRegular() {
		return &File{SectionReader: io.NewSectionReader(f, 0, info.Size()), file: f, opened: info}, nil
	}
	defer f.Close()
	return SpoolFrom(tempDir, f)
}

// SpoolFrom is [Spool] of all that r holds.
func SpoolFrom(dir string, r io.Reader) (*File, error) {
	return Spool(dir, func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// Spool keeps what fill writes: in memory if it is little, and otherwise in a
// nameless file in dir, or in the system's temporary directory if dir is empty.
func Spool(dir string, fill func(io.Writer) error) (*File, error) {
	s := &spooler{dir: dir, kept: &File{}}
	err := fill(s)
	if err == nil && s.out != nil {
		err = s.out.Flush()
	}
	if err != nil {
		_ = s.kept.Close() // the first error is the one to report
		return nil, err
	}
	var contents io.ReaderAt = s.kept.file
	if s.out == nil {
		contents = bytes.NewReader(s.small)
	}
	s.kept.SectionReader = io.NewSectionReader(contents, 0, s.size)
	return s.kept, nil
}

type spooler struct {
	dir   string
	small []byte
	out   *bufio.Writer
	size  int64
	kept  *File
}

func (s *spooler) Write(p []byte) (int, error) {
	s.size += int64(len(p))
	if s.size <= smallFile {
		s.small = append(s.small, p...)
		return len(p), nil
	}
	if s.out == nil {
		f, err := os.CreateTemp(s.dir, "troupe-spool-")
		if err != nil {
			return 0, fmt.Errorf("%w; point TMPDIR at a directory with room", err)
		}
		s.kept = &File{file: f, remove: os.Remove(f.Name()) != nil}
		s.out = bufio.NewWriterSize(f, smallFile)
		_, _ = s.out.Write(s.small) // it fits the buffer
		s.small = nil
	}
	return s.out.Write(p)
}

// From reads the file from an offset to its end, independently of other readers.
func (f *File) From(offset int64) *io.SectionReader {
	return io.NewSectionReader(f, offset, max(f.Size()-offset, 0))
}

// Check returns [ErrChanged] if the file has been written since it was opened.
func (f *File) Check() error {
	if f.opened == nil {
		return nil
	}
	now, err := f.file.Stat()
	if err != nil {
		return err
	}
	// The change time is no guide: it also moves when another file takes this one's name.
	if now.Size() != f.opened.Size() || !now.ModTime().Equal(f.opened.ModTime()) {
		return ErrChanged
	}
	return nil
}

// Version is a few bytes that differ for every version of the file.
func (f *File) Version() ([]byte, error) {
	if f.opened != nil {
		return Stamp(f.opened), nil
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
	if f.shares.Add(-1) >= 0 || f.file == nil {
		return nil
	}
	err := f.file.Close()
	if f.remove {
		err = errors.Join(err, os.Remove(f.file.Name()))
	}
	return err
}

// Stamp is what the file system knows about one version of a file. It leaves out the
// change time, which a new link moves: a resumed run must know the input that it has kept so.
func Stamp(info fs.FileInfo) []byte {
	var stamp []byte
	for _, field := range [...]int64{info.Size(), info.ModTime().UnixNano(), int64(lineage(info))} {
		stamp = binary.LittleEndian.AppendUint64(stamp, uint64(field))
	}
	return stamp
}
