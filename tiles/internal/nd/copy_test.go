package nd_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

var sizes = []nd.DType{nd.Uint8, nd.Uint16, nd.Uint32, nd.Uint64}

// layout stores a shape's axes in any order, with gaps, flips and, if it may, broadcasts.
func layout(rng *rand.Rand, t nd.DType, shape []int, broadcasts bool) nd.View {
	v := nd.View{DType: t, Offset: rng.IntN(17), Shape: shape, Strides: make([]int, len(shape))}
	extent := 1 + rng.IntN(8)/7
	for _, axis := range rng.Perm(len(shape)) {
		switch n := shape[axis]; {
		case broadcasts && rng.IntN(5) == 0:
			continue
		case n > 0 && rng.IntN(8) == 0:
			v.Strides[axis], v.Offset = -extent, v.Offset+(n-1)*extent
		default:
			v.Strides[axis] = extent
		}
		extent = extent*max(shape[axis], 1) + rng.IntN(4)/2
	}
	v.Data = make([]byte, (extent+64)*t.Size())
	_, _ = rand.NewChaCha8([32]byte{byte(rng.Uint32())}).Read(v.Data) // It never fails.
	return v
}

func plainCopy(dst, src nd.View) {
	size := dst.DType.Size()
	for i := range dst.Len() {
		to, from := dst.Offset, src.Offset
		for axis, n := range dst.Shape {
			to, from, i = to+i%n*dst.Strides[axis], from+i%n*src.Strides[axis], i/n
		}
		copy(dst.Data[to*size:][:size], src.Data[from*size:])
	}
}

func TestCopy(t *testing.T) {
	ndtest.EachLevel(t, func(t *testing.T, rng *rand.Rand) {
		shapes := [][]int{{}, {259, 131}, {131, 259}, {600, 3}, {2, 2, 2, 2, 2, 2, 2, 2, 2}}
		for range 300 {
			shapes = append(shapes, []int{rng.IntN(40), rng.IntN(1 << rng.IntN(7)), 1 + rng.IntN(3)}[:1+rng.IntN(3)])
		}
		for _, shape := range shapes {
			for _, dtype := range sizes {
				dst, src := layout(rng, dtype, shape, false), layout(rng, dtype, shape, true)
				want := dst
				want.Data = slices.Clone(dst.Data)
				plainCopy(want, src)
				if nd.Copy(dst, src); !bytes.Equal(dst.Data, want.Data) {
					t.Fatalf("wrong copy of %v%v from strides %v to %v", dtype, shape, src.Strides, dst.Strides)
				}
			}
		}
	})
}

func TestCopyChecksBounds(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a copy from beyond the data did not panic")
		}
	}()
	nd.Copy(ndtest.New(nd.Uint8, 9), nd.Packed(nd.Uint8, make([]byte, 8), 9))
}

func BenchmarkCopy(b *testing.B) {
	for _, tc := range []struct {
		name           string
		shape, strides []int
	}{
		{"tiny", []int{10}, []int{1}},
		{"transposed", []int{128, 128}, []int{1, 128}},
		{"transposedLarge", []int{2048, 2048}, []int{1, 2048}},
		{"interleaved", []int{4096, 3}, []int{1, 4096}},
		{"shortRows", []int{2048, 10}, []int{16, 1}},
		{"broadcastColumn", []int{2048, 10}, []int{1, 0}},
		{"everyOther", []int{16384}, []int{2}},
	} {
		for _, dtype := range sizes {
			dst, src := ndtest.New(dtype, tc.shape...), ndtest.New(dtype, 2*nd.Count(tc.shape))
			src.Shape, src.Strides = tc.shape, tc.strides
			ndtest.Measure(b, fmt.Sprint(tc.name, "/", dtype), dst.Len(), func() func() { return func() { nd.Copy(dst, src) } })
		}
	}
}
