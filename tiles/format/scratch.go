package format

import (
	"io"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// Stash is a source that nothing can tell from [InMemory] of d, but that lies in a temporary file for as long as it is reachable.
//
// Seam: for package ndarray.
func Stash(d *tiles.Dense) (*Source, error) {
	file, err := StashBytes(d.Bytes())
	if err != nil {
		return nil, err
	}
	return scratchSource(file, raw.Layout{Stored: d.DType(), Shape: d.Shape()}, &holdings{other: []io.Closer{file}}), nil
}

// Stashed is some bytes in a temporary file, until it is closed.
//
// Seam: for package host.
type Stashed interface {
	io.ReaderAt
	io.Closer
}

// StashBytes copies data to the temporary files that the whole process shares.
//
// Seam: for package host, which spills tiles.
func StashBytes(data []byte) (Stashed, error) {
	file, err := disk.StashBytes("", data)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func scratchSource(file io.ReaderAt, layout raw.Layout, held *holdings) *Source {
	return newSource(array{
		info: Info{Format: memoryFormat, DType: layout.Stored, Shape: layout.Shape},
		read: func(region tiles.Extent, into *tiles.Dense) error { return layout.Read(file, region, into) },
		identify: func(w io.Writer) error {
			_, err := io.Copy(w, io.NewSectionReader(file, 0, layout.Size()))
			return err
		},
	}, "array", held)
}
