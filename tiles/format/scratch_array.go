package format

import (
	"os"
	"runtime"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// A ScratchArray is a temporary file of one row-major array, which goes once it and its sources are unreachable.
//
// Seam: for package ndarray, which maps the file.
type ScratchArray struct {
	file   *scratchFile
	layout raw.Layout
}

type scratchFile struct{ *os.File }

// NewScratchArray makes an empty file, for the caller to fill.
//
// Seam: for package ndarray.
func NewScratchArray(dtype tiles.DType, shape []int) (*ScratchArray, error) {
	f, err := disk.Nameless("")
	if err != nil {
		return nil, err
	}
	file := &scratchFile{f}
	runtime.AddCleanup(file, func(f *os.File) { _ = f.Close() }, f)
	return &ScratchArray{file, raw.Layout{Stored: dtype, Shape: append([]int{}, shape...)}}, nil
}

// File must not be closed.
func (a *ScratchArray) File() *os.File { return a.file.File }

// Source is like [InMemory] of the elements, which must not change afterwards.
func (a *ScratchArray) Source() *Source { return scratchSource(a.file, a.layout, &holdings{}) }

// Into is a target that fills d. It needs no Commit.
//
// Seam: for package ndarray.
func Into(d *tiles.Dense) *Target {
	whole := tiles.Whole(d.Shape()...)
	return Through(d.DType(), d.Shape(), func(region tiles.Extent, data *tiles.Dense) error {
		tiles.CopyOverlap(d, whole, data, region)
		return nil
	})
}

// Through is a target that hands each region to write, on several threads at once. It needs no Commit.
//
// Seam: for package bridge.
func Through(dtype tiles.DType, shape []int, write func(region tiles.Extent, data *tiles.Dense) error) *Target {
	return &Target{name: "array", dtype: dtype, shape: shape, member: true, ending: &ending{}, write: write}
}
