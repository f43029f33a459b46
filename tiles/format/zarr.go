package format

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/zarr"
)

func zarrKeys(in *input) ([]string, error) {
	if zarr.IsArray(in.path) {
		return nil, nil
	}
	if extension, _ := extensionOf(in.name, in.Format); !zarr.IsNode(in.path) && !isZarr(extension) {
		return nil, errors.New("it is a directory, but not a Zarr array or group: it has no zarr.json, .zarray or .zgroup")
	}
	return zarr.Keys(in.path)
}

func isZarr(extension string) bool { return extension == "zarr" || extension == "zr" }

// zarrKey is the path of the chosen array within the input. Only a key that names none makes it list a group.
func (in *input) zarrKey() (string, error) {
	key := strings.Trim(in.Key, "/")
	if (key == "" || filepath.IsLocal(key)) && zarr.IsArray(filepath.Join(in.path, key)) {
		return key, nil
	}
	keys, err := zarrKeys(in)
	if err != nil {
		return "", err
	}
	if keys == nil {
		return "", needlessKey(key)
	}
	return chooseKey(key, keys)
}

func openZarr(in *input) (array, error) {
	key, err := in.zarrKey()
	if err == nil {
		err = zarr.CheckGroups(in.path, key)
	}
	if err != nil {
		return array{}, err
	}
	dir, err := in.openDir(filepath.Join(in.path, key))
	if err != nil {
		return array{}, err
	}
	z, err := zarr.Open(dir)
	if err != nil {
		return array{}, errors.Join(err, dir.Close())
	}
	if err := in.held.holdDir(dir); err != nil {
		return array{}, err
	}
	z.Strict = in.Strict
	in.held.other = append(in.held.other, z)
	a := array{read: z.Read, identify: z.Identify, labels: Labels{Dims: z.Labels.Dims, Attrs: z.Labels.Attrs}}
	a.info = Info{Format: fmt.Sprint("Zarr v", z.Version), Key: key, DType: z.DType, Shape: z.Shape, Codecs: z.Codecs()}
	a.info.Dims, a.info.Attrs = z.Labels.Dims, z.Labels.Attrs
	a.info.Chunks, a.info.Shards = z.Chunks()
	if a.chunk = a.info.Chunks; in.Raw {
		a.labels.Packing, a.labels.Stored = z.Labels.Packing, true
		return a, nil
	}
	unpacker, err := z.Unpacker()
	if unpacker != nil {
		a.read, a.info.DType, a.info.Codecs = unpacker.Read, unpacker.DType, slices.Concat([]string{unpacker.String()}, a.info.Codecs)
	}
	return a, err
}

func createZarr(out output) (*Archive, error) {
	if out.writer != nil || out.stream || out.gzipped {
		return nil, errors.New("a Zarr array is a directory of compressed chunks, so it cannot be a stream or a .gz file")
	}
	m := out.members[0]
	if out.Dims != nil && (len(out.Dims) != len(m.Shape) || slices.Contains(out.Dims, "") ||
		len(slices.Compact(slices.Sorted(slices.Values(out.Dims)))) < len(out.Dims)) {
		return nil, fmt.Errorf("%w: dims %q do not suit shape %s; give each axis a name of its own", tiles.ErrValue, out.Dims, raw.Tuple(m.Shape))
	}
	request := zarr.Request{
		Path: out.name, Key: strings.Trim(out.Key, "/"), DType: m.DType, Shape: m.Shape, Chunks: out.Chunks,
		Version: out.ZarrVersion, Uncompressed: out.Uncompressed, Given: zarr.Labels{Dims: out.Dims},
		Inherited: out.Inherited.ofZarr(), Stored: out.Inherited.Stored,
	}
	if out.Attrs != nil {
		request.Given.Attrs, request.Given.Packing = zarr.SplitAttrs(out.Attrs)
	}
	o, err := zarr.Create(request)
	if err != nil {
		return nil, err
	}
	e := &ending{discard: o.Discard, publish: o.Publish}
	return &Archive{name: out.name, ending: e, targets: []*Target{zarrTarget(out.name, o.Dir(), o.Writer, e)}}, nil
}

func zarrTarget(name, draft string, w *zarr.Writer, e *ending) *Target {
	chunk, _ := w.Chunks()
	return &Target{
		name: name, dtype: w.DType, shape: w.Shape, chunk: chunk, ending: e,
		write: w.Write, draft: describeDraft(draft, draftLayout{Zarr: true}),
	}
}
