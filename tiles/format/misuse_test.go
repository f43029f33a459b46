package format_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func TestBadArgumentsAreErrors(t *testing.T) {
	huge := filepath.Join(t.TempDir(), "huge.zarr")
	target := must(format.Create(huge, tiles.Float64, []int{1 << 24, 1 << 24}, format.SaveOptions{}))
	errs := map[string]error{"WriteRegion of nil": target.WriteRegion(tiles.Whole(1, 1), nil)}
	check(target.Commit())
	source := must(format.Open(huge, format.Options{}))
	defer source.Close()

	errs["ReadRegion into nil"] = source.ReadRegion(tiles.Whole(1, 1), nil)
	_, errs["ReadAll of petabytes"] = source.ReadAll()
	_, errs["Decode of nil"] = format.Decode(nil, "x.npy", format.Options{})
	_, errs["Encode to nil"] = format.Encode(nil, filepath.Join(t.TempDir(), "x.npy"), tiles.Int8, nil, format.SaveOptions{})
	for name, err := range errs {
		if !errors.Is(err, tiles.ErrValue) {
			t.Errorf("%s: got %v, want a ValueError", name, err)
		}
	}
}
