package format

import (
	"bytes"
	"io"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// Stash is a source that nothing can tell from [InMemory] of d, but that lies in a temporary file for as long as it is reachable.
//
// Seam: for package ndarray.
func Stash(d *tiles.Dense) (*Source, error) {
	file, err := disk.Stash("", io.NewSectionReader(bytes.NewReader(d.Bytes()), 0, int64(len(d.Bytes()))))
	if err != nil {
		return nil, err
	}
	return scratchSource(file, raw.Layout{Stored: d.DType(), Shape: d.Shape()}, &holdings{other: []io.Closer{file}}), nil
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
