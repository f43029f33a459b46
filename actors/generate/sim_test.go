package generate_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/generate"
	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/sim"
)

// The simulator also compares the bits of every step's logits with those of a run without faults.
func TestFaultsChangeNoToken(t *testing.T) {
	for name, mesh := range map[string]shard.Mesh{"llama": {TP: 3}, "qwen3_moe": {EP: 3}, "gemma3_text": {CP: 2}} {
		t.Run(name, func(t *testing.T) { checkUnderFaults(t, fixtures+name, mesh) })
	}
}

func checkUnderFaults(t *testing.T, dir string, mesh shard.Mesh) {
	model := must(models.Open(dir))
	defer model.Close()
	prompts, want := recorded(dir)
	plan := must(model.Plan(shard.Options{Mesh: mesh}))
	config := sim.Config{Seeds: 3, Faults: sim.All()}
	if testing.Short() {
		config.Seeds = 1
	}
	report := sim.Test(t, config, func(ctx context.Context, rt *actors.Runtime) error {
		g, err := generate.Load(ctx, rt, model, plan)
		if err != nil {
			return err
		}
		defer g.Close()
		results, err := g.Generate(ctx, prompts[1:3], generate.Options{MaxTokens: len(want[0])})
		for i, r := range results {
			if !slices.Equal(r.IDs, want[1+i]) {
				return fmt.Errorf("got %v, want %v", r.IDs, want[1+i])
			}
		}
		return err
	})
	if !testing.Short() && len(report.Faults) == 0 {
		t.Error("no fault struck")
	}
}

// After so many steps the cache's lineage has been cut, and a lost page comes back from the driver's copy.
func TestACrashLateInALongGeneration(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	model := must(models.Open(fixtures + "gpt2"))
	defer model.Close()
	plan := must(model.Plan(shard.Options{Mesh: shard.Mesh{TP: 2}}))
	config := sim.Config{Seeds: 3, Faults: []sim.Kind{sim.Crash}, Runtime: actors.Config{Workers: 2}}
	report := sim.Test(t, config, func(ctx context.Context, rt *actors.Runtime) error {
		g, err := generate.Load(ctx, rt, model, plan)
		if err != nil {
			return err
		}
		defer g.Close()
		_, err = g.Generate(ctx, [][]int{{1}}, generate.Options{MaxTokens: 80, Temperature: 1})
		return err
	})
	if report.Faults[sim.Crash] == 0 {
		t.Error("no rank's worker crashed")
	}
}
