package shard_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// longChain is layers of random work, some of which read or give values of earlier layers. stored ends a stage.
func longChain(seed uint64, given expr.Array, stored func(expr.Array) expr.Array) (results []expr.Array) {
	r, x := rand.New(rand.NewPCG(seed, 0)), stored(given)
	earlier, rows := []expr.Array{x}, expr.ReduceOptions{Axes: []int{1}, KeepDims: true}
	for range 30 {
		other := earlier[max(len(earlier)-1-r.IntN(3), 0)]
		switch r.IntN(8) {
		case 0:
			other = other.T()
		case 1:
			other = stored(other.Mul(x).Reduce("sum", rows))
		case 2:
			other = stored(other.MatMul(x))
		case 3:
			other = other.Exp().Index(expr.Range(2, 3))
		case 4:
			other = given.T()
		case 5:
			results = append(results, stored(x.Reduce("max", rows)))
		case 6:
			results = append(results, x)
		}
		x = stored(expr.Apply("sin", stored(other.Neg()).Add(x)).Mul(expr.Float(0.4)))
		earlier = append(earlier, x)
	}
	return append(results, x.Index(expr.Range(r.IntN(5), expr.Omitted)))
}

// A rank's stages are joined into one task, which runs in sections.
func TestALongChainOnARankGivesTheSameValues(t *testing.T) {
	plan := mustDerive(t, shard.Options{}, "")
	for seed := range uint64(12) {
		planner, executor := plantest.New(t, plans.Options{Without: []string{"constant-folding"}})
		forced, err := planner.Force(t.Context(), expr.NewRandom(seed).Normal(tiles.Float64, 5, 5))
		if err != nil {
			t.Fatal(err)
		}
		chain := longChain(seed, forced[0], func(x expr.Array) expr.Array { return plan.On(0, x) })
		got, err := planner.Glom(t.Context(), chain...)
		if err != nil || executor.Tasks > 2*len(chain)+10 {
			t.Fatalf("seed %d: %d tasks, error %v", seed, executor.Tasks, err)
		}
		want, err := planner.Glom(t.Context(), longChain(seed, forced[0], func(x expr.Array) expr.Array { return x })...)
		if err != nil {
			t.Fatal(err)
		}
		for i := range want {
			if !slices.EqualFunc(tiles.Values[float64](got[i]), tiles.Values[float64](want[i]), func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
				t.Errorf("seed %d: result %d is %v, want %v", seed, i, got[i], want[i])
			}
		}
	}
}
