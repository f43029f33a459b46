package worker

import (
	"iter"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dataflow"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
	"github.com/troupe-array/troupe/actors/internal/troupe/scheduler"
	"github.com/troupe-array/troupe/actors/internal/troupe/snapshot"
	"github.com/troupe-array/troupe/messages"
)

type (
	workerTick struct{ of *worker }
	// endStep follows the last turn of a step.
	endStep struct{}
	// workDone brings the end of some work into the worker's turn.
	workDone struct {
		of   *worker
		err  error
		span env.Span
		then func(err error, span env.Span)
	}
)

// worker is the actor of one incarnation.
type worker struct {
	process     *Process
	env         env.Env
	system      *troupe.System
	config      *Config
	log         zerolog.Logger
	incarnation uint64
	// sessions are keyed by their drivers' incarnations.
	sessions  map[uint64]*session
	memory    *memory.Pool
	scheduler *scheduler.Scheduler
	snapshots *snapshot.Writer
	health    health
	// forJobs is what its jobs may use of all that.
	forJobs           dataflow.Worker
	stepping, retired bool
}

func newWorker(p *Process) *worker {
	e, config := p.env, &p.config
	w := &worker{
		process: p, env: e, system: p.system, config: config, log: config.Logger,
		incarnation: e.Random() | 1, sessions: map[uint64]*session{},
	}
	w.health = health{runner: w, log: w.log}
	w.memory = memory.NewPool(memory.Config{
		Machine: e, Runner: w, Logger: w.log, Budget: config.Memory, Incarnation: w.incarnation,
		Freed: func(b *memory.Buffer) { w.snapshots.Forget(b) }, StoreFailed: w.scratchFailed,
	})
	w.scheduler = scheduler.New(e, w, w.memory, config.Threads)
	w.snapshots = snapshot.NewWriter(snapshot.Config{
		Store: e.Checkpoint(), Memory: w.memory, Scheduler: w.scheduler, Runner: w,
		Before: config.BeforeCheckpoint, StoreFailed: w.checkpointFailed,
	})
	w.forJobs = dataflow.Worker{
		Threads: config.Threads, Logger: w.log, Runner: w, Memory: w.memory, Scheduler: w.scheduler, Snapshots: w.snapshots,
		Checkpoint: e.Checkpoint(), Divide: e.Divide, Expect: e.Expect,
	}
	if store, ok := e.(env.Storefront); ok && store.HasEveryFile() {
		w.forJobs.SimulatedStore = store
	}
	return w
}

func (w *worker) Receive(ctx actor.Context) {
	if w.retired {
		return
	}
	switch m := ctx.Message().(type) {
	case *actor.Started:
		w.forJobs.Actors = children{w.system, ctx}
		w.tickLater()
	case workerTick:
		if m.of == w {
			w.tick()
		}
	case *messages.Envelope:
		w.receive(m)
	case *fileRequest:
		m.ship()
	case *workDone:
		if m.of == w {
			m.then(m.err, m.span)
			w.EndStepSoon()
		}
	case endStep:
		w.endStep()
	}
}

// children spawns actors under the worker, on behalf of whichever actor first needs them.
type children struct {
	*troupe.System
	parent actor.Context
}

func (c children) Spawn(a actor.Actor) *actor.PID {
	return c.parent.Spawn(c.Props(func() actor.Actor { return a }))
}

// EndStepSoon implements [troupe.Runner]. Operations are put off until the actors have nothing more
// to say, so that a tile's reader is ready, and its inputs are freed, before the next task is chosen.
func (w *worker) EndStepSoon() {
	if !w.stepping {
		w.stepping = true
		w.env.WhenIdle(func() { w.system.SendRoot(endStep{}) })
	}
}

func (w *worker) endStep() {
	w.scheduler.Admit()
	w.memory.DeleteGarbage()
	w.stepping = false
	for _, s := range troupe.InOrder(w.sessions) {
		s.links.Flush()
	}
}

// Do implements [troupe.Runner].
func (w *worker) Do(work env.Work, run func() error, then func(err error, span env.Span)) {
	done := &workDone{of: w, then: then}
	work.Run = func() { done.err = troupe.Safely(run) }
	work.Done = func(span env.Span) {
		done.span = span
		w.process.working--
		w.process.freeRetiredPools()
		w.system.SendRoot(done)
	}
	w.process.working++
	w.env.Do(&work)
}

func (w *worker) tickLater() {
	w.env.After(troupe.Tick, func() { w.system.SendRoot(workerTick{w}) })
}

func (w *worker) tick() {
	w.tickLater()
	for _, s := range troupe.InOrder(w.sessions) {
		s.tick()
	}
	w.scheduler.GiveWay()
	w.snapshots.Tick()
	w.health.tick(w.env.Now())
	w.tickDrain()
	w.scheduler.Tick()
}

// jobs yields those of every driver.
func (w *worker) jobs() iter.Seq[*job] {
	return func(yield func(*job) bool) {
		for _, s := range troupe.InOrder(w.sessions) {
			for _, j := range troupe.InOrder(s.jobs) {
				if !yield(j) {
					return
				}
			}
		}
	}
}

// scratchFailed leaves a worker in its driver's process well, since there is no other to turn to.
func (w *worker) scratchFailed(store env.Store, err error) {
	if w.config.standsAlone() {
		w.health.fail(store, err)
	}
}

// checkpointFailed fails the jobs if the store is their own process's: their user counts on being able to resume.
// A worker that many share goes on without storing, and tells them so.
func (w *worker) checkpointFailed(store env.Store, err error) {
	if w.config.standsAlone() {
		w.health.fail(store, err)
		return
	}
	w.log.Error().Err(err).Send()
	for j := range w.jobs() {
		j.Abort(err)
	}
}
