// Package report makes the page that --report writes: one HTML file, with no
// scripts and no outside resources, that shows where a run's time and memory went.
//
// A [Recorder] sums what it is told, so neither its memory nor the page grows
// with the number of jobs or tasks.
package report

import (
	"sync"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans"
)

// A Recorder follows one run. Its zero value is ready, and it is safe for concurrent use.
type Recorder struct {
	mu sync.Mutex
	record
}

type record struct {
	lines    lines
	graphs   graphs
	timeline timeline
	traffic  traffic
}

// Observe is for [actors.Config.Observe].
func (r *Recorder) Observe(plan *plans.Plan) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.graphs.of(plan.Program, &r.lines).describe(plan)
}

// OnTask is for [actors.Config.OnTask].
func (r *Recorder) OnTask(task actors.Task) {
	r.mu.Lock()
	defer r.mu.Unlock()
	shares := r.graphs.of(task.Program, &r.lines).count(task)
	for _, s := range shares {
		s.line.spent += s.of(task.End - task.Start)
		s.line.tasks++
	}
	r.timeline.add(task, shares)
}

// Reset forgets all that has been recorded.
func (r *Recorder) Reset() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record = record{}
}

// Watch samples the counters of a runtime that has just started, until stop is called.
func (r *Recorder) Watch(stats func() actors.Stats) (stop func()) {
	const interval = 50 * time.Millisecond
	var watcher sync.WaitGroup
	started, done := time.Now(), make(chan struct{})
	watcher.Go(func() {
		for ticks, last := time.Tick(interval), false; !last; {
			select {
			case <-done:
				last = true
			case <-ticks:
			}
			now := stats()
			r.mu.Lock()
			r.traffic.add(time.Since(started), now)
			r.mu.Unlock()
		}
	})
	return func() {
		close(done)
		watcher.Wait()
	}
}
