package format

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// plan is how a format writes a file. Regions go to a draft, which is a header
// and each member's elements. Unless there is a conversion, the draft is the file.
type plan struct {
	header  []byte
	layouts []raw.Layout
	convert func(w io.Writer, draft *io.SectionReader) error
}

// headed plans a draft of a header and one array.
func headed(header []byte, m Member, columnMajor bool) plan {
	layout := raw.Layout{Stored: m.DType, Shape: m.Shape, Offset: int64(len(header)), ColumnMajor: columnMajor}
	return plan{header: header, layouts: []raw.Layout{layout}}
}

func (p plan) size() int64 {
	size := int64(len(p.header))
	for _, l := range p.layouts {
		size = max(size, l.End())
	}
	return size
}

// emit writes the finished file.
func (p plan) emit(w io.Writer, draft *io.SectionReader) error {
	buffered := bufio.NewWriterSize(w, bufferSize)
	var err error
	if p.convert != nil {
		err = p.convert(buffered, draft)
	} else {
		_, err = io.Copy(buffered, draft)
	}
	if err != nil {
		return err
	}
	return buffered.Flush()
}

// gzipped plans the same file, compressed after its first few bytes.
func (p plan) gzipped(plain int64) plan {
	inner := p
	p.convert = func(w io.Writer, draft *io.SectionReader) error {
		if _, err := io.CopyN(w, draft, plain); err != nil {
			return err
		}
		z := gzip.NewWriter(w)
		return errors.Join(inner.emit(z, draft), z.Close())
	}
	return p
}

// start lays out the draft of a plan.
func (out output) start(p plan) (*Archive, error) {
	path := out.name
	elsewhere := out.writer != nil || out.stream || out.url != nil
	if elsewhere {
		path = filepath.Join(disk.TempDir(), rand.Text())
	}
	draft, err := disk.NewDraft(path)
	if err != nil {
		return nil, err
	}
	if _, err = draft.Write(p.header); err == nil {
		err = draft.Truncate(p.size())
	}
	if err != nil {
		draft.Discard()
		return nil, err
	}
	a := &Archive{name: out.name, ending: &ending{discard: draft.Discard, publish: draft.Publish}}
	final := p.convert == nil && !elsewhere
	if !final {
		a.ending.publish = func() error {
			defer draft.Discard()
			written := io.NewSectionReader(draft, 0, p.size())
			if out.url != nil {
				return out.upload(p, written)
			}
			return out.deliver(func(w io.Writer) error { return p.emit(w, written) })
		}
	}
	for _, layout := range p.layouts {
		a.targets = append(a.targets, packedTarget(out.name, draft.File, layout, final, a.ending))
	}
	return a, nil
}

// deliver sends what emit writes to the output's writer or path.
func (out output) deliver(emit func(io.Writer) error) error {
	if out.writer != nil {
		return emit(out.writer)
	}
	return disk.Write(out.name, emit)
}

// packedTarget writes regions into a draft, which is final if Commit will sync it as it is.
func packedTarget(name string, draft *os.File, layout raw.Layout, final bool, e *ending) *Target {
	var w io.WriterAt = draft
	if final {
		w = behind{draft}
	}
	return &Target{
		name: name, dtype: layout.Stored, shape: layout.Shape, ending: e,
		columnMajor: layout.ColumnMajor && len(layout.Shape) > 1,
		write:       func(region tiles.Extent, data *tiles.Dense) error { return layout.Write(w, region, data) },
		draft:       describeDraft(draft.Name(), draftLayout{Packed: &layout}),
	}
}

// behind starts each large write on its way to the disk at once.
type behind struct{ file *os.File }

func (b behind) WriteAt(p []byte, offset int64) (int, error) {
	n, err := b.file.WriteAt(p, offset)
	if n >= 256<<10 {
		disk.WriteBehind(b.file, offset, int64(n))
	}
	return n, err
}
