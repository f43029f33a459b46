package sorting_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// budgets take lanes of a few thousand elements through every way of sorting and selecting.
var budgets = []plans.Options{{}, {Tile: 512}, {Memory: 256 << 10}}

var patterns = map[string]func(r *rand.Rand, i int) float64{
	"normal":     func(r *rand.Rand, _ int) float64 { return r.NormFloat64() },
	"few values": func(r *rand.Rand, _ int) float64 { return float64(r.IntN(3)) },
	"descending": func(_ *rand.Rand, i int) float64 { return float64(-i) },
	"specials": func(r *rand.Rand, _ int) float64 {
		return []float64{math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), r.Float64()}[r.IntN(7)]
	},
}

func nanLast(a, b float64) int { return cmp.Compare(-b, -a) }

// sample is the columns of a matrix, and the indices that sort each.
type sample struct {
	x       expr.Array
	columns [][]float64
	orders  [][]int
	options plans.Options
}

func eachSample(t *testing.T, check func(t *testing.T, s sample)) {
	for name, pattern := range patterns {
		for _, options := range budgets {
			t.Run(fmt.Sprintf("%s/tile %d memory %d", name, options.Tile, options.Memory), func(t *testing.T) {
				if testing.Short() && (name != "specials" || options.Tile > 0) {
					t.Skip("one pattern under two budgets is enough for a short run")
				}
				r := rand.New(rand.NewPCG(uint64(options.Tile), uint64(len(name))))
				s, length := sample{options: options}, 5000+r.IntN(1000)
				for range 2 {
					column, order := make([]float64, length), make([]int, length)
					for i := range column {
						column[i], order[i] = pattern(r, i), i
					}
					slices.SortStableFunc(order, func(i, j int) int { return nanLast(column[i], column[j]) })
					s.columns, s.orders = append(s.columns, column), append(s.orders, order)
				}
				s.x = expr.FromDense(tiles.Wrap(slices.Concat(s.columns...), 2, length)).T()
				check(t, s)
			})
		}
	}
}

// expect compares each element of a matrix that has a column for each of the sample's.
func (s sample) expect(t *testing.T, what string, a expr.Array, want func(column, row int) float64) {
	t.Helper()
	planner, executor := plantest.New(t, s.options)
	got, err := planner.Glom(t.Context(), a)
	if err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	for i := range got[0].Size() {
		if got, want := got[0].Float64(i), want(i%2, i/2); nanLast(got, want) != 0 {
			t.Fatalf("%s has %v at row %d of column %d, want %v", what, got, i/2, i%2, want)
		}
	}
	if budget := int(s.options.Memory); budget > 0 && executor.LargestTask > budget {
		t.Errorf("%s has a task of %d bytes, under a budget of %d", what, executor.LargestTask, budget)
	}
}

func (s sample) ranked(column, rank int) float64 { return s.columns[column][s.orders[column][rank]] }

func TestSort(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		s.expect(t, "sort", s.x.Sort(0, expr.SortOptions{}), s.ranked)
		s.expect(t, "argsort", s.x.ArgSort(0, expr.SortOptions{}), func(column, row int) float64 { return float64(s.orders[column][row]) })
		signs := expr.Apply("signbit", s.x.Sort(0, expr.SortOptions{Stable: true}).Index(expr.Range(0, 3000)))
		s.expect(t, "the stable sort's sign", signs, func(column, row int) float64 {
			return float64(math.Float64bits(s.ranked(column, row)) >> 63)
		})
	})
}

func TestQuantiles(t *testing.T) {
	fractions := []float64{0.5, 0, 1, 0.01}
	eachSample(t, func(t *testing.T, s sample) {
		q, opts := expr.FromDense(tiles.Wrap(fractions, len(fractions))), expr.QuantileOptions{Axes: []int{0}, SkipNaN: true, Method: "lower"}
		want := func(column, row int) float64 {
			numbers := slices.DeleteFunc(slices.Clone(s.columns[column]), math.IsNaN)
			return s.ranked(column, int(float64(len(numbers)-1)*fractions[row]))
		}
		s.expect(t, "nanquantile", s.x.Quantile(q, opts), want)
		s.expect(t, "nanquantile of float32", s.x.AsType(tiles.Float32).Quantile(q, opts), func(column, row int) float64 {
			return float64(float32(want(column, row)))
		})
		if !slices.ContainsFunc(s.columns[0], math.IsNaN) {
			s.expect(t, "quantile of int64", s.x.Mul(expr.Int(1e9)).AsType(tiles.Int64).Quantile(q, opts), func(column, row int) float64 {
				return math.Trunc(want(column, row) * 1e9)
			})
		}
		s.expect(t, "median", s.x.Median(expr.QuantileOptions{Axes: []int{0}}), func(column, _ int) float64 {
			last := len(s.columns[column]) - 1
			return (s.ranked(column, last/2)+s.ranked(column, (last+1)/2))/2 + 0*s.ranked(column, last)
		})
	})
}

func TestSearchSorted(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		sorted := s.x.Index(expr.Whole(), expr.Int(0)).Sort(0, expr.SortOptions{})
		s.expect(t, "searchsorted", sorted.SearchSorted(s.x.Index(expr.Range(0, 100)), false), func(column, row int) float64 {
			place, _ := slices.BinarySearchFunc(s.orders[0], s.columns[column][row], func(i int, v float64) int { return nanLast(s.columns[0][i], v) })
			return float64(place)
		})
	})
}

func TestColumnsOfAReshapedFileFitTheBudget(t *testing.T) {
	const side = 400
	path := t.TempDir() + "/x.npy"
	planner, _ := plantest.New(t, plans.Options{Memory: 1 << 20})
	if err := planner.Save(t.Context(), path, expr.Arange(tiles.Float64, side*side, 0, -1), format.SaveOptions{}); err != nil {
		t.Fatal(err)
	}
	x := expr.Load(path).Reshape(side, side)
	got, err := planner.Glom(t.Context(), x.Sort(0, expr.SortOptions{}), x.Add(x).Median(expr.QuantileOptions{Axes: []int{0}}))
	if err != nil {
		t.Fatal(err)
	}
	if least, middle := got[0].Float64(0), got[1].Float64(0); least != side || middle != side*(side+1) {
		t.Errorf("the first column starts with %v, and twice its median is %v", least, middle)
	}
}

func TestMedianReadsAFileInFewPasses(t *testing.T) {
	const length, budget = 1 << 20, 2 << 20
	path := t.TempDir() + "/x.npy"
	planner, executor := plantest.New(t, plans.Options{Memory: budget})
	shuffled := expr.Apply("remainder", expr.Arange(tiles.Int64, 0, length, 1).Mul(expr.Int(7919)), expr.Int(length))
	if err := planner.Save(t.Context(), path, shuffled.AsType(tiles.Float64), format.SaveOptions{}); err != nil {
		t.Fatal(err)
	}
	got, err := planner.Glom(t.Context(), expr.Load(path).Median(expr.QuantileOptions{}))
	if err != nil {
		t.Fatal(err)
	}
	if passes := executor.BytesRead / (8 * length); got[0].Float64(0) != (length-1)/2.0 || passes > 5 || executor.LargestTask > budget {
		t.Errorf("median %v in %d passes, with a task of %d bytes", got[0].Float64(0), passes, executor.LargestTask)
	}
}

func TestPartitionOfAVector(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		x, column, order := s.x.Index(expr.Ellipsis(), expr.Int(0)), s.columns[0], s.orders[0]
		planner, _ := plantest.New(t, s.options)
		for _, rank := range []int{0, len(column) / 2, len(column) * 3 / 4, len(column) - 1} {
			indices := x.ArgPartition([]int{rank}, 0)
			got, err := planner.Glom(t.Context(), x.Partition([]int{rank}, 0), x.Take(indices, 0), indices)
			if err != nil {
				t.Fatal(err)
			}
			if distinct := slices.Compact(slices.Sorted(slices.Values(tiles.Values[int64](got[2])))); len(distinct) != len(column) {
				t.Fatalf("rank %d: %d of %d indices are distinct", rank, len(distinct), len(column))
			}
			for _, partitioned := range got[:2] {
				values := tiles.Values[float64](partitioned)
				slices.SortFunc(values[:rank], nanLast)
				slices.SortFunc(values[rank+1:], nanLast)
				if !slices.EqualFunc(values, order, func(v float64, i int) bool { return nanLast(v, column[i]) == 0 }) {
					t.Fatalf("rank %d: some element is on the wrong side, or lost", rank)
				}
			}
		}
	})
}
