package remote

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
)

const (
	// headBytes come with the request that opens a file, and hold most headers.
	headBytes = 16 << 10
	// A file that is read in order is fetched in windows that grow to widestWindow.
	widestWindow = 2 * partBytes
)

// File is an object for readers that were written for a disk: small reads share a request, and reads in order fetch ahead.
type File struct {
	Object
	// life ends when the file is closed, or when opening it is cancelled.
	life context.Context
	end  context.CancelCauseFunc
	head []byte
	// limit is where fetching ahead stops.
	limit int64

	mutex    sync.Mutex
	window   []byte
	windowAt int64
}

// Open opens an object as a file. One whose server gives no ranges or no version is copied into tempDir.
func (l Location) Open(ctx context.Context, tempDir string) (opened *disk.File, err error) {
	f := &File{Object: Object{At: l}}
	whole := false
	err = l.get(ctx, func() Range { return Range{Length: headBytes} }, func(reply *Reply) error {
		f.Info, whole = reply.Info, reply.Whole || reply.Size < 0 || reply.Version() == ""
		if whole {
			return nil
		}
		f.head = make([]byte, min(headBytes, f.Size))
		_, err := reply.fill(f.head, 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	if whole {
		err = l.get(ctx, func() Range { return Range{} }, func(reply *Reply) (err error) {
			opened, err = disk.SpoolFrom(tempDir, reply.Body)
			return err
		})
		return opened, err
	}
	f.limit = f.Size
	f.life, f.end = context.WithCancelCause(context.Background())
	version := fmt.Appendf(nil, "%q %q %q %d", l, l.secret, f.Version(), f.Size) // only its hash is kept
	return disk.Elsewhere(io.NewSectionReader(f, 0, f.Size), version, func() { f.end(fs.ErrClosed) }), nil
}

// Behind finds the file that a reader is a section of, if there is one, and where the section starts.
func Behind(r io.ReaderAt) (f *File, offset int64) {
	for {
		section, ok := r.(interface {
			Outer() (io.ReaderAt, int64, int64)
		})
		if !ok {
			f, _ = r.(*File)
			return f, offset
		}
		var start int64
		r, start, _ = section.Outer()
		offset += start
	}
}

// InOrder reads a section from its start. One of a [File] has a window of its own, which other readers do not disturb.
func InOrder(section *io.SectionReader) *io.SectionReader {
	f, offset := Behind(section)
	if f == nil {
		return io.NewSectionReader(section, 0, section.Size())
	}
	return io.NewSectionReader(&File{Object: f.Object, life: f.life, head: f.head, limit: min(offset+section.Size(), f.Size)}, offset, section.Size())
}

var downloads = semaphore.NewWeighted(4 * widestWindow)

// Download runs a read in order of about so many bytes, once the windows of the process's others leave room.
func Download(size int64, read func() error) error {
	window := min(size, widestWindow)
	_ = downloads.Acquire(context.Background(), window) // only a context can fail it
	defer downloads.Release(window)
	return read()
}

// Heed has the file's reads fail for good if a context ends before stop is called.
func (f *File) Heed(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { f.end(context.Cause(ctx)) })
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) && err == nil {
		var have []byte
		have, err = f.from(offset+int64(n), len(p)-n)
		n += copy(p[n:], have)
	}
	return n, err
}

// from gives some bytes from an offset on.
func (f *File) from(offset int64, wanted int) ([]byte, error) {
	if offset >= f.limit {
		return nil, io.EOF
	}
	if offset < int64(len(f.head)) {
		return f.head[offset:], nil
	}
	f.mutex.Lock()
	window, at := f.window, f.windowAt
	f.mutex.Unlock()
	if end := at + int64(len(window)); offset < at || offset >= end {
		size := max(wanted, headBytes)
		if offset == end {
			size = max(size, 4*len(window))
		}
		window, at = make([]byte, min(int64(size), widestWindow, f.limit-offset)), offset
		if err := f.Object.ReadAt(f.life, window, at); err != nil {
			return nil, cmp.Or(context.Cause(f.life), err)
		}
		f.mutex.Lock()
		f.window, f.windowAt = window, at
		f.mutex.Unlock()
	}
	return window[offset-at:], nil
}

// Rest frees what was fetched ahead.
func (f *File) Rest() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.window = nil
}
