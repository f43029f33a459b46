package plans_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

func TestResultsThatAReductionReadsShareItsPass(t *testing.T) {
	passes := 0
	planner, _ := plantest.New(t, plans.Options{Tile: 64 << 10, Observe: func(p *plans.Plan) {
		for _, node := range p.Program.GetNodes() {
			if axes := node.GetDomain().GetAxes(); node.Kept == nil && len(axes) > 0 && axes[0].GetSize() == 10*rows {
				passes++
			}
		}
	}})
	forced, err := planner.Force(t.Context(), expr.Ones(tiles.Float64, 10*rows, 8).Add(expr.Count(tiles.Float64, 8)))
	if err != nil {
		t.Fatal(err)
	}
	x := forced[0]
	scores := x.MatMul(expr.Ones(tiles.Float64, 8))
	residuals := scores.Sub(expr.Int(1))
	passes = 0
	if got := glom(t, planner, scores, residuals, residuals.MatMul(x)); got[0] != 36 || got[1] != 35 || got[2] != 35*10*rows || passes != 1 {
		t.Errorf("%v in %d passes, want [36 35 %d] in one", got, passes, 35*10*rows)
	}
}

// The values are small integers, so no order of adding them changes a bit.
func TestWantingAnOperandTooChangesNoResult(t *testing.T) {
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 0))
		wanted := randomChain(rng)
		planner, _ := plantest.New(t, plans.Options{Tile: 512 << rng.IntN(6)})
		together, err := planner.Glom(t.Context(), wanted...)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for i, a := range wanted {
			if alone, err := plantest.Glom(t, plans.Options{}, a); err != nil || !bytes.Equal(alone.Bytes(), together[i].Bytes()) {
				t.Fatalf("seed %d: result %d differs from what it is alone (%v)", seed, i, err)
			}
		}
	}
}

// randomChain is some steps of a chain of operations on a matrix, and a reduction of the last.
func randomChain(rng *rand.Rand) (wanted []expr.Array) {
	table := func(m, n int) expr.Array { return expr.Count(tiles.Float64, m, n).Mod(expr.Int(7)) }
	m, n := 20+rng.IntN(300), 3+rng.IntN(40)
	x := table(m, n)
	for range 1 + rng.IntN(4) {
		switch rng.IntN(7) {
		case 0:
			x, m, n = x.T(), n, m
		case 1:
			k := 2 + rng.IntN(9)
			x, n = x.MatMul(table(n, k)), k
		case 2:
			x = x.Sub(x.Max(1).ExpandDims(1))
		case 3:
			x, m = x.Index(expr.Range(0, max(m-1, 2))), max(m-1, 2)
		case 4:
			x, m = expr.Concatenate(0, x, table(2, n)), m+2
		default:
			x = x.Add(table(1, n))
		}
		if rng.IntN(3) > 0 {
			wanted = append(wanted, x)
		}
	}
	return append(wanted, []expr.Array{x.Sum(), x.Max(0), x.Sum(1), x.T().MatMul(table(m, 2)), table(1, m).MatMul(x)}[rng.IntN(5)])
}
