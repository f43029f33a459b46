package format_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func TestTruncatedFiles(t *testing.T) {
	for _, name := range []string{"a.npy", "a.npz", "a.safetensors", "a.nii", "a.nii.gz", "a.nrrd", "a.csv.gz"} {
		file := must(os.ReadFile(save(t, filepath.Join(t.TempDir(), name), ramp(tiles.Int16, 0, 5, 4), format.SaveOptions{})))
		for length := len(file) - 1; length >= 0; length -= 7 {
			_, err := format.Decode(bytes.NewReader(file[:length]), name, format.Options{})
			if err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("%d of the %d bytes of %s: got %v, want an error that names it", length, len(file), name, err)
			}
		}
	}
}

func zarrV2(fields string) string {
	return `{"zarr_format": 2, "shape": [2], "chunks": [2], "dtype": "|u1", "order": "C", ` + fields + `}`
}

func npyFile(dict string) string {
	return "\x93NUMPY\x01\x00" + string([]byte{byte(len(dict)), 0}) + dict
}

// TestRefusals also checks that nothing of the size that a header claims is allocated.
func TestRefusals(t *testing.T) {
	for _, tc := range []struct {
		want  string
		files []string
	}{
		{"truncated", []string{"a.npy", npyFile(`{'descr': '<f8', 'fortran_order': False, 'shape': (1000000000,)}`)}},
		{"extended precision", []string{"a.npy", npyFile(`{'descr': '<c32', 'fortran_order': False, 'shape': ()}`)}},
		{"claims", []string{"a.safetensors", "\xff\xff\xff\x04\x00\x00\x00\x00{}"}},
		{"cannot hold", []string{"a.nrrd", "NRRD0004\ntype: uchar\ndimension: 1\nsizes: 999999999\nencoding: gzip\n\nxx"}},
		{"not a NIfTI file", []string{"a.nii", "<html>"}},
		{"not supported", []string{"a.xyz", "1"}},
		{`codec "zfpy"`, []string{"a.zarr/.zarray", zarrV2(`"compressor": {"id": "zfpy"}`)}},
		{"text", []string{"a.zarr/.zarray", zarrV2(`"dtype": "<U3"`)}},
		{"fill value", []string{"a.zarr/.zarray", zarrV2(`"fill_value": 256`)}},
		{"zarr_format 4", []string{"a.zarr/.zarray", zarrV2(`"zarr_format": 4`)}},
		{"chunk 0: truncated", []string{"a.zarr/.zarray", zarrV2(`"fill_value": 0`), "a.zarr/0", "x"}},
		{"chunk 0: truncated", []string{"a.zarr/.zarray", zarrV2(`"chunks": [2000000000], "compressor": {"id": "zstd"}`), "a.zarr/0", "x"}},
		{"checksum is wrong", []string{"a.zarr/.zarray", zarrV2(`"compressor": {"id": "crc32c"}`), "a.zarr/0", "ab1234"}},
		{"not a Zarr array or group", []string{"a/b", ""}},
	} {
		path := writeFiles(t, tc.files...)
		if strings.Contains(tc.files[0], "/") {
			path = filepath.Dir(path)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := load(path, format.Options{})
		runtime.ReadMemStats(&after)
		if wantError(t, err, path, tc.want); after.TotalAlloc-before.TotalAlloc > 8<<20 {
			t.Errorf("%v: allocated %d bytes", err, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestMissingChunk(t *testing.T) {
	path := filepath.Dir(writeFiles(t, "a/.zarray", zarrV2(`"dtype": "<f4", "fill_value": -Infinity`)))
	if got := outcome(format.Open(path, format.Options{})); got != "[2] [-Inf -Inf]" {
		t.Errorf("got %s, want the fill value", got)
	}
	_, err := load(path, format.Options{Strict: true})
	wantError(t, err, "chunk 0: it is missing")
}

func TestBFloat16(t *testing.T) {
	const header = `{"w":{"dtype":"BF16","shape":[2],"data_offsets":[0,4]}}`
	path := writeFiles(t, "a.safetensors", string([]byte{byte(len(header)), 7: 0})+header+"\xc0\x3f\x20\xc1")
	wantSame(t, must(load(path, format.Options{})), tiles.Wrap([]float32{1.5, -10}, 2))
}
