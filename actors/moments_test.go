package actors_test

import (
	"math"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// A mean and a variance share the sums of a block, whose memory the next block reuses.
func TestMeanAndVarianceOfAComputedArrayFollowEachBlock(t *testing.T) {
	const rows, columns = 1 << 13, 64
	rt := start(t, actors.Config{})
	x := force(t, rt, expr.Arange(tiles.Float64, 0, rows*columns, 1).Reshape(rows, columns)).Abs()
	for column, got := range tiles.Values[float64](glom(t, rt, x.Var(0).Div(x.Mean(0)))) {
		variance, mean := columns*columns*(rows*rows-1)/12.0, float64(column+columns*(rows-1)/2)
		if want := variance / mean; math.Abs(got-want) > 1e-12*want {
			t.Fatalf("column %d gives %v, want %v", column, got, want)
		}
	}
}
