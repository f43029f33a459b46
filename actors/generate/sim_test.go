package generate_test

import (
	"context"
	"fmt"
	"path/filepath"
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
	meshes := map[string]shard.Mesh{
		"gpt2": {TP: 3}, "llama": {TP: 3}, "mistral": {CP: 2}, "qwen2": {DP: 2, TP: 2}, "qwen3": {TP: 3}, "phi3": {TP: 3}, "smollm3": {CP: 3},
		"gemma3": {TP: 3}, "gemma3_text": {CP: 2}, "mixtral": {EP: 2, TP: 2}, "qwen3_moe": {EP: 3},
	}
	for _, config := range must(filepath.Glob(fixtures + "*/config.json")) {
		name := filepath.Base(filepath.Dir(config))
		t.Run(name, func(t *testing.T) {
			mesh, listed := meshes[name]
			if !listed {
				t.Fatal("give the family a mesh")
			}
			checkUnderFaults(t, fixtures+name, mesh)
		})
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
		results, err := g.Generate(ctx, prompts[:2], generate.Options{MaxTokens: len(want[0]), Logits: true})
		if err != nil {
			return err
		}
		for i, r := range results {
			if !slices.Equal(r.IDs, want[i]) {
				return fmt.Errorf("got %v, want %v", r.IDs, want[i])
			}
		}
		return compareLogits(results[0].Logits, dir)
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
