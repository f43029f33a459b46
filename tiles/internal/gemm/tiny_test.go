package gemm

import (
	"math/rand/v2"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

func TestTinyBatches(t *testing.T) {
	for _, level := range isa.Levels() {
		restore, rng := isa.Use(level), rand.New(rand.NewPCG(3, 4))
		for range 150 {
			dtype := []nd.DType{nd.Float32, nd.Float64, nd.Int32}[rng.IntN(3)]
			count, m, n, k, accumulate := 1+rng.IntN(20), 1+rng.IntN(tinySide), 1+rng.IntN(tinySide), 1+rng.IntN(tinySide), rng.IntN(2) == 0
			a, b, start := ndtest.Random(rng, dtype, count*m, k), ndtest.Random(rng, dtype, count*k, n), ndtest.Random(rng, dtype, count*m, n)
			room, intact := ndtest.Guarded(len(start.Bytes()))
			c := nd.Packed(dtype, room, count*m, n)
			nd.Copy(c, start)
			matrix := func(v nd.View, i int) nd.View {
				rows := v.Shape[0] / count
				return part(v, span{i * rows, (i + 1) * rows}, span{0, v.Shape[1]})
			}
			if !MultiplyTiny(new(matrix(c, 0)), new(matrix(a, 0)), new(matrix(b, 0)), Batch{count, m * k, k * n, m * n}, accumulate) || !intact() {
				t.Fatalf("%v: %d products of %d×%d×%d were declined, or wrote outside the result", level, count, m, k, n)
			}
			for i := range count {
				checkProduct(t, matrix(c, i), matrix(start, i), matrix(a, i), matrix(b, i), accumulate)
			}
		}
		restore()
	}
}
