package pick_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/combine"
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
	"github.com/troupe-array/troupe/tiles/internal/pick"
)

var sizes = []nd.DType{nd.Uint8, nd.Float16, nd.Float32, nd.Int64, nd.Complex128}

func eachSeed(count uint64, test func(seed uint64, rng *rand.Rand)) {
	for seed := range count {
		test(seed, rand.New(rand.NewPCG(seed, 1)))
	}
}

// shapeOf has lengths on both sides of a short row, and sometimes one of several bands.
func shapeOf(rng *rand.Rand) []int {
	shape := make([]int, 1+rng.IntN(3))
	for axis := range shape {
		shape[axis] = []int{1, 2, 3, 7, 14}[rng.IntN(5)]
	}
	if rng.IntN(6) == 0 {
		shape[rng.IntN(len(shape))] = 600
	}
	return shape
}

func with(shape []int, axis, length int) []int {
	return slices.Replace(slices.Clone(shape), axis, axis+1, length)
}

func noise(rng *rand.Rand, t nd.DType, shape []int) nd.View {
	return ndtest.Filled(rng, t, func() uint8 { return uint8(rng.Uint32()) }, shape...)
}

func move(to nd.View, at int, from nd.View, next int) {
	nd.Store(to.Data, at, to.DType.Size(), nd.Load(from.Data, next, from.DType.Size()))
}

// indexInto may name positions just outside an axis of some length.
func indexInto(rng *rand.Rand, axis, length int, shape []int) pick.Index {
	first, margin := rng.IntN(5), rng.IntN(2)
	positions := ndtest.Filled(rng, nd.Int64, func() int64 { return int64(first - margin + rng.IntN(length+2*margin)) }, shape...)
	return pick.Index{Positions: &positions, Axis: axis, First: first}
}

// eachPair visits the offsets of the list's elements that x has, and reports whether those were all.
func eachPair(i pick.Index, x, list nd.View, visit func(at, item int)) bool {
	all := true
	ndtest.Each(list.Shape, func(index []int) {
		if p := int(*ndtest.At[int64](*i.Positions, index)) - i.First; p >= 0 && p < x.Shape[i.Axis] {
			visit(ndtest.Offset(x, with(index, i.Axis, p)), ndtest.Offset(list, index))
		} else {
			all = false
		}
	})
	return all
}

func TestTake(t *testing.T) {
	eachSeed(600, func(seed uint64, rng *rand.Rand) {
		shape, dtype := shapeOf(rng), sizes[rng.IntN(len(sizes))]
		broadcasting := func(odds int) []int {
			own := slices.Clone(shape)
			for axis := range own {
				if rng.IntN(odds) == 0 {
					own[axis] = 1
				}
			}
			return own
		}
		axis, length := rng.IntN(len(shape)), 1+rng.IntN(9)
		x, got := noise(rng, dtype, with(broadcasting(6), axis, length)), noise(rng, dtype, shape)
		index, want := indexInto(rng, axis, length, broadcasting(2)), ndtest.Twin(got)
		all := eachPair(index, x, want, func(at, item int) { move(want, item, x, at) })
		if index.Take(&got, &x) != all || !bytes.Equal(got.Data, want.Data) {
			t.Fatalf("seed %d: %v of %v along axis %d differs from the loop", seed, shape, x.Shape, axis)
		}
	})
}

func TestPutKeepsTheLast(t *testing.T) {
	eachSeed(300, func(seed uint64, rng *rand.Rand) {
		shape, dtype, length := shapeOf(rng), sizes[rng.IntN(len(sizes))], 1+rng.IntN(9)
		got, values := noise(rng, dtype, with(shape, 0, length)), noise(rng, dtype, shape)
		index, want := indexInto(rng, 0, length, shape[:1]), ndtest.Twin(got)
		eachPair(index, want, values, func(at, item int) { move(want, at, values, item) })
		if index.Put(&got, &values); !bytes.Equal(got.Data, want.Data) {
			t.Fatalf("seed %d: %v into %v differs from the loop", seed, shape, got.Shape)
		}
	})
}

func testCombine[T combine.Element](t *testing.T, dtype nd.DType, value func(*rand.Rand) T, plain ...func(old, v T) T) {
	t.Helper()
	eachSeed(150, func(seed uint64, rng *rand.Rand) {
		shape, length, op, next := shapeOf(rng), 1+rng.IntN(40), rng.IntN(len(plain)), func() T { return value(rng) }
		got, values := ndtest.Filled(rng, dtype, next, with(shape, 0, length)...), ndtest.Filled(rng, dtype, next, shape...)
		index, want := indexInto(rng, 0, length, shape[:1]), slices.Clone(nd.As[T](got.Data))
		eachPair(index, got, values, func(at, item int) { want[at] = plain[op](want[at], nd.As[T](values.Data)[item]) })
		index.Combine(combine.Op(op), &got, &values)
		if !slices.EqualFunc(nd.As[T](got.Data), want, func(a, b T) bool { return a == b || a != a && b != b }) {
			t.Fatalf("seed %d: op %d of %v %v into %v differs from the loop", seed, op, dtype, shape, got.Shape)
		}
	})
}

func sum[T combine.Element](a, b T) T     { return a + b }
func product[T combine.Element](a, b T) T { return a * b }
func least[T combine.Real](a, b T) T      { return min(a, b) }
func greatest[T combine.Real](a, b T) T   { return max(a, b) }

func TestCombineUpdatesInOrder(t *testing.T) {
	skippingNaN := func(f func(a, b float64) float64) func(a, b float64) float64 {
		return func(a, b float64) float64 {
			if math.IsNaN(a) {
				return b
			} else if math.IsNaN(b) {
				return a
			}
			return f(a, b)
		}
	}
	testCombine(t, nd.Float64, func(rng *rand.Rand) float64 { return math.Log(rng.Float64()*5 - 0.1) },
		sum, product, math.Min, math.Max, skippingNaN(math.Min), skippingNaN(math.Max))
	testCombine(t, nd.Int8, func(rng *rand.Rand) int8 { return int8(rng.Uint32()) }, sum, product, least, greatest, least, greatest)
	testCombine(t, nd.Uint32, (*rand.Rand).Uint32, sum, product, least, greatest)
	testCombine(t, nd.Complex64, func(rng *rand.Rand) complex64 { return complex(rng.Float32(), rng.Float32()) }, sum)
}

func TestOffsetsAreAnIndex(t *testing.T) {
	eachSeed(300, func(seed uint64, rng *rand.Rand) {
		shape, length := shapeOf(rng), 1+rng.IntN(9)
		x, list := noise(rng, nd.Int64, with(shape, 0, length)), noise(rng, nd.Int64, shape)
		positions, offsets := make([]int64, shape[0]), make([]int64, shape[0])
		for i := range positions {
			positions[i] = rng.Int64N(int64(length))
			offsets[i] = positions[i] * int64(x.Strides[0])
		}
		index := pick.Index{Positions: new(nd.Packed(nd.Int64, nd.BytesOf(positions), len(positions)))}
		check := func(name string, from nd.View, byIndex, byOffsets func(v *nd.View)) {
			got, want := ndtest.Twin(from), ndtest.Twin(from)
			byIndex(&want)
			if byOffsets(&got); !bytes.Equal(got.Data, want.Data) {
				t.Fatalf("seed %d: %s of %v and %v differs", seed, name, x.Shape, shape)
			}
		}
		add, half := func(v *nd.View) { index.Combine(combine.Add, v, &list) }, len(offsets)/2
		check("Gather", list, func(v *nd.View) { index.Take(v, &x) }, func(v *nd.View) {
			pick.Gather(v, &x, offsets[half:], half)
			pick.Gather(v, &x, offsets[:half], 0)
		})
		check("Scatter", x, func(v *nd.View) { index.Put(v, &list) }, func(v *nd.View) { pick.Scatter(v, &list, offsets) })
		check("Combine", x, add, func(v *nd.View) { pick.Combine(combine.Add, v, &list, offsets) })
		check("Each", x, add, func(v *nd.View) {
			pick.Each(v, &list, offsets, func(at, from int) { nd.As[int64](v.Data)[at] += nd.As[int64](list.Data)[from] })
		})
	})
}

func TestMasks(t *testing.T) {
	eachSeed(300, func(seed uint64, rng *rand.Rand) {
		n, density, dtype := 1+rng.IntN(1500), []float64{0, 0.01, 0.5, 0.995, 1}[rng.IntN(5)], sizes[rng.IntN(len(sizes))]
		mask := ndtest.Filled(rng, nd.Bool, func() uint8 { return uint8(rng.Float64() + density) }, n)
		size, flags := dtype.Size(), make([]byte, n)
		x, blanked := noise(rng, dtype, []int{n}).Data[:n*size], make([]byte, n*size)
		var positions []int64
		var kept []byte
		for i := range flags {
			if flags[i] = *ndtest.At[uint8](mask, []int{i}); flags[i] == 1 {
				positions, kept = append(positions, int64(7+i)), append(kept, x[i*size:][:size]...)
				copy(blanked[i*size:], x[i*size:][:size])
			}
		}
		skip := rng.IntN(len(positions) + 1)
		found := make([]int64, rng.IntN(n+1))
		count := pick.PositionsAfter(found, &mask, 7, skip)
		if want := positions[skip:min(skip+len(found), len(positions))]; !slices.Equal(found[:count], want) {
			t.Fatalf("seed %d: found %v, want %v", seed, found[:count], want)
		}
		if length, missing := pick.Pass(flags, skip); missing != 0 || skip > 0 && length != int(positions[skip-1])-7+1 {
			t.Fatalf("seed %d: %d true flags take %d, with %d missing", seed, skip, length, missing)
		}
		list, back := nd.Aligned(len(kept)), nd.Aligned(len(x))
		pick.Compress(list, x, flags, size)
		if pick.Expand(back, list, flags, size); !bytes.Equal(list, kept) || !bytes.Equal(back, blanked) {
			t.Fatalf("seed %d: %d elements of %v do not go through their mask and back", seed, n, dtype)
		}
	})
}
