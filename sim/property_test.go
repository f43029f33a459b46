package sim_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/sim"
	"github.com/troupe-array/troupe/sim/internal/programs"
)

// eachProgram runs a check on seeded programs, and makes sure that they use every operation.
func eachProgram(t *testing.T, seeds uint64, size int, check func(*testing.T, uint64, actors.Config, sim.Job)) {
	t.Helper()
	if testing.Short() {
		seeds /= 4
	}
	unused := programs.Operations()
	for seed := range seeds {
		r := rand.New(rand.NewPCG(seed, uint64(size)))
		program, config := programs.Random(r, size), programs.RandomConfig(r, size)
		unused = slices.DeleteFunc(unused, func(name string) bool { return slices.Contains(program.Operations, name) })
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			check(t, seed, config, func(ctx context.Context, rt *actors.Runtime) error {
				results, err := rt.GlomAll(ctx, program.Results...)
				if err == nil {
					err = program.Check(results)
				}
				if err != nil {
					return fmt.Errorf("with tiles of %d bytes, a budget of %d and without %v: %w\n%s", config.Tile, config.Memory, config.Without, err, program)
				}
				return nil
			})
		})
	}
	if len(unused) > 0 && !testing.Short() {
		t.Errorf("no program used %v", unused)
	}
}

func embedded(t *testing.T, _ uint64, config actors.Config, job sim.Job) {
	t.Helper()
	rt, err := actors.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Close()
	if err := job(t.Context(), rt); err != nil {
		t.Fatal(err)
	}
}

func TestRandomProgramsMatchTheNaiveEvaluator(t *testing.T) {
	t.Run("small", func(t *testing.T) { eachProgram(t, 300, 150, embedded) })
	t.Run("large", func(t *testing.T) { eachProgram(t, 60, 40_000, embedded) })
	t.Run("faults", func(t *testing.T) {
		eachProgram(t, 60, 60, func(t *testing.T, seed uint64, config actors.Config, job sim.Job) {
			t.Helper()
			sim.Test(t, sim.Config{Runtime: config, Seed: seed, Faults: sim.All()}, job)
		})
	})
}
