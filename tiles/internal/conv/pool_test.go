package conv

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

func checkPool(t *testing.T, out, images nd.View, size, stride int) {
	t.Helper()
	pixels := ndtest.Values(images)
	for at, got := range ndtest.Values(out) {
		n, c, y, x := coordinates(out.Shape, at)
		want := math.Inf(-1)
		for i := y * stride; i < min(y*stride+size, images.Shape[2]); i++ {
			for j := x * stride; j < min(x*stride+size, images.Shape[3]); j++ {
				want = max(want, pixels[index(&images, n, c, i, j)])
			}
		}
		if math.Float64bits(got) != math.Float64bits(want) && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Fatalf("%v, size %d, stride %d: out[%d,%d,%d,%d] = %v, want %v", images.Shape, size, stride, n, c, y, x, got, want)
		}
	}
}

func TestMaxPool(t *testing.T) {
	ndtest.EachKernel(t, func(t *testing.T, dtype nd.DType, rng *rand.Rand) {
		for range 100 {
			size, stride, height, width := 1+rng.IntN(4), 1+rng.IntN(3), 1+rng.IntN(40), 1+rng.IntN(70)
			images := ndtest.Random(rng, dtype, 2, 2, height, width)
			for i := 0; i < images.Len()/4 && isFloat(dtype); i++ {
				ndtest.Set(images, rng.IntN(images.Len()), oddFloats[i%len(oddFloats)])
			}
			shape := []int{2, 2, ceilDiv(height, stride), ceilDiv(width, stride)}
			data, intact := ndtest.Guarded(nd.Count(shape) * dtype.Size())
			out := nd.Packed(dtype, data, shape...)
			MaxPool(out, ndtest.Scatter(rng, images), size, stride)
			if !intact() {
				t.Fatalf("%v, size %d, stride %d: wrote outside the result", images.Shape, size, stride)
			}
			checkPool(t, out, images, size, stride)
		}
	})
}

func TestMaxPoolOfHalves(t *testing.T) {
	halves := func(values ...float64) (all []nd.Half) {
		for _, x := range values {
			all = append(all, nd.HalfOf(x))
		}
		return all
	}
	images := nd.Packed(nd.Float16, nd.BytesOf(halves(-3, -2, 1, math.NaN(), 4, -1, -5, 2, 0, 7)), 1, 1, 2, 5)
	out := ndtest.New(nd.Float16, 1, 1, 1, 3)
	MaxPool(out, images, 2, 2)
	got := nd.As[nd.Half](out.Data)
	if want := halves(-1, 7); !slices.Equal([]nd.Half{got[0], got[2]}, want) || !math.IsNaN(float64(got[1].Float32())) {
		t.Errorf("got %x, want %x around a NaN", got, want)
	}
}

func BenchmarkMaxPool(b *testing.B) {
	images, out := ndtest.Random(rand.New(rand.NewPCG(1, 2)), nd.Float32, 1, 64, 56, 56), ndtest.New(nd.Float32, 1, 64, 28, 28)
	b.SetBytes(int64(len(images.Data)))
	for b.Loop() {
		MaxPool(out, images, 2, 2)
	}
}
