package expr_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func TestALoopOfOverlappingPatches(t *testing.T) {
	const rows, columns = 48, 40
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 0))
		want := drawn(rows*columns, func(_ *rand.Rand, i int) int64 { return int64(i) })
		x := expr.Count(tiles.Int64, rows, columns)
		for range 30 {
			height, width, step := 1+r.IntN(9), 1+r.IntN(9), 1+r.IntN(6)/5
			corner := func() (int, int) { return r.IntN(rows - height*step), r.IntN(columns - width) }
			toRow, toColumn := corner()
			fromRow, fromColumn := corner()
			to := []expr.Index{expr.Slice(toRow, toRow+height*step, step), expr.Range(toColumn, toColumn+width)}
			from := x.Index(expr.Range(fromRow, fromRow+height), expr.Range(fromColumn, fromColumn+width)).Flip(0)
			x = x.Set(x.Index(to...).Add(from), to...)
			before := append([]int64{}, want...)
			for i := range height * width {
				want[(toRow+i/width*step)*columns+toColumn+i%width] += before[(fromRow+height-1-i/width)*columns+fromColumn+i%width]
			}
		}
		wantEverywhere(t, fmt.Sprint("seed ", seed), x, want)
	}
}

// madeBytes is the size of all the tiles that the jobs for an array make, under a budget that x exceeds.
func madeBytes(t *testing.T, of func(x expr.Array) expr.Array) (arrays float64) {
	t.Helper()
	const frames, size, budget = 256, 4096, 1 << 20
	path, made := filepath.Join(t.TempDir(), "x.npy"), 0.0
	planner, _ := plantest.New(t, plans.Options{Memory: budget, Observe: func(p *plans.Plan) {
		for _, node := range p.Program.Nodes {
			for _, out := range node.Outputs {
				bytes := float64(tiles.DType(out.Dtype).Size())
				for _, axis := range out.Grid.Axes {
					bytes *= float64(axis.Size)
				}
				made += bytes
			}
		}
	}})
	x := expr.Count(tiles.Int64, frames, size)
	if err := planner.Save(t.Context(), path, x, format.SaveOptions{}); err != nil {
		t.Fatal(err)
	}
	got, err := planner.Glom(t.Context(), of(expr.Load(path)).Sum())
	if err != nil {
		t.Fatal(err)
	}
	if problem := difference(got[0], glom(t, plans.Options{}, of(x).Sum())); problem != "" {
		t.Error(problem)
	}
	return made / (frames * size * 8)
}

func TestUpdatesAndGroupsCostWhatTheyTouch(t *testing.T) {
	for name, program := range map[string]func(x expr.Array) expr.Array{
		"updates": func(x expr.Array) expr.Array {
			for i := range 100 {
				x = x.Set(x.Index(expr.Int(i)).Sub(x.Index(expr.Int(i)).Max()), expr.Int(i))
			}
			return x
		},
		"groups": func(x expr.Array) expr.Array {
			day, usual := expr.Count(tiles.Int64, 256).Mod(expr.Int(50)), make([]expr.Array, 50)
			for d := range usual {
				usual[d] = x.Index(day.Eq(expr.Int(d))).Max(0)
			}
			return x.Sub(expr.Stack(0, usual...).Take(day, 0))
		},
		"batches": func(x expr.Array) expr.Array {
			y, total := x.Index(expr.Range(6, 256)).Mul(x.Index(expr.Range(0, 250))).Add(expr.Count(tiles.Int64, 250, 1)).Sub(x.Index(expr.Int(3))), expr.Int(0)
			for i := range 40 {
				total = total.Add(y.Take(vector([]int64{int64(i) * 6, 249, 7, 8, 7}), 0).Mul(expr.Count(tiles.Int64, 5, 1)))
			}
			return total
		},
	} {
		if made := madeBytes(t, program); made > 6 {
			t.Errorf("%s: the jobs make %.1f times the array", name, made)
		}
	}
}
