package actors_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func TestThreadsAndWorkersChangeNoBit(t *testing.T) {
	z := standardized(normal(1, 100, 12))
	covariance := z.T().Dot(z)
	want := glom(t, start(t, actors.Config{Threads: 1, Tile: 1024}), covariance)
	for _, config := range []actors.Config{{Threads: 4}, {Threads: 1, Workers: 3}, {Threads: 3, Workers: 8}} {
		config.Tile = 1024
		rt := start(t, config)
		sameBits(t, glom(t, rt, covariance), want)
		if s := rt.Stats(); (s.Frames > 0) != (config.Workers > 1) || s.FrameRows < s.Frames {
			t.Errorf("%d workers sent %d frames with %d rows", config.Workers, s.Frames, s.FrameRows)
		}
	}
}

func TestTilesLargerThanAFrameCrossBetweenWorkers(t *testing.T) {
	skipIfShort(t)
	x := normal(1, 1024, 1024).Retile(512, 1024)
	var values [2]*tiles.Dense
	for i := range values {
		rt := start(t, actors.Config{Workers: i + 1})
		values[i] = glom(t, rt, force(t, rt, x).Flip(0).Add(expr.Int(1)))
	}
	sameBits(t, values[1], values[0])
}

func TestStartRefusesBadConfigs(t *testing.T) {
	for want, config := range map[string]actors.Config{
		"threads is -1": {Threads: -1}, "workers is 100000": {Workers: 100_000}, "memory is -5": {Memory: -5},
		"no-such-pass": {Without: []string{"no-such-pass"}},
	} {
		if _, err := actors.Start(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestAFunctionsErrorReachesTheCaller(t *testing.T) {
	rt := start(t, actors.Config{Workers: 2, Tile: 64})
	errMine := errors.New("mine")
	_, err := rt.Glom(t.Context(), hooked(normal(1, 100), func() error { return errMine }))
	wantError(t, err, errMine)
	_, err = rt.Glom(t.Context(), hooked(normal(1, 100), func() error { panic("boom") }))
	if err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("got error %v, want the panic", err)
	}
	glom(t, rt, normal(1, 100).Sum())
}

func TestAPanicThatKeepsComingBackFailsTheJob(t *testing.T) {
	skipIfShort(t)
	rt := start(t, actors.Config{Tile: 64, OnTask: func(actors.Task) { panic("always") }})
	_, err := rt.Glom(t.Context(), normal(1, 100).Sum())
	if wantError(t, err, actors.ErrPanic); !strings.Contains(err.Error(), "always") {
		t.Errorf("the error %q lacks the cause", err)
	}
}

func TestCancellingDoesNotWaitForTasksAndLeavesNoFile(t *testing.T) {
	rt, dir := start(t, actors.Config{Tile: 64}), t.TempDir()
	g := newGate(t)
	errEnough := errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	go func() {
		<-g.reached
		cancel(errEnough)
	}()
	wantError(t, rt.Save(ctx, filepath.Join(dir, "x.zarr"), g.guard(normal(1, 100)), format.SaveOptions{}), errEnough)
	g.open()
	check(t, rt.Close())
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the job left %v", left)
	}
}

func TestTheFirstTileOfAHugeArrayStartsAtOnce(t *testing.T) {
	rt := start(t, actors.Config{})
	errReached := errors.New("reached")
	_, err := rt.Glom(t.Context(), hooked(normal(1, 1<<25, 1<<20), func() error { return errReached }).Sum())
	wantError(t, err, errReached)
}

func TestASmallJobPassesOneThatHoldsEveryThread(t *testing.T) {
	rt := start(t, actors.Config{Threads: 2})
	g := newGate(t)
	large := rt.Submit(t.Context(), g.guard(normal(1, 10_000).Retile(100)).Retile(100))
	<-g.reached
	<-g.reached
	glom(t, rt, standardized(normal(2, 200, 100)).Max())
	if p := rt.Progress(); p.Total == 0 || p.Done >= p.Total {
		t.Errorf("progress is %+v while a job waits", p)
	}
	g.open()
	_, err := large.Wait(t.Context())
	check(t, err)
}

func TestTheQueueHasALimit(t *testing.T) {
	rt := start(t, actors.Config{MaxJobs: 1})
	g := newGate(t)
	held := rt.Submit(t.Context(), g.guard(normal(1, 10)))
	_, err := rt.Glom(t.Context(), normal(2, 10))
	wantError(t, err, actors.ErrBusy)
	g.open()
	_, err = held.Wait(t.Context())
	check(t, err)
	glom(t, rt, normal(2, 10))
}

func TestShutdownDrainsAndCloseDoesNot(t *testing.T) {
	for name, want := range map[string]error{"shutdown": nil, "close": actors.ErrClosed} {
		t.Run(name, func(t *testing.T) {
			rt := start(t, actors.Config{})
			g := newGate(t)
			job := rt.Submit(t.Context(), g.guard(normal(1, 10)))
			<-g.reached
			closed := make(chan error)
			if want == nil {
				go func() { closed <- rt.Shutdown(t.Context()) }()
				for err := error(nil); !errors.Is(err, actors.ErrClosed); {
					_, err = rt.Glom(t.Context(), normal(2, 10))
				}
				g.open()
			} else {
				go func() { closed <- rt.Close() }()
			}
			_, err := job.Wait(t.Context())
			wantError(t, err, want)
			g.open()
			check(t, <-closed)
		})
	}
}

func TestReleaseWaitsForTheJobsThatRead(t *testing.T) {
	rt := start(t, actors.Config{Tile: 64})
	g := newGate(t)
	kept := force(t, rt, normal(1, 1000))
	job := rt.Submit(t.Context(), g.guard(kept))
	<-g.reached
	rt.Release(kept)
	g.open()
	values, err := job.Wait(t.Context())
	check(t, err)
	sameBits(t, values[0], glom(t, rt, normal(1, 1000)))
	if _, err := rt.Glom(t.Context(), kept.Sum()); !strings.Contains(fmt.Sprint(err), "released") {
		t.Errorf("got error %v for a released array", err)
	}
}

func TestEveryTaskIsReportedAndCounted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.npy")
	check(t, start(t, actors.Config{}).Save(t.Context(), path, normal(1, 64, 64), format.SaveOptions{}))
	var tasks []actors.Task
	rt := start(t, actors.Config{Workers: 2, Tile: 4096, OnTask: func(task actors.Task) { tasks = append(tasks, task) }})
	glom(t, rt, expr.Load(path).Exp())
	check(t, rt.Close())
	if s := rt.Stats(); s.Jobs != 1 || s.BytesRead != 64*64*8 || s.TilesComputed != int64(len(tasks)) || s.PeakBytes < 4096 {
		t.Errorf("stats are %+v after %d tasks", s, len(tasks))
	}
	byWorker := map[int]int{}
	for _, task := range tasks {
		if byWorker[task.Worker]++; task.End < task.Start || task.HeldBytes == 0 || !strings.Contains(task.Place, "runtime_test.go") {
			t.Errorf("a task is reported as %+v", task)
		}
	}
	if byWorker[0] != byWorker[1] {
		t.Errorf("the workers' tasks number %v", byWorker)
	}
}
