package format

import (
	"bufio"
	"cmp"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
)

const (
	gzipMagic = "\x1f\x8b\x08"
	// eagerBytes is the largest compressed array that is decoded, and so checked, as it is opened.
	eagerBytes = 256 << 10
	bufferSize = 64 << 10
	// copied stands for a codec where plain contents are to be read once, from start to end.
	copied = "stored"
)

// contents are bytes of a file, which may be compressed.
type contents struct {
	stored *io.SectionReader
	codec  string // "", "gzip", "deflate" or "bzip2"
	// verify wraps the decoded stream in a check that the codec itself lacks.
	verify func(io.Reader) io.Reader
}

// contentsOf is all of a file. Its first bytes tell whether it is compressed, whatever its name.
func contentsOf(f *disk.File) contents {
	c := contents{stored: f.From(0)}
	switch start := string(c.start()); {
	case strings.HasPrefix(start, gzipMagic):
		c.codec = "gzip"
	case strings.HasPrefix(start, "BZh") && strings.HasSuffix(start, "1AY&"):
		c.codec = "bzip2"
	}
	return c
}

// reader decodes the contents from their start.
func (c contents) reader() (io.Reader, error) {
	stored := remote.InOrder(c.stored)
	if c.codec == "" {
		return stored, nil
	}
	buffered := bufio.NewReaderSize(stored, bufferSize)
	var r io.Reader
	switch c.codec {
	case "gzip":
		z, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("gzip: %w", raw.Truncated(err))
		}
		r = z
	case "bzip2":
		r = bzip2.NewReader(buffered)
	case copied:
		r = buffered
	default:
		r = flate.NewReader(buffered)
	}
	if c.verify != nil {
		r = c.verify(r)
	}
	return r, nil
}

// check reads all the contents, for their checksum.
func (c contents) check() error {
	r, err := c.reader()
	if c.codec == "" {
		r = c.verify(r)
	}
	buffer := raw.Borrow(int(min(c.stored.Size()+1, eagerBytes)))
	defer buffer.Return()
	for err == nil {
		_, err = r.Read(buffer.Bytes)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return raw.Truncated(err)
}

// start is the first few decoded bytes, or as many as can be had.
func (c contents) start() []byte {
	r, err := c.reader()
	if err != nil {
		return nil
	}
	start := make([]byte, 8)
	n, _ := io.ReadFull(r, start)
	return start[:n]
}

// readHeader applies a parser to the start of the contents.
func readHeader[T any](c contents, parse func(io.Reader) (T, error)) (T, error) {
	r, err := c.reader()
	if err != nil {
		var none T
		return none, err
	}
	return parse(r)
}

// packed is the array that a layout finds in the decoded contents.
func (in *input) packed(format string, c contents, layout raw.Layout) (array, error) {
	a := array{info: infoOf(format, &layout)}
	if c.codec == "" {
		a.read, a.fetch = readPacked(c.stored, layout), fetchPacked(c.stored, layout)
		return a, layout.Fits(c.stored.Size())
	}
	if err := raw.CheckShape(layout.Shape); err != nil {
		return a, err
	}
	if !c.mayHold(layout.Size()) {
		return a, c.tooShortFor(layout)
	}
	if c.codec != copied {
		a.info.Codecs = append(a.info.Codecs, c.codec)
	}
	skip := layout.Offset
	layout.Offset = 0
	err := in.decoded(&a, layout, func(w io.Writer) error { return c.extract(w, skip, layout.Size()) })
	return a, err
}

// readPacked keeps as little as it can, since files may be very many.
func readPacked(stored *io.SectionReader, layout raw.Layout) func(tiles.Extent, *tiles.Dense) error {
	file, offset, _ := stored.Outer()
	layout.Offset += offset
	return func(region tiles.Extent, into *tiles.Dense) error { return layout.Read(file, region, into) }
}

// mayHold reports whether the contents could decode to so many bytes.
func (c contents) mayHold(size int64) bool {
	switch c.codec {
	case "", copied:
		return size <= c.stored.Size()
	case "bzip2":
		return size/raw.Bzip2Ratio <= c.stored.Size()
	}
	return size/raw.DeflateRatio <= c.stored.Size()
}

func (c contents) tooShortFor(layout raw.Layout) error {
	return fmt.Errorf("truncated, or its header is wrong: %d bytes of %s cannot hold %v%s",
		c.stored.Size(), cmp.Or(c.codec, "data"), layout.Stored, raw.Tuple(layout.Shape))
}

// extract copies part of the decoded contents, and reads on to their checksum.
func (c contents) extract(w io.Writer, skip, size int64) error {
	r, err := c.reader()
	if err != nil {
		return err
	}
	var copied int64
	if _, err = io.CopyN(io.Discard, r, skip); err == nil {
		copied, err = io.CopyN(w, r, size)
	}
	if err == nil {
		// Bytes after a complete gzip stream do no harm.
		if _, err = io.Copy(io.Discard, r); errors.Is(err, gzip.ErrHeader) {
			return nil
		}
	}
	if err = raw.Truncated(err); errors.Is(err, raw.ErrTruncated) {
		return fmt.Errorf("%w: its %s stream ends after %d of the array's %d bytes", err, cmp.Or(c.codec, "raw"), copied, size)
	}
	return err
}

// decoded has an array read from what fill writes. Fill runs once: now if the array is small, or else at the first read.
func (in *input) decoded(a *array, layout raw.Layout, fill func(io.Writer) error) error {
	spool := &lazySpool{dir: in.TempDir, fill: fill}
	in.held.other = append(in.held.other, spool)
	read := func(region tiles.Extent, into *tiles.Dense) error {
		f, err := spool.get()
		if err != nil {
			return err
		}
		return layout.Read(f, region, into)
	}
	if a.read = read; layout.Size() <= eagerBytes {
		_, err := spool.get()
		return err
	}
	if in.isFar() {
		spool.fill = func(w io.Writer) error { return remote.Download(layout.Size(), func() error { return fill(w) }) }
		a.fetch = func(ctx context.Context, region tiles.Extent, into *tiles.Dense) error {
			select {
			case <-spool.filled():
				return read(region, into)
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
	}
	return nil
}

type lazySpool struct {
	dir  string
	fill func(io.Writer) error
	once sync.Once
	file *disk.File
	err  error
	// filling is closed once a fill that runs beside its readers has ended.
	filling once[chan struct{}]
}

func (s *lazySpool) filled() <-chan struct{} {
	return s.filling.get(func() chan struct{} {
		done := make(chan struct{})
		go func() {
			defer close(done)
			_, _ = s.get() // the readers meet the error
		}()
		return done
	})
}

func (s *lazySpool) get() (*disk.File, error) {
	s.once.Do(func() { s.file, s.err = disk.Spool(s.dir, s.fill) })
	return s.file, s.err
}

func (s *lazySpool) Close() error {
	if s.once.Do(func() { s.err = fs.ErrClosed }); s.file == nil {
		return nil
	}
	return s.file.Close()
}
