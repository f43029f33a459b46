package zarr

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/npy"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

const usualChunkBytes = 1 << 20

const templateV3 = `{
  "zarr_format": 3,
  "node_type": "array",
  "shape": %s,
  "data_type": "%v",
  "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": %s}},
  "chunk_key_encoding": {"name": "default", "configuration": {"separator": "/"}},
  "fill_value": %s,
  "codecs": [
    {"name": "bytes", "configuration": {"endian": "little"}},
    {"name": "zstd", "configuration": {"level": 1, "checksum": true}}
  ],
  "attributes": {}
}
`

const templateV2 = `{
  "zarr_format": 2,
  "shape": %s,
  "dtype": "%s",
  "chunks": %s,
  "fill_value": %s,
  "order": "C",
  "filters": null,
  "compressor": {"id": "zstd", "level": 1}
}
`

// Create starts an array in an empty directory. Nil chunks choose a shape, and a length of -1 takes the whole axis.
func Create(dir string, version int, dtype tiles.DType, shape, chunks []int) (*Writer, error) {
	chunks, err := chunkShape(dtype, shape, chunks)
	if err != nil {
		return nil, err
	}
	zero := "0"
	if dtype == tiles.Bool {
		zero = "false"
	} else if dtype.IsComplex() {
		zero = "[0.0, 0.0]"
	}
	var name, text string
	switch version {
	case 2:
		name, text = arrayV2, fmt.Sprintf(templateV2, jsonList(shape), npy.Descr(dtype), jsonList(chunks), zero)
	case 3:
		name, text = nodeV3, fmt.Sprintf(templateV3, jsonList(shape), dtype, jsonList(chunks), zero)
	default:
		return nil, fmt.Errorf("%w: there is no Zarr version %d; choose 2 or 3", tiles.ErrValue, version)
	}
	err = errors.Join(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666), os.Mkdir(filepath.Join(dir, staging), 0o777))
	if err != nil {
		return nil, err
	}
	return Join(dir)
}

func jsonList(values []int) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = strconv.Itoa(v)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func chunkShape(dtype tiles.DType, shape, asked []int) ([]int, error) {
	if asked == nil {
		return usualChunks(dtype, shape), nil
	}
	if len(asked) != len(shape) || slices.ContainsFunc(asked, func(n int) bool { return n == 0 || n < -1 }) {
		return nil, fmt.Errorf("%w: chunks of %s do not suit shape %s; give each axis a positive length, or -1 for all of it",
			tiles.ErrValue, raw.Tuple(asked), raw.Tuple(shape))
	}
	chunks := slices.Clone(asked)
	for axis, n := range chunks {
		if n == -1 {
			chunks[axis] = max(shape[axis], 1)
		}
	}
	return chunks, nil
}

// usualChunks halves the longest axis, the slowest of equals, until a chunk is small enough.
func usualChunks(dtype tiles.DType, shape []int) []int {
	chunks := make([]int, len(shape))
	for axis, n := range shape {
		chunks[axis] = max(n, 1)
	}
	for nd.Count(chunks)*dtype.Size() > usualChunkBytes {
		longest := slices.Index(chunks, slices.Max(chunks))
		chunks[longest] = (chunks[longest] + 1) / 2
	}
	return chunks
}
