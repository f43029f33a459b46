package reduce

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

func mustNew(tb testing.TB, op string, t nd.DType) *Reducer {
	tb.Helper()
	r, err := New(op, t)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func kept(shape, axes []int) []int {
	shape = slices.Clone(shape)
	for _, axis := range axes {
		shape[axis] = 1
	}
	return shape
}

// atOnce reduces a block into memory that is guarded against overruns.
func atOnce(t *testing.T, r *Reducer, block nd.View, axes []int) nd.View {
	t.Helper()
	shape := kept(block.Shape, axes)
	data, intact := ndtest.Guarded(nd.Count(shape) * r.Result().Size())
	out := nd.Packed(r.Result(), data, shape...)
	if r.Reduce(out, block, Position{Axes: axes}); !intact() {
		t.Fatalf("reducing %v over %v overran the output", block.Shape, axes)
	}
	return out
}

// inHalves cuts a block along its first reduced axis, and merges the halves' states, last first.
func inHalves(r *Reducer, block nd.View, axes []int) nd.View {
	shape, axis := kept(block.Shape, axes), axes[0]
	newState := func() nd.View {
		state := ndtest.New(nd.Uint64, append([]int{r.Words()}, shape...)...)
		r.Init(state)
		return state
	}
	total, n := newState(), block.Shape[axis]
	for _, span := range [][2]int{{n / 2, n}, {0, n / 2}} {
		half, origin, state := block, make([]int, len(shape)), newState()
		half.Shape, half.Offset = slices.Clone(block.Shape), block.Offset+span[0]*block.Strides[axis]
		half.Shape[axis], origin[axis] = span[1]-span[0], span[0]
		r.Accumulate(state, half, Position{axes, origin, block.Shape})
		r.Merge(total, state, axes)
	}
	out := ndtest.New(r.Result(), shape...)
	r.Finish(out, total)
	return out
}

// groups lists the elements behind each result.
func groups(block nd.View, axes []int) [][]float64 {
	shape := kept(block.Shape, axes)
	all := make([][]float64, nd.Count(shape))
	for i, v := range ndtest.Values(block) {
		result, stride := 0, 1
		for axis, n := range slices.Backward(block.Shape) {
			result, stride, i = result+i%n%shape[axis]*stride, stride*shape[axis], i/n
		}
		all[result] = append(all[result], v)
	}
	return all
}

func reference(op string, t nd.DType, elements []float64) float64 {
	total := ndtest.Sum{DType: t}
	switch op {
	case "min":
		return slices.Min(elements)
	case "max":
		return slices.Max(elements)
	case "argmin", "argmax":
		best := reference(op[3:], t, elements)
		return float64(slices.IndexFunc(elements, func(v float64) bool { return same(v, best) }))
	case "fmin", "fmax":
		if numbers := slices.DeleteFunc(slices.Clone(elements), math.IsNaN); len(numbers) > 0 {
			return reference(op[1:], t, numbers)
		}
		return math.NaN()
	case "prod":
		product := 1.0
		for _, v := range elements {
			product *= v
		}
		total.Add(product, 1)
	case "m2":
		mean := reference("sum", t, elements) / float64(len(elements))
		for _, v := range elements {
			total.Add(v-mean, v-mean)
		}
	default:
		for _, v := range elements {
			total.Add(v, 1)
		}
	}
	return total.Value()
}

// sample has many ties, and values whose sums and products are exact.
func sample(rng *rand.Rand, op string, t nd.DType, shape []int) nd.View {
	v := ndtest.New(t, shape...)
	specials, lowest := rng.IntN(2) == 0 && t.Kind() == 'f', float64(rng.IntN(3)*60-120)
	for i := range v.Len() {
		x := lowest + float64(rng.IntN(100))
		switch {
		case specials && rng.IntN(60) == 0:
			x = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[rng.IntN(3)]
		case t == nd.Bool:
			x = float64(min(rng.IntN(20), 1) ^ len(op)%2)
		case op == "prod" && rng.IntN(v.Len()) < 8:
			x = 2
		case op == "prod" && t.Kind() == 'u':
			x = 1
		case op == "prod":
			x = float64(2*rng.IntN(2) - 1)
		case op == "sum" && t.Kind() == 'u':
			x = math.Abs(x)
		case t == nd.Uint64:
			x *= 1 << 40 // Some have the top bit set, and all are exact as floats.
		}
		ndtest.Set(v, i, x)
	}
	return v
}

func randomShape(rng *rand.Rand) (shape, axes []int) {
	shape = []int{1 + rng.IntN(3), 1 + rng.IntN(40), 1 + rng.IntN(2<<rng.IntN(7))}[rng.IntN(2):]
	if rng.IntN(8) == 0 {
		shape = []int{1 + rng.IntN(3), 1 + rng.IntN(1500)}
	}
	axes = rng.Perm(len(shape))[:1+rng.IntN(5)/4]
	slices.Sort(axes)
	return shape, axes
}

func TestReductions(t *testing.T) {
	dtypes := []nd.DType{nd.Float32, nd.Float64, nd.Bool, nd.Int8, nd.Int32, nd.Uint32, nd.Int64, nd.Uint64}
	ndtest.EachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, dtype := range dtypes {
			for _, op := range []string{"sum", "prod", "min", "max", "fmin", "fmax", "argmin", "argmax", "m2"} {
				if op == "m2" && dtype.Kind() != 'f' {
					continue
				}
				r := mustNew(t, op, dtype)
				for range map[bool]int{true: 4, false: 40}[testing.Short()] {
					shape, axes := randomShape(rng)
					check(t, rng, r, op, sample(rng, op, dtype, shape), axes)
				}
			}
		}
	})
}

func check(t *testing.T, rng *rand.Rand, r *Reducer, op string, block nd.View, axes []int) {
	t.Helper()
	name, tolerance := fmt.Sprintf("%s of %v%v over %v", op, block.DType, block.Shape, axes), 0.0
	if op == "m2" {
		tolerance = map[nd.DType]float64{nd.Float32: 1e-7, nd.Float64: 1e-13}[block.DType]
	}
	whole, halved := ndtest.Values(atOnce(t, r, block, axes)), ndtest.Values(inHalves(r, block, axes))
	for i, elements := range groups(block, axes) {
		want := reference(op, block.DType, elements)
		for _, got := range []float64{whole[i], halved[i]} {
			if !same(got, want) && !(math.Abs(got-want) <= tolerance*want) {
				t.Fatalf("%s: result %d is %v at once and %v in halves, want %v", name, i, whole[i], halved[i], want)
			}
		}
	}
	inexact := ndtest.Random(rng, block.DType, block.Shape...)
	moved := ndtest.Scatter(rng, inexact)
	if !bytes.Equal(atOnce(t, r, inexact, axes).Data, atOnce(t, r, moved, axes).Data) {
		t.Fatalf("%s: the bits change with strides %v and offset %d", name, moved.Strides, moved.Offset)
	}
}

func TestExtremeOfNarrowIntegersSeesEveryElement(t *testing.T) {
	r := mustNew(t, "max", nd.Int8)
	for axis, shape := range [][]int{{37, 50}, {1, 2051}} {
		block := nd.Packed(nd.Int8, make([]byte, nd.Count(shape)), shape...)
		for i := range block.Data {
			block.Data[i] = 1
			if got := atOnce(t, r, block, []int{axis}).Data; got[i%len(got)] != 1 || bytes.Count(got, []byte{1}) != 1 {
				t.Fatalf("with element %d of %v set, the maxima over axis %d are %v", i, shape, axis, got)
			}
			block.Data[i] = 0
		}
	}
}

func TestSharedTotalsChangeNoBit(t *testing.T) {
	ndtest.EachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for _, dtype := range []nd.DType{nd.Float16, nd.Float32, nd.Float64} {
			var totals Totals
			ops := []string{"sum", "m2", "sum"}
			shared := make([]*Reducer, len(ops))
			for i, op := range ops {
				shared[i] = mustNew(t, op, dtype)
				shared[i].Share(&totals)
			}
			for range 20 {
				shape, axes := randomShape(rng)
				block := ndtest.New(dtype, shape...)
				// The same memory takes new values, as a block's buffer does.
				for _, axes := range [][]int{axes, axes, {0}} {
					nd.Copy(block, ndtest.Random(rng, dtype, shape...))
					totals.Forget()
					for _, i := range rng.Perm(len(ops)) {
						over := [][]int{axes, axes, {len(shape) - 1}}[i]
						if !bytes.Equal(atOnce(t, shared[i], block, over).Data, atOnce(t, mustNew(t, ops[i], dtype), block, over).Data) {
							t.Fatalf("sharing changes the %s of %v%v over %v", ops[i], dtype, shape, over)
						}
					}
				}
			}
		}
	})
}

func TestSumIsAccurate(t *testing.T) {
	const n, tenth = 1 << 17, 0.1
	block := ndtest.New(nd.Float64, n)
	fill(nd.As[float64](block.Data), tenth)
	want, _ := new(big.Float).Mul(big.NewFloat(tenth), big.NewFloat(n)).Float64()
	ndtest.EachLevel(t, func(t *testing.T, _ *rand.Rand) {
		if got := ndtest.Values(atOnce(t, mustNew(t, "sum", nd.Float64), block, []int{0}))[0]; math.Abs(got-want) > 0x1p-51*want {
			t.Errorf("the sum is %v, want %v", got, want)
		}
	})
}

func TestZeroKeepsAProductFinite(t *testing.T) {
	block := ndtest.New(nd.Float64, 1000)
	for i := range block.Len() {
		ndtest.Set(block, i, float64(i))
	}
	if got := ndtest.Values(atOnce(t, mustNew(t, "prod", nd.Float64), block, []int{0}))[0]; got != 0 {
		t.Errorf("the product is %v, want 0", got)
	}
}

func BenchmarkReduce(b *testing.B) {
	const n = 1 << 14
	rng := rand.New(rand.NewPCG(1, 2))
	for _, tc := range []struct {
		op    string
		dtype nd.DType
	}{
		{"sum", nd.Float32}, {"sum", nd.Float64}, {"sum", nd.Int64}, {"m2", nd.Float64},
		{"max", nd.Float32}, {"max", nd.Bool}, {"argmin", nd.Float32},
	} {
		for _, columns := range []int{3, 10, 64, n} {
			for axis := range 2 {
				block, at := ndtest.Random(rng, tc.dtype, n/columns, columns), Position{Axes: []int{axis}}
				ndtest.Measure(b, fmt.Sprintf("%s/%v/columns=%d/axis=%d", tc.op, tc.dtype, columns, axis), block.Len(), func() func() {
					r := mustNew(b, tc.op, tc.dtype)
					out := ndtest.New(r.Result(), kept(block.Shape, at.Axes)...)
					return func() { r.Reduce(out, block, at) }
				})
			}
		}
	}
}
