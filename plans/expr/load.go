package expr

import (
	"io"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// Load is the array in a file of any format that package format reads. The file
// stays open until no array needs it, and its values are read when they are evaluated.
func Load(path string) Array { return op("load").source(format.Open(path, format.Options{})) }

// LoadWith is [Load] with options, such as the key of one array among several.
func LoadWith(path string, opts format.Options) Array {
	return op("load").source(format.Open(path, opts))
}

// Read is the array in all that r holds, in a single-file format whose extension the name gives.
// It copies r to a temporary file before it returns, so the array may be larger than memory.
func Read(r io.Reader, name string, opts format.Options) Array {
	return op("load").source(format.Decode(r, name, opts))
}

// FromSource is an array that the caller has opened, or that is in memory and is not
// to be copied. The source must stay open for as long as the array is used.
func FromSource(source *format.Source) Array { return op("load").source(source, nil) }

func (c call) source(source *format.Source, err error) Array {
	return c.leaf(func() *node {
		if graph.Check(err); source == nil {
			graph.Fail(tiles.ErrValue, "a nil *format.Source holds no array")
		}
		return graph.FromSource(source)
	})
}
