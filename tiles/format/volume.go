package format

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/space"
)

// companion opens the other file of a volume whose header and voxels are apart: the first of the paths that exists.
func (in *input) companion(role string, paths ...string) (*disk.File, error) {
	if in.path == "" {
		return nil, fmt.Errorf("its %s in another file, which a stream cannot reach; open it by its path", role)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return in.hold(path)
		}
	}
	return nil, fmt.Errorf("its %s in %s, but there is no such file", role, printable(paths[0]))
}

// planVolume plans a header and column-major voxels. Neither NIfTI nor NRRD has
// bool, float16 or scalars, which become uint8, float32 and an axis of length 1.
func planVolume(out output, writeHeader func(tiles.DType, []int, *space.Frame) ([]byte, error)) (plan, error) {
	m := out.members[0]
	dtype, shape := m.DType, m.Shape
	switch dtype {
	case tiles.Bool:
		dtype = tiles.Uint8
	case tiles.Float16:
		dtype = tiles.Float32
	}
	if len(shape) == 0 {
		shape = []int{1}
	}
	var frame *space.Frame
	if out.Geometry != nil {
		frame = out.Geometry.frame
	}
	header, err := writeHeader(dtype, shape, frame.Fit(len(shape)))
	p := headed(header, m, true)
	if m.DType == tiles.Float16 {
		p.convert = func(w io.Writer, draft *io.SectionReader) error { return widenHalves(w, draft, int64(len(header))) }
	}
	return p, err
}

// widenHalves copies the rest of a draft, in which float16s start at an offset, with float32s in their place.
func widenHalves(w io.Writer, draft *io.SectionReader, offset int64) error {
	at, _ := draft.Seek(0, io.SeekCurrent) // it cannot fail
	if _, err := io.CopyN(w, draft, offset-at); err != nil {
		return err
	}
	narrow, wide := tiles.NewDense(tiles.Float16, bufferSize/4), tiles.NewDense(tiles.Float32, bufferSize/4)
	for {
		n, err := draft.Read(narrow.Bytes())
		for i := range n / 2 {
			wide.SetFloat64(i, narrow.Float64(i))
		}
		if _, failed := w.Write(wide.Bytes()[:2*n]); failed != nil || errors.Is(err, io.EOF) {
			return failed
		}
		if err != nil {
			return err
		}
	}
}

func geometryOf(frame *space.Frame) *Geometry {
	if frame == nil {
		return nil
	}
	return &Geometry{frame}
}
