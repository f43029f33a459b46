package random

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

var streams = []struct {
	name  string
	dtype nd.DType
	fill  func(nd.View, [2]uint64, uint64)
}{
	{"bits", nd.Uint64, Bits},
	{"uniform", nd.Float32, Uniform},
	{"uniform", nd.Float64, Uniform},
	{"normal", nd.Float32, Normal},
	{"normal", nd.Float64, Normal},
}

// The answers are those that Philox's authors publish with Random123.
func TestPhiloxKnownAnswers(t *testing.T) {
	const ones = math.MaxUint64
	for _, tc := range []struct {
		key                [2]uint64
		counter, low, high uint64
	}{
		{[2]uint64{}, 0, 0xe169c58d_6627e8d5, 0x9b00dbd8_bc57ac4c},
		{[2]uint64{ones, ones}, ones, 0x41c83b0e_408f276d, 0x6d5451fd_a20bc7c6},
		{[2]uint64{0x299f31d0_a4093822, 0x03707344_13198a2e}, 0x85a308d3_243f6a88, 0x94fdcceb_d16cfe09, 0x24126ea1_5001e420},
	} {
		if low, high := philox(tc.key, tc.counter); low != tc.low || high != tc.high {
			t.Errorf("philox(%x, %x) = %x, %x, want %x, %x", tc.key, tc.counter, low, high, tc.low, tc.high)
		}
	}
}

func TestAnyPartMatchesThePortableStream(t *testing.T) {
	const n, origin = 6000, 1<<33 - 3000 // The counter's low half wraps.
	ndtest.EachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, s := range streams {
			key, want, size := [2]uint64{rng.Uint64(), rng.Uint64()}, ndtest.New(s.dtype, n), s.dtype.Size()
			restore := isa.Use(isa.Go)
			s.fill(want, key, origin)
			restore()
			for range 100 {
				length := rng.IntN(1 << rng.IntN(13))
				from, shift := rng.IntN(n-length), rng.IntN(9)*size
				data, intact := ndtest.Guarded(shift + length*size)
				s.fill(nd.Packed(s.dtype, data[shift:], length), key, origin+uint64(from))
				if !bytes.Equal(data[shift:], want.Data[from*size:][:length*size]) || !intact() {
					t.Fatalf("%s %v: %d elements from %d differ, or overran", s.name, s.dtype, length, from)
				}
			}
		}
	})
}

// TestDistributions is Kolmogorov and Smirnov's test, at a level of 0.1%.
func TestDistributions(t *testing.T) {
	const n = 100_000
	for _, s := range streams[1:] {
		v := ndtest.New(s.dtype, n)
		s.fill(v, [2]uint64{7, 8}, 0)
		values, gap := ndtest.Values(v), 0.0
		slices.Sort(values)
		for i, below := range values {
			if s.name == "normal" {
				below = math.Erfc(-below/math.Sqrt2) / 2
			}
			gap = max(gap, math.Abs(below-float64(i)/n))
		}
		if limit := 1.95 / math.Sqrt(n); gap > limit {
			t.Errorf("%s %v is %g from its distribution, want at most %g", s.name, s.dtype, gap, limit)
		}
	}
}

func TestNormalTail(t *testing.T) {
	const n = 2_000_000
	v, beyond := ndtest.New(nd.Float32, n), 0.0
	Normal(v, [2]uint64{1, 2}, 0)
	for _, x := range nd.As[float32](v.Data) {
		if x > tailStart || x < -tailStart {
			beyond++
		}
	}
	if want := n * math.Erfc(tailStart/math.Sqrt2); math.Abs(beyond-want) > 4*math.Sqrt(want) {
		t.Errorf("%v values lie in the tails, want about %.0f", beyond, want)
	}
}

func BenchmarkFill(b *testing.B) {
	for _, s := range streams {
		v, first := ndtest.New(s.dtype, 8192), uint64(0)
		ndtest.Measure(b, fmt.Sprint(s.name, "/", s.dtype), v.Len(), func() func() {
			return func() {
				s.fill(v, [2]uint64{1, 2}, first)
				first += 8192
			}
		})
	}
}
