// Package ndtest makes arrays for the kernels' tests, and judges sums of products.
package ndtest

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// EachKernel runs test for floats at every level, and for bools and each size of integer.
// A short run keeps to float32 at the best level.
func EachKernel(t *testing.T, test func(t *testing.T, dtype nd.DType, rng *rand.Rand)) {
	for _, level := range isa.Levels() {
		dtypes := []nd.DType{nd.Float32, nd.Float64}
		switch best := level == isa.Supported(); {
		case testing.Short() && !best:
			continue
		case testing.Short():
			dtypes = dtypes[:1]
		case best:
			dtypes = append(dtypes, nd.Bool, nd.Int8, nd.Uint16, nd.Int32, nd.Int64)
		}
		for _, dtype := range dtypes {
			t.Run(fmt.Sprint(level, "/", dtype), func(t *testing.T) {
				defer isa.Use(level)()
				test(t, dtype, rand.New(rand.NewPCG(uint64(level), uint64(dtype))))
			})
		}
	}
}

// EachLevel runs test under each instruction set.
func EachLevel(t *testing.T, test func(t *testing.T, rng *rand.Rand)) {
	for _, level := range isa.Levels() {
		t.Run(level.String(), func(t *testing.T) {
			defer isa.Use(level)()
			test(t, rand.New(rand.NewPCG(uint64(level), 1)))
		})
	}
}

// Measure times the function that prepare returns, under each instruction set.
func Measure(b *testing.B, name string, elements int, prepare func() func()) {
	for _, level := range isa.Levels() {
		b.Run(name+"/"+level.String(), func(b *testing.B) {
			defer isa.Use(level)()
			run := prepare()
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*elements), "ns/element")
		})
	}
}

// poison fills memory that must not matter. As a float it is a NaN.
const poison = 0xff

// Guarded returns n bytes of poison, aligned to 64, and a check that nothing around them was written.
func Guarded(n int) (data []byte, intact func() bool) {
	const guard = 256
	all := bytes.Repeat([]byte{poison}, n+3*guard)
	start := guard + int(-uintptr(unsafe.Pointer(&all[0]))%64)
	return all[start : start+n : start+n], func() bool {
		return bytes.Count(all[:start], []byte{poison})+bytes.Count(all[start+n:], []byte{poison}) == len(all)-n
	}
}

// New returns a packed array of poison.
func New(dtype nd.DType, shape ...int) nd.View {
	data, _ := Guarded(nd.Count(shape) * dtype.Size())
	return nd.Packed(dtype, data, slices.Clone(shape)...)
}

// Clone returns a packed copy of v.
func Clone(v nd.View) nd.View {
	out := New(v.DType, v.Shape...)
	nd.Copy(out, v)
	return out
}

// Scatter returns a copy of v among poison, with random gaps, flips and alignment. Axes keep their order.
func Scatter(rng *rand.Rand, v nd.View) nd.View {
	out := nd.View{DType: v.DType, Offset: rng.IntN(17), Shape: v.Shape, Strides: make([]int, len(v.Shape))}
	extent := 1 + rng.IntN(5)/4
	for axis, n := range slices.Backward(v.Shape) {
		out.Strides[axis] = extent
		if n > 0 && rng.IntN(6) == 0 {
			out.Strides[axis] = -extent
			out.Offset += (n - 1) * extent
		}
		extent = extent*max(n, 2) + rng.IntN(3)
	}
	out.Data, _ = Guarded((extent + 17) * v.DType.Size())
	nd.Copy(out, v)
	return out
}

// Random returns a packed array: floats in (-1, 1), integers in (-1000, 1000) wrapped, or a few true bools.
func Random(rng *rand.Rand, dtype nd.DType, shape ...int) nd.View {
	v := New(dtype, shape...)
	for i := range v.Len() {
		x := 2*rng.Float64() - 1
		switch dtype.Kind() {
		case 'b':
			x = math.Floor(1.1 * math.Abs(x))
		case 'i', 'u':
			x *= 1000
		}
		Set(v, i, x)
	}
	return v
}

// Set stores x as element i of a packed array.
func Set(v nd.View, i int, x float64) {
	switch size := v.DType.Size(); {
	case v.DType == nd.Float32:
		nd.As[float32](v.Data)[i] = float32(x)
	case v.DType == nd.Float64:
		nd.As[float64](v.Data)[i] = x
	default:
		for b := range size {
			v.Data[i*size+b] = byte(int64(x) >> (8 * b))
		}
	}
}

// Values lists the elements of v in row-major order.
func Values(v nd.View) []float64 {
	data := Clone(v).Data
	switch v.DType {
	case nd.Float32:
		return widen[float32](data)
	case nd.Float64:
		return widen[float64](data)
	case nd.Bool, nd.Int8:
		return widen[int8](data)
	case nd.Uint16:
		return widen[uint16](data)
	case nd.Int32:
		return widen[int32](data)
	case nd.Int64:
		return widen[int64](data)
	case nd.Uint32:
		return widen[uint32](data)
	case nd.Uint64:
		return widen[uint64](data)
	}
	panic("ndtest: no values of " + v.DType.String())
}

func widen[T int8 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64](data []byte) []float64 {
	values := nd.As[T](data)
	wide := make([]float64, len(values))
	for i, x := range values {
		wide[i] = float64(x)
	}
	return wide
}

// Sum is the reference for a sum of products.
type Sum struct {
	DType            nd.DType
	total, magnitude float64
}

// Add adds x*y.
func (s *Sum) Add(x, y float64) {
	s.total += x * y
	s.magnitude += math.Abs(x * y)
}

// Value is the sum, wrapped to the dtype.
func (s *Sum) Value() float64 {
	unused := 64 - 8*s.DType.Size()
	switch s.DType.Kind() {
	case 'b':
		return min(s.total, 1)
	case 'i':
		return float64(int64(s.total) << unused >> unused)
	case 'u':
		return float64(uint64(int64(s.total)) << unused >> unused)
	}
	return s.total
}

// Matches reports whether got is the sum, to within rounding for finite floats.
func (s *Sum) Matches(got float64) bool {
	switch want := s.Value(); {
	case math.IsNaN(want):
		return math.IsNaN(got)
	case s.DType.Kind() != 'f' || math.IsInf(want, 0):
		return got == want
	case s.DType == nd.Float32:
		return math.Abs(got-want) <= 4*0x1p-23*s.magnitude
	default:
		return math.Abs(got-want) <= 8*0x1p-52*s.magnitude
	}
}
