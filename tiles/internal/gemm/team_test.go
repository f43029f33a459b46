package gemm

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

func TestHelpChangesNoBit(t *testing.T) {
	rng, divided := rand.New(rand.NewPCG(5, 5)), 0
	team := &Team{Divide: func(items, grain int, run func(lo, hi int)) {
		divided++
		var parts sync.WaitGroup
		for lo := 0; lo < items; {
			from, to := lo, min(lo+grain+rng.IntN(grain), items)
			parts.Go(func() { run(from, to) })
			lo = to
		}
		parts.Wait()
	}}
	shapes := [][3]int{{1, 403, 300}, {3, 130, 2500}, {259, 1, 577}, {7, 201, 400}}
	for _, level := range isa.Levels() {
		restore := isa.Use(level)
		for i, shape := range shapes {
			dtype, m, n, k := []nd.DType{nd.Float32, nd.Float64}[i%2], shape[0], shape[1], shape[2]
			a, b, c := whole(ndtest.Random(rng, dtype, m, k)), whole(transposed(ndtest.Random(rng, dtype, n, k))), ndtest.Random(rng, dtype, m, n)
			before := divided
			if !bytes.Equal(run(t, team.Multiply, c, a, b, i < 2, 0).Data, run(t, Multiply, c, a, b, i < 2, 0).Data) || divided == before {
				t.Errorf("%v, %v: the bits differ, or the team was not asked (%d times)", level, shape, divided-before)
			}
		}
		restore()
	}
}
