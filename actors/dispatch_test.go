package actors_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/sim"
	"github.com/troupe-array/troupe/tiles"
)

var errPlanted = errors.New("a planted failure")

func TestStepsAndReportsComeInOrder(t *testing.T) {
	c := newClinic(t)
	var steps, printed []string
	var stages []dispatch.Stage
	var last dispatch.Report
	options := actors.DispatchOptions{Overrides: actors.Hooks{}, Progress: func(r dispatch.Report) {
		if r.Stage != last.Stage {
			stages = append(stages, r.Stage)
		} else if r.StageDone < last.StageDone || r.StageDone > 1 {
			t.Errorf("%+v follows %+v", r, last)
		}
		if last = r; r.Printed {
			printed = append(printed, r.Text)
		}
	}}
	for step := dispatch.ValidateConfig; step <= dispatch.Cleanup; step++ {
		options.Overrides[step] = func(_ context.Context, _ *actors.Run, next func() error) error {
			steps = append(steps, fmt.Sprintf("%d", step))
			return next()
		}
	}
	check(t, c.run(t.Context(), start(t, actors.Config{}), options))
	got := fmt.Sprintf("%v %v %q", steps, stages, printed)
	if want := `[1 2 3 4 5 6 7 8 9 10 11] [Initial Validate Preprocess Save Run Load Postprocess] ["one" "" "10%" "90%" "two"]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if !slices.Contains(c.mask().Bytes(), 1) {
		t.Error("the mask is empty")
	}
}

// breakAt ends a run once a step has done its work, and checks what is left.
func (c *clinic) breakAt(ctx context.Context, rt *actors.Runtime, step dispatch.Step, how string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	reached := false
	err := c.run(ctx, rt, actors.DispatchOptions{Window: []int{6, 7, 5}, Overrides: actors.Hooks{
		step: func(_ context.Context, _ *actors.Run, next func() error) error {
			if err := next(); err != nil {
				return err
			}
			switch reached = true; how {
			case "panic":
				panic(errPlanted)
			case "cancellation":
				cancel(errPlanted)
				return nil
			}
			return errPlanted
		},
	}})
	c.wantUntouched()
	failure, ok := errors.AsType[*actors.RunError](err)
	if !reached || !ok || failure.Step != step || !strings.Contains(err.Error(), errPlanted.Error()) {
		return fmt.Errorf("a %s at %v has ended with: %w", how, step, err)
	}
	return nil
}

func TestABrokenRunLeavesNothing(t *testing.T) {
	c, rt := newClinic(t), start(t, actors.Config{})
	for step := dispatch.ValidateConfig; step <= dispatch.Cleanup; step++ {
		for _, how := range []string{"failure", "cancellation", "panic"} {
			check(t, c.breakAt(t.Context(), rt, step, how))
		}
	}
}

func TestABrokenRunLeavesNothingInTheSimulator(t *testing.T) {
	c := newClinic(t)
	for step := dispatch.ValidateConfig; step <= dispatch.Cleanup; step++ {
		for _, how := range []string{"failure", "cancellation"} {
			sim.Test(t, sim.Config{Seed: uint64(step), Faults: sim.All()}, func(ctx context.Context, rt *actors.Runtime) error {
				return c.breakAt(ctx, rt, step, how)
			})
		}
	}
}

func TestASimulatedRunSurvivesFaultsAndReplays(t *testing.T) {
	c := newClinic(t)
	job := func(ctx context.Context, rt *actors.Runtime) error {
		defer c.wantTidy()
		return c.run(ctx, rt, actors.DispatchOptions{Window: []int{6, 7, 5}, Halo: []int{1}})
	}
	config := sim.Config{Seeds: 2, Faults: sim.All()}
	if first, second := sim.Test(t, config, job), sim.Test(t, config, job); first.TraceHash != second.TraceHash {
		t.Errorf("the same seeds have the traces %s and %s", first.TraceHash, second.TraceHash)
	}
}

func TestTheRunActorSurvivesPanicsAndKills(t *testing.T) {
	c := newClinic(t)
	c.config.Outputs["mask"] = dispatch.FileConfig{Value: c.path("mask.nii"), Post: []dispatch.ProcessingConfig{{Enabled: new(false)}}}
	var log strings.Builder
	config := sim.Config{Seeds: 4, Faults: []sim.Kind{sim.Panic, sim.Kill}, Runtime: actors.Config{Logger: zerolog.New(&log)}}
	// Few panics strike the driver's machine.
	for ; !strings.Contains(log.String(), `"actor":"run"`); config.Seed += 4 {
		if config.Seed > 100 {
			t.Fatal("no panic has struck the run actor")
		}
		sim.Test(t, config, func(ctx context.Context, rt *actors.Runtime) error {
			defer c.wantTidy()
			return c.run(ctx, rt, actors.DispatchOptions{Window: []int{6, 7, 5}})
		})
	}
}

func TestTimeoutAndCloseEndAModel(t *testing.T) {
	c, rt := newClinic(t), start(t, actors.Config{})
	hanging := func(begun func()) actors.Hooks {
		return actors.Hooks{dispatch.RunCommand: func(ctx context.Context, _ *actors.Run, _ func() error) error {
			begun()
			<-ctx.Done()
			return ctx.Err()
		}}
	}
	err := c.run(t.Context(), rt, actors.DispatchOptions{Timeout: 20 * time.Millisecond, Overrides: hanging(func() {})})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an overdue run has ended with %v", err)
	}
	err = c.run(t.Context(), rt, actors.DispatchOptions{Overrides: hanging(func() { go rt.Close() })})
	if !errors.Is(err, actors.ErrClosed) {
		t.Errorf("the run of a closed runtime has ended with %v", err)
	}
	c.wantUntouched()
}

func TestTheSimulatorsClockTimesARunAndItsCleanUp(t *testing.T) {
	const minute = time.Minute
	for _, tc := range []struct {
		model, cleanup time.Duration
		// failed is the step that is cut short, if any is.
		failed dispatch.Step
	}{
		{model: minute, cleanup: minute / 2},
		{model: 4 * minute, cleanup: minute / 2}, // The timeout passes during the clean-up.
		{model: time.Hour, failed: dispatch.RunCommand},
		{cleanup: time.Hour, failed: dispatch.Cleanup},
	} {
		c := newClinic(t)
		taking := func(d time.Duration) actors.Hook {
			return func(ctx context.Context, run *actors.Run, next func() error) error {
				if err := run.Sleep(ctx, d); err != nil {
					return err
				}
				return next()
			}
		}
		job := func(ctx context.Context, rt *actors.Runtime) error {
			overrides := actors.Hooks{dispatch.RunCommand: taking(tc.model), dispatch.Cleanup: taking(tc.cleanup)}
			err := c.run(ctx, rt, actors.DispatchOptions{Timeout: 4*minute + minute/4, Overrides: overrides})
			if tc.failed == 0 {
				c.mask()
				return err
			}
			c.wantUntouched()
			if failure, ok := errors.AsType[*actors.RunError](err); !ok || failure.Step != tc.failed || !errors.Is(err, context.DeadlineExceeded) {
				return fmt.Errorf("%+v has ended with: %w", tc, err)
			}
			return nil
		}
		if first, second := sim.Test(t, sim.Config{}, job), sim.Test(t, sim.Config{}, job); first.TraceHash != second.TraceHash {
			t.Errorf("%+v has the traces %s and %s", tc, first.TraceHash, second.TraceHash)
		}
	}
}

func TestAKilledSimulationCleansUpItsRun(t *testing.T) {
	c, killed := newClinic(t), 0
	for seed := uint64(0); killed < 3; seed++ {
		if seed > 100 {
			t.Fatal("few kills have struck a run")
		}
		sim.Test(t, sim.Config{Seed: seed, Faults: []sim.Kind{sim.Kill}}, func(ctx context.Context, rt *actors.Runtime) error {
			defer c.wantTidy()
			var begun, cleaned int
			err := c.run(ctx, rt, actors.DispatchOptions{Overrides: actors.Hooks{
				dispatch.RunCommand: func(ctx context.Context, run *actors.Run, next func() error) error {
					begun++
					return errors.Join(run.Sleep(ctx, time.Second), next())
				},
				dispatch.Cleanup: func(context.Context, *actors.Run, func() error) error {
					cleaned++
					return nil
				},
			}})
			if cleaned != 1 {
				t.Errorf("seed %d has cleaned up %d times", seed, cleaned)
			}
			if err != nil {
				killed += begun
			}
			return err
		})
	}
}

func TestAHookThatEndsItsGoroutineFailsTheRun(t *testing.T) {
	c := newClinic(t)
	err := c.run(t.Context(), start(t, actors.Config{}), actors.DispatchOptions{Overrides: actors.Hooks{
		dispatch.RunCommand: func(context.Context, *actors.Run, func() error) error {
			runtime.Goexit()
			return nil
		},
	}})
	if want := "run command: its hook never returned"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	c.wantUntouched()
}

func TestWindowsHaveTheirOwnPlaceAndGiveTheSameMask(t *testing.T) {
	c, rt := newClinic(t), start(t, actors.Config{})
	check(t, c.run(t.Context(), rt, actors.DispatchOptions{}))
	whole := c.mask()
	check(t, c.run(t.Context(), rt, actors.DispatchOptions{Window: []int{5}, Halo: []int{1}}))
	sameBits(t, c.mask(), whole)
	want := [][3]float64{{10, 20, 30}, {10, 23, 30}, {10, 24, 30}, {6, 20, 30}, {6, 23, 30}, {6, 24, 30}}
	if !slices.Equal(c.origins, want) {
		t.Errorf("the windows start at %v, want %v", c.origins, want)
	}
}

func TestFinishedWindowsNeverRunAgain(t *testing.T) {
	c, state := newClinic(t), t.TempDir()
	attempt := func(options actors.DispatchOptions, wantRuns int) error {
		t.Helper()
		rt := start(t, actors.Config{Checkpoint: state})
		options.Window, options.Halo = []int{5}, []int{1}
		err := c.run(t.Context(), rt, options)
		if check(t, rt.Close()); len(c.origins) != wantRuns {
			t.Errorf("the model has run %d times, want %d", len(c.origins), wantRuns)
		}
		return err
	}
	err := attempt(actors.DispatchOptions{Overrides: actors.Hooks{dispatch.RunCommand: func(_ context.Context, _ *actors.Run, next func() error) error {
		if len(c.origins) == 4 {
			return errPlanted
		}
		return next()
	}}}, 4)
	if want := "run command: window 5 of 6: a planted failure"; err == nil || err.Error() != want {
		t.Fatalf("got %v, want %s", err, want)
	}
	check(t, attempt(actors.DispatchOptions{}, 2))
	resumed := c.mask()
	c.set("level", "61")
	check(t, attempt(actors.DispatchOptions{}, 6))
	sameBits(t, resumed, c.mask())

	// Only the last window sees the last voxel.
	scan, _ := c.read(c.path("scan.nrrd"))
	scan.SetInt64(scan.Size()-1, 999)
	check(t, writeVolume(c.path("scan.nrrd"), scan, c.geometry))
	check(t, attempt(actors.DispatchOptions{}, 1))
}

func TestPreprocessingWorksOnACopy(t *testing.T) {
	c := newClinic(t)
	text, err := c.spec.MarshalJSON()
	check(t, err)
	const step = `{"name": "", "description": "", "status": "required", "operation": "seged", "action": "Islands",
		"params": {"Operation": "REMOVE_SMALL_ISLANDS"}}`
	c.spec, err = dispatch.ParseSpec([]byte(strings.Replace(string(text), `"pre":[]`, `"pre":[`+step+`]`, 1)))
	check(t, err)
	scan := tiles.Wrap(slices.Repeat([]uint8{0, 1, 2}, 105), scanShape...)
	check(t, writeVolume(c.path("scan.nrrd"), scan, c.geometry))
	check(t, c.run(t.Context(), start(t, actors.Config{}), actors.DispatchOptions{}))
	sameBits(t, c.mask(), tiles.NewDense(tiles.Uint8, scanShape...))
	after, _ := c.read(c.path("scan.nrrd"))
	sameBits(t, after, scan)
}

func TestMistakesAreFoundBeforeTheModelRuns(t *testing.T) {
	rt := start(t, actors.Config{})
	for _, tc := range []struct {
		name, file   string
		window, halo []int
		want         string
	}{
		{"scan", "absent.nii.gz", nil, nil, "inputs.scan: stat"},
		{"scan", "mask.nii", nil, nil, "outputs.mask and scan are both"},
		{"mask", "absent/mask.nii", nil, nil, "cannot write in"},
		{"mask", "mask.mha", nil, nil, "the extension .mha is not supported"},
		{"mask", ".", nil, nil, "is not a regular file"},
		{"mask", "mask.nii", []int{4}, []int{2}, "more than twice the halo"},
		{"mask", "mask.nii", []int{4, 4, 4, 4}, nil, "do not suit a volume of shape [9 7 5]"},
		{"mask", "mask.nii", []int{0}, nil, "from 1 up"},
		{"mask", "mask.nii", nil, []int{1}, "no window"},
	} {
		c := newClinic(t)
		c.set(tc.name, c.path(tc.file))
		err := c.run(t.Context(), rt, actors.DispatchOptions{Window: tc.window, Halo: tc.halo})
		if err == nil || !strings.Contains(err.Error(), tc.want) || c.origins != nil {
			t.Errorf("%+v: got %v after %d runs", tc, err, len(c.origins))
		}
		c.wantUntouched()
	}
}

func TestAnOutputCannotBeAnInputByAnotherName(t *testing.T) {
	c, link := newClinic(t), filepath.Join(t.TempDir(), "link.nrrd")
	check(t, os.Link(c.path("scan.nrrd"), link))
	c.set("mask", link)
	err := c.run(t.Context(), start(t, actors.Config{}), actors.DispatchOptions{})
	if err == nil || !strings.Contains(err.Error(), "is the same file as") {
		t.Errorf("got %v", err)
	}
}
