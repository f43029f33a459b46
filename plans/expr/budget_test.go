package expr_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

// Arrays larger than the budget take other ways, which must give what one task gives.
func TestBeyondTheBudget(t *testing.T) {
	const n, budget = 20011, 128 << 10
	r, all := expr.NewRandom(5), expr.Count(tiles.Int64, n)
	x, rows := r.Uniform(tiles.Float64, n), r.Integers(tiles.Int32, expr.Int(0), expr.Int(99), n, 3)
	half := x.Gt(expr.Float(0.5))
	cases := map[string]expr.Array{
		"cumsum": rows.CumSum(0), "mask": rows.Index(half), "set by mask": x.Set(x.Index(half).Neg(), half),
		"repeat": x.Repeat(all.Mod(expr.Int(3)), 0), "long convolution": x.Convolve(head(x, n-40), "valid"),
	}
	for name, at := range map[string]expr.Array{
		"even":      r.Integers(tiles.Int64, expr.Int(0), expr.Int(n), n),
		"ascending": all.Mul(all).FloorDiv(expr.Int(n)),
		"crowded":   all.Flip().FloorDiv(expr.Int(2)),
		"jittered":  all.Add(r.Integers(tiles.Int64, expr.Int(0), expr.Int(3000), n)).Mod(expr.Int(n)),
		"hot":       expr.Where(half, expr.Int(7), all.Flip()),
		"few":       r.Integers(tiles.Int64, expr.Int(0), expr.Int(n), 1500),
	} {
		count, _ := at.Size()
		cases["take "+name], cases["take columns "+name] = x.Take(at, 0), rows.T().Take(at, 1)
		cases["set "+name] = x.Set(head(x, count).Neg(), at)
		if !testing.Short() {
			cases["take rows "+name], cases["set rows "+name] = rows.Take(at, 0), rows.Set(head(rows, count).Neg(), at)
			cases["add rows "+name], cases["count "+name] = rows.Update("add", head(rows, count), at), at.BinCount(expr.Array{}, n)
		}
	}
	bytes := expr.Count(tiles.Int64, 4*n)
	cases["take bytes"] = bytes.AsType(tiles.Uint8).Take(bytes.Mul(expr.Int(7919)).Mod(expr.Int(4*n)), 0)
	cases["set bytes"] = bytes.Mul(expr.Int(3)).Mod(expr.Int(251)).AsType(tiles.Uint8).Reshape(n, 4).Set(expr.Int(1), head(all, 3000).Mul(expr.Int(5)))
	// These are a few times what a task holds, and are read and written part by part.
	short, within := head(x, 4001), r.Integers(tiles.Int64, expr.Int(0), expr.Int(4001), 6000)
	cases["take in parts"], cases["set in runs"] = short.Take(within, 0), short.Set(head(x, 6000).Neg(), within)
	cases["take short rows in parts"], cases["count in parts"] = head(rows, 4001).Take(within.Reshape(60, 100), 0), within.BinCount(expr.Array{}, 0)
	// These have chunks so short that the last routes lead past the end of the axis.
	wide, scattered := r.Uniform(tiles.Float64, 1101, 32), expr.Count(tiles.Int64, 1101).Mul(expr.Int(683)).Mod(expr.Int(1101))
	cases["take wide"], cases["set wide"] = wide.Take(scattered, 0), wide.Set(wide.Neg(), scattered)
	cases["count in many bins"] = scattered.Mul(expr.Int(70)).BinCount(expr.Array{}, 0)
	for name, a := range cases {
		planner, executor := plantest.New(t, plans.Options{Memory: budget})
		got, err := planner.Glom(t.Context(), a)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if problem := difference(got[0], glom(t, plans.Options{}, a)); problem != "" || executor.LargestTask > budget {
			t.Errorf("%s: the largest task took %d bytes; %s", name, executor.LargestTask, problem)
		}
	}
}

func TestRowsOfAFewTimesWhatATaskHolds(t *testing.T) {
	const n, budget = 400, 128 << 10
	r, all := expr.NewRandom(6), expr.Count(tiles.Int64, n)
	mixed := all.Mul(expr.Int(277)).Mod(expr.Int(n))
	for kind, x := range map[string]expr.Array{
		"matrix":  r.Uniform(tiles.Float64, n, 32),
		"images":  r.Integers(tiles.Uint8, expr.Int(0), expr.Int(256), n, 9, 11, 3),
		"columns": r.Uniform(tiles.Float32, 18, n).T().AsType(tiles.Complex128),
		"stored":  expr.FromDense(glom(t, plans.Options{}, r.Uniform(tiles.Float64, n, 32))).Neg(),
		"scanned": r.Integers(tiles.Int64, expr.Int(0), expr.Int(9), n, 32).CumSum(0),
	} {
		for name, at := range map[string]expr.Array{
			"mixed": mixed, "descending": all.Flip(), "matrix": mixed.Reshape(20, 20), "some": head(mixed, n/3),
			"two parts": all.Mod(expr.Int(2)).Mul(expr.Int(n - 1)), "repeated": r.Integers(tiles.Int64, expr.Int(0), expr.Int(n), 500),
		} {
			if shape, _ := at.Shape(); len(shape) == 1 && kind == "matrix" {
				checkRowsAreSet(t, x, at, budget)
			}
			merges := false
			planner, executor := plantest.New(t, plans.Options{Memory: budget, Observe: func(p *plans.Plan) {
				merges = merges || strings.Contains(p.Program.String(), "merge_rows")
			}})
			got, err := planner.Glom(t.Context(), x.Take(at, 0))
			if err != nil {
				t.Fatalf("%s, %s: %v", kind, name, err)
			}
			if problem := difference(got[0], glom(t, plans.Options{}, x.Take(at, 0))); problem != "" || !merges || executor.LargestTask > budget/2 {
				t.Errorf("%s, %s: merged %v, and the largest task took %d bytes; %s", kind, name, merges, executor.LargestTask, problem)
			}
		}
	}
}

// checkRowsAreSet wants the last update of a row to win, and the other rows to stay.
func checkRowsAreSet(t *testing.T, x, at expr.Array, budget int64) {
	t.Helper()
	old, positions := glom(t, plans.Options{}, x), tiles.Values[int64](glom(t, plans.Options{}, at))
	width := old.Shape()[1]
	for step, values := range []expr.Array{expr.Float(0), expr.Count(tiles.Float64, len(positions), width)} {
		want := slices.Clone(tiles.Values[float64](old))
		for i, row := range positions {
			for column := range width {
				want[int(row)*width+column] = float64(step * (i*width + column))
			}
		}
		if got := glom(t, plans.Options{Memory: budget}, x.Set(values, at)); !slices.Equal(tiles.Values[float64](got), want) {
			t.Errorf("setting %d rows with a step of %d gives other values", len(positions), step)
		}
	}
}
