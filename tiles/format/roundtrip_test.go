package format_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func randomLengths(r *rand.Rand, rank, least, most int) []int {
	lengths := make([]int, rank)
	for axis := range lengths {
		lengths[axis] = least + r.IntN(most-least+1)
	}
	return lengths
}

// randomArray has any dtype and any bits, but no NaN, whose payload a conversion may change.
func randomArray(r *rand.Rand, shape []int) *tiles.Dense {
	d := tiles.NewDense(tiles.Bool+tiles.DType(r.IntN(int(tiles.Float64-tiles.Bool)+1)), shape...)
	for i := range d.Bytes() {
		if d.Bytes()[i] = byte(r.Uint32()); d.DType() == tiles.Bool {
			d.Bytes()[i] &= 1
		}
	}
	for i := range d.Size() {
		if math.IsNaN(d.Float64(i)) {
			d.SetFloat64(i, math.Inf(-1))
		}
	}
	return d
}

func converted(d *tiles.Dense, dtype tiles.DType, shape ...int) *tiles.Dense {
	out := tiles.NewDense(dtype, shape...)
	for i := range d.Size() {
		out.SetFloat64(i, d.Float64(i))
	}
	return out
}

func unchanged(d *tiles.Dense) *tiles.Dense { return d }

func asVolume(d *tiles.Dense) *tiles.Dense {
	shape := d.Shape()
	if len(shape) == 0 {
		shape = []int{1}
	}
	switch d.DType() {
	case tiles.Bool:
		return converted(d, tiles.Uint8, shape...)
	case tiles.Float16:
		return converted(d, tiles.Float32, shape...)
	}
	return tiles.WrapBytes(d.DType(), d.Bytes(), shape...)
}

// TestRoundTrip writes random arrays in random tiles, and reads them back in others.
func TestRoundTrip(t *testing.T) {
	for _, tc := range []struct {
		name     string
		shortest int
		want     func(*tiles.Dense) *tiles.Dense
	}{
		{"a.npy", 0, unchanged}, {"a.NPY.GZ", 0, unchanged}, {"a.npz", 0, unchanged}, {"a.safetensors", 0, unchanged},
		{"a.zarr", 0, unchanged}, {"a.nii", 0, asVolume}, {"a.Nii.gz", 0, asVolume}, {"a.nrrd", 1, asVolume}, {"a.nrrd.gz", 1, asVolume},
	} {
		t.Run(tc.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), tc.name)
			for seed := range trials() {
				r := rand.New(rand.NewPCG(uint64(seed), 0))
				rank := r.IntN(4)
				d := randomArray(r, randomLengths(r, rank, tc.shortest, 7))
				t.Logf("seed %d: %v%v", seed, d.DType(), d.Shape())
				opts := format.SaveOptions{Chunks: randomLengths(r, rank, 2, 5), Compress: r.IntN(2) == 0, ZarrVersion: 2 + r.IntN(2)}
				s := roundTrip(t, path, d, opts, randomLengths(r, rank, 1, 6), seed%2 == 0 && !strings.HasSuffix(path, "zarr"))
				wantSame(t, readTiles(t, s, randomLengths(r, len(s.Shape()), 1, 6)), tc.want(d))
				check(s.Close())
			}
		})
	}
}

func trials() int {
	if testing.Short() {
		return 6
	}
	return 40
}

func roundTrip(t *testing.T, path string, d *tiles.Dense, opts format.SaveOptions, tile []int, stream bool) *format.Source {
	if extension := filepath.Ext(path); extension != ".zarr" {
		opts.Chunks, opts.ZarrVersion = nil, 0
		opts.Compress = opts.Compress && (extension == ".npz" || strings.Contains(path, ".nrrd"))
	}
	if !stream {
		target := must(format.Create(path, d.DType(), d.Shape(), opts))
		writeTiles(t, target, d, tile)
		check(target.Commit())
		return must(format.Open(path, format.Options{Strict: true}))
	}
	var file bytes.Buffer
	target := must(format.Encode(&file, path, d.DType(), d.Shape(), opts))
	writeTiles(t, target, d, tile)
	check(target.Commit())
	return must(format.Decode(&file, path, format.Options{}))
}

func TestTextRoundTrip(t *testing.T) {
	for seed := range trials() {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		d := randomArray(r, randomLengths(r, 2, 1, 6))
		t.Logf("seed %d: %v%v", seed, d.DType(), d.Shape())
		want := converted(d, tiles.Float64, d.Shape()...)

		name := []string{"a.csv", "a.tsv", "a.txt.gz"}[seed%3]
		got := must(roundTrip(t, name, d, format.SaveOptions{}, []int{2, 3}, true).ReadAll())
		if d.DType().Kind() == 'f' { // the fewest digits identify a value only among its own dtype's
			got = converted(converted(got, d.DType(), got.Shape()...), tiles.Float64, got.Shape()...)
		}
		wantSame(t, got, want)

		var text bytes.Buffer
		style := format.DefaultTextStyle()
		target := must(format.Encode(&text, "a", d.DType(), d.Shape(), format.SaveOptions{Text: &style}))
		writeTiles(t, target, d, []int{2, 3})
		check(target.Commit())
		wantSame(t, must(must(format.DecodeText(&text, "a", format.TextOptions{MinDims: 2})).ReadAll()), want)
	}
}

// TestLargeRoundTrip is large enough to be spooled, and rearranged in several blocks.
func TestLargeRoundTrip(t *testing.T) {
	d := ramp(tiles.Int32, 0, 40, 90, 70)
	for _, name := range []string{"a.nii.gz", "a.npz", "a.zarr"} {
		s := roundTrip(t, filepath.Join(t.TempDir(), name), d, format.SaveOptions{Chunks: []int{-1, 32, 32}}, []int{7, 90, 70}, false)
		wantSame(t, readTiles(t, s, []int{40, 90, 50}), d)
		check(s.Close())
	}
}

// TestCrowdedChunks starts more chunks than memory keeps, before it finishes any.
func TestCrowdedChunks(t *testing.T) {
	if testing.Short() {
		t.Skip("it moves 20 MiB")
	}
	const chunks, width = 20, 1 << 16
	d := ramp(tiles.Int64, 0, 2, chunks*width)
	row := []int{1, chunks * width}
	s := roundTrip(t, filepath.Join(t.TempDir(), "a.zarr"), d, format.SaveOptions{Chunks: []int{2, width}}, row, false)
	defer s.Close()
	wantSame(t, readTiles(t, s, row), d)
}

func TestArchives(t *testing.T) {
	arrays := []*tiles.Dense{ramp(tiles.Uint8, 1, 3), ramp(tiles.Float64, 5, 2, 2)}
	for _, name := range []string{"a.npz", "a.safetensors"} {
		path := filepath.Join(t.TempDir(), name)
		members := []format.Member{{DType: tiles.Uint8, Shape: []int{3}}, {Key: "b", DType: tiles.Float64, Shape: []int{2, 2}}}
		archive := must(format.CreateArchive(path, members, format.SaveOptions{}))
		for i, target := range archive.Targets() {
			writeTiles(t, target, arrays[i], arrays[i].Shape())
			check(target.Commit())
		}
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s appeared before the archive was committed", name)
		}
		check(archive.Commit())
		keys := must(format.Keys(path))
		if !slices.Equal(keys, []string{"arr_0", "b"}) {
			t.Fatalf("%s has the keys %q", name, keys)
		}
		for i, key := range keys {
			wantSame(t, must(load(path, format.Options{Key: key})), arrays[i])
		}
		_, err := format.Open(path, format.Options{})
		wantError(t, err, "choose one with a key: arr_0, b")
	}
}
