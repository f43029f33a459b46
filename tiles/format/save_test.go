package format_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func eachKindOfOutput(t *testing.T, test func(t *testing.T, path string)) {
	for _, name := range []string{"a.npy", "a.nii.gz", "a.zarr"} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), name)
			test(t, path)
			if entries := must(os.ReadDir(filepath.Dir(path))); len(entries) != 1 {
				t.Errorf("the folder holds %v, want only %s", entries, name)
			}
		})
	}
}

func TestAbortKeepsTheOldFile(t *testing.T) {
	eachKindOfOutput(t, func(t *testing.T, path string) {
		old := ramp(tiles.Int16, 0, 4, 4)
		save(t, path, old, format.SaveOptions{})
		target := must(format.Create(path, tiles.Int16, old.Shape(), format.SaveOptions{}))
		writeTiles(t, target, ramp(tiles.Int16, 50, 4, 4), []int{2, 2})
		wantSame(t, must(load(path, format.Options{})), old)
		target.Abort()
		wantError(t, target.Commit(), "aborted")
		wantSame(t, must(load(path, format.Options{})), old)
	})
}

func TestSavingOverALiveSource(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows replaces nothing that is open")
	}
	eachKindOfOutput(t, func(t *testing.T, path string) {
		first := ramp(tiles.Int16, 0, 4, 4)
		live := must(format.Open(save(t, path, first, format.SaveOptions{}), format.Options{}))
		for from := range 2 {
			next := ramp(tiles.Int32, 50+from, 3)
			wantSame(t, must(load(save(t, path, next, format.SaveOptions{}), format.Options{})), next)
		}
		wantSame(t, must(live.ReadAll()), first)
		check(live.Close())
	})
}

// TestSharedDraft has two writers fill alternate rows, so that neither completes a chunk. One row is written twice.
func TestSharedDraft(t *testing.T) {
	eachKindOfOutput(t, func(t *testing.T, path string) {
		var opts format.SaveOptions
		if filepath.Ext(path) == ".zarr" {
			opts.Chunks = []int{4, 2}
		}
		creator := must(format.Create(path, tiles.Int16, []int{5, 3}, opts))
		writers := []*format.Target{must(format.OpenDraft(creator.Draft())), creator}
		for _, row := range []int{0, 1, 1, 2, 3, 4} {
			check(writers[row%2].WriteRegion(tiles.Extent{Lo: []int{row, 0}, Hi: []int{row + 1, 3}}, ramp(tiles.Int16, 3*row, 3)))
		}
		for _, w := range writers {
			check(w.Commit())
		}
		wantSame(t, must(load(path, format.Options{Strict: true})), ramp(tiles.Int16, 0, 5, 3))
	})
}

func TestChangeByAnotherProgram(t *testing.T) {
	eachKindOfOutput(t, func(t *testing.T, path string) {
		s := must(format.Open(save(t, path, ramp(tiles.Int16, 0, 4), format.SaveOptions{}), format.Options{}))
		defer s.Close()
		if filepath.Ext(path) == ".zarr" {
			check(errors.Join(os.RemoveAll(path), os.Mkdir(path, 0o777)))
		} else {
			check(os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
		}
		if _, err := s.ReadAll(); !errors.Is(err, format.ErrChanged) {
			t.Errorf("got %v, want ErrChanged", err)
		}
	})
}

func TestIdentityFollowsTheFile(t *testing.T) {
	eachKindOfOutput(t, func(t *testing.T, path string) {
		identity := func() string {
			s := must(format.Open(path, format.Options{}))
			defer s.Close()
			return string(s.Identity())
		}
		save(t, path, ramp(tiles.Int16, 0, 4), format.SaveOptions{})
		before := identity()
		if identity() != before {
			t.Error("one file has two identities")
		}
		if save(t, path, ramp(tiles.Int16, 1, 4), format.SaveOptions{}); identity() == before {
			t.Error("new values have the old identity")
		}
	})
}

func TestRefusedSaves(t *testing.T) {
	folder := filepath.Dir(filepath.Dir(writeFiles(t, "notes.zarr/thesis.tex", "", "group.zarr/.zgroup", "{}")))
	for _, tc := range []struct {
		name          string
		shape, chunks []int
		want          string
	}{
		{"notes.zarr", []int{2}, nil, "is not a Zarr array"},
		{"group.zarr", []int{2}, nil, "name a member with a key"},
		{"a.zarr", []int{2}, []int{1, 1}, "chunks of (1, 1) do not suit shape (2,)"},
		{"a.npy", []int{2}, []int{1}, "only Zarr has chunks"},
		{"a.png", []int{2, 2, 2}, nil, "a PNG needs"},
		{"a.csv", []int{2, 2, 2}, nil, "1D or 2D"},
		{"a.nii", make([]int, 8), nil, "up to 7 axes"},
		{"a.nrrd", []int{0}, nil, "none of them empty"},
		{"a.nhdr", []int{2}, nil, ".nrrd"},
		{"absent/a.npy", []int{2}, nil, "cannot write in"},
	} {
		_, err := format.Create(filepath.Join(folder, tc.name), tiles.Uint8, tc.shape, format.SaveOptions{Chunks: tc.chunks})
		wantError(t, err, filepath.Base(tc.name), tc.want)
	}
	if entries := must(os.ReadDir(folder)); len(entries) != 2 {
		t.Errorf("the refusals left %v", entries)
	}
}

func TestNoOptionIsIgnored(t *testing.T) {
	for name, opts := range map[string]format.SaveOptions{
		"key.npy": {Key: "a"}, "compress.nii": {Compress: true}, "compress.npy.gz": {Uncompressed: true}, "dims.npz": {Dims: []string{"x"}},
		"attrs.nrrd": {Attrs: map[string]any{}}, "zarr_format.csv": {ZarrVersion: 2}, "compress.txt.bz2": {Text: new(format.DefaultTextStyle())},
	} {
		_, err := format.Create(filepath.Join(t.TempDir(), name), tiles.Int8, []int{2}, opts)
		wantError(t, errors.Unwrap(err), strings.Split(name, ".")[0])
	}
	_, err := format.Open("testdata/reference/f.npy", format.Options{Header: new(true)})
	wantError(t, err, "not a table")
}
