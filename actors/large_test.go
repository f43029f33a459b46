package actors_test

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// saved is x as a file, and its size in bytes.
func saved(t *testing.T, name string, x expr.Array, chunks ...int) (expr.Array, int64) {
	rt, path := start(t, actors.Config{}), filepath.Join(t.TempDir(), name)
	check(t, rt.Save(t.Context(), path, x, format.SaveOptions{Chunks: chunks}))
	return expr.Load(path), int64(len(glom(t, rt, x).Bytes()))
}

func near(t *testing.T, name string, got *tiles.Dense, want []float64) {
	t.Helper()
	if got.Size() != len(want) {
		t.Fatalf("%s has %d elements, want %d", name, got.Size(), len(want))
	}
	for i, w := range want {
		if g := got.Float64(i); g != w && !(math.Abs(g-w) < 1e-10) && !(math.IsNaN(g) && math.IsNaN(w)) {
			t.Fatalf("%s: element %d is %v, want %v", name, i, g, w)
		}
	}
}

func TestALoopOverLabelsReadsItsArrayAFewTimes(t *testing.T) {
	const rows, groups = 1 << 13, 90
	x, size := saved(t, "x.npy", normal(1, rows, 4))
	labels := x.Index(expr.Ellipsis(), expr.Int(0)).Mul(expr.Int(1000)).FloorDiv(expr.Int(1)).Mod(expr.Int(groups))
	plain := start(t, actors.Config{})
	all, known := tiles.Values[float64](glom(t, plain, x)), tiles.Values[float64](glom(t, plain, labels))
	for _, stride := range []int{1, 37} {
		rt := start(t, actors.Config{Tile: 32 << 10})
		for i := range groups + 1 {
			label, want := i*stride%(groups+1), []float64(nil) // one has no rows
			for row := range rows {
				if known[row] == float64(label) {
					want = append(want, all[4*row:][:4]...)
				}
			}
			picked := x.Index(labels.Eq(expr.Int(label)))
			check(t, rt.Anticipate(t.Context(), nil, picked))
			near(t, fmt.Sprint("group ", label), glom(t, rt, picked), want)
		}
		if passes := rt.Stats().BytesRead / size; stride == 1 && passes > 16 {
			t.Errorf("%d groups took %d passes", groups, passes)
		}
	}
}

func TestLongWindowsKeepANaNToThemselves(t *testing.T) {
	rt := start(t, actors.Config{Tile: 2048})
	x := normal(1, 1500).Set(expr.Float(math.NaN()), expr.Int(700))
	values := tiles.Values[float64](glom(t, rt, x))
	for _, width := range []int{128, 216, 300, 1295} {
		var sums, highest, counts []float64
		for at := range len(values) - width + 1 {
			sum, count := 0.0, 0.0
			for _, v := range values[at:][:width] {
				if sum += v; v > 0 {
					count++
				}
			}
			sums, highest, counts = append(sums, sum), append(highest, slices.Max(values[at:][:width])), append(counts, count)
		}
		windows := x.Windows(width, 0)
		near(t, "sum", glom(t, rt, windows.Sum(1)), sums)
		near(t, "max", glom(t, rt, windows.Max(1)), highest)
		near(t, "count", glom(t, rt, windows.Gt(expr.Int(0)).Sum(1)), counts)
		full := x.Convolve(expr.Ones(tiles.Float64, width), "full")
		near(t, "convolve", glom(t, rt, full.Index(expr.Range(width-1, len(values)))), sums)
		near(t, "its end", glom(t, rt, full.Index(expr.Int(-1))), values[len(values)-1:])
	}
}

func TestASetThatNoTaskHoldsIsNotSorted(t *testing.T) {
	const count = 4096
	for _, spread := range []int{1, 1 << 30} { // a bitmap, and hash tables
		config := actors.Config{Memory: 64 << 10, OnTask: func(task actors.Task) {
			if regexp.MustCompile("sort|merge").MatchString(task.Label) {
				t.Errorf("a task is %q", task.Label)
			}
		}}
		keys := expr.Count(tiles.Int64, count).Mul(expr.Int(spread))
		want := make([]float64, count)
		for i := 0; i < count; i += 3 {
			want[i] = 1
		}
		near(t, "isin", glom(t, start(t, config), keys.IsIn(keys.Mul(expr.Int(3)))), want)
	}
}

func TestAGridOfIndicesPicksAxisByAxis(t *testing.T) {
	x := expr.Count(tiles.Int64, 20, 3, 200)
	rows, columns := expr.Count(tiles.Int64, 30, 1).Mul(expr.Int(7)).Mod(expr.Int(20)), expr.Count(tiles.Int64, 50).Mul(expr.Int(-3))
	var want []float64
	for i := range 30 * 50 * 3 {
		want = append(want, float64(i/150*7%20*600+i%3*200+(200-i/3%50*3)%200))
	}
	near(t, "grid", glom(t, start(t, actors.Config{Tile: 2048}), x.Index(rows, expr.Range(0, 3), columns)), want)
}

func TestGroupsOfRowsAreUpdatedInPlace(t *testing.T) {
	const rows, columns, groups = 48, 128, 4
	x, _ := saved(t, "x.npy", expr.Count(tiles.Float64, rows, columns))
	for g := range groups {
		mask := expr.Count(tiles.Int64, rows).FloorDiv(expr.Int(3)).Mod(expr.Int(groups)).Eq(expr.Int(g))
		x = x.Set(x.Index(mask).Sub(x.Index(mask).Min(0)), mask)
	}
	want := make([]float64, rows*columns)
	for i := range want {
		row := i / columns
		want[i] = float64((row - row/3%groups*3) * columns)
	}
	near(t, "anomalies", glom(t, start(t, actors.Config{Tile: 4096}), x), want)
}

func TestWideChunksAreReducedInOnePass(t *testing.T) {
	const steps, side, budget = 256, 64, 1 << 20
	x, size := saved(t, "x.zarr", expr.Ones(tiles.Float32, steps, side, side), 1, side, side)
	rt := start(t, actors.Config{Memory: budget, Threads: 2})
	near(t, "sum", glom(t, rt, x.Sum(0)), slices.Repeat([]float64{steps}, side*side))
	if read := rt.Stats().BytesRead; read > size*3/2 {
		t.Errorf("it read %d bytes of %d", read, size)
	}
}

func TestPlanesOfTheLastAxisAreSavedWithinTheBudget(t *testing.T) {
	rt, path := start(t, actors.Config{Memory: 1 << 20}), filepath.Join(t.TempDir(), "x.zarr")
	x := normal(1, 100, 100, 40).AsType(tiles.Float32)
	check(t, rt.Save(t.Context(), path, x, format.SaveOptions{Chunks: []int{100, 100, 1}}))
	sameBits(t, glom(t, rt, expr.Load(path)), glom(t, rt, x))
}

func TestARefusalNamesABudgetThatWorks(t *testing.T) {
	skipIfShort(t)
	u, _, _ := normal(1, 200, 200).SVD(true)
	for name, x := range map[string]expr.Array{
		"svd":    u,
		"window": normal(1, 400_000).UniformFilter([]int{100_001}, expr.FilterOptions{}),
		"hint":   normal(1, 512, 512).Retile(512, 512).Exp().Sum(0),
	} {
		rt := start(t, actors.Config{Memory: 1 << 20})
		_, err := rt.Glom(t.Context(), x)
		wantError(t, err, plans.ErrMemoryLimit)
		advice := regexp.MustCompile(`--memory to (\d+)MiB`).FindStringSubmatch(err.Error())
		if advice == nil || rt.Stats().TilesComputed > 0 {
			t.Fatalf("%s: after %d tiles: %v", name, rt.Stats().TilesComputed, err)
		}
		enough, _ := strconv.ParseInt(advice[1], 10, 64)
		glom(t, start(t, actors.Config{Memory: enough << 20}), x)
	}
}

func TestAThinSVDRunsInABudgetOfTwelveSquares(t *testing.T) {
	skipIfShort(t)
	const side, square = 384, 384 * 384 * 8
	rt := start(t, actors.Config{Memory: 12 * square})
	a := normal(1, side, 13*side+100)
	u, s, vt := a.SVD(false)
	vt, err := rt.Force(t.Context(), vt)
	check(t, err)
	near(t, "the error", glom(t, rt, u.Mul(s).Dot(vt).Sub(a).Abs().Max()), []float64{0})
	near(t, "the rows' lengths", glom(t, rt, vt.Mul(vt).Sum(1)), slices.Repeat([]float64{1}, side))
}

func TestALongKernelGoesInBlocksThatATaskHolds(t *testing.T) {
	x, kernel := normal(1, 200_000), normal(2, 1500)
	smoothed := x.FFTConvolve(kernel, expr.ConvolveOptions{Mode: "valid"})
	rt := start(t, actors.Config{Memory: 1 << 20})
	near(t, "convolution", glom(t, rt, smoothed), tiles.Values[float64](glom(t, start(t, actors.Config{}), x.Convolve(kernel, "valid"))))
	if spilled := rt.Stats().BytesSpilled; spilled > 0 {
		t.Errorf("it spilled %d bytes", spilled)
	}
}
