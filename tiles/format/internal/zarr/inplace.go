package zarr

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/codec"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// An Updater replaces whole chunks of an array that exists. Each changes at once or not at all.
type Updater struct {
	*Metadata
	dir string
}

// Update opens an array whose chunks are compressed with zstd alone.
func Update(dir string) (*Updater, error) {
	a, err := Directory(dir).describe()
	if err != nil {
		return nil, err
	}
	if !slices.Equal(a.chunks.names, []string{"zstd"}) {
		return nil, fmt.Errorf("an array with the codecs %q cannot be written in place", a.chunks.names)
	}
	return &Updater{a.Metadata, dir}, nil
}

// Write stores a region that is made of whole chunks.
func (u *Updater) Write(region tiles.Extent, data *tiles.Dense) error {
	layout := &u.chunks.layout
	for axis, n := range layout.Shape {
		if region.Lo[axis]%n != 0 || region.Hi[axis] > u.Shape[axis] || region.Hi[axis]%n != 0 && region.Hi[axis] != u.Shape[axis] {
			return fmt.Errorf("region %v is not made of chunks of %s", region, raw.Tuple(layout.Shape))
		}
	}
	return eachChunk(layout.Shape, part{region, raw.View(data)}, func(index []int, piece part) error {
		if piece.region.Size() == nd.Count(layout.Shape) && piece.view.IsPacked() {
			return u.store(u.key(index), piece.view.Bytes())
		}
		chunk := raw.Borrow(int(layout.Size()))
		defer chunk.Return()
		for filled := copy(chunk.Bytes, u.fill.Bytes()); filled < len(chunk.Bytes); filled *= 2 {
			copy(chunk.Bytes[filled:], chunk.Bytes[:filled])
		}
		nd.Copy(within(layout, chunk.Bytes, piece.region), piece.view)
		return u.store(u.key(index), chunk.Bytes)
	})
}

// store leaves no file for a chunk that has only the fill value, as zarr-python does.
func (u *Updater) store(key string, elements []byte) error {
	path, fill := filepath.Join(u.dir, key), u.fill.Bytes()
	if bytes.HasPrefix(elements, fill) && bytes.HasPrefix(elements, elements[len(fill):]) {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	encoded, draft := codec.EncodeZstd(elements), path+unnamed+rand.Text()
	defer encoded.Return()
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(draft, encoded.Bytes, 0o666)
	}
	if err == nil {
		return os.Rename(draft, path)
	}
	_ = os.Remove(draft) // if there is one
	return err
}
