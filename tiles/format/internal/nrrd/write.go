package nrrd

import (
	"cmp"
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
	w.geometry(f, shape)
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

func (w *writer) geometry(f *space.Frame, shape []int) {
	// The world's axes are the spatial ones, and then those of a series.
	world, kinds, oriented := slices.Clone(f.Axes[:f.Spatial()]), make([]string, w.rank), f.Oriented
	for axis, along := range f.Along {
		switch kinds[axis] = along.Kind; {
		case slices.Contains(f.Axes[:], axis):
			kinds[axis] = cmp.Or(along.Kind, "domain")
		case along.IsDomain() && (shape[axis] > 1 || !f.FromNIfTI):
			world, oriented = append(world, axis), oriented || along.Origin != 0
		case along.IsDomain() || along.Kind == "":
			kinds[axis] = "list"
		}
	}
	if oriented = oriented && len(world) > 0; oriented {
		w.orientation(f, world)
	} else {
		world = nil
	}
	w.spacings(f, world)
	if oriented || f.Spatial() > 0 && slices.ContainsFunc(kinds, func(kind string) bool { return kind != "domain" }) {
		w.field("kinds", strings.Join(kinds, " "))
	}
}

// orientation names the space if it can. ITK reads only a space that has a dimension for each of the world's axes.
func (w *writer) orientation(f *space.Frame, world []int) {
	name, affine, spatial := f.Space, f.Affine, f.Spatial()
	series := world[spatial:]
	if spatial < 3 && (name == "" || f.Cut) {
		name = ""
		affine, _ = f.Flattened()
	} else {
		spatial = 3
		if timed := strings.HasSuffix(name, "-time"); len(series) == 0 && (timed || name == "") {
			name = lps // as ITK and 3D Slicer write
		} else if len(series) > 1 || len(series) == 1 && !timed {
			name = ""
		}
	}
	dimensions := spatial + len(series)
	if name == "" {
		w.field("space dimension", strconv.Itoa(dimensions))
	} else {
		w.field("space", name)
	}
	vector := func(column int, inSeries func(axis int) float64) string {
		return "(" + joined(dimensions, ",", func(row int) string {
			if row >= spatial {
				return number(inSeries(series[row-spatial]))
			} else if column < 0 {
				return "0"
			}
			return number(affine[row][column] * signsOf(name)[row])
		}) + ")"
	}
	w.perAxis("space directions", func(axis int) string {
		if !slices.Contains(world, axis) {
			return "none"
		}
		return vector(slices.Index(f.Axes[:], axis), func(other int) float64 {
			if other != axis {
				return 0
			}
			return f.Along[axis].Spacing
		})
	})
	w.field("space origin", vector(3, func(axis int) float64 { return f.Along[axis].Origin }))
	if f.Unit != "" && len(series) == 0 {
		w.field("space units", joined(dimensions, " ", func(int) string { return `"` + f.Unit + `"` }))
	}
}

// spacings gives those of the axes that have no direction, unless they are all 1.
func (w *writer) spacings(f *space.Frame, directed []int) {
	needed := false
	text := joined(w.rank, " ", func(axis int) string {
		if slices.Contains(directed, axis) {
			return "nan"
		}
		needed = needed || f.Along[axis].Spacing != 1
		return number(f.Along[axis].Spacing)
	})
	if needed {
		w.field("spacings", text)
	}
	if directed == nil && f.Unit != "" {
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
