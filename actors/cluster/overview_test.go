package cluster

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
)

func TestAJobIsShownAndOnlyItsOwnerOrAnOperatorCancelsIt(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	workers, addresses := spawnWorkers(t, 2, WorkerConfig{TLS: l.dir})
	as := func(dir string) Config { return Config{Workers: addresses, TLS: dir, Script: `a "long" job.py`} }
	alice, bob := as(l.issue(t, "alice", false)), as(l.issue(t, "bob", false))
	for canceller, config := range map[string]Config{"alice": alice, "carol": as(l.issue(t, "carol", true)), peerName: as(l.dir)} {
		d := drive(t, alice, smallTiles)
		job := d.Submit(t.Context(), slowly(normal(1<<16, 64)).Sum())
		var shown JobOverview
		eventually(t, "its progress shows", func() bool {
			o, err := Survey(t.Context(), bob)
			if check(t, err); len(o.Jobs) == 1 {
				shown = o.Jobs[0]
			}
			return shown.TasksDone > 0 && o.Workers[1].RunningTasks == 1
		})
		if shown.Owner != "alice" || shown.Script != alice.Script || shown.BusySeconds == 0 || shown.TasksPlanned < 1<<13 {
			t.Errorf("it is shown as %+v", shown)
		}
		if _, metrics := workers[0].get(t, "/metrics"); !strings.Contains(metrics, `{id="`+shown.ID+`",owner="alice",script="a \"long\" job.py"}`) {
			t.Errorf("the metrics are\n%s", metrics)
		}
		wantError(t, Cancel(t.Context(), bob, shown.ID), nil, "belongs to alice", "you are bob")
		check(t, Cancel(t.Context(), config, shown.ID))
		_, err := job.Wait(t.Context())
		wantError(t, err, ErrCancelled, "by "+canceller)
		_, err = d.Glom(t.Context(), normal(64, 64).Sum())
		wantError(t, err, ErrCancelled)
		workers[0].log.await(t, "cancelled a job", shown.ID, `"owner":"alice"`)
		wantError(t, Cancel(t.Context(), config, shown.ID), nil, "no worker has")
		eventually(t, "all is freed", func() bool { return workers[0].metric(t, "held_bytes")+workers[1].metric(t, "held_bytes") == 0 })
	}
	workers[1].kill()
	if o, err := Survey(t.Context(), bob); err != nil || (o.Workers[0].State == "ok") == (o.Workers[1].State == "ok") {
		t.Errorf("with one of two workers dead, the survey is %+v, with error %v", o, err)
	}
}

func TestADriverHearsOfItsOwnTasksAndPeak(t *testing.T) {
	t.Parallel()
	_, addresses := spawnWorkers(t, 2, WorkerConfig{})
	config := Config{Workers: addresses}
	_, err := drive(t, config, actors.Config{}).Force(t.Context(), normal(1024, 1024))
	check(t, err)
	var mu sync.Mutex
	var tasks []actors.Task
	began := time.Now()
	d := drive(t, config, actors.Config{Tile: tileBytes, OnTask: func(task actors.Task) {
		mu.Lock()
		defer mu.Unlock()
		tasks = append(tasks, task)
	}})
	d.run(t, mixing(quickly))
	mu.Lock()
	defer mu.Unlock()
	byWorker := map[int]int{}
	for _, task := range tasks {
		if byWorker[task.Worker]++; task.End > time.Since(began) || !strings.Contains(task.Place, "_test.go") {
			t.Fatalf("a task is reported as %+v", task)
		}
	}
	if s := d.Stats(); len(byWorker) != 2 || int64(len(tasks)) < s.TilesComputed || s.PeakBytes == 0 || s.PeakBytes > 2<<20 {
		t.Errorf("the workers have reported %v tasks, and the stats are %+v", byWorker, s)
	}
}

func TestAWorkerIsIdleOnlyWithoutADriver(t *testing.T) {
	t.Parallel()
	w, err := StartWorker(WorkerConfig{Listen: "127.0.0.1:0", Threads: 1})
	check(t, err)
	defer w.Close()
	d := drive(t, Config{Workers: []string{w.Address()}}, smallTiles)
	d.run(t, normal(64, 64).Sum())
	idle := make(chan struct{})
	go func() {
		defer close(idle)
		w.AwaitIdle(t.Context(), 100*time.Millisecond)
	}()
	select {
	case <-idle:
		t.Error("it is idle while a driver has joined it")
	case <-time.After(500 * time.Millisecond):
	}
	check(t, d.Close())
	<-idle
}
