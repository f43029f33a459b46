package format

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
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
	info := Info{Format: fmt.Sprint("Zarr v", z.Version), Key: key, DType: z.DType, Shape: z.Shape, Codecs: z.Codecs()}
	info.Chunks, info.Shards = z.Chunks()
	return array{info: info, read: z.Read, chunk: info.Chunks, identify: z.Identify}, nil
}

func createZarr(out output) (*Archive, error) {
	if out.writer != nil || out.gzipped {
		return nil, errors.New("a Zarr array is a directory of compressed chunks, so it cannot be a stream or a .gz file")
	}
	if entries, err := os.ReadDir(out.name); !errors.Is(err, os.ErrNotExist) && !zarr.IsArray(out.name) && (err != nil || len(entries) > 0) {
		return nil, errors.New("it exists and is not a Zarr array; remove it, or choose another name")
	}
	draft, err := disk.NewDirDraft(out.name)
	if err != nil {
		return nil, err
	}
	m := out.members[0]
	w, err := zarr.Create(draft.Name(), cmp.Or(out.ZarrVersion, 3), m.DType, m.Shape, out.Chunks)
	if err != nil {
		draft.Discard()
		return nil, err
	}
	e := &ending{discard: draft.Discard, publish: func() error {
		if err := w.Finish(); err != nil {
			draft.Discard()
			return err
		}
		return draft.Publish()
	}}
	return &Archive{name: out.name, ending: e, targets: []*Target{zarrTarget(out.name, draft.Name(), w, e)}}, nil
}

func zarrTarget(name, draft string, w *zarr.Writer, e *ending) *Target {
	chunk, _ := w.Chunks()
	return &Target{
		name: name, dtype: w.DType, shape: w.Shape, chunk: chunk, ending: e,
		write: w.Write, draft: describeDraft(draft, draftLayout{Zarr: true}),
	}
}
