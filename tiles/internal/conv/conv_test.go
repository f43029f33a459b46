package conv

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

// layer is the sizes of a correlation with the same padding on all sides.
type layer struct{ images, channels, height, width, filters, rows, cols, stride, pad int }

func (l layer) spec() Spec { return Spec{Stride: l.stride, PadTop: l.pad, PadLeft: l.pad} }

func (l layer) outShape() []int {
	return []int{l.images, l.filters, (l.height+2*l.pad-l.rows)/l.stride + 1, (l.width+2*l.pad-l.cols)/l.stride + 1}
}

func (l layer) random(rng *rand.Rand, dtype nd.DType) (images, filters nd.View) {
	return ndtest.Random(rng, dtype, l.images, l.channels, l.height, l.width),
		ndtest.Random(rng, dtype, l.filters, l.channels, l.rows, l.cols)
}

var layers = []layer{
	{2, 8, 9, 11, 7, 3, 3, 1, 1}, {1, 9, 5, 150, 3, 3, 3, 1, 0}, {3, 8, 1, 1, 100, 3, 3, 1, 1},
	{1, 300, 4, 5, 2, 3, 3, 1, 2}, {70, 8, 2, 2, 2, 3, 3, 1, 1}, {1, 8, 20, 38, 2, 3, 3, 1, -2},
	{2, 3, 12, 37, 5, 3, 3, 1, 1}, {1, 1, 3, 1100, 1, 1, 5, 1, 2}, {1, 40, 9, 70, 4, 3, 3, 2, 1},
	{2, 2, 17, 19, 3, 7, 4, 3, 3}, {1, 5, 6, 7, 520, 1, 1, 1, 0}, {1, 1, 20, 22, 2, 17, 17, 1, 1},
	{1, 0, 4, 4, 2, 3, 3, 1, 1}, {0, 8, 4, 4, 2, 3, 3, 1, 1}, {1, 2, 40, 41, 2, 2, 2, 2, -1},
	{1, 2, 2, 3, 2, 2, 2, 2, 7},
}

// correlate runs Correlate among sentinels.
func correlate(t *testing.T, shape []int, images, filters nd.View, spec Spec) nd.View {
	t.Helper()
	data, outIntact := ndtest.Guarded(nd.Count(shape) * images.DType.Size())
	scratch, scratchIntact := ndtest.Guarded(Scratch(images.DType, shape, filters.Shape, spec))
	out := nd.Packed(images.DType, data, shape...)
	Correlate(out, images, filters, spec, scratch)
	if !outIntact() || !scratchIntact() {
		t.Fatal("wrote outside the result and the scratch")
	}
	return out
}

func coordinates(shape []int, at int) (n, c, y, x int) {
	return at / shape[3] / shape[2] / shape[1], at / shape[3] / shape[2] % shape[1], at / shape[3] % shape[2], at % shape[3]
}

func (l layer) check(t *testing.T, out, images, filters nd.View) {
	t.Helper()
	pixels, weights, terms := ndtest.Values(images), ndtest.Values(filters), l.channels*l.rows*l.cols
	for at, got := range ndtest.Values(out) {
		n, f, y, x := coordinates(out.Shape, at)
		sum := ndtest.Sum{DType: out.DType}
		for term := range terms {
			_, c, i, j := coordinates(filters.Shape, term)
			pixel, row, col := 0.0, y*l.stride+i-l.pad, x*l.stride+j-l.pad
			if row >= 0 && row < l.height && col >= 0 && col < l.width {
				pixel = pixels[index(&images, n, c, row, col)]
			}
			sum.Add(pixel, weights[f*terms+term])
		}
		// Winograd's error also counts the weights that meet padding.
		if !sum.Matches(got) && !(isFloat(out.DType) && math.Abs(got-sum.Value()) < math.Pow(0x1p-5, float64(out.DType.Size()))*4) {
			t.Fatalf("out[%d,%d,%d,%d] = %v, want %v", n, f, y, x, got, sum.Value())
		}
	}
}

func cut(v nd.View, axis, lo, hi int) nd.View {
	v.Offset += lo * v.Strides[axis]
	v.Shape = slices.Clone(v.Shape)
	v.Shape[axis] = hi - lo
	return v
}

// checkBlock computes a random block of whole from only the pixels that it needs, scattered.
func (l layer) checkBlock(t *testing.T, rng *rand.Rand, whole, images, filters nd.View) {
	t.Helper()
	var lo, hi [4]int
	for axis, n := range whole.Shape {
		lo[axis] = rng.IntN(n)
		hi[axis] = lo[axis] + 1 + rng.IntN(n-lo[axis])
		whole = cut(whole, axis, lo[axis], hi[axis])
	}
	images = cut(images, 0, lo[0], hi[0])
	var pads [4]int
	for axis := 2; axis < 4; axis++ {
		first, end := lo[axis]*l.stride-l.pad, (hi[axis]-1)*l.stride-l.pad+filters.Shape[axis]
		clip := func(i int) int { return min(max(i, 0), images.Shape[axis]) }
		pads[axis] = clip(first) - first
		images = cut(images, axis, clip(first), clip(end))
	}
	spec := Spec{Stride: l.stride, PadTop: pads[2], PadLeft: pads[3], OriginY: lo[2], OriginX: lo[3]}
	got := correlate(t, whole.Shape, ndtest.Scatter(rng, images), ndtest.Scatter(rng, cut(filters, 0, lo[1], hi[1])), spec)
	if !bytes.Equal(got.Data, ndtest.Clone(whole).Data) {
		t.Fatalf("the block from %v to %v differs from the whole result", lo, hi)
	}
}

func TestCorrelationIsRightAndIgnoresBlocks(t *testing.T) {
	ndtest.EachKernel(t, func(t *testing.T, dtype nd.DType, rng *rand.Rand) {
		for _, l := range layers {
			t.Run(fmt.Sprint(l), func(t *testing.T) {
				images, filters := l.random(rng, dtype)
				out := correlate(t, l.outShape(), images, filters, l.spec())
				l.check(t, out, images, filters)
				for i := 0; i < 8 && out.Len() > 0; i++ {
					l.checkBlock(t, rng, out, images, filters)
				}
			})
		}
	})
}

var oddFloats = []float64{math.Inf(1), math.Inf(-1), math.NaN(), math.Inf(1), 0, math.Copysign(0, -1)}

func TestCorrelationKeepsInfinities(t *testing.T) {
	ndtest.EachKernel(t, func(t *testing.T, dtype nd.DType, rng *rand.Rand) {
		if !isFloat(dtype) {
			return
		}
		for _, l := range []layer{{2, 8, 9, 41, 7, 3, 3, 1, 1}, {1, 2, 9, 11, 3, 3, 3, 2, 1}} {
			images, filters := l.random(rng, dtype)
			for _, x := range oddFloats {
				ndtest.Set(images, rng.IntN(images.Len()), x)
			}
			ndtest.Set(filters, 0, math.Inf(1))
			l.check(t, correlate(t, l.outShape(), images, filters, l.spec()), images, filters)
		}
	})
}

func TestCorrelateDoesNotAllocate(t *testing.T) {
	for _, l := range []layer{layers[0], layers[8]} {
		images, filters := l.random(rand.New(rand.NewPCG(1, 2)), nd.Float32)
		out := ndtest.New(nd.Float32, l.outShape()...)
		scratch, _ := ndtest.Guarded(Scratch(nd.Float32, out.Shape, filters.Shape, l.spec()))
		if n := testing.AllocsPerRun(3, func() { Correlate(out, images, filters, l.spec(), scratch) }); n != 0 {
			t.Errorf("%v: got %v allocations, want none", l, n)
		}
	}
}

func BenchmarkCorrelate(b *testing.B) {
	for _, l := range benchLayers {
		b.Run(fmt.Sprint(l), func(b *testing.B) {
			images, filters := l.random(rand.New(rand.NewPCG(1, 2)), nd.Float32)
			out := ndtest.New(nd.Float32, l.outShape()...)
			scratch, _ := ndtest.Guarded(Scratch(nd.Float32, out.Shape, filters.Shape, l.spec()))
			for b.Loop() {
				Correlate(out, images, filters, l.spec(), scratch)
			}
			operations := 2 * out.Len() * l.channels * l.rows * l.cols // by the definition
			b.ReportMetric(float64(operations)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}

var benchLayers = []layer{
	{1, 64, 56, 56, 64, 3, 3, 1, 1}, {1, 48, 45, 45, 50, 3, 3, 1, 1}, {4, 256, 14, 14, 256, 3, 3, 1, 1},
	{1, 64, 56, 56, 64, 5, 5, 1, 2}, {1, 64, 56, 56, 128, 3, 3, 2, 1}, {1, 256, 28, 28, 64, 1, 1, 1, 0},
	{1, 3, 224, 224, 64, 7, 7, 2, 3}, {1, 3, 224, 224, 32, 3, 3, 1, 1}, {1, 1, 512, 512, 1, 5, 5, 1, 2},
}
