package plans_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

// The actors work out who reads a tile by arithmetic, so that must agree with what each task says it reads.
func TestReadersAreTheTasksThatRead(t *testing.T) {
	x := expr.Count(tiles.Float64, 9, 14).Retile(2, 5)
	inner := expr.Range(1, -1)
	for name, a := range map[string]expr.Array{
		"transpose": x.T().Add(x.Sum(1)),
		"stencil":   x.Set(x.Index(expr.Range(2, expr.Omitted)).Add(x.Index(expr.Range(0, -2))), inner),
		"strided":   x.Index(expr.Slice(expr.Omitted, expr.Omitted, -3), expr.Slice(1, 13, 4)),
		"product":   x.MatMul(x.T()),
		"reshape":   x.Reshape(6, 21).CumSum(0),
		"sort":      x.Ravel().Sort(0, expr.SortOptions{}),
	} {
		plan, err := planOf(t, plans.Options{Tile: 64}, func(input) expr.Array { return a })
		if err != nil {
			t.Fatal(err)
		}
		kernels, err := tiles.Compile(plan.Program)
		if err != nil {
			t.Fatal(err)
		}
		for node, kernel := range kernels {
			readers := map[tiles.Tile][]int{}
			for task := range kernel.Tasks() {
				for _, tile := range kernel.Reads(task) {
					readers[tile] = append(readers[tile], task)
				}
			}
			for tile, want := range readers {
				if got := slices.Collect(kernel.Readers(tile)); !slices.Equal(got, want) {
					t.Errorf("%s, node %d: the readers of %v are %v, want %v", name, node, tile, got, want)
				}
			}
		}
	}
}

func TestTransposeBeyondMemoryChangesGridInSteps(t *testing.T) {
	const side, budget = 700, 256 << 10
	swept := false
	planner, executor := plantest.New(t, plans.Options{Memory: budget, Observe: func(p *plans.Plan) {
		for _, node := range p.Program.GetNodes() {
			swept = swept || node.GetSweep()
		}
	}})
	rows := expr.Count(tiles.Float64, side, side).Retile(1, side)
	values, err := planner.Glom(t.Context(), rows.T().Retile(1, side))
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range tiles.Values[float64](values[0]) {
		if want := i%side*side + i/side; got != float64(want) {
			t.Fatalf("element %d is %v, want %d", i, got, want)
		}
	}
	if !swept || executor.LargestTask > budget {
		t.Errorf("swept is %v, and a task held %d of %d bytes", swept, executor.LargestTask, budget)
	}
}

func TestWorkOnATransposeFollowsTheRowsInMemory(t *testing.T) {
	x := expr.FromDense(tiles.NewDense(tiles.Float64, 700, 300))
	for name, result := range map[string]expr.Array{"map": x.T().Exp().Add(x.T()).T(), "reduction": x.T().Exp().Max()} {
		var text strings.Builder
		if _, err := plantest.Glom(t, plans.Options{Observe: func(p *plans.Plan) { _ = p.Explain(&text, "text") }}, result); err != nil {
			t.Fatal(err)
		}
		if plan := text.String(); !strings.Contains(plan, "over (700, 300)") || strings.Contains(plan, "(300, 700)") {
			t.Errorf("the %s is planned as\n%s", name, plan)
		}
	}
}

func TestBlocksAllocateNothing(t *testing.T) {
	t.Run("products", func(t *testing.T) {
		checkBlocksAllocateNothing(t, func(rows int) expr.Array {
			x := expr.Count(tiles.Float32, rows, 64)
			return x.Sub(x.Max(1).ExpandDims(1)).Exp().MatMul(expr.Ones(tiles.Float32, 64, 8))
		})
	})
	t.Run("rows of a table", func(t *testing.T) {
		checkBlocksAllocateNothing(t, func(rows int) expr.Array {
			return expr.Ones(tiles.Float32, 8, 256).Take(expr.Count(tiles.Int64, rows).Mod(expr.Int(8)), 0)
		})
	})
}

func TestAPartOfAConcatenationIsReadInBlocks(t *testing.T) {
	const rows, columns = 1024, 512
	plan, err := planOf(t, plans.Options{}, func(input) expr.Array {
		first, second := tiles.NewDense(tiles.Float32, rows, columns), tiles.NewDense(tiles.Float32, rows, columns)
		return expr.Concatenate(0, expr.FromDense(first), expr.FromDense(second)).Max(1).Retile(2 * rows)
	})
	if err != nil {
		t.Fatal(err)
	}
	kernels, err := tiles.Compile(plan.Program)
	if err != nil || len(kernels) != 1 {
		t.Fatalf("got %d nodes and %v, want one node", len(kernels), err)
	}
	if got, part := kernels[0].ScratchBytes(), rows*columns*tiles.Float32.Size(); got >= part {
		t.Errorf("a task takes %d bytes of scratch memory, and a whole part has %d", got, part)
	}
}

func checkBlocksAllocateNothing(t *testing.T, matrix func(rows int) expr.Array) {
	t.Helper()
	allocations := func(rows int) float64 {
		plan, err := planOf(t, plans.Options{}, func(input) expr.Array { return matrix(rows).ArgMax(1).Retile(rows) })
		if err != nil {
			t.Fatal(err)
		}
		kernels, err := tiles.Compile(plan.Program)
		if err != nil || len(kernels) != 1 {
			t.Fatalf("got %d nodes and %v, want one node", len(kernels), err)
		}
		task := tiles.Task{
			Outputs: []*tiles.Dense{tiles.NewDense(tiles.Int64, rows)},
			Scratch: tiles.NewDense(tiles.Uint8, kernels[0].ScratchBytes()).Bytes(),
		}
		least := 1e9
		// A pool may drop a thread's state at any time, so only the best run counts.
		for range 10 {
			least = min(least, testing.AllocsPerRun(1, func() {
				if err := kernels[0].Run(t.Context(), task); err != nil {
					t.Fatal(err)
				}
			}))
		}
		return least
	}
	if few, many := allocations(2<<10), allocations(16<<10); many > few {
		t.Errorf("a task allocates %v times for a few blocks, and %v times for eight times as many", few, many)
	}
}

func TestAwkwardGraphsFitTheBudget(t *testing.T) {
	const side, budget = 600, 512 << 10
	square := expr.Count(tiles.Float64, side*side).Retile(side).Reshape(side, side)
	boxes := square
	for i := range 20 {
		box := []expr.Index{expr.Range(13*i, 300+7*i), expr.Range(200-9*i, 590-11*i)}
		boxes = boxes.Set(boxes.Index(box...).Maximum(square.T().Index(box...)), box...)
	}
	for name, a := range map[string]expr.Array{
		"columns of a reshaped vector": square.Sort(0, expr.SortOptions{}), "scan down them": square.CumSum(0), "overlapping updates": boxes,
	} {
		want, err := plantest.Glom(t, plans.Options{}, a.Sum())
		if err != nil {
			t.Fatal(err)
		}
		planner, executor := plantest.New(t, plans.Options{Memory: budget})
		got, err := planner.Glom(t.Context(), a.Sum())
		if err != nil || got[0].Float64(0) != want.Float64(0) || executor.LargestTask > budget {
			t.Errorf("%s: got %v and %v with a task of %d bytes, want %v", name, got, err, executor.LargestTask, want.Float64(0))
		}
	}
}
