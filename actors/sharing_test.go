package actors_test

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func TestASmallJobWithAFunctionPassesSeveralLargeOnes(t *testing.T) {
	rt := start(t, actors.Config{Threads: 1})
	var jobs []*actors.Job
	var gates []*gate
	for range 2 {
		g := newGate(t)
		gates, jobs = append(gates, g), append(jobs, rt.Submit(t.Context(), g.guard(normal(1, 10_000).Retile(100)).Retile(100)))
		<-g.reached
	}
	glom(t, rt, hooked(normal(2, 100), func() error { return nil }).Max())
	for s := rt.Stats(); s.HeldBytes == 0 || s.RunningJobs != 2 || s.QueuedTasks == 0 || s.BusySeconds == 0; s = rt.Stats() {
		time.Sleep(time.Millisecond)
	}
	for _, g := range gates {
		g.open()
	}
	for _, job := range jobs {
		_, err := job.Wait(t.Context())
		check(t, err)
	}
	if s := rt.Stats(); s.RunningJobs != 0 || s.QueuedTasks != 0 {
		t.Errorf("when idle, the stats are %+v", s)
	}
}

func TestAVariableIsReplacedWhileRequestsUseIt(t *testing.T) {
	rt := start(t, actors.Config{Tile: 1024})
	model := rt.NewVariable()
	version := func(n int) expr.Array { return normal(1, 512).Mul(expr.Int(0)).Add(expr.Int(n)) }
	check(t, model.Set(t.Context(), version(0)))
	var requests sync.WaitGroup
	for range 4 {
		requests.Go(func() {
			for range 100 {
				err := model.Use(func(x expr.Array) error {
					both, err := rt.GlomAll(t.Context(), x.Min(), x.Max())
					if err == nil && !slices.Equal(tiles.Values[float64](both[0]), tiles.Values[float64](both[1])) {
						t.Errorf("a request has seen the versions %v", both)
					}
					return err
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	for n := range 100 {
		check(t, model.Set(t.Context(), version(n)))
	}
	requests.Wait()
	model.Release()
	if model.Use(func(expr.Array) error { return nil }) == nil {
		t.Error("a released variable still has a value")
	}
	for rt.Stats().HeldBytes > 0 {
		time.Sleep(time.Millisecond)
	}
}
