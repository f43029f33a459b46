package tiles_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

func TestTilesCoverEveryElementOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		rank := r.IntN(4)
		shape, tile, region := make([]int, rank), make([]int, rank), tiles.Whole(make([]int, rank)...)
		for axis := range shape {
			shape[axis], tile[axis] = r.IntN(8), 1+r.IntN(9)
			region.Lo[axis] = r.IntN(8) - 1
			region.Hi[axis] = region.Lo[axis] + r.IntN(6)
		}
		grid, whole := tiles.NewGrid(shape, tile), tiles.NewDense(tiles.Int32, shape...)
		covered, meeting := 0, []int(nil)
		for index := range grid.Len() {
			extent := grid.Extent(index)
			ones := tiles.Wrap(slices.Repeat([]int32{1}, extent.Size()), extent.Shape()...)
			tiles.CopyOverlap(whole, tiles.Whole(shape...), ones, extent)
			if covered += extent.Size(); extent.Intersect(region).Size() > 0 {
				meeting = append(meeting, index)
			}
		}
		if covered != whole.Size() || slices.Contains(tiles.Values[int32](whole), 0) {
			t.Errorf("%v in tiles of %v: they hold %d elements, and cover %v", shape, tile, covered, tiles.Values[int32](whole))
		}
		if got := slices.Collect(grid.Overlapping(region)); !slices.Equal(got, meeting) {
			t.Errorf("%v in tiles of %v: %v overlaps %v, want %v", shape, tile, region, got, meeting)
		}
	}
}

func TestGridOf(t *testing.T) {
	for _, tc := range []struct {
		name string
		axis *messages.GridAxis
		last string
	}{
		{"short last tile", &messages.GridAxis{Size: 9, Tile: 4}, "[8:9]"},
		{"empty axis", &messages.GridAxis{Tile: 4}, "[0:0]"},
		{"cuts", &messages.GridAxis{Size: 9, Cuts: []int64{0, 2, 9}}, "[2:9]"},
		{"no tile", &messages.GridAxis{Size: 9}, ""},
		{"negative size", &messages.GridAxis{Size: -1, Tile: 1}, ""},
		{"cuts end early", &messages.GridAxis{Size: 9, Cuts: []int64{0, 2}}, ""},
		{"cuts descend", &messages.GridAxis{Size: 9, Cuts: []int64{0, 5, 2, 9}}, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := ""
			if grid, err := tiles.GridOf(&messages.Grid{Axes: []*messages.GridAxis{tc.axis}}); err == nil {
				got = grid.Extent(grid.Len() - 1).String()
			}
			if got != tc.last {
				t.Errorf("the last tile is %q, want %q, where empty means a refusal", got, tc.last)
			}
		})
	}
}
