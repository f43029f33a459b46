package actors_test

import (
	"context"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/checkpoint"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// resumed runs f on a runtime of its own, and returns the runtime's figures.
func resumed(t *testing.T, config actors.Config, f func(*actors.Runtime)) actors.Stats {
	t.Helper()
	rt := start(t, config)
	f(rt)
	check(t, rt.Close())
	return rt.Stats()
}

func TestAnInterruptedJobResumesOnOtherWorkers(t *testing.T) {
	const tasks = 80
	path := filepath.Join(t.TempDir(), "x.npy")
	for name, run := range map[string]func(context.Context, *actors.Runtime, expr.Array) (*tiles.Dense, error){
		"reduction": func(ctx context.Context, rt *actors.Runtime, x expr.Array) (*tiles.Dense, error) {
			return rt.Glom(ctx, x.Sum())
		},
		"gather": func(ctx context.Context, rt *actors.Runtime, x expr.Array) (*tiles.Dense, error) {
			return rt.Glom(ctx, x)
		},
		"keep": func(ctx context.Context, rt *actors.Runtime, x expr.Array) (*tiles.Dense, error) {
			kept, err := rt.Force(ctx, x)
			if err != nil {
				return nil, err
			}
			return rt.Glom(ctx, kept)
		},
		"save": func(ctx context.Context, rt *actors.Runtime, x expr.Array) (*tiles.Dense, error) {
			if err := rt.Save(ctx, path, x, format.SaveOptions{}); err != nil {
				return nil, err
			}
			return rt.Glom(ctx, expr.Load(path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var calls atomic.Int64
			returned := make(chan struct{})
			x := hooked(normal(1, tasks*16), func() error {
				if calls.Add(1) == tasks*3/4 {
					cancel()
					<-returned
				}
				return nil
			})
			config := actors.Config{Tile: 128, Threads: 1, Checkpoint: t.TempDir()}
			resumed(t, config, func(rt *actors.Runtime) {
				_, err := run(ctx, rt, x)
				close(returned)
				wantError(t, err, context.Canceled)
			})
			config.Workers = 3
			var got *tiles.Dense
			before := calls.Load()
			stats := resumed(t, config, func(rt *actors.Runtime) {
				var err error
				got, err = run(t.Context(), rt, x)
				check(t, err)
			})
			if again := calls.Load() - before; again > tasks/2 || stats.TilesRestored == 0 {
				t.Errorf("%d of %d tiles were computed again; stats are %+v", again, tasks, stats)
			}
			want, err := run(t.Context(), start(t, actors.Config{Tile: 128}), x)
			check(t, err)
			sameBits(t, got, want)
		})
	}
}

func TestALoopThatPrintsResumesFromItsLastState(t *testing.T) {
	skipIfShort(t)
	loop := func(rt *actors.Runtime, steps int) *tiles.Dense {
		x := normal(1, 40, 40)
		for range steps {
			previous := x
			x = force(t, rt, x.Add(x.Roll(1, 0)).Div(expr.Int(2)))
			rt.Release(previous)
			glom(t, rt, x.Max())
		}
		return glom(t, rt, x)
	}
	config := actors.Config{Tile: 4096, Checkpoint: t.TempDir()}
	first := resumed(t, config, func(rt *actors.Runtime) { loop(rt, 50) })
	second := resumed(t, config, func(rt *actors.Runtime) {
		sameBits(t, loop(rt, 55), loop(start(t, actors.Config{Tile: 4096}), 55))
	})
	if second.TilesComputed > first.TilesComputed/5 {
		t.Errorf("50 steps took %d tiles, and 5 more took %d", first.TilesComputed, second.TilesComputed)
	}
}

func TestAChangedInputGetsNoStaleTileAndTheRestIsReused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.npy")
	var calls atomic.Int64
	unchanged := hooked(expr.Ones(tiles.Float64, 100), func() error { calls.Add(1); return nil }).Checkpoint()
	config := actors.Config{Checkpoint: t.TempDir()}
	for value := range 3 {
		resumed(t, config, func(rt *actors.Runtime) {
			check(t, rt.Save(t.Context(), path, expr.Full(expr.Int(value), 100), format.SaveOptions{}))
			if got := glom(t, rt, expr.Load(path).Mul(unchanged).Sum()).Float64(0); got != float64(100*value) {
				t.Errorf("the sum of %ds is %v", value, got)
			}
		})
	}
	if calls.Load() != 1 {
		t.Errorf("the unchanged part was computed %d times", calls.Load())
	}
}

func TestDamagedTilesAreComputedAgainWithAWarning(t *testing.T) {
	x := normal(1, 1000).Exp().Checkpoint().Sum()
	var warnings strings.Builder
	config := actors.Config{Tile: 1024, Checkpoint: t.TempDir(), Logger: zerolog.New(zerolog.SyncWriter(&warnings)).Level(zerolog.WarnLevel)}
	var want *tiles.Dense
	resumed(t, config, func(rt *actors.Runtime) { want = glom(t, rt, x) })

	store, err := checkpoint.Open(config.Checkpoint, checkpoint.Options{})
	check(t, err)
	_, err = actors.Start(config)
	wantError(t, err, checkpoint.ErrLocked)
	records, err := store.List()
	check(t, err)
	for _, r := range records {
		check(t, store.Put(checkpoint.Tile{Key: checkpoint.Key{Fingerprint: r.Fingerprint}, Data: []byte("torn")}))
	}
	check(t, store.Close())

	stats := resumed(t, config, func(rt *actors.Runtime) { sameBits(t, glom(t, rt, x), want) })
	if stats.TilesRestored == 0 || !strings.Contains(warnings.String(), "computing it again") {
		t.Errorf("stats are %+v, and the warnings %q", stats, warnings.String())
	}
}
