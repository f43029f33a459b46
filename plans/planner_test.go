package plans_test

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

const rows, columns, fileBytes = 2000, 100, 2000 * 100 * 8

// counting saves 0, 1, 2, … as a matrix.
func counting(t *testing.T, name string) string {
	t.Helper()
	planner, _ := plantest.New(t, plans.Options{})
	path := filepath.Join(t.TempDir(), name)
	if err := planner.Save(t.Context(), path, expr.Count(tiles.Float64, rows, columns), format.SaveOptions{}); err != nil {
		t.Fatal(err)
	}
	return path
}

func glom(t *testing.T, planner *plans.Planner, arrays ...expr.Array) []float64 {
	t.Helper()
	values, err := planner.Glom(t.Context(), arrays...)
	if err != nil {
		t.Fatal(err)
	}
	var firsts []float64
	for _, v := range values {
		firsts = append(firsts, v.Float64(0))
	}
	return firsts
}

func TestSiblingsReadEachFileOnce(t *testing.T) {
	u, v := counting(t, "u.npy"), counting(t, "v.npy")
	for _, options := range []plans.Options{{}, {Tile: 64 << 10}} {
		planner, executor := plantest.New(t, options)
		got := glom(t, planner, expr.Load(u).Mean(), expr.Load(v).Mean(0), expr.Load(u).Sub(expr.Load(v)).Mean())
		if got[0] != 99999.5 || got[1] != 99950 || got[2] != 0 || executor.BytesRead != 2*fileBytes {
			t.Errorf("with %+v: means %v from %d bytes, want [99999.5 99950 0] from %d", options, got, executor.BytesRead, 2*fileBytes)
		}
	}
}

func TestSliceReadsOnlyItsPart(t *testing.T) {
	y := expr.Load(counting(t, "x.npy")).Mul(expr.Int(2)).Add(expr.Int(1))
	for without, want := range map[string]int{"constant-folding": 10 * columns * 8, "map-fusion": 10 * columns * 8, "slice-pushdown": fileBytes} {
		planner, executor := plantest.New(t, plans.Options{Without: []string{without}})
		if got := glom(t, planner, y.Index(expr.Range(0, 10)).Sum()); got[0] != 1e6 || executor.BytesRead > want {
			t.Errorf("without %s: %v from %d bytes, want 1e6 from %d", without, got, executor.BytesRead, want)
		}
	}
}

func TestEachPassSavesWork(t *testing.T) {
	nodes := func(without ...string) (count int) {
		planner, _ := plantest.New(t, plans.Options{Without: without, Observe: func(p *plans.Plan) {
			for _, node := range p.Program.GetNodes() {
				count += 1 + len(node.GetSteps())
			}
		}})
		x := expr.Count(tiles.Float64, rows, columns).Retile(rows, columns)
		scaled := func() expr.Array { return x.Mul(expr.Scalar(2.0).Sqrt()).Sub(x.Max(1).ExpandDims(1)).Abs() }
		if got := glom(t, planner, scaled().Min(), scaled().Max(), x.Sum()); got[2] != 19999900000 {
			t.Errorf("without %v the sum is %v", without, got[2])
		}
		return count
	}
	for _, pass := range []string{"common-subexpressions", "map-fusion", "block-fusion", "sibling-reductions", "compiled-kernels", "all"} {
		if with, without := nodes(), nodes(pass); with >= without {
			t.Errorf("the program has %d nodes and steps with %s, and %d without", with, pass, without)
		}
	}
}

func TestUnknownPassIsRefused(t *testing.T) {
	if _, err := plans.NewPlanner(&pretender{}, plans.Options{Without: []string{"fusion"}}); err == nil || !strings.Contains(err.Error(), "map-fusion") {
		t.Errorf("got %v, want the list of passes", err)
	}
}

func TestDeepGraphRunsInBands(t *testing.T) {
	largest := 0
	planner, executor := plantest.New(t, plans.Options{Observe: func(p *plans.Plan) { largest = max(largest, len(p.Program.GetNodes())) }})
	a, b := expr.Count(tiles.Int64, 1000), expr.Ones(tiles.Int64, 1000)
	x, y := int64(0), int64(1)
	for range 3000 {
		a, b = b, a.Add(b).And(expr.Int(0xffff))
		x, y = y, (x+y)&0xffff
	}
	if got := glom(t, planner, b); got[0] != float64(y) || executor.Jobs < 3 || largest > 1024 {
		t.Errorf("got %v in %d jobs of up to %d nodes, want %d in several small ones", got, executor.Jobs, largest, y)
	}
}

func TestLoopThatPrintsTakesLinearWork(t *testing.T) {
	for _, size := range []int{10, 5000, 100_000} {
		largest := 0
		planner, _ := plantest.New(t, plans.Options{Observe: func(p *plans.Plan) {
			steps := 0
			for _, node := range p.Program.GetNodes() {
				for _, step := range node.GetSteps() {
					steps += 1 + len(step.GetOp().GetMap().GetCode())
				}
			}
			largest = max(largest, steps)
		}})
		w := expr.Count(tiles.Float64, size)
		for step := range 150 {
			// What is printed comes from an array that no variable names any more.
			loss := w.Min()
			w = w.Add(expr.Int(1))
			values, err := planner.Settle(t.Context(), []expr.Array{w, loss}, loss)
			if err != nil || values[0].Float64(0) != float64(step) {
				t.Fatalf("size %d, step %d: got %v, %v", size, step, values, err)
			}
		}
		if largest > 60 || w.Depth() > 20 {
			t.Errorf("size %d: a job had %d instructions, and the graph is %d deep", size, largest, w.Depth())
		}
	}
}

func TestKeptArraysEnd(t *testing.T) {
	planner, executor := plantest.New(t, plans.Options{Collect: true})
	force := func() expr.Array {
		forced, err := planner.Force(t.Context(), expr.Count(tiles.Float64, 1000).Reshape(10, 100))
		if err != nil {
			t.Fatal(err)
		}
		return forced[0]
	}
	released, held := force(), force()
	planner.Release(released)
	if _, err := planner.Glom(t.Context(), released.Sum()); err == nil || !strings.Contains(err.Error(), "released") {
		t.Errorf("a released array gave %v", err)
	}
	other, _ := plantest.New(t, plans.Options{})
	if _, err := other.Glom(t.Context(), held.Sum()); err == nil || !strings.Contains(err.Error(), "another runtime") {
		t.Errorf("another planner's array gave %v", err)
	}
	for i := range 300 {
		if force(); i%50 == 0 {
			runtime.GC()
		}
	}
	if got := glom(t, planner, held.Sum()); got[0] != 499500 || executor.Kept() > 200 {
		t.Errorf("the held array sums to %v, and %d of 300 unreachable ones are kept", got, executor.Kept())
	}
}

func TestEachForcedArrayIsReleasedOnItsOwn(t *testing.T) {
	planner, executor := plantest.New(t, plans.Options{})
	x := expr.Count(tiles.Float64, 1000)
	forced, err := planner.Force(t.Context(), x, x)
	if err != nil {
		t.Fatal(err)
	}
	again, err := planner.Force(t.Context(), forced[0], forced[1].Reshape(10, 100))
	if err != nil || executor.Jobs != 1 {
		t.Fatalf("forcing twice took %d jobs, want 1: %v", executor.Jobs, err)
	}
	for i, a := range append(forced, again...) {
		if got := glom(t, planner, a.Sum()); got[0] != 499500 {
			t.Errorf("array %d sums to %v, want 499500", i, got)
		}
		planner.Release(a, a)
	}
	if executor.Kept() != 0 {
		t.Errorf("%d arrays are kept after every release", executor.Kept())
	}
}

func TestAFinishedJobLetsGoOfItsTarget(t *testing.T) {
	planner, _ := plantest.New(t, plans.Options{})
	into := tiles.NewDense(tiles.Float64, rows, columns)
	memory := weak.Make(&into.Bytes()[0])
	if err := planner.Write(t.Context(), []*format.Target{format.Into(into)}, []expr.Array{expr.Count(tiles.Float64, rows, columns)}); err != nil {
		t.Fatal(err)
	}
	if runtime.GC(); memory.Value() != nil {
		t.Error("the target is still reachable")
	}
}
