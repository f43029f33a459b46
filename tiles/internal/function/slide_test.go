package function

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// slideInBlocks computes all shifts of a full correlation, some at a time.
func slideInBlocks(signal, weights []float64, length int) []float64 {
	before := len(weights) - 1
	out := make([]float64, len(signal)+before)
	view := func(v []float64) nd.View { return nd.Packed(nd.Float64, nd.BytesOf(v), len(v)) }
	for at := 0; at < len(out); at += length {
		end, first := min(at+length, len(out)), max(at-before, 0)
		runSlide[float64](&Block{
			Out: view(out[at:end]), At: []int{at}, Scratch: nd.Aligned(8 * (end - at + 2*len(weights))),
			Args: []nd.View{view(signal[first:min(end, len(signal))]), view(weights)}, ArgsAt: [][]int{{first}, {0}},
		}, before, len(out))
	}
	return out
}

func TestSlideIsTheSameInAnyBlocks(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = rng.NormFloat64()
		}
		return values
	}
	for _, level := range isa.Levels() {
		restore := isa.Use(level)
		for _, size := range [][2]int{{1, 1}, {9, 4}, {70, 3}, {700, 600}} {
			for _, last := range []float64{1, math.Inf(1)} {
				signal, weights := random(size[0]), append(random(size[1]-1), last)
				whole := slideInBlocks(signal, weights, 2000)
				for i, got := range whole {
					want := 0.0
					for k, weight := range weights {
						if at := i + k - (len(weights) - 1); at >= 0 && at < len(signal) {
							want += weight * signal[at]
						}
					}
					if got != want && !(math.Abs(got-want) < 1e-11) {
						t.Fatalf("%v, sizes %v, last weight %v: shift %d is %v, not %v", level, size, last, i, got, want)
					}
				}
				if !slices.Equal(slideInBlocks(signal, weights, 7), whole) {
					t.Errorf("%v, sizes %v, last weight %v: blocks change the result", level, size, last)
				}
			}
		}
		restore()
	}
}
