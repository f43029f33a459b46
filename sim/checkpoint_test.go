package sim

import (
	"context"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// Virtual time shows in a moment what a checkpoint does over minutes.

// runFor stretches a job to about the given time, and returns its trial with a checkpoint, and one without.
func runFor(t *testing.T, length time.Duration, killAt float64, job Job) (stretched, reference *trial) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	config := actors.Config{Workers: 1, Threads: 1, Tile: 1024}
	reference = newTrial(config, scenario{pace: 1000}, nil)
	if err := reference.run(t.Context(), config, job); err != nil {
		t.Fatal(err)
	}
	plan := scenario{checkpoint: true, pace: 1000 * float64(length) / float64(reference.elapsed)}
	if killAt > 0 {
		plan.faults = []*fault{{kind: Kill, step: int(killAt * float64(reference.steps))}}
	}
	stretched = newTrial(config, plan, nil)
	if err := stretched.judge(t.Context(), config, job, reference); err != nil {
		t.Fatal(err)
	}
	return stretched, reference
}

const stateTiles = 8

// smooth runs a loop whose every step is forced, or else none is.
func smooth(steps int, eager bool) Job {
	return func(ctx context.Context, rt *actors.Runtime) (err error) {
		x := expr.NewRandom(1).Normal(tiles.Float64, stateTiles*128)
		for range steps {
			previous := x
			if x = x.Roll(200, 0).Sub(x.Mean()); eager {
				if x, err = rt.Force(ctx, x); err != nil {
					return err
				}
				rt.Release(previous)
			}
		}
		_, err = rt.Glom(ctx, x)
		return err
	}
}

func TestAKillLosesAFewSecondsOfWork(t *testing.T) {
	const length, killAt, atRisk = time.Minute, 0.6, 5 * time.Second
	for _, eager := range []bool{false, true} {
		killed, whole := runFor(t, length, killAt, smooth(40, eager))
		again := float64(killed.stats.TilesComputed) / float64(whole.stats.TilesComputed)
		if lost := time.Duration((again - (1 - killAt)) * float64(length)); len(killed.struck) != 1 || lost > atRisk {
			t.Errorf("eager=%v: %d kills lost %v of work", eager, len(killed.struck), lost)
		}
	}
}

func TestALongLoopsCheckpointHoldsOnlyItsLastStates(t *testing.T) {
	long, _ := runFor(t, 2*time.Minute, 0, smooth(100, true))
	states := 0
	for _, array := range long.stored.arrays {
		if len(array) > stateTiles/2 {
			states++
		}
	}
	if states == 0 || states > 12 {
		t.Errorf("the checkpoint holds %d arrays after 100 steps", states)
	}
}
