package elementwise

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// totals sums a packed view over its last axes.
func totals(v nd.View, summed int) []float64 {
	sums := make([]float64, nd.Count(v.Shape[:len(v.Shape)-summed]))
	for i := range v.Len() {
		sums[i/(v.Len()/len(sums))] += floatOf(v.DType, get(v, i))
	}
	return sums
}

// The values are small integers, so that any order of addition gives the same sum.
func TestFoldingKeepsTheSums(t *testing.T) {
	for _, level := range isa.Levels()[1:] {
		shortened := 0
		for seed := range uint64(400) {
			rng := rand.New(rand.NewPCG(seed, 2))
			dtype := []nd.DType{nd.Float32, nd.Float64}[rng.IntN(2)]
			shape := []int{1 + rng.IntN(3), 1 + rng.IntN(5), []int{1, 7, 64, 100, 1024, 2048 + rng.IntN(3000)}[rng.IntN(6)]}
			if rng.IntN(4) == 0 {
				shape = append(shape, 1+rng.IntN(2))
			}
			args := []nd.View{randomView(rng, dtype, shape, true), zeros(dtype, shape...)}
			for _, arg := range args {
				for i := range len(arg.Data) / dtype.Size() {
					set(arg, i, bitsOf(dtype, float64(rng.IntN(9))))
				}
			}
			c, summed := single([]string{"multiply", "maximum"}[rng.IntN(2)], dtype, dtype, dtype), 1+rng.IntN(len(shape))
			folded := zeros(dtype, slices.Clone(shape)...)
			if err := c.runner(t, level).Fold(&folded, args, summed); err != nil {
				t.Fatal(err)
			}
			if got, want := totals(folded, summed), totals(c.eval(t, level, args...), summed); !slices.Equal(got, want) {
				t.Fatalf("%v, seed %d: the last %d axes of %v sum to %v, want %v", level, seed, summed, shape, got, want)
			}
			if folded.Len() < nd.Count(shape) {
				shortened++
			}
		}
		if shortened < 50 {
			t.Errorf("%v: only %d results were folded", level, shortened)
		}
	}
}
