package reduce

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

func blank(t nd.DType, shape ...int) nd.View { return scratchView(new([]byte), new([]int), t, shape) }

// inBlocks reduces the first axis of a matrix in blocks of some rows, whose states merge from the right.
func inBlocks(r *Reducer, values []float64, columns, rows int) []float64 {
	stateOf := func() nd.View { return blank(nd.Uint64, r.Words(), 1, columns) }
	total := stateOf()
	r.Init(total)
	for end := len(values); end > 0; end -= rows * columns {
		part := values[max(end-rows*columns, 0):end]
		block, state := blank(nd.Float64, len(part)/columns, columns), stateOf()
		copy(nd.As[float64](block.Data), part)
		r.Init(state)
		r.Accumulate(state, block, Position{Axes: []int{0}})
		r.Merge(state, total, nil)
		total = state
	}
	out := blank(nd.Float64, 1, columns)
	r.Finish(out, total)
	return nd.As[float64](out.Data)
}

func TestBlocksOfAProductGiveTheRunningProduct(t *testing.T) {
	rng, r := rand.New(rand.NewPCG(1, 2)), mustNew(t, "prod", nd.Float64)
	for trial := range 2000 {
		columns, length := 1+trial%2*8, 1+rng.IntN(400)
		values := make([]float64, columns*length)
		for i := range values {
			// The factors of a column are far apart, and no running product comes near the ends of the range.
			values[i] = (1 + rng.Float64()/1000) * float64(1-2*rng.IntN(2))
			if i/columns%band == 5 || columns == 1 && rng.IntN(30) == 0 {
				values[i] *= []float64{0x1p600, 0x1p-600, 0x1p300, 0x1p-300, 0x1p600, 0x1p-600, 0, math.Inf(1)}[rng.IntN(6+trial%3)]
			}
		}
		rows := 1 + rng.IntN(length)
		for j, got := range inBlocks(r, values, columns, rows) {
			want := 1.0
			for i := range length {
				want *= values[i*columns+j]
			}
			if !same(got, want) && !(math.Abs(got/want-1) < 1e-12) {
				t.Fatalf("trial %d, column %d in blocks of %d: got %v, want %v", trial, j, rows, got, want)
			}
		}
	}
}

func TestASumOverflowsOnlyIfItsValueDoes(t *testing.T) {
	const huge = 0x1p1023
	r := mustNew(t, "sum", nd.Float64)
	for _, columns := range []int{1, 20} {
		for _, rows := range []int{1, 2, 3, 70, 1000} {
			for last, want := range map[float64]float64{0: huge, huge: math.Inf(1), math.Inf(-1): math.Inf(-1)} {
				values := make([]float64, 600*columns)
				for i := range values {
					values[i] = huge * float64(1-2*(i/columns%2))
				}
				fill(values[599*columns:], last)
				if got := inBlocks(r, values, columns, rows); got[columns-1] != want {
					t.Errorf("%d columns in blocks of %d rows: got %v, want %v", columns, rows, got[columns-1], want)
				}
			}
		}
	}
}
