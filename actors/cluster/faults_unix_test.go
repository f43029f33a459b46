//go:build unix

package cluster

import (
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles/format"
)

const lost = "going on without a worker"

func (p *process) signal(t testing.TB, signal syscall.Signal) {
	t.Helper()
	check(t, p.Process.Signal(signal))
}

// With -v this logs how soon each fault is noticed.
func TestAFaultChangesNothing(t *testing.T) {
	t.Parallel()
	type fault func(t *testing.T, w *process, before *proxy)
	for name, tc := range map[string]struct{ strike, heal fault }{
		"killed": {strike: func(_ *testing.T, w *process, _ *proxy) { w.kill() }},
		"frozen": {
			strike: func(t *testing.T, w *process, _ *proxy) { w.signal(t, syscall.SIGSTOP) },
			heal:   func(t *testing.T, w *process, _ *proxy) { w.signal(t, syscall.SIGCONT) },
		},
		"restarted at its old address": {
			strike: func(t *testing.T, w *process, _ *proxy) { w.kill(); w.restart(t) },
			heal:   func(*testing.T, *process, *proxy) {},
		},
		"cut off": {
			strike: func(_ *testing.T, _ *process, p *proxy) { p.cut.Store(true) },
			heal:   func(_ *testing.T, _ *process, p *proxy) { p.reset() },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			workers, addresses := spawnWorkers(t, 3, WorkerConfig{})
			before := newProxy(t, addresses[0], 0)
			addresses[0] = before.address()
			d := drive(t, Config{Workers: addresses}, smallTiles)
			job := d.Submit(t.Context(), mixing(slowly))
			workers[0].awaitTasks(t)
			struck := time.Now()
			tc.strike(t, workers[0], before)
			cause := d.log.await(t, lost, addresses[0]).Cause
			t.Logf("noticed after %v: %s", time.Since(struck).Round(10*time.Millisecond), cause)
			d.expect(t, job, mixing(quickly))
			if tc.heal != nil {
				tc.heal(t, workers[0], before)
				eventually(t, "it joins again", func() bool { return len(d.log.find("has joined", addresses[0])) > 1 })
				d.run(t, mixing(quickly))
			}
		})
	}
}

func TestWhatVanishesInAReconnectIsSentAgain(t *testing.T) {
	t.Parallel()
	_, addresses := spawnWorkers(t, 2, WorkerConfig{})
	before := newProxy(t, addresses[0], 0)
	d := drive(t, Config{Workers: []string{before.address(), addresses[1]}}, smallTiles)
	d.run(t, normal(64, 64).Sum())
	before.cut.Store(true)
	job := d.Submit(t.Context(), mixing(quickly))
	time.Sleep(300 * time.Millisecond)
	before.reset()
	d.expect(t, job, mixing(quickly))
}

func TestARestartedWorkerUsesItsStoredTiles(t *testing.T) {
	t.Parallel()
	stored := func(pace func(expr.Array) expr.Array) expr.Array { return pace(normal(2048, 96)).Checkpoint().Sum(0) }
	first, second := spawnWorker(t, part{Worker: WorkerConfig{Checkpoint: t.TempDir()}}), spawnWorker(t, part{})
	d := drive(t, Config{Workers: []string{first.address, second.address}}, smallTiles)
	job := d.Submit(t.Context(), stored(slowly))
	eventually(t, "it has stored some", func() bool { return first.metric(t, "tiles_computed_total") > 20 })
	second.signal(t, syscall.SIGSTOP) // however slow the restart, the job is not half done before it
	first.kill()
	first = first.restart(t)
	second.signal(t, syscall.SIGCONT)
	d.expect(t, job, stored(quickly))
	if first.metric(t, "tiles_restored_total") == 0 {
		t.Error("it has restored nothing")
	}
}

func TestADrainingWorkerFinishesItsJobAndTakesNoOther(t *testing.T) {
	t.Parallel()
	workers, addresses := spawnWorkers(t, 2, WorkerConfig{})
	d := drive(t, Config{Workers: addresses}, smallTiles)
	job := d.Submit(t.Context(), mixing(slowly))
	workers[0].awaitTasks(t)
	workers[0].signal(t, syscall.SIGTERM)
	eventually(t, "it is unwell", func() bool {
		status, _ := workers[0].get(t, "/healthz")
		return status == http.StatusServiceUnavailable
	})
	late := drive(t, Config{Workers: addresses, WaitFor: 1}, smallTiles)
	late.run(t, normal(64, 64).Sum())
	if late.log.find("has joined", addresses[0]) != nil {
		t.Error("it has joined another driver")
	}
	d.expect(t, job, mixing(quickly))
	check(t, workers[0].Wait())
	if workers[0].log.find("left a driver", `"unfinished_jobs":0`) == nil {
		t.Error("it has left its job unfinished")
	}
	d.log.await(t, lost, addresses[0])
	d.run(t, mixing(quickly))
}

func TestAPausedWorkerReturnsThroughEtcd(t *testing.T) {
	location := etcdFor(t)
	w := spawnWorker(t, part{Worker: WorkerConfig{Etcd: location}})
	d := drive(t, Config{Etcd: location}, smallTiles)
	d.run(t, normal(64, 64).Sum())
	w.signal(t, syscall.SIGSTOP)
	eventually(t, "its lease runs out", func() bool { return len(enrolled(t, location)) == 0 })
	d.log.await(t, lost)
	time.Sleep(time.Second) // its address goes at the driver's next tick
	w.signal(t, syscall.SIGCONT)
	d.run(t, mixing(quickly))
}

func TestWorkersJoinAndLeaveThroughEtcd(t *testing.T) {
	config := part{Worker: WorkerConfig{Etcd: etcdFor(t)}}
	first := spawnWorker(t, config)
	d := drive(t, Config{Etcd: config.Worker.Etcd}, smallTiles)
	long := func(pace func(expr.Array) expr.Array) expr.Array { return pace(normal(1024, 192)).Sum(0) }
	job := d.Submit(t.Context(), long(slowly))
	first.awaitTasks(t)
	second, third := spawnWorker(t, config), spawnWorker(t, config)
	second.awaitTasks(t)
	third.awaitTasks(t)
	first.kill()
	d.expect(t, job, long(quickly))

	second.signal(t, syscall.SIGTERM)
	check(t, second.Wait())
	eventually(t, "one is left", func() bool { return len(enrolled(t, config.Worker.Etcd)) == 1 })
	d.run(t, mixing(quickly))
}

func TestADrainingWorkerHandsItsKeptArraysOn(t *testing.T) {
	t.Parallel()
	workers, addresses := spawnWorkers(t, 2, WorkerConfig{})
	d := drive(t, Config{Workers: addresses}, smallTiles)
	// Its source goes, so that it could not be computed again.
	x, path := normal(96, 64), filepath.Join(t.TempDir(), "x.npy")
	check(t, d.Save(t.Context(), path, x, format.SaveOptions{}))
	kept, err := d.Force(t.Context(), expr.Load(path).Neg())
	check(t, err)
	check(t, os.Truncate(path, 0))
	for i, w := range workers {
		w.signal(t, syscall.SIGTERM)
		check(t, w.Wait())
		w.restart(t)
		eventually(t, "its successor joins", func() bool { return len(d.log.find("has joined", addresses[i])) > 1 })
		d.expect(t, d.Submit(t.Context(), kept), x.Neg())
	}
}

func TestAWorkerThatKeepsStandingStillIsPassedOverUntilItStops(t *testing.T) {
	t.Parallel()
	workers, addresses := spawnWorkers(t, 2, WorkerConfig{})
	d := drive(t, Config{Workers: addresses}, smallTiles)
	eventually(t, "it is passed over", func() bool {
		workers[0].signal(t, syscall.SIGSTOP)
		time.Sleep(900 * time.Millisecond)
		workers[0].signal(t, syscall.SIGCONT)
		time.Sleep(100 * time.Millisecond)
		return d.log.find(passed, addresses[0], "standing still") != nil
	})
	d.run(t, mixing(quickly))
	eventually(t, "it joins again", func() bool { return len(d.log.find("has joined", addresses[0])) > 1 })
}
