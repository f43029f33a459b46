package cluster

import (
	"context"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func TestThreeWorkersGiveTheBitsOfTheEmbeddedRun(t *testing.T) {
	certificates := t.TempDir()
	check(t, WriteCertificates(certificates))
	workers, addresses := spawnWorkers(t, 3, WorkerConfig{TLS: certificates})
	d := drive(t, Config{Workers: addresses, TLS: certificates}, smallTiles)

	x := quickly(normal(64, 64))
	kept, err := d.Force(t.Context(), x)
	check(t, err)
	d.expect(t, d.Submit(t.Context(), kept.T().Add(kept)), x.T().Add(x))
	path := filepath.Join(t.TempDir(), "x.npy")
	check(t, d.Save(t.Context(), path, kept, format.SaveOptions{}))
	d.expect(t, d.Submit(t.Context(), expr.Load(path)), x)
	_, err = d.Glom(t.Context(), kept.Take(kept.ArgMax(0).Add(expr.Int(1000)), 0))
	wantError(t, err, tiles.ErrIndex, "cluster_test.go")

	check(t, d.Close())
	for _, w := range workers {
		if w.metric(t, "tiles_computed_total") == 0 || w.metric(t, "sent_bytes_total") == 0 {
			t.Errorf("%s has had no share", w.address)
		}
		eventually(t, "the worker lets go", func() bool { return w.metric(t, "drivers")+w.metric(t, "held_bytes") == 0 })
		if status, body := w.get(t, "/healthz"); status != http.StatusOK {
			t.Errorf("its health is %d %s", status, body)
		}
	}
}

func TestAWorkerServesDriversAtOnceAndInTurn(t *testing.T) {
	t.Parallel()
	_, addresses := spawnWorkers(t, 2, WorkerConfig{})
	first, second := drive(t, Config{Workers: addresses}, smallTiles), drive(t, Config{Workers: addresses[1:]}, smallTiles)
	long := first.Submit(t.Context(), mixing(slowly))
	second.run(t, normal(90, 30).Sum(1))
	check(t, second.Close())
	first.expect(t, long, mixing(quickly))
	drive(t, Config{Workers: addresses}, actors.Config{}).run(t, mixing(quickly))
}

func TestAWorkerUnderTwoNamesCountsOnce(t *testing.T) {
	t.Parallel()
	w := spawnWorker(t, part{})
	d := drive(t, Config{Workers: []string{w.address, strings.Replace(w.address, "127.0.0.1", "localhost", 1)}}, smallTiles)
	d.run(t, mixing(quickly))
	if joined := d.log.find("has joined"); len(joined) != 1 {
		t.Errorf("it has joined as %v", joined)
	}
}

func TestLongLineagesAreCutThroughTheDriver(t *testing.T) {
	t.Parallel()
	workers, addresses := spawnWorkers(t, 2, WorkerConfig{})
	d := drive(t, Config{Workers: addresses}, smallTiles)
	x := normal(64, 32)
	want := x
	for range 40 {
		var err error
		x, err = d.Force(t.Context(), x.Neg().Roll(9, 0))
		check(t, err)
		want = want.Neg().Roll(9, 0)
	}
	workers[0].kill()
	d.expect(t, d.Submit(t.Context(), x), want)
}

func TestADeadDriversMemoryIsFreed(t *testing.T) {
	t.Parallel()
	w := spawnWorker(t, part{})
	doomed := spawn(t, part{Drives: []string{w.address}})
	eventually(t, "its second job runs", func() bool { return w.metric(t, "tiles_computed_total") > 12 })
	if w.metric(t, "held_bytes") == 0 {
		t.Fatal("the worker holds nothing for it")
	}
	doomed.kill()
	eventually(t, "all is freed", func() bool { return w.metric(t, "held_bytes")+w.metric(t, "jobs")+w.metric(t, "drivers") == 0 })
}

func TestWithNoWorkerLeftAJobFailsAndResumes(t *testing.T) {
	t.Parallel()
	w := spawnWorker(t, part{Worker: WorkerConfig{Checkpoint: t.TempDir()}})
	config, runtime := Config{Workers: []string{w.address}}, actors.Config{Tile: tileBytes, Checkpoint: t.TempDir()}
	stored := func(x expr.Array) expr.Array { return slowly(x).Checkpoint() }
	d := drive(t, config, runtime)
	job := d.Submit(t.Context(), mixing(stored))
	eventually(t, "half is done", func() bool { return w.metric(t, "tiles_computed_total") > 64 })
	w.kill()
	_, err := job.Wait(t.Context())
	wantError(t, err, actors.ErrNoWorkers, "run the job again")
	check(t, d.Close())

	w.restart(t)
	d = drive(t, config, runtime)
	d.expect(t, d.Submit(t.Context(), mixing(stored)), mixing(func(x expr.Array) expr.Array { return quickly(x).Checkpoint() }))
	if d.Stats().TilesRestored == 0 {
		t.Error("nothing was restored")
	}
}

func TestASlowReceiverHoldsTheSenderBack(t *testing.T) {
	if t.Parallel(); testing.Short() {
		t.Skip("slow under the race detector")
	}
	for range 5 {
		if sendThroughANarrowLink(t) {
			return
		}
	}
	t.Error("the link never had more to carry than its credit")
}

// sendThroughANarrowLink reports whether the run has shown anything. On a busy machine the
// driver may give most of the work to one worker, or give a worker up and write off its credit.
func sendThroughANarrowLink(t *testing.T) (conclusive bool) {
	const budget, credit = 12 << 20, 8 << 20
	workers, addresses := spawnWorkers(t, 2, WorkerConfig{Memory: budget})
	narrow := newProxy(t, addresses[1], 200*time.Nanosecond)
	d := drive(t, Config{Workers: []string{addresses[0], narrow.address()}}, actors.Config{Tile: 512 << 10, Memory: budget})
	x := quickly(normal(3072, 3072))
	kept, err := d.Force(t.Context(), x)
	check(t, err)
	job := d.Submit(t.Context(), kept.Mul(kept.T()).Max(1))
	var ahead int64
	for running := true; running; {
		sent := workers[0].metric(t, "sent_bytes_total")
		ahead = max(ahead, sent-narrow.carried.Load())
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		_, err := job.Wait(ctx)
		running = err != nil && ctx.Err() != nil
		cancel()
	}
	d.expect(t, job, x.Mul(x.T()).Max(1))
	for _, w := range workers {
		if peak := w.metric(t, "peak_bytes"); peak > budget {
			t.Errorf("%s has held %d bytes", w.address, peak)
		}
	}
	sent, carried := workers[0].metric(t, "sent_bytes_total"), narrow.carried.Load()
	if sent < 2*credit || d.log.find("going on without") != nil {
		return false
	}
	if ahead > credit+1<<20 || carried > 2*sent {
		t.Errorf("the sender was up to %d bytes ahead, and %d bytes of tiles took %d on the wire", ahead, sent, carried)
	}
	return true
}

func TestAbsentWorkersAreNamed(t *testing.T) {
	t.Parallel()
	present, absent := spawnWorker(t, part{}), spawnWorker(t, part{})
	absent.kill()
	d := drive(t, Config{Workers: []string{present.address, absent.address}, WaitFor: 1}, smallTiles)
	d.log.await(t, "starting without", absent.address)
	d.run(t, mixing(quickly))
	_, err := Start(t.Context(), Config{Workers: []string{absent.address}}, smallTiles)
	wantError(t, err, actors.ErrNoWorkers, absent.address, "refused")
}

func TestABusyPortIsAnError(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer taken.Close()
	_, err = StartWorker(WorkerConfig{Listen: taken.Addr().String()})
	wantError(t, err, nil, taken.Addr().String(), "choose another")
}
