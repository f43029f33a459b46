package format_test

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func timesOf(dtype tiles.DType, counts ...int64) *tiles.Dense {
	return tiles.WrapBytes(dtype, tiles.Wrap(counts, len(counts)).Bytes(), len(counts))
}

func TestTimesRoundTrip(t *testing.T) {
	for version, dtype := range map[int]tiles.DType{2: tiles.Timedelta64(tiles.Hour), 3: tiles.Datetime64(tiles.Nanosecond)} {
		d := timesOf(dtype, -1, tiles.NaT, 0, 0, 1<<60+1)
		for _, name := range []string{"a.npy", "a.npz", "a.zarr"} {
			s := roundTrip(t, filepath.Join(t.TempDir(), name), d, format.SaveOptions{Chunks: []int{2}, ZarrVersion: version}, []int{3}, false)
			wantSame(t, readTiles(t, s, []int{4}), d)
			check(s.Close())
		}
	}
}

func TestFormatsOfNumbersRefuseTimes(t *testing.T) {
	for _, name := range []string{"a.csv", "a.png", "a.nii", "a.nrrd", "a.safetensors"} {
		_, err := format.Encode(io.Discard, name, tiles.Datetime64(tiles.Day), []int{2, 2}, format.SaveOptions{})
		wantError(t, err, "cannot hold datetime64[D]")
	}
}

func TestTextIsReadAsDates(t *testing.T) {
	days := tiles.Datetime64(tiles.Day)
	s := must(format.DecodeText(strings.NewReader("1970-01-03\nNaT\n1969-12-31T23:00\n"), "a", format.TextOptions{DType: days}))
	wantSame(t, must(s.ReadAll()), timesOf(days, 2, tiles.NaT, -1))
}
