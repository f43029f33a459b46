package disk

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"sync/atomic"
)

// smallFile is the most that Spool keeps in memory of one file, and smallFiles of all.
const smallFile, smallFiles = 256 << 10, 16 << 20

var inMemory atomic.Int64

// Nameless is a private file in dir, or else in [TempDir], which goes when it is closed.
func Nameless(dir string) (*os.File, error) {
	f, err := createNameless(cmp.Or(dir, TempDir()))
	if err != nil {
		return nil, withoutRoom(err)
	}
	return f, nil
}

func withoutRoom(err error) error {
	return fmt.Errorf("%w; point TMPDIR at a directory with room", err)
}

// SpoolFrom is [Spool] of all that r holds.
func SpoolFrom(dir string, r io.Reader) (*File, error) {
	return Spool(dir, func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// Spool keeps what fill writes: in memory if it is little, and otherwise in a nameless file in dir, or in [TempDir] if dir is empty.
func Spool(dir string, fill func(io.Writer) error) (*File, error) {
	s := &spooler{dir: dir}
	err := fill(s)
	if s.file != nil {
		return s.finish(err)
	}
	if err != nil {
		return nil, err
	}
	size := int64(len(s.small))
	if inMemory.Add(size) <= smallFiles {
		contents := io.NewSectionReader(bytes.NewReader(s.small), 0, size)
		return &File{SectionReader: contents, release: func() { inMemory.Add(-size) }}, nil
	}
	inMemory.Add(-size)
	return StashBytes(dir, s.small)
}

type spooler struct {
	dir   string
	small []byte
	file  *os.File
	out   *bufio.Writer
}

func (s *spooler) Write(p []byte) (n int, err error) {
	if s.file == nil && len(s.small)+len(p) <= smallFile {
		s.small = append(s.small, p...)
		return len(p), nil
	}
	if s.file == nil {
		if s.file, err = Nameless(s.dir); err != nil {
			return 0, err
		}
		s.out = bufio.NewWriterSize(s.file, smallFile)
		_, _ = s.out.Write(s.small) // it fits the buffer
		s.small = nil
	}
	if n, err = s.out.Write(p); err != nil {
		err = withoutRoom(err)
	}
	return n, err
}

func (s *spooler) finish(err error) (*File, error) {
	err = cmp.Or(err, s.out.Flush())
	info, failed := s.file.Stat()
	if err = cmp.Or(err, failed); err != nil {
		_ = s.file.Close() // the first error is the one to report
		return nil, err
	}
	return pooled(s.file, info, nil, ""), nil
}
