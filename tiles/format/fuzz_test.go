package format_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// exercise describes and reads a corner of whatever opens. Errors are fine; a panic or a hang is not.
func exercise(s *format.Source, err error) {
	if err != nil {
		return
	}
	defer s.Close()
	_ = s.Info().String()
	corner := s.Shape()
	for axis, n := range corner {
		corner[axis] = min(n, max(6-axis, 1))
	}
	_ = s.ReadRegion(tiles.Whole(corner...), tiles.NewDense(s.DType(), corner...))
	if g := s.Geometry(); g != nil {
		for _, name := range []string{"a.nii", "a.nrrd"} {
			if target, err := format.Encode(io.Discard, name, s.DType(), corner, format.SaveOptions{Geometry: g}); err == nil {
				target.Abort()
			}
		}
	}
}

func reference(name string) []byte { return must(os.ReadFile("testdata/reference/" + name)) }

func fuzzFiles(f *testing.F, key string, seeds ...string) {
	for _, name := range seeds {
		f.Add(reference(name))
	}
	f.Fuzz(func(_ *testing.T, file []byte) {
		exercise(format.Decode(bytes.NewReader(file), seeds[0], format.Options{Key: key}))
	})
}

func FuzzNPY(f *testing.F)         { fuzzFiles(f, "", "f.npy") }
func FuzzNPZ(f *testing.F)         { fuzzFiles(f, "f", "stored.npz", "deflated.npz") }
func FuzzSafetensors(f *testing.F) { fuzzFiles(f, "half", "a.safetensors") }
func FuzzNIfTI(f *testing.F)       { fuzzFiles(f, "", "big.nii", "pair.hdr", "scaled.nii.gz") }
func FuzzNRRD(f *testing.F)        { fuzzFiles(f, "", "big.nrrd", "text.nrrd", "detached.nhdr") }

func FuzzCSV(f *testing.F) {
	for _, tc := range sheets {
		f.Add(tc.text)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		exercise(format.Decode(strings.NewReader(text), "a.csv", format.Options{}))
	})
}

func FuzzLoadText(f *testing.F) {
	f.Add("1,\"2\" # c\n3,4", ",", `"`, false, uint8(0))
	f.Add("1 x\n3 4e9", "", "", true, uint8(3))
	f.Fuzz(func(_ *testing.T, text, delimiter, quote string, lenient bool, dtype uint8) {
		opts := format.TextOptions{Delimiter: delimiter, Quote: quote, Lenient: lenient, DType: tiles.DType(dtype) % (tiles.Float64 + 1)}
		exercise(format.DecodeText(strings.NewReader(text), "a", opts))
	})
}

func FuzzTextStyle(f *testing.F) {
	f.Add("%+08.3f%% %#x", -1.5)
	f.Add("%-7s", 1e20)
	f.Fuzz(func(_ *testing.T, directives string, value float64) {
		style := format.TextStyle{Formats: []string{directives}}
		if target, err := format.Encode(io.Discard, "a", tiles.Float64, []int{1, 2}, format.SaveOptions{Text: &style}); err == nil {
			check(target.WriteRegion(tiles.Whole(1, 2), tiles.Wrap([]float64{value, -value}, 2)))
			_ = target.Commit()
		}
	})
}

// FuzzZarr varies an array's metadata and its first chunk.
func FuzzZarr(f *testing.F) {
	for _, name := range []string{"turned", "shards", "nested"} {
		f.Add(reference("v3.zarr/"+name+"/zarr.json"), reference("v3.zarr/"+name+"/c/0/0/0"))
	}
	for _, name := range []string{"filters", "blosc/blosclz", "blosc/lz4"} {
		f.Add(reference("v2.zarr/"+name+"/.zarray"), reference("v2.zarr/"+name+"/0"))
	}
	f.Fuzz(func(t *testing.T, metadata, chunk []byte) {
		path := writeFiles(t, "zarr.json", string(metadata), "0", string(chunk), "c/0/0/0", string(chunk))
		exercise(format.Open(filepath.Dir(path), format.Options{}))
	})
}
