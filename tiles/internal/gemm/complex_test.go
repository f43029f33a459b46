package gemm

import (
	"bytes"
	"fmt"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

func randomComplex(rng *rand.Rand, dtype nd.DType, rows, cols int) nd.View {
	return nd.Packed(dtype, ndtest.Random(rng, dtype.Part(), rows, 2*cols).Data, rows, cols)
}

func complexValues(v nd.View) []complex128 {
	return nd.As[complex128](nd.BytesOf(ndtest.Values(nd.Packed(v.DType.Part(), v.Data, 2*v.Len()))))
}

func TestComplexProductIsRightAndIgnoresLayout(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for dtype, tolerance := range map[nd.DType]float64{nd.Complex64: 1e-6, nd.Complex128: 1e-15} {
		for _, shape := range append(shapes(rng), [3]int{150, 140, 290}) {
			m, n, k := shape[0], shape[1], shape[2]
			if testing.Short() && m*n*k > 5000 {
				continue
			}
			a, b, c := randomComplex(rng, dtype, m, k), randomComplex(rng, dtype, k, n), randomComplex(rng, dtype, m, n)
			x, y, start := complexValues(a), complexValues(b), complexValues(c)
			product := make([]complex128, m*n)
			for i := range product {
				for l := range k {
					product[i] += x[i/n*k+l] * y[l*n+i%n]
				}
			}
			for layout := range 4 {
				flipA, flipB, accumulate := layout&1 != 0, layout&2 != 0, rng.IntN(2) == 0
				plain := run(t, Multiply, c, whole(stored(a, flipA)), whole(stored(b, flipB)), accumulate, 0)
				for i, got := range complexValues(plain) {
					if want := product[i] + start[i]*complex(float64(bit(accumulate)), 0); !(cmplx.Abs(got-want) <= tolerance*float64(k+1)) {
						t.Fatalf("%v %v, layout %d: element %d is %v, want %v", dtype, shape, layout, i, got, want)
					}
				}
				pieced := run(t, Multiply, c, scattered(rng, a, flipA), scattered(rng, b, flipB), accumulate, rng.IntN(3))
				if !bytes.Equal(pieced.Data, plain.Data) {
					t.Fatalf("%v %v, layout %d: pieces and strides changed the bits", dtype, shape, layout)
				}
			}
		}
	}
}

func BenchmarkComplex(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][3]int{{2, 2, 2}, {8, 8, 8}, {10, 10, 10}, {64, 64, 64}, {256, 256, 256}, {768, 768, 768}, {256, 1, 256}, {1, 256, 256}} {
		m, n, k := shape[0], shape[1], shape[2]
		x, y, c := randomComplex(rng, nd.Complex128, m, k), randomComplex(rng, nd.Complex128, k, n), ndtest.New(nd.Complex128, m, n)
		left, right, scratch := whole(x), whole(y), nd.Aligned(Scratch(nd.Complex128, m, n, k))
		b.Run(fmt.Sprint(shape), func(b *testing.B) {
			for b.Loop() {
				Multiply(c, left, right, false, scratch)
			}
			b.ReportMetric(float64(8*m*n*k*b.N)/float64(b.Elapsed()), "GFLOPS")
		})
	}
}
