package order

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

var patterns = map[string]func(r *rand.Rand, i int) int64{
	"random":     func(r *rand.Rand, _ int) int64 { return int64(r.Uint64()) },
	"few values": func(r *rand.Rand, _ int) int64 { return r.Int64N(5) - 2 },
	"extremes":   func(r *rand.Rand, _ int) int64 { return math.MaxInt64 + r.Int64N(4) - 1 },
	"largest":    func(*rand.Rand, int) int64 { return math.MaxInt64 },
	"descending": func(_ *rand.Rand, i int) int64 { return int64(-i) },
	"sawtooth":   func(_ *rand.Rand, i int) int64 { return int64(i % 64) },
}

// eachInput runs a check on keys of every pattern and many lengths, at every level.
func eachInput(t *testing.T, check func(t *testing.T, keys, sorted, spare []int64)) {
	for _, level := range isa.Levels() {
		for name, pattern := range patterns {
			t.Run(fmt.Sprint(level, "/", name), func(t *testing.T) {
				defer isa.Use(level)()
				r := rand.New(rand.NewPCG(1, 2))
				for n := 1; n < 3000; n += 1 + n*n/4000 + n/16 {
					keys := make([]int64, n)
					for i := range keys {
						keys[i] = pattern(r, i)
					}
					check(t, keys, slices.Sorted(slices.Values(keys)), make([]int64, n))
				}
			})
		}
	}
}

func TestSort(t *testing.T) {
	eachInput(t, func(t *testing.T, keys, sorted, spare []int64) {
		guarded := append(keys, 7)
		Sort(guarded[:len(keys)], spare)
		if !slices.Equal(guarded, append(sorted, 7)) {
			t.Fatalf("%d keys sort to %v", len(keys), guarded)
		}
	})
}

func TestSortOfNarrowKeys(t *testing.T) {
	eachInput(t, func(t *testing.T, wide, _, _ []int64) {
		keys := make([]int32, len(wide))
		for i, key := range wide {
			keys[i] = int32(key>>32) + int32(key)&3
		}
		want, guarded := append(slices.Sorted(slices.Values(keys)), 7), append(keys, 7)
		if Sort(guarded[:len(keys)], make([]int32, len(keys))); !slices.Equal(guarded, want) {
			t.Fatalf("%d keys sort to %v", len(keys), guarded)
		}
	})
}

func TestNarrowKeysAreTheWideOnes(t *testing.T) {
	eachInput(t, func(t *testing.T, bits, _, wide []int64) {
		for _, dtype := range []nd.DType{nd.Float32, nd.Float16, nd.Uint32, nd.Int8} {
			lane, narrow, back := Lane{dtype, nd.BytesOf(bits), 0, 1}, make([]int32, len(bits)), nd.Aligned(len(bits)*dtype.Size())
			Keys(narrow, lane, Exact)
			Keys(wide, lane, Exact)
			Values(back, dtype, narrow)
			if !slices.EqualFunc(narrow, wide, func(a int32, b int64) bool { return int64(a) == b }) || !slices.Equal(back, lane.Data[:len(back)]) {
				t.Fatalf("%v: the keys are %x, not %x, and give back %x", dtype, narrow, wide, back)
			}
		}
	})
}

func TestTeamSortsOnManyThreads(t *testing.T) {
	team := Team(func(items, _ int, run func(lo, hi int)) {
		var threads sync.WaitGroup
		for i := range items {
			threads.Go(func() { run(i, i+1) })
		}
		threads.Wait()
	})
	for name, pattern := range patterns {
		r, keys := rand.New(rand.NewPCG(3, 4)), make([]int64, 5*sharedKeys+3)
		for i := range keys {
			keys[i] = pattern(r, i)
		}
		want := slices.Sorted(slices.Values(keys))
		if SortWith(team, keys, make([]int64, len(keys))); !slices.Equal(keys, want) {
			t.Errorf("%s: the keys are out of order", name)
		}
	}
}

func TestArgSortIsStable(t *testing.T) {
	eachInput(t, func(t *testing.T, keys, _, spare []int64) {
		got, want := make([]int64, len(keys)), make([]int64, len(keys))
		for i := range want {
			want[i] = int64(i)
		}
		slices.SortStableFunc(want, func(a, b int64) int { return cmp.Compare(keys[a], keys[b]) })
		if ArgSort(got, keys, spare); !slices.Equal(got, want) {
			t.Fatalf("ArgSort(%v) = %v", keys, got)
		}
	})
}

func checkSelected(t *testing.T, got, sorted, ranks []int64) {
	t.Helper()
	for _, k := range ranks {
		if got[k] != sorted[k] || slices.Max(got[:k+1]) != got[k] || slices.Min(got[k:]) != got[k] {
			t.Fatalf("rank %d is out of place in %v", k, got)
		}
	}
	if slices.Sort(got); !slices.Equal(got, sorted) {
		t.Fatalf("selecting among %d keys changed them", len(got))
	}
}

func TestSelect(t *testing.T) {
	eachInput(t, func(t *testing.T, keys, sorted, spare []int64) {
		n := int64(len(keys))
		for _, ranks := range [][]int64{{0}, {n / 3}, {n - 1}, {n / 4, n / 2, n / 2, n - 1}} {
			got := slices.Clone(keys)
			Select(got, spare, ranks)
			checkSelected(t, got, sorted, ranks)
			Team(nil).ArgSelect(got, keys, spare, ranks)
			if len(slices.Compact(slices.Sorted(slices.Values(got)))) != len(keys) {
				t.Fatalf("ArgSelect repeats an index: %v", got)
			}
			for i, index := range got {
				got[i] = keys[index]
			}
			checkSelected(t, got, sorted, ranks)
		}
	})
}

func TestSearch(t *testing.T) {
	eachInput(t, func(t *testing.T, keys, sorted, _ []int64) {
		sorted = sorted[len(sorted)/4 : len(sorted)/2]
		if len(keys)%2 == 0 {
			slices.Sort(keys)
		}
		left, right := slices.Clone(keys), slices.Clone(keys)
		Search(left, sorted, false)
		Search(right, sorted, true)
		for i, key := range keys {
			lo, _ := slices.BinarySearch(sorted, key)
			hi, _ := slices.BinarySearchFunc(sorted, key, func(a, b int64) int { return count(a > b)*2 - 1 })
			if left[i] != int64(lo) || right[i] != int64(hi) {
				t.Fatalf("%d is found from %d to %d in %v", key, left[i], right[i], sorted)
			}
		}
	})
}

func TestMerge(t *testing.T) {
	eachInput(t, func(t *testing.T, keys, sorted, out []int64) {
		n := len(keys)
		a, b := keys[:n/3], keys[n/3:]
		slices.Sort(a)
		slices.Sort(b)
		out = out[:n/2]
		pieces := Pieces{[][]int64{a, b[:len(b)/2], b[len(b)/2:]}, 1}
		if pieces.Merge(out, make([]int64, n), n/3); !slices.Equal(out, sorted[n/3:][:n/2]) {
			t.Fatalf("the middle of %v and %v is %v", a, b, out)
		}
	})
}

func TestFloatKeys(t *testing.T) {
	negativeZero, nan := math.Copysign(0, -1), math.NaN()
	values := []float64{math.Inf(-1), -2, -5e-324, negativeZero, 0, 1, math.Inf(1), nan, math.Copysign(nan, -1)}
	lane, keys := Lane{nd.Float64, nd.BytesOf(values), 0, 1}, make([]int64, len(values))
	lane.Keys(keys, Exact)
	back := make([]byte, len(lane.Data))
	if Values(back, nd.Float64, keys); !slices.IsSorted(keys) || !slices.Equal(back, lane.Data) {
		t.Errorf("exact keys %x give back %v", keys, nd.As[float64](back))
	}
	if lane.Keys(keys, Tied); !slices.IsSorted(keys) || len(slices.Compact(slices.Clone(keys))) != len(keys)-2 {
		t.Errorf("tied keys are %x", keys)
	}
}

func BenchmarkSort(b *testing.B) {
	const n = 1 << 20
	input, keys, indices, spare := make([]int64, n), make([]int64, n), make([]int64, n), make([]int64, n)
	for i := range input {
		input[i] = int64(rand.Uint64())
	}
	for name, run := range map[string]func(){
		"sort":      func() { Sort(keys, spare) },
		"argsort":   func() { ArgSort(indices, keys, spare) },
		"select":    func() { Select(keys, spare, []int64{n / 2}) },
		"argselect": func() { Team(nil).ArgSelect(indices, keys, spare, []int64{n / 2}) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				copy(keys, input)
				run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/key")
		})
	}
}
