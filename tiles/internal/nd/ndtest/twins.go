package ndtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A Trial makes floats whose sums of products are exact in any order, so that a kernel must equal its twin.
// Its arrays start one element after an aligned address.
type Trial struct {
	DType nd.DType
	// Subnormal says which awkward values the trial has. The others are NaN and the infinities.
	Subnormal bool

	t   *testing.T
	rng *rand.Rand
}

// Twins runs test for both floats and both kinds of awkward value.
func Twins(t *testing.T, test func(Trial)) {
	if isa.Supported() == isa.Go {
		t.Log("this build has no vector kernels")
		return
	}
	for _, dtype := range []nd.DType{nd.Float32, nd.Float64} {
		for _, subnormal := range []bool{false, true} {
			t.Run(fmt.Sprint(dtype, "/subnormal=", subnormal), func(t *testing.T) {
				test(Trial{dtype, subnormal, t, rand.New(rand.NewPCG(uint64(dtype), 26))})
			})
		}
	}
}

// Plain returns small whole numbers.
func (tr Trial) Plain(shape ...int) nd.View { return tr.multiples(1, shape) }

// Awkward returns small multiples of a subnormal number, or else whole numbers with a NaN and both infinities.
func (tr Trial) Awkward(shape ...int) nd.View {
	if tr.Subnormal {
		return tr.multiples(map[nd.DType]float64{nd.Float32: 0x1p-145, nd.Float64: 0x1p-1070}[tr.DType], shape)
	}
	v := tr.Plain(shape...)
	for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		if tr.rng.IntN(2) == 0 {
			Set(v, tr.rng.IntN(v.Len()), x)
		}
	}
	return v
}

func (tr Trial) multiples(unit float64, shape []int) nd.View {
	size := tr.DType.Size()
	data, _ := Guarded((nd.Count(shape) + 1) * size)
	v := nd.Packed(tr.DType, data[size:], slices.Clone(shape)...)
	for i := range v.Len() {
		Set(v, i, float64(tr.rng.IntN(9)-4)*unit)
	}
	return v
}

// Match fails unless compute gives the same values at every level as in Go.
func (tr Trial) Match(name string, compute func() nd.View) { tr.Near(name, 0, compute) }

// Near is Match that lets finite values differ by so much.
func (tr Trial) Near(name string, tolerance float64, compute func() nd.View) {
	tr.t.Helper()
	var want []float64
	for _, level := range isa.Levels() {
		restore := isa.Use(level)
		got := Values(compute())
		if restore(); level == isa.Go {
			want = got
		}
		for i, x := range got {
			if x != want[i] && !(math.Abs(x-want[i]) <= tolerance) && !(math.IsNaN(x) && math.IsNaN(want[i])) {
				tr.t.Fatalf("%s: element %d is %v under %v, and %v in Go", name, i, x, level, want[i])
			}
		}
	}
}
