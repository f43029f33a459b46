package nrrd

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/space"
)

// WriteHeader is what precedes the voxels of a little-endian volume.
func WriteHeader(dtype tiles.DType, shape []int, f *space.Frame, encoding string) ([]byte, error) {
	if len(shape) > maxRank || slices.Contains(shape, 0) {
		return nil, fmt.Errorf("NRRD holds up to %d axes, none of them empty, and the shape is %s; save it as .npy",
			maxRank, raw.Tuple(shape))
	}
	w := writer{text: []byte(Magic + "04\n"), rank: len(shape)}
	w.field("type", typeNames[dtype][0])
	w.field("dimension", strconv.Itoa(len(shape)))
	w.perAxis("sizes", func(axis int) string { return strconv.Itoa(shape[axis]) })
	if f.Oriented {
		w.orientation(f)
	}
	w.spacings(f)
	if f.Kinds != nil {
		w.field("kinds", strings.Join(f.Kinds, " "))
	} else if f.Oriented {
		w.perAxis("kinds", func(axis int) string {
			if slices.Contains(f.Axes[:], axis) {
				return "domain"
			}
			return "list"
		})
	}
	w.field("endian", "little")
	w.field("encoding", encoding)
	return append(w.text, '\n'), nil
}

type writer struct {
	text []byte
	rank int
}

func (w *writer) field(name, value string) { w.text = fmt.Appendf(w.text, "%s: %s\n", name, value) }

func (w *writer) perAxis(name string, value func(axis int) string) {
	w.field(name, joined(w.rank, " ", value))
}

func (w *writer) orientation(f *space.Frame) {
	name, dimensions := f.Space, 3
	if name == "" && f.Dimensions > 0 {
		dimensions = f.Dimensions
		w.field("space dimension", strconv.Itoa(dimensions))
	} else {
		if name == "" {
			name = lps // as ITK and 3D Slicer write
		}
		w.field("space", name)
	}
	vector := func(column int) string {
		if column < 0 {
			return "none"
		}
		return "(" + joined(dimensions, ",", func(row int) string { return number(f.Affine[row][column] * signs[name][row]) }) + ")"
	}
	w.perAxis("space directions", func(axis int) string { return vector(slices.Index(f.Axes[:], axis)) })
	w.field("space origin", vector(3))
	if f.Unit != "" {
		w.field("space units", joined(dimensions, " ", func(int) string { return `"` + f.Unit + `"` }))
	}
}

// spacings gives those of the axes that have no direction, unless they are all 1.
func (w *writer) spacings(f *space.Frame) {
	needed := false
	text := joined(w.rank, " ", func(axis int) string {
		if f.Oriented && slices.Contains(f.Axes[:], axis) {
			return "nan"
		}
		needed = needed || f.Spacing[axis] != 1
		return number(f.Spacing[axis])
	})
	if needed {
		w.field("spacings", text)
	}
	if !f.Oriented && f.Unit != "" {
		w.perAxis("units", func(axis int) string {
			if slices.Contains(f.Axes[:], axis) {
				return `"` + f.Unit + `"`
			}
			return `""`
		})
	}
}

func joined(n int, separator string, part func(int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, separator)
}

func number(v float64) string { return strconv.FormatFloat(v+0, 'g', -1, 64) } // adding zero drops the sign of -0
