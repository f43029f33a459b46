package zarr

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/npy"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

const usualChunkBytes = 1 << 20

// start writes the array's metadata into an empty directory.
func (r *Request) start(dir string, labels Labels) (*Writer, error) {
	chunks, err := chunkShape(r.DType, r.Shape, r.Chunks)
	if err != nil {
		return nil, err
	}
	version := cmp.Or(r.Version, 3)
	metadata := object{"zarr_format": version, "shape": append([]int{}, r.Shape...), "fill_value": 0}
	if r.DType == tiles.Bool {
		metadata["fill_value"] = false
	} else if r.DType.IsComplex() {
		metadata["fill_value"] = []any{0.0, 0.0}
	}
	switch named := func(name string, configuration object) any {
		return object{"name": name, "configuration": configuration}
	}; version {
	case 2:
		maps.Copy(metadata, object{"dtype": npy.Descr(r.DType), "chunks": chunks, "order": "C", "filters": nil, "compressor": nil})
		if !r.Uncompressed {
			metadata["compressor"] = object{"id": "zstd", "level": 1}
		}
	case 3:
		codecs := []any{named("bytes", object{"endian": "little"})}
		if !r.Uncompressed {
			codecs = append(codecs, named("zstd", object{"level": 1, "checksum": true}))
		}
		maps.Copy(metadata, object{
			"node_type": "array", "data_type": dataType(r.DType), "codecs": codecs,
			"chunk_grid": named("regular", object{"chunk_shape": chunks}), "chunk_key_encoding": named("default", object{"separator": "/"}),
		})
	default:
		return nil, fmt.Errorf("%w: there is no Zarr version %d; choose 2 or 3", tiles.ErrValue, version)
	}
	for name, o := range labels.documents(version, r.DType, metadata) {
		text, err := encodeObject(o)
		if err != nil {
			return nil, fmt.Errorf("%w: the attributes are not JSON: %w", tiles.ErrType, err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
			return nil, err
		}
	}
	if err := os.Mkdir(filepath.Join(dir, staging), 0o777); err != nil {
		return nil, err
	}
	return Join(dir)
}

// dataType is a dtype as version 3 writes it.
func dataType(dtype tiles.DType) any {
	if !dtype.IsTime() {
		return dtype.String()
	}
	name, _, _ := strings.Cut(dtype.String(), "[")
	return object{"name": "numpy." + name, "configuration": object{"unit": dtype.Unit().String(), "scale_factor": 1}}
}

func chunkShape(dtype tiles.DType, shape, asked []int) ([]int, error) {
	if asked == nil {
		return usualChunks(dtype, shape), nil
	}
	if len(asked) != len(shape) || slices.ContainsFunc(asked, func(n int) bool { return n == 0 || n < -1 }) {
		return nil, fmt.Errorf("%w: chunks of %s do not suit shape %s; give each axis a positive length, or -1 for all of it",
			tiles.ErrValue, raw.Tuple(asked), raw.Tuple(shape))
	}
	chunks := append([]int{}, asked...)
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
