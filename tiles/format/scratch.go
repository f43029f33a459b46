package format

import (
	"os"
	"runtime"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// Scratch moves arrays out of memory, into temporary files that go when no source reads them any more.
// The zero Scratch is ready for use, by one goroutine at a time.
//
// Seam: for package ndarray.
type Scratch struct {
	file *scratchFile
	end  int64
}

// Arrays share a file until it has scratchBytes, so that many take few descriptors.
const scratchBytes = 256 << 20

type scratchFile struct{ *os.File }

func newScratchFile() (*scratchFile, error) {
	f, err := disk.Nameless("")
	if err != nil {
		return nil, err
	}
	file := &scratchFile{f}
	runtime.AddCleanup(file, func(f *os.File) { _ = f.Close() }, f)
	return file, nil
}

// Put is a source that nothing can tell from [InMemory] of d, but that does not hold on to d.
func (s *Scratch) Put(d *tiles.Dense) (_ *Source, err error) {
	if s.file == nil || s.end >= scratchBytes {
		if s.file, err = newScratchFile(); err != nil {
			return nil, err
		}
		s.end = 0
	}
	file, layout := s.file, raw.Layout{Stored: d.DType(), Shape: d.Shape(), Offset: s.end}
	if _, err := file.WriteAt(d.Bytes(), s.end); err != nil {
		return nil, err
	}
	s.end = layout.End()
	return scratchSource(file, layout), nil
}
