package expr_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

func TestRandomArraysIgnoreTiles(t *testing.T) {
	r := expr.NewRandom(7)
	for _, a := range []expr.Array{
		r.Uniform(tiles.Float32, 5, 3, 7), r.Normal(tiles.Float64, 9, 5), r.Normal(tiles.Float32),
		r.Integers(tiles.Int8, expr.Int(-3), expr.Int(90), 7, 11),
		r.Integers(tiles.Int64, expr.Int(-1<<62), expr.Int(1<<62+1), 13, 3),
	} {
		want := glom(t, plans.Options{}, a)
		for _, options := range tilings() {
			if got := glom(t, options, a.T().Checkpoint().T()); !bytes.Equal(got.Bytes(), want.Bytes()) {
				t.Errorf("%v changes with tiles of %d bytes", a, options.Tile)
			}
		}
	}
}

func TestRandomMoments(t *testing.T) {
	const n = 20000
	r := expr.NewRandom(1)
	for name, tc := range map[string]struct {
		draws     expr.Array
		mean, std float64
	}{
		"uniform":                {r.Uniform(tiles.Float64, n), 0.5, math.Sqrt(1.0 / 12)},
		"normal":                 {r.Normal(tiles.Float32, n), 0, 1},
		"dice":                   {r.Integers(tiles.Uint8, expr.Int(1), expr.Int(7), n), 3.5, math.Sqrt(35.0 / 12)},
		"array bounds":           {r.Integers(tiles.Int64, expr.FromSlice([]int64{0, 2}), expr.FromSlice([]int64{2, 4}), n/2, 2), 1.5, math.Sqrt(1.25)},
		"choice":                 {r.Choice(floats(2, 4), expr.Array{}, true, n), 3, 1},
		"weighted choice":        {r.Choice(floats(0, 99, 1), floats(0.2, 0, 0.8), true, n), 0.8, 0.4},
		"sample of a huge range": {r.Choice(expr.Count(tiles.Int64, 1e15), expr.Array{}, false, n), 5e14, 1e15 / math.Sqrt(12)},
		// Without rejection, a multiple of 3 would come half of the time.
		"huge range": {r.Integers(tiles.Int64, expr.Int(-3<<61), expr.Int(3<<61), n).Mod(expr.Int(3)), 1, math.Sqrt(2.0 / 3)},
	} {
		got := glom(t, plans.Options{}, expr.Stack(0, tc.draws.Mean(), tc.draws.Std()))
		if limit := 4 * tc.std / math.Sqrt(n); math.Abs(got.Float64(0)-tc.mean) > limit || math.Abs(got.Float64(1)-tc.std) > limit {
			t.Errorf("%s: mean %v and deviation %v, want %v and %v", name, got.Float64(0), got.Float64(1), tc.mean, tc.std)
		}
	}
}

func TestDrawsWithoutReplacementAreDistinct(t *testing.T) {
	r := expr.NewRandom(3)
	for _, n := range []int{50, 70000} {
		all := expr.Count(tiles.Int64, n)
		for _, a := range []expr.Array{r.Permutation(all, 0), r.Choice(all, expr.Full(expr.Float(1/float64(n)), n), false, n)} {
			got := tiles.Values[int64](glom(t, plans.Options{}, a))
			if distinct := slices.Compact(slices.Sorted(slices.Values(got))); slices.IsSorted(got) || len(distinct) != n || distinct[n-1] != int64(n-1) {
				t.Errorf("%v is no random permutation", a)
			}
		}
	}
	checkSame(t, r.Choice(floats(1, 2, 4, 8), floats(0.5, 0, 0, 0.5), false, 2).Sum(), expr.Float(9))
}

func TestChoiceRefusesBadProbabilities(t *testing.T) {
	r, x := expr.NewRandom(3), floats(1, 2, 3)
	for _, p := range []expr.Array{floats(0.5, 0.5), floats(0.5, 0.4, 0.2), floats(1, 1, -1), floats(1, 0, 0), floats(1, math.NaN(), 0)} {
		if _, err := plantest.Glom(t, plans.Options{}, r.Choice(x, p, false, 2)); !errors.Is(err, tiles.ErrValue) {
			t.Errorf("%v gives %v, want a ValueError", glom(t, plans.Options{}, p), err)
		}
	}
}
