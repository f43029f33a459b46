package format

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/space"
)

// companion opens the other file of a volume whose header and voxels are apart:
// the first of the paths that exists. They may be relative to the input's folder.
func (in *input) companion(role string, paths ...string) (*disk.File, error) {
	if in.path == "" {
		return nil, fmt.Errorf("its %s in another file, which a stream cannot reach; open it by its path", role)
	}
	if in.url != nil {
		f, err := in.objectBeside(paths)
		if err != nil {
			return nil, fmt.Errorf("its %s in %s: %v", role, printable(paths[0]), err)
		}
		return f, nil
	}
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(in.path), path)
		}
		paths[i] = path
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return in.hold(path)
		}
	}
	return nil, fmt.Errorf("its %s in %s, but there is no such file", role, printable(paths[0]))
}

// planVolume plans a header and column-major voxels. Neither NIfTI nor NRRD has
// bool, float16 or scalars, which become uint8, float32 and an axis of length 1.
func planVolume(out output, writeHeader func(*volume) ([]byte, error)) (plan, error) {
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
	v := &volume{dtype: dtype, shape: shape, frame: frame.Fit(len(shape)).Restacked(), planes: 1}
	header, err := writeHeader(v)
	p := headed(header, m, true)
	if m.DType == tiles.Float16 || v.planes > 1 {
		p.convert = func(w io.Writer, draft *io.SectionReader) error {
			return copyVoxels(w, draft, p.layouts[0], dtype, v.planes)
		}
	}
	return p, err
}

// volume is an array as a file will have it.
type volume struct {
	dtype tiles.DType
	shape []int
	frame *space.Frame
	// planes, above 1, is the length of the array's first axis, which is the file's last.
	planes int
}

// rearrange gives the file the array's axes in an order, where -1 adds one of length 1.
func (v *volume) rearrange(order []int) {
	shape, moves := slices.Repeat([]int{1}, len(order)), slices.Repeat([]space.Move{{To: -1}}, len(v.shape))
	for to, from := range order {
		if from >= 0 {
			shape[to], moves[from] = v.shape[from], space.Move{To: to, Step: 1}
		}
	}
	v.shape, v.frame = shape, v.frame.Moved(len(order), moves)
}

// copyVoxels copies the rest of a draft with its voxels in another dtype, and dealt into planes.
func copyVoxels(w io.Writer, draft *io.SectionReader, voxels raw.Layout, dtype tiles.DType, planes int) error {
	at, _ := draft.Seek(0, io.SeekCurrent) // it cannot fail
	if _, err := io.CopyN(w, draft, voxels.Offset-at); err != nil {
		return err
	}
	const batch = 16 << 10
	count := int(voxels.Size()) / voxels.Stored.Size() / planes
	voxels.Shape = []int{planes, count}
	for plane := range planes {
		for first := 0; first < count; first += batch {
			region := tiles.Extent{Lo: []int{plane, first}, Hi: []int{plane + 1, min(first+batch, count)}}
			part := tiles.NewDense(voxels.Stored, region.Shape()...)
			if err := voxels.Read(draft, region, part); err != nil {
				return err
			}
			if narrow := part; narrow.DType() == tiles.Float16 {
				part = tiles.NewDense(dtype, narrow.Size())
				for i := range narrow.Size() {
					part.SetFloat64(i, narrow.Float64(i))
				}
			}
			if _, err := w.Write(part.Bytes()); err != nil {
				return err
			}
		}
	}
	return nil
}

func geometryOf(frame *space.Frame) *Geometry {
	if frame == nil {
		return nil
	}
	return &Geometry{frame}
}
