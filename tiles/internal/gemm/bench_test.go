package gemm

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

// workload is a product to time. An operand that streams is a new block of memory in every call.
type workload struct {
	name             string
	dtype            nd.DType
	m, n, k          int
	flipA, flipB     bool
	streamA, streamB bool
}

var workloads = []workload{
	{name: "large", dtype: nd.Float32, m: 2048, n: 1024, k: 4096},
	{name: "large", dtype: nd.Float64, m: 1536, n: 768, k: 3072},
	{name: "odd", dtype: nd.Float32, m: 1021, n: 1031, k: 2053},
	{name: "transposedA", dtype: nd.Float32, m: 1024, n: 1024, k: 4096, flipA: true},
	{name: "transposedB", dtype: nd.Float32, m: 1024, n: 1024, k: 4096, flipB: true},
	{name: "narrow", dtype: nd.Float32, m: 2048, n: 64, k: 4096, streamA: true},
	{name: "narrow", dtype: nd.Float32, m: 2048, n: 64, k: 4100, streamA: true},
	{name: "narrow", dtype: nd.Float32, m: 2048, n: 16, k: 4096, streamA: true},
	{name: "narrow", dtype: nd.Float32, m: 2048, n: 16, k: 4100, streamA: true},
	{name: "integers", dtype: nd.Int64, m: 256, n: 256, k: 256},
	{name: "tall", dtype: nd.Float32, m: 256, n: 64, k: 32, streamA: true},
	{name: "tallTransposedB", dtype: nd.Float32, m: 256, n: 64, k: 32, flipB: true, streamA: true},
	{name: "tall", dtype: nd.Float32, m: 256, n: 10, k: 20, streamA: true},
	{name: "tall", dtype: nd.Float32, m: 256, n: 3, k: 100, streamA: true},
	{name: "tall", dtype: nd.Float64, m: 256, n: 100, k: 100, streamA: true},
	{name: "deep", dtype: nd.Float32, m: 64, n: 32, k: 256, flipA: true},
	{name: "deep", dtype: nd.Float32, m: 64, n: 64, k: 256, flipA: true, streamA: true},
	{name: "matrixVector", dtype: nd.Float32, m: 256, n: 1, k: 64, streamA: true},
	{name: "matrixVector", dtype: nd.Float32, m: 256, n: 1, k: 4096, streamA: true},
	{name: "vectorMatrix", dtype: nd.Float32, m: 1, n: 64, k: 256, streamB: true},
	{name: "vectorMatrix", dtype: nd.Float32, m: 1, n: 4096, k: 256, streamB: true},
	{name: "decode", dtype: nd.Float32, m: 1, n: 1536, k: 576, flipB: true, streamB: true},
	{name: "decode", dtype: nd.Float32, m: 4, n: 1536, k: 576, flipB: true, streamB: true},
	{name: "decode", dtype: nd.Float32, m: 8, n: 1536, k: 576, flipB: true, streamB: true},
	{name: "prompt", dtype: nd.Float32, m: 32, n: 1536, k: 576, flipB: true, streamB: true},
	{name: "tiny", dtype: nd.Float32, m: 16, n: 16, k: 64},
	{name: "tiny", dtype: nd.Float32, m: 1, n: 1, k: 64},
	{name: "dot", dtype: nd.Float64, m: 1, n: 1, k: 1 << 16, streamA: true},
}

// stream is an operand, and a function that moves it to the next block of a large array.
func stream(dtype nd.DType, rows, cols int, flip, moves bool) (Matrix, func()) {
	v := stored(ndtest.Random(rand.New(rand.NewPCG(1, 2)), dtype, rows, cols), flip)
	if !moves {
		return whole(v), func() {}
	}
	first, blocks := v.Data, 128<<20/len(v.Data)
	v.Data, _ = ndtest.Guarded(blocks * len(first))
	for i := range blocks {
		copy(v.Data[i*len(first):], first)
	}
	m := whole(v)
	return m, func() { m.Pieces[0].View.Offset = (m.Pieces[0].View.Offset + rows*cols) % (blocks * rows * cols) }
}

func BenchmarkMultiply(b *testing.B) {
	for _, w := range workloads {
		b.Run(fmt.Sprintf("%s/%v/%dx%dx%d", w.name, w.dtype, w.m, w.n, w.k), func(b *testing.B) {
			x, nextX := stream(w.dtype, w.m, w.k, w.flipA, w.streamA)
			y, nextY := stream(w.dtype, w.k, w.n, w.flipB, w.streamB)
			c := ndtest.New(w.dtype, w.m, w.n)
			scratch, _ := ndtest.Guarded(Scratch(w.dtype, w.m, w.n, w.k))
			b.SetBytes(int64(max(w.m, w.n) * w.k * w.dtype.Size()))
			for b.Loop() {
				Multiply(c, x, y, false, scratch)
				nextX()
				nextY()
			}
			b.ReportMetric(2*float64(w.m*w.n*w.k)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}
