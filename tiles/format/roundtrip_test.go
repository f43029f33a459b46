package format_test

import (
	"bytes"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func TestNPY(t *testing.T) {
	want := tiles.NewDense(tiles.Int32, 7, 900, 5)
	for i := range want.Size() {
		want.SetInt64(i, rand.Int64())
	}
	whole := tiles.Whole(want.Shape()...)
	for _, name := range []string{"a.npy", "a.NPY.gz"} {
		path := filepath.Join(t.TempDir(), name)
		target, err := format.Create(path, want.DType(), want.Shape(), format.SaveOptions{})
		if err != nil {
			t.Fatal(err)
		}
		grid := tiles.NewGrid(want.Shape(), []int{3, 100, 2})
		for i := range grid.Len() {
			part := tiles.NewDense(want.DType(), grid.Extent(i).Shape()...)
			tiles.CopyOverlap(part, grid.Extent(i), want, whole)
			if err := target.WriteRegion(grid.Extent(i), part); err != nil {
				t.Fatal(err)
			}
		}
		if err := target.Commit(); err != nil {
			t.Fatal(err)
		}
		s, err := format.Open(path, format.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := tiles.NewDense(s.DType(), s.Shape()...)
		for i := range grid.Len() {
			part := tiles.NewDense(want.DType(), grid.Extent(i).Shape()...)
			if err := s.ReadRegion(grid.Extent(i), part); err != nil {
				t.Fatal(err)
			}
			tiles.CopyOverlap(got, whole, part, grid.Extent(i))
		}
		if !slices.Equal(got.Shape(), want.Shape()) || !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("%s differs", name)
		}
	}
}
