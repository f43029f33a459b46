package expr_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

// Long vectors take other ways than short ones, and those ways depend on the values.
const lookupLength = 9001

var lookupOptions = []plans.Options{{}, {Memory: 64 << 10}, {Tile: 16 << 10}}

func drawn[T any](count int, draw func(r *rand.Rand, i int) T) []T {
	r, values := rand.New(rand.NewPCG(uint64(count), 1)), make([]T, count)
	for i := range values {
		values[i] = draw(r, i)
	}
	return values
}

func vector[T tiles.Element](values []T) expr.Array { return expr.FromSlice(values, len(values)) }

func wantEverywhere[T tiles.Element](t *testing.T, name string, got expr.Array, want []T) {
	t.Helper()
	for _, options := range lookupOptions {
		planner, executor := plantest.New(t, options)
		values, err := planner.Glom(t.Context(), got.Reshape(-1))
		if err != nil {
			t.Errorf("%s with %+v: %v", name, options, err)
		} else if problem := difference(values[0], tiles.Wrap(want, len(want))); problem != "" || options.Memory > 0 && int64(executor.LargestTask) > options.Memory {
			t.Errorf("%s with %+v: the largest task took %d bytes; %s", name, options, executor.LargestTask, problem)
		}
	}
}

func TestUniqueOfLongVectors(t *testing.T) {
	odd := []float64{math.NaN(), -math.NaN(), 0, math.Inf(-1), 2.5, -1e300}
	for name, draw := range map[string]func(r *rand.Rand, i int) float64{
		"few":           func(r *rand.Rand, _ int) float64 { return odd[r.IntN(len(odd))] },
		"more later":    func(r *rand.Rand, i int) float64 { return float64(r.IntN(1 + i/300)) },
		"too many late": func(r *rand.Rand, i int) float64 { return float64(r.IntN(max(i-8000, 1))) },
		"many":          func(r *rand.Rand, _ int) float64 { return float64(r.IntN(5000)) },
	} {
		x := drawn(lookupLength, draw)
		nanLast := func(a, b float64) int { return cmp.Compare(-b, -a) }
		distinct := slices.CompactFunc(slices.SortedFunc(slices.Values(x), nanLast), func(a, b float64) bool { return nanLast(a, b) == 0 })
		first, counts, inverse := make([]int64, len(distinct)), make([]int64, len(distinct)), make([]int64, len(x))
		for i, v := range slices.Backward(x) {
			at, _ := slices.BinarySearchFunc(distinct, v, nanLast)
			first[at], counts[at], inverse[i] = int64(i), counts[at]+1, int64(at)
		}
		values, gotFirst, gotInverse, gotCounts := vector(x).Unique(expr.UniqueOptions{})
		wantEverywhere(t, name, values, distinct)
		wantEverywhere(t, name+" first", gotFirst, first)
		wantEverywhere(t, name+" inverse", gotInverse, inverse)
		wantEverywhere(t, name+" counts", gotCounts, counts)
	}
}

func checkIsIn[T int64 | float64 | uint8](t *testing.T, name string, draw func(r *rand.Rand, i int) T, sizes ...int) {
	t.Helper()
	x := drawn(lookupLength, draw)
	for _, size := range sizes {
		set, has := drawn(size, draw), map[T]bool{}
		for _, v := range set {
			has[v] = true
		}
		wantEverywhere(t, fmt.Sprint(name, size), vector(x).IsIn(vector(set)), drawn(len(x), func(_ *rand.Rand, i int) bool { return has[x[i]] }))
	}
}

func TestIsInLongVectors(t *testing.T) {
	checkIsIn(t, "bytes", func(r *rand.Rand, _ int) uint8 { return uint8(r.IntN(256)) }, 20)
	checkIsIn(t, "close", func(r *rand.Rand, _ int) int64 { return r.Int64N(3000) - 1000 }, 20, 700)
	checkIsIn(t, "far apart", func(r *rand.Rand, i int) int64 {
		return []int64{math.MinInt64, math.MaxInt64, r.Int64N(900) << 40, -r.Int64N(900)}[i%4]
	}, 20, 700)
	checkIsIn(t, "floats", func(r *rand.Rand, i int) float64 {
		return []float64{math.NaN(), math.Copysign(0, r.NormFloat64()), float64(r.IntN(900)) / 8}[i%3]
	}, 20, 1100)
}

func TestSearchingALongVector(t *testing.T) {
	sorted := drawn(lookupLength, func(_ *rand.Rand, i int) int32 { return int32(i / 700 * i / 100) })
	for name, draw := range map[string]func(r *rand.Rand, i int) int32{
		"ascending": func(_ *rand.Rand, i int) int32 { return int32(i/2 - 5) },
		"anyhow":    func(r *rand.Rand, _ int) int32 { return r.Int32N(1200) - 5 },
	} {
		values := drawn(2500, draw)
		for _, right := range []bool{false, true} {
			wantEverywhere(t, fmt.Sprint(name, right), vector(sorted).SearchSorted(vector(values), right), drawn(len(values), func(_ *rand.Rand, i int) int64 {
				return int64(sort.Search(len(sorted), func(at int) bool { return sorted[at] > values[i] || !right && sorted[at] == values[i] }))
			}))
		}
	}
}

func TestLongWindows(t *testing.T) {
	const rows = 1500
	for _, width := range []int{1, 3} {
		x := drawn(rows*width, func(r *rand.Rand, _ int) float64 { return float64(r.IntN(1000)) })
		for _, size := range []int{64, 201} {
			means, highest := make([]float64, len(x)), make([]float64, len(x))
			for i := range x {
				for k := range size {
					v := x[min(max(i/width-size/2+k, 0), rows-1)*width+i%width]
					means[i], highest[i] = means[i]+v, max(highest[i], v)
				}
				means[i] /= float64(size)
			}
			a, options := expr.FromSlice(x, rows, width), expr.FilterOptions{Axes: []int{0}, Modes: []string{"nearest"}}
			wantEverywhere(t, fmt.Sprint("mean ", size), a.UniformFilter([]int{size}, options), means)
			wantEverywhere(t, fmt.Sprint("maximum ", size), a.RankFilter(expr.Ones(tiles.Bool, size), -1, options), highest)
		}
	}
}

func TestShortWindowsAcrossRows(t *testing.T) {
	const rows, width = 140, 128
	x := drawn(rows*width, func(r *rand.Rand, _ int) float64 { return float64(r.IntN(1000)) })
	for _, size := range []int{2, 7} {
		sums, highest := make([]float64, (rows-size+1)*width), make([]float64, (rows-size+1)*width)
		for i := range sums {
			for k := range size {
				sums[i], highest[i] = sums[i]+x[i+k*width], max(highest[i], x[i+k*width])
			}
		}
		windows := expr.FromSlice(x, rows, width).Windows(size, 0)
		wantEverywhere(t, fmt.Sprint("sum ", size), windows.Sum(-1), sums)
		wantEverywhere(t, fmt.Sprint("maximum ", size), windows.Max(-1), highest)
	}
}
