package format_test

import (
	"encoding/csv"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

func TestReferenceLibraries(t *testing.T) { checkFolder(t, "testdata/reference") }

// TestOtherPeoplesFiles reads a corpus that is kept beside the checkout.
func TestOtherPeoplesFiles(t *testing.T) {
	const folder = "../../../shared/data"
	if _, err := os.Stat(folder); err != nil && os.Getenv("CI") == "" {
		t.Skip("the corpus is absent:", err)
	}
	checkFolder(t, folder)
}

// checkFolder compares each array with what a folder's expected.tsv says that its reference library reads.
func checkFolder(t *testing.T, folder string) {
	table := csv.NewReader(must(os.Open(filepath.Join(folder, "expected.tsv"))))
	table.Comma = '\t'
	for _, row := range must(table.ReadAll())[1:] {
		path, key, dtype, shape, sum := row[0], row[1], row[2], row[3], row[4]
		t.Run(path+" "+key, func(t *testing.T) {
			s, err := format.Open(filepath.Join(folder, path), format.Options{Key: key})
			if dtype == "refuse" && errors.Is(err, tiles.ErrType) {
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			if got := s.DType().String() + raw.Tuple(s.Shape()); got != dtype+shape {
				t.Fatalf("got %s, want %s%s", got, dtype, shape)
			}
			thirds := s.Shape()
			for axis, n := range thirds {
				thirds[axis] = n/3 + 1
			}
			want := must(strconv.ParseFloat(sum, 64))
			for _, tile := range [][]int{s.Shape(), thirds} {
				if got := checksum(readTiles(t, s, tile)); math.Abs(got-want) > 1e-9*math.Abs(want) {
					t.Errorf("in tiles of %v the checksum is %v, want %v", tile, got, want)
				}
			}
		})
	}
}

// checksum depends on the order of the elements. Values that are not finite count as 7.
func checksum(d *tiles.Dense) (sum float64) {
	d = tiles.WrapBytes(d.DType().Part(), d.Bytes(), len(d.Bytes())/d.DType().Part().Size())
	for i := range d.Size() {
		v := d.Float64(i)
		if math.IsNaN(v) || math.IsInf(v, 0) {
			v = 7
		}
		sum += v * float64(1+i%251)
	}
	return sum
}
