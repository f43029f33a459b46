package sim_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/sim"
)

func TestOthersTakeOverFromASlowWorker(t *testing.T) {
	var log strings.Builder
	config := sim.Config{Runtime: actors.Config{Tile: 64 << 10, Logger: zerolog.New(&log)}, Seeds: 12, Faults: []sim.Kind{sim.Slow}}
	sim.Test(t, config, longTasks())
	if !strings.Contains(log.String(), "take over") {
		t.Error("no seed had a takeover")
	}
}

func TestADrainingWorkerHandsOnWhatItKeeps(t *testing.T) {
	var handed, repeated int
	var kept bool
	config := sim.Config{Runtime: actors.Config{Tile: 256}, Seeds: 12, Faults: []sim.Kind{sim.Drain}}
	config.Runtime.OnTask = func(task actors.Task) {
		if task.Label == "hand on" {
			handed++
		} else if kept && strings.Contains(task.Label, "exp") {
			repeated++
		}
	}
	sim.Test(t, config, func(ctx context.Context, rt *actors.Runtime) error {
		kept = false
		x, err := rt.Force(ctx, normal(1, 40, 6).Exp())
		kept = true
		for range 6 {
			err = errors.Join(err, glom(x.Sum(0))(ctx, rt))
		}
		return err
	})
	if handed == 0 || repeated > 0 {
		t.Errorf("%d tiles were handed on, and %d computed again", handed, repeated)
	}
}

func TestASmallJobTakesLittleLongerBesideALargeOne(t *testing.T) {
	var last time.Duration
	config := sim.Config{Runtime: actors.Config{Workers: 1, OnTask: func(task actors.Task) { last = max(last, task.End) }}}
	sim.Test(t, config, func(ctx context.Context, rt *actors.Runtime) error {
		timed := func() (time.Duration, error) {
			began := last
			err := glom(standardized(normal(2, 1<<14, 8)).Max())(ctx, rt)
			return last - began, err
		}
		last = 0
		alone, err := timed()
		large := rt.Submit(ctx, normal(1, 1<<26).Sum())
		defer large.Cancel()
		pause, cancel := rt.WithTimeout(ctx, 10*time.Millisecond)
		defer cancel()
		_, _ = large.Wait(pause)
		last = alone + 10*time.Millisecond
		if beside, _ := timed(); beside > 5*alone/2 && alone > 0 { // the reference run is not observed
			t.Errorf("it takes %v alone, and %v beside a large job", alone, beside)
		}
		return err
	})
}

func TestADeadlineFollowsTheVirtualClock(t *testing.T) {
	tasksBefore := func(timeout time.Duration) (tasks int) {
		config := sim.Config{Runtime: actors.Config{Tile: 256, OnTask: func(actors.Task) { tasks++ }}}
		sim.Test(t, config, func(ctx context.Context, rt *actors.Runtime) error {
			ctx, cancel := rt.WithTimeout(ctx, timeout)
			defer cancel()
			if _, err := rt.Glom(ctx, normal(1, 1<<30).Sum()); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got error %v", err)
			}
			return nil
		})
		return tasks
	}
	if first, again, longer := tasksBefore(time.Millisecond), tasksBefore(time.Millisecond), tasksBefore(2*time.Millisecond); first != again || longer <= first {
		t.Errorf("%d and then %d tasks ran before the deadline, and %d before a later one", first, again, longer)
	}
}
