package sim_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/sim"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

var (
	seeds     = flag.Int("seeds", 20, "how many seeds to run on each job, or on the short jobs together")
	firstSeed = flag.Uint64("first-seed", 0, "the first of those seeds")
)

func TestFaultsChangeNothing(t *testing.T) {
	count := *seeds
	if testing.Short() {
		count = 1
	}
	for _, s := range scenes(t) {
		t.Run(s.name, func(t *testing.T) {
			if testing.Short() && (s.name == "spill" || s.name == "long loop") {
				t.Skip("slow under the race detector")
			}
			report := sim.Test(t, sim.Config{Runtime: s.runtime, Seed: *firstSeed, Seeds: count, Faults: sim.All()}, s.job)
			if len(report.Faults) == 0 {
				t.Error("no fault struck")
			}
			t.Logf("faults: %v; last run: %+v", report.Faults, report.Stats)
		})
	}
}

func TestASeedDecidesTheTrace(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, s := range scenes(t) {
		if testing.Short() && s.name != "many at once" {
			continue
		}
		hash := func(seed uint64, threads int) string {
			runtime.GOMAXPROCS(threads)
			return sim.Test(t, sim.Config{Runtime: s.runtime, Seed: seed, Faults: sim.All()}, s.job).TraceHash
		}
		if first, again, other := hash(7, 1), hash(7, 4), hash(8, 1); first != again || first == other {
			t.Errorf("%s: seed 7 gave %s and then %s, and seed 8 gave %s", s.name, first, again, other)
		}
	}
}

func TestEachKindStrikesAlone(t *testing.T) {
	for _, kind := range sim.All() {
		config := sim.Config{Runtime: actors.Config{Tile: 256}, Faults: []sim.Kind{kind}}
		if struck := sim.Test(t, config, glom(standardized(normal(1, 20, 6)))).Faults; len(struck) != 1 || struck[kind] == 0 {
			t.Errorf("asked for %s, and got %v", kind, struck)
		}
	}
}

func TestHundredsOfWorkersGiveTheBitsOfOneThread(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	x := normal(1, 128, 128)
	config := actors.Config{Tile: 256, Threads: 1}
	embedded, err := actors.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	defer embedded.Close()
	array := standardized(x).T().Add(x)
	want, err := embedded.Glom(t.Context(), array)
	if err != nil {
		t.Fatal(err)
	}
	config.Workers = 256
	report := sim.Test(t, sim.Config{Runtime: config, Faults: []sim.Kind{sim.Crash}, Seed: 1}, func(ctx context.Context, rt *actors.Runtime) error {
		got, err := rt.Glom(ctx, array)
		if err == nil && !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Error("the bits differ from those of one real thread")
		}
		return err
	})
	if len(report.Workers) != 256 || report.Stats.Frames < 256 {
		t.Errorf("%d workers sent %d frames", len(report.Workers), report.Stats.Frames)
	}
}

func TestAJobsOwnErrorIsNoFailureOfASeed(t *testing.T) {
	_, err := sim.Run(t.Context(), sim.Config{Faults: sim.All()}, glom(normal(1, 2).Add(normal(1, 3))))
	if _, failed := errors.AsType[*sim.Failure](err); failed || !errors.Is(err, tiles.ErrValue) {
		t.Errorf("got error %v, want the job's ValueError", err)
	}
}

func TestParseKinds(t *testing.T) {
	if kinds, err := sim.ParseKinds("loss, crash"); err != nil || !slices.Equal(kinds, []sim.Kind{sim.Loss, sim.Crash}) {
		t.Errorf("got %v and error %v", kinds, err)
	}
	if _, err := sim.ParseKinds("loss,fire"); err == nil || !strings.Contains(err.Error(), `"fire"`) {
		t.Errorf("got error %v for an unknown kind", err)
	}
}

// recorder is a test that is allowed to fail.
type recorder struct {
	*testing.T
	message string
}

func (r *recorder) Fatalf(format string, args ...any) { r.message = fmt.Sprintf(format, args...) }

func TestAFailureIsShrunkAndReplayedWithATrace(t *testing.T) {
	// The job's mistake is to count on each tile being computed once.
	fragile := func(ctx context.Context, rt *actors.Runtime) error {
		kept, err := rt.Force(ctx, normal(1, 64).Exp())
		if err != nil {
			return err
		}
		const sums = 10
		for range sums {
			err = errors.Join(err, glom(kept.Flip(0).Sum())(ctx, rt))
		}
		if err == nil && rt.Stats().Jobs > 1+sums {
			err = errors.New("a kept array was computed again")
		}
		return err
	}
	config := sim.Config{Runtime: actors.Config{Tile: 64}, Seeds: 50, Faults: []sim.Kind{sim.Crash, sim.Delay, sim.Duplicate}}
	_, err := sim.Run(t.Context(), config, fragile)
	failure, ok := errors.AsType[*sim.Failure](err)
	if !ok || len(failure.Faults) != 1 || !strings.HasPrefix(failure.Faults[0], "crash of worker") {
		t.Fatalf("got error %v, want one crash", err)
	}

	path := filepath.Join(t.TempDir(), "trace.json")
	t.Setenv("TROUPE_SIM_SEED", strconv.FormatUint(failure.Seed, 10))
	t.Setenv("TROUPE_SIM_TRACE", path)
	replay := &recorder{T: t}
	sim.Test(replay, config, fragile)
	if want := fmt.Sprintf("%v\nrepeat it with: TROUPE_SIM_SEED=%d ", failure, failure.Seed); !strings.HasPrefix(replay.message, want) {
		t.Errorf("the replay says %q, want %q…", replay.message, want)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var trace struct{ TraceEvents []struct{ Ph, Name string } }
	if err := json.Unmarshal(text, &trace); err != nil {
		t.Fatal(err)
	}
	for _, want := range []struct{ Ph, Name string }{{"X", failure.Faults[0]}, {"i", "tile: supply"}, {"C", "memory"}} {
		if !slices.Contains(trace.TraceEvents, want) {
			t.Errorf("the trace lacks %v", want)
		}
	}
}

func TestAJobMayStartGoroutines(t *testing.T) {
	sim.Test(t, sim.Config{Runtime: actors.Config{Tile: 256}, Seeds: 3, Faults: sim.All()}, func(ctx context.Context, rt *actors.Runtime) error {
		results := make(chan error)
		for seed := range uint64(3) {
			go func() { results <- glom(standardized(normal(seed, 20, 6)))(ctx, rt) }()
		}
		return errors.Join(<-results, <-results, <-results)
	})
}

func TestALargeArrayAtTheEndOfALongLineageComesBackFromTheDriver(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	repaired := false
	config := sim.Config{Runtime: actors.Config{Tile: 64 << 10}, Seeds: 8, Faults: []sim.Kind{sim.Crash}}
	config.Runtime.OnTask = func(task actors.Task) { repaired = repaired || task.Label == "read backup" }
	sim.Test(t, config, func(ctx context.Context, rt *actors.Runtime) (err error) {
		x := normal(1, 1)
		for step := range 33 {
			if x = x.Add(expr.Int(1)); step == 32 {
				x = x.Mul(expr.Arange(tiles.Float64, 0, 140_000, 1))
			}
			if x, err = rt.Force(ctx, x); err != nil {
				return err
			}
		}
		for range 6 {
			err = errors.Join(err, glom(x.Sum())(ctx, rt))
		}
		return err
	})
	if !repaired {
		t.Error("no seed needed the driver's copy")
	}
}

// Only under a tight budget do the write faults meet spilled tiles that tasks are waiting with.
func TestDamagedSpillsChangeNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	config := sim.Config{
		Runtime: actors.Config{Memory: 192 << 10, Workers: 2}, Seed: *firstSeed, Seeds: *seeds / 2,
		Faults: []sim.Kind{sim.CorruptWrite, sim.TornWrite, sim.FailedWrite, sim.SlowWrite},
	}
	sim.Test(t, config, spill(normal(3, 192, 192)))
}

// This seed tears all of one worker's writes for 14 s, while the job spills at every step.
func TestAJobOutlastsADiskThatIsBadForAWhile(t *testing.T) {
	all := largeScenes(t)
	s := all[slices.IndexFunc(all, func(s scene) bool { return s.name == "crowded picks" })]
	if report := sim.Test(t, sim.Config{Runtime: s.runtime, Seed: 148, Seeds: 1, Faults: sim.All()}, s.job); report.Faults[sim.TornWrite] == 0 {
		t.Error("no write was torn")
	}
}

func TestAFullDiskFailsAJobWithItsCause(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	config := sim.Config{Runtime: actors.Config{Memory: 192 << 10, Workers: 2}, Seed: *firstSeed, Seeds: *seeds / 2, Faults: []sim.Kind{sim.FullDisk}}
	job, failed := spill(normal(3, 192, 192)), 0
	sim.Test(t, config, func(ctx context.Context, rt *actors.Runtime) error {
		err := job(ctx, rt)
		if err != nil {
			failed++
		}
		return err
	})
	if failed == 0 {
		t.Error("no seed met the full disk")
	}
}

func TestAStoresFaultsChangeNoBitOrFailWithTheirCause(t *testing.T) {
	folder := t.TempDir()
	in, out := filepath.Join(folder, "x.zarr"), filepath.Join(folder, "y.zarr")
	config := sim.Config{Runtime: actors.Config{Memory: 256 << 10, Tile: 4 << 10, Workers: 2}, Seed: *firstSeed, Seeds: 1}
	sim.Test(t, config, func(ctx context.Context, rt *actors.Runtime) error {
		return rt.Save(ctx, in, normal(3, 96, 64), format.SaveOptions{Chunks: []int{10, 32}})
	})
	for _, kinds := range [][]sim.Kind{{sim.SlowRead, sim.FailedRead, sim.Restart, sim.Kill, sim.Panic}, {sim.ChangedRead}} {
		changed := 0
		config.Faults, config.Seeds = kinds, max(*seeds/4, 1)
		sim.Test(t, config, func(ctx context.Context, rt *actors.Runtime) error {
			x := expr.Load(in)
			err := rt.Save(ctx, out, x.Sub(x.Mean(0)), format.SaveOptions{Chunks: []int{16, 16}})
			if errors.Is(err, format.ErrChanged) {
				changed++
			}
			return err
		})
		if (changed > 0) != (kinds[0] == sim.ChangedRead) {
			t.Errorf("with %v, %d seeds met a change", kinds, changed)
		}
	}
}
