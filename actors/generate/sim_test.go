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
	const dir = fixtures + "llama"
	model := must(models.Open(dir))
	defer model.Close()
	prompts, want := recorded(dir)
	plan := must(model.Plan(shard.Options{Mesh: shard.Mesh{TP: 3}}))
	config := sim.Config{Seeds: 6, Faults: sim.All()}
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
	if t.Log(report.Faults); !testing.Short() && report.Faults[sim.Crash] == 0 {
		t.Error("no rank's worker crashed")
	}
}
