package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Info describes an array in a file.
type Info struct {
	// Format is a name for people, such as "Zarr v3".
	Format string
	// Key names the array, in a file that can hold several.
	Key   string
	DType tiles.DType
	Shape []int
	// Chunks and Shards are the shapes of a Zarr array's chunks, and of the files that hold several.
	Chunks, Shards []int
	// Codecs lists how the elements are encoded, such as "big-endian" or "zstd".
	Codecs      []string
	ColumnMajor bool
	// Columns are the names in a table's header.
	Columns []string
	// Dims and Attrs are a Zarr array's dimension names, and its attributes as package json gives them, with [json.Number].
	Dims     []string
	Attrs    map[string]any
	Geometry *Geometry
	// Scale is the size of a pixel of an OME-Zarr level along each axis, in the ScaleUnits if the image gives any.
	Scale      []float64
	ScaleUnits []string
}

// Info describes the source.
func (s *Source) Info() Info {
	info := s.info
	info.Shape, info.Chunks, info.Shards = s.Shape(), slices.Clone(info.Chunks), slices.Clone(info.Shards)
	info.Codecs, info.Columns = slices.Clone(info.Codecs), slices.Clone(info.Columns)
	info.Dims, info.Attrs = slices.Clone(info.Dims), maps.Clone(info.Attrs)
	info.Scale, info.ScaleUnits = slices.Clone(info.Scale), slices.Clone(info.ScaleUnits)
	return info
}

func (i Info) scale() string {
	steps := make([]string, len(i.Scale))
	for axis, step := range i.Scale {
		if steps[axis] = fmt.Sprintf("%.6g", step); axis < len(i.ScaleUnits) {
			steps[axis] = strings.TrimSpace(steps[axis] + " " + printable(i.ScaleUnits[axis]))
		}
	}
	return "(" + strings.Join(steps, ", ") + ")"
}

// String gives a line to each property that the array has.
func (i Info) String() string {
	var text strings.Builder
	line := func(has bool, label string, value func() string) {
		if has {
			fmt.Fprintf(&text, "%-9s %s\n", label+":", value())
		}
	}
	line(true, "format", func() string { return i.Format })
	line(i.Key != "", "key", func() string { return printable(i.Key) })
	line(true, "shape", func() string { return raw.Tuple(i.Shape) })
	line(len(i.Dims) > 0, "dims", func() string { return printable(strings.Join(i.Dims, ", ")) })
	line(true, "dtype", i.DType.String)
	line(true, "size", func() string { return humanize.IBytes(uint64(nd.Count(i.Shape) * i.DType.Size())) })
	line(i.ColumnMajor, "order", func() string { return "column-major" })
	line(i.Chunks != nil, "chunks", func() string { return raw.Tuple(i.Chunks) })
	line(i.Shards != nil, "shards", func() string { return raw.Tuple(i.Shards) })
	line(i.Codecs != nil, "codecs", func() string { return strings.Join(i.Codecs, ", ") })
	line(i.Columns != nil, "columns", func() string { return printable(strings.Join(i.Columns, ", ")) })
	line(i.Geometry != nil, "geometry", i.Geometry.String)
	line(i.Scale != nil, "scale", i.scale)
	for _, name := range slices.Sorted(maps.Keys(i.Attrs)) {
		line(true, "attr", func() string { return printable(fmt.Sprintf("%s = %.200s", name, fmt.Sprint(i.Attrs[name]))) })
	}
	return text.String()
}

// printable escapes the control characters in text from a file.
func printable(text string) string {
	quoted := fmt.Sprintf("%q", text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

// infoOf describes an array that is stored element after element.
func infoOf(format string, l *raw.Layout) Info {
	info := Info{Format: format, DType: l.DType(), Shape: l.Shape, ColumnMajor: l.ColumnMajor && len(l.Shape) > 1}
	if l.BigEndian {
		info.Codecs = append(info.Codecs, "big-endian")
	}
	if l.BFloat16 {
		info.Codecs = append(info.Codecs, "bfloat16")
	}
	if l.Slope != 0 {
		info.Codecs = append(info.Codecs, fmt.Sprintf("%v × %g + %g", l.Stored, l.Slope, l.Intercept))
	}
	return info
}

func (i Info) summary() string {
	text := fmt.Sprintf("%v %s", i.DType, raw.Tuple(i.Shape))
	if len(i.Dims) > 0 {
		text += " along " + printable(strings.Join(i.Dims, ", "))
	}
	if i.Scale != nil {
		text += " at scale " + i.scale()
	}
	if i.Chunks != nil {
		text += " in chunks of " + raw.Tuple(i.Chunks)
	}
	return strings.Join(append([]string{text}, i.Codecs...), ", ")
}
