package format_test

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func TestComplexRoundTrip(t *testing.T) {
	for _, dtype := range []tiles.DType{tiles.Complex64, tiles.Complex128} {
		d := tiles.NewDense(dtype, 5, 4, 3)
		for i := range d.Size() {
			d.SetComplex128(i, complex(float64(i), 0.5-float64(i%7)))
		}
		names := []string{"a.npy", "a.npz", "a.zarr", "a.nii.gz"}
		if dtype == tiles.Complex64 {
			names = append(names, "a.safetensors")
		}
		for _, name := range names {
			s := roundTrip(t, filepath.Join(t.TempDir(), name), d, format.SaveOptions{Chunks: []int{2, 3, 2}}, []int{3, 2, 2}, false)
			wantSame(t, readTiles(t, s, []int{4, 3, 1}), d)
			check(s.Close())
		}
	}
}

func TestFormatsOfRealNumbersNeedRealOnes(t *testing.T) {
	for _, name := range []string{"a.csv", "a.png", "a.nrrd", "a.safetensors"} {
		_, err := format.Encode(io.Discard, name, tiles.Complex128, []int{2, 2}, format.SaveOptions{})
		wantError(t, err, "cannot hold complex128")
	}
}

func TestComplexZarrHasAFillAndAByteOrder(t *testing.T) {
	const metadata = `{"zarr_format": 2, "shape": [2], "chunks": [1], "dtype": ">c8", "fill_value": [1.5, "-Infinity"], "order": "C"}`
	path := t.TempDir()
	check(os.WriteFile(filepath.Join(path, ".zarray"), []byte(metadata), 0o600))
	check(os.WriteFile(filepath.Join(path, "1"), []byte{0x40, 0, 0, 0, 0xc0, 0x40, 0, 0}, 0o600))
	wantSame(t, must(load(path, format.Options{})), tiles.Wrap([]complex64{complex(1.5, float32(math.Inf(-1))), 2 - 3i}, 2))
}
