package format

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
	"github.com/troupe-array/troupe/tiles/format/internal/zarr"
)

func zarrKeys(in *input) ([]string, error) {
	if isArray, err := zarr.IsArray(in.folder); isArray || err != nil {
		return nil, err
	}
	if extension, _ := extensionOf(in.name, in.Format); in.file == nil && !isNode(in.folder) && !isZarr(extension) {
		return nil, errors.New("it is a directory, but not a Zarr array or group: it has no zarr.json, .zarray or .zgroup")
	}
	return zarr.Keys(in.folder)
}

func isNode(f zarr.Folder) bool {
	isNode, _ := zarr.IsNode(f) // whoever reads it meets the error
	return isNode
}

func isZarr(extension string) bool { return extension == "zarr" || extension == "zr" }

// zarrKey is the path of the chosen array within the input. Only a key that names none makes it list a group.
func (in *input) zarrKey() (string, error) {
	key := strings.Trim(in.Key, "/")
	if key == "" || filepath.IsLocal(key) {
		if isArray, err := zarr.IsArray(in.folder.Child(key)); isArray || err != nil {
			return key, err
		}
		// An image stands for its finest level, and a number for a level whatever its name.
		for _, choice := range [][2]string{{key, ""}, {path.Dir(key), path.Base(key)}} {
			image, err := in.imageAt(choice[0])
			if level, ok := image.Key(choice[1]); ok || err != nil {
				return path.Join(choice[0], level), err
			}
		}
	}
	keys, err := zarrKeys(in)
	if errors.Is(err, remote.ErrNoListing) && key != "" {
		return "", fmt.Errorf("%w: it has no array %q", ErrKey, key)
	} else if err != nil {
		return "", err
	}
	if keys == nil {
		return "", needlessKey(key)
	}
	return chooseKey(key, keys)
}

// openArray opens a folder's array, for as long as the source lives.
func (in *input) openArray(folder zarr.Folder) (z *zarr.Array, err error) {
	switch folder := folder.(type) {
	case zarr.Zipped:
		return folder.Open()
	case zarr.Prefix:
		if in.describing {
			return folder.Describe()
		}
		return folder.Open(in.since)
	}
	dir, err := in.openDir(folder.String())
	if err != nil {
		return nil, err
	}
	if z, err = zarr.Open(dir); err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return z, in.held.holdDir(dir)
}

func openZarr(in *input) (array, error) {
	key, err := in.zarrKey()
	if err != nil {
		return array{}, err
	}
	image, level, err := in.imageAbove(key)
	if err != nil {
		return array{}, err
	}
	z, err := in.openArray(in.folder.Child(key))
	if err != nil {
		return array{}, err
	}
	z.Strict = in.Strict
	in.held.other = append(in.held.other, z)
	a := array{identify: z.Identify, zarr: z}
	a.info = Info{Format: fmt.Sprint("Zarr v", z.Version), Key: key, DType: z.DType, Shape: z.Shape, Codecs: z.Codecs()}
	a.info.Dims, a.info.Attrs = z.Labels.Dims, z.Labels.Attrs
	a.info.Chunks, a.info.Shards = z.Chunks()
	var dims []string
	if dims, a.info.Scale, a.info.ScaleUnits = image.Level(level, len(z.Shape)); a.info.Dims == nil {
		a.info.Dims = dims
	}
	a.chunk, a.labels = a.info.Chunks, Labels{Dims: a.info.Dims, Attrs: a.info.Attrs}
	read := z.Read
	if in.Raw {
		a.labels.Packing, a.labels.Stored = z.Labels.Packing, true
	} else if unpacker, err := z.Unpacker(); err != nil {
		return array{}, err
	} else if unpacker != nil {
		read, a.info.DType, a.info.Codecs = unpacker.Read, unpacker.DType, slices.Concat([]string{unpacker.String()}, a.info.Codecs)
	}
	a.read = func(region tiles.Extent, into *tiles.Dense) error { return read(context.Background(), region, into) }
	if in.url != nil && in.file == nil || in.isFar() {
		a.fetch = read
	}
	return a, nil
}

// imageAt reads each group once, since one that is consolidated may be large.
func (in *input) imageAt(group string) (image *zarr.Image, err error) {
	image, known := in.images[group]
	if known {
		return image, nil
	}
	if image, err = zarr.ImageAt(in.folder.Child(group)); err != nil {
		return nil, fmt.Errorf("the group %q: %w", group, err)
	}
	if in.images == nil {
		in.images = map[string]*zarr.Image{}
	}
	in.images[group] = image
	return image, nil
}

// imageAbove checks the groups that a key leads through, and finds the nearest that is an OME-Zarr image, with the key within that.
func (in *input) imageAbove(key string) (nearest *zarr.Image, level string, _ error) {
	for group := key; group != "" && group != "."; {
		group = path.Dir(group)
		image, err := in.imageAt(group)
		if err != nil {
			return nil, "", err
		}
		if nearest == nil {
			nearest, level = image, strings.TrimPrefix(key, group+"/")
		}
	}
	return nearest, level, nil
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
		Key: strings.Trim(out.Key, "/"), DType: m.DType, Shape: m.Shape, Chunks: out.Chunks,
		Version: out.ZarrVersion, Uncompressed: out.Uncompressed, Given: zarr.Labels{Dims: out.Dims},
		Inherited: out.Inherited.ofZarr(), Stored: out.Inherited.Stored,
	}
	if out.Attrs != nil {
		request.Given.Attrs, request.Given.Packing = zarr.SplitAttrs(out.Attrs)
	}
	var o *zarr.Output
	var err error
	if out.url != nil {
		o, err = zarr.CreateAt(orBackground(out.Context), *out.url, request)
	} else {
		o, err = zarr.Create(out.name, request)
	}
	if err != nil {
		return nil, err
	}
	e := &ending{discard: o.Discard, publish: o.Publish}
	t := zarrTarget(out.name, o.Dir, o.Writer, e)
	t.remote = out.url != nil
	return &Archive{name: out.name, ending: e, targets: []*Target{t}}, nil
}

func zarrTarget(name, draft string, w *zarr.Writer, e *ending) *Target {
	chunk, _ := w.Chunks()
	return &Target{
		name: name, dtype: w.DType, shape: w.Shape, chunk: chunk, ending: e,
		write: w.Write, draft: describeDraft(draft, draftLayout{Zarr: true}),
	}
}
