package actors_test

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/internal/host"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

var soakJobs = flag.Int("soak", 600, "how many jobs the soak runs")

// mixedJob succeeds, fails or is cancelled, as the dice say.
func mixedJob(ctx context.Context, rt *actors.Runtime, random *rand.Rand, path string) error {
	x := normal(random.Uint64(), 1+random.IntN(40), 8)
	switch random.IntN(40) / 8 {
	case 0:
		kept, err := rt.Force(ctx, x)
		if err != nil {
			return err
		}
		defer rt.Release(kept)
		x = kept.T().Dot(kept)
	case 1:
		if _, err := rt.Glom(ctx, x.Take(x.ArgMax(0).Add(expr.Int(99)), 0)); !errors.Is(err, tiles.ErrIndex) {
			return errors.Join(errors.New("no IndexError"), err)
		}
		return nil
	case 2:
		ctx, cancel := context.WithTimeout(ctx, time.Duration(random.IntN(500))*time.Microsecond)
		defer cancel()
		if _, err := rt.Force(ctx, normal(1, 1<<30).Sum()); !errors.Is(err, context.DeadlineExceeded) {
			return errors.Join(errors.New("no timeout"), err)
		}
		return nil
	case 3:
		if random.IntN(16) > 0 {
			break
		}
		if err := rt.Save(ctx, path, x, format.SaveOptions{}); err != nil {
			return err
		}
		x = expr.Load(path)
	}
	_, err := rt.Glom(ctx, standardized(x))
	return err
}

// footprint is what the process holds, once what is unreachable has been collected.
type footprint struct{ heapKiB, goroutines, files int }

func measureFootprint() footprint {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	files, _ := os.ReadDir("/dev/fd")
	return footprint{int(stats.HeapAlloc >> 10), runtime.NumGoroutine(), len(files)}
}

func TestSoakLeaksNothing(t *testing.T) {
	const callers, warmUp, heapSlackKiB = 4, 40, 2048
	world, err := host.New(host.Config{})
	check(t, err)
	rt, dir := start(t, actors.Config{Workers: 2, Tile: 1024, World: world}), t.TempDir()
	soak := func(jobs int) {
		var group sync.WaitGroup
		for caller := range callers {
			group.Go(func() {
				random := rand.New(rand.NewPCG(uint64(caller), uint64(jobs)))
				for range jobs / callers {
					if err := mixedJob(t.Context(), rt, random, filepath.Join(dir, strconv.Itoa(caller)+".npy")); err != nil {
						t.Error(err)
						return
					}
				}
			})
		}
		group.Wait()
	}
	soak(warmUp)
	before := measureFootprint()
	if testing.Short() {
		soak(warmUp)
	} else {
		soak(*soakJobs)
	}
	// Acknowledgements and the closing of unreachable files come in their own time.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		after, held := measureFootprint(), world.Audit()
		if held == nil && after.heapKiB <= before.heapKiB+heapSlackKiB && after.goroutines <= before.goroutines && after.files <= before.files {
			t.Logf("%+v before, %+v after %d jobs", before, after, rt.Stats().Jobs)
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%+v before, %+v after; the actors hold: %v", before, after, held)
		}
	}
}
