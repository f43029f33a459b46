package format_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func TestWithinZarrTakesRepeatedPieces(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := filepath.Join(t.TempDir(), "a.zarr")
	created, err := format.Create(dir, tiles.Int64, []int{10}, format.SaveOptions{Chunks: []int{4}})
	check(err)
	check(created.WriteRegion(tiles.Whole(10), tiles.Wrap(slices.Repeat([]int64{math.MaxInt64}, 10), 10)))
	check(created.Commit())

	target, err := format.WithinZarr(dir, tiles.Int64, []int{4}, []int{6})
	check(err)
	values := []int64{1, 2, 3, 4, 0, 0}
	for _, piece := range [][2]int{{0, 3}, {0, 3}, {3, 6}, {0, 3}} {
		region := tiles.Extent{Lo: []int{piece[0]}, Hi: []int{piece[1]}}
		check(target.WriteRegion(region, tiles.Wrap(values[piece[0]:piece[1]], 3)))
	}
	source, err := format.Open(dir, format.Options{})
	check(err)
	defer source.Close()
	all, err := source.ReadAll()
	check(err)
	if got, want := tiles.Values[int64](all), append(slices.Repeat([]int64{math.MaxInt64}, 4), values...); !slices.Equal(got, want) {
		t.Errorf("the array is %v, want %v", got, want)
	}
	if _, err := os.Stat(filepath.Join(dir, "c", "2")); err == nil {
		t.Error("a chunk of the fill value has a file")
	}

	astray, err := format.WithinZarr(dir, tiles.Int64, []int{1}, []int{4})
	check(err)
	if astray.WriteRegion(tiles.Whole(4), tiles.NewDense(tiles.Int64, 4)) == nil {
		t.Error("a box that cuts chunks was written")
	}
}
