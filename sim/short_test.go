package sim_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/sim"
	"github.com/troupe-array/troupe/tiles"
)

// A shortScene gets a share of the seeds that is in proportion to its weight.
type shortScene struct {
	scene
	weight int
}

// shortScenes have a dozen tasks or so, and between them use most of the protocol. The last two cost more, and weigh less.
func shortScenes(t testing.TB) []shortScene {
	x, square, large := normal(1, 12, 2), normal(2, 4, 4), expr.Arange(tiles.Float64, 0, 4<<10, 1)
	total := func(x expr.Array) expr.Array { return x.Sum(0) }
	rolled := func(x expr.Array) expr.Array { return x.Roll(5, 0).Sum(0) }
	return []shortScene{
		{scene{"centre", actors.Config{Tile: 64}, glom(x.Sub(x.Mean(0)))}, 4},
		{scene{"transpose", actors.Config{Tile: 32, Workers: 2}, glom(square.Div(square.Sum(0)).T().Add(square))}, 5},
		{scene{"scan", actors.Config{Tile: 64, Workers: 2}, glom(x.CumSum(0))}, 5},
		{scene{"kept", actors.Config{Tile: 64}, keep(x.Exp(), rolled)}, 4},
		{scene{"files", actors.Config{Tile: 64, Workers: 2}, saveAndLoad(filepath.Join(t.TempDir(), "x.npy"), x)}, 1},
		{scene{"spill", actors.Config{Memory: 16 << 10, Workers: 2}, keep(large, total)}, 1},
	}
}

// keep forces an array, and gathers a function of it in a second job.
func keep(x expr.Array, then func(expr.Array) expr.Array) sim.Job {
	return func(ctx context.Context, rt *actors.Runtime) error {
		kept, err := rt.Force(ctx, x)
		if err != nil {
			return err
		}
		return glom(then(kept))(ctx, rt)
	}
}

// The seeds are divided among the jobs, so -seeds counts the runs of all.
func TestShortJobs(t *testing.T) {
	all, weight := shortScenes(t), 0
	for _, s := range all {
		weight += s.weight
	}
	next := *firstSeed
	for _, s := range all {
		config := sim.Config{Runtime: s.runtime, Seed: next, Seeds: max(*seeds*s.weight/weight, 1), Faults: sim.All()}
		next += uint64(config.Seeds)
		t.Run(s.name, func(t *testing.T) {
			report := sim.Test(t, config, s.job)
			if len(report.Faults) == 0 {
				t.Error("no fault struck")
			}
			t.Logf("%d seeds from %d; faults: %v", config.Seeds, config.Seed, report.Faults)
		})
	}
}
