package troupe

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// WorkerConfig describes a worker.
type WorkerConfig struct {
	// Terms is set if the worker is not in its drivers' process.
	Terms *messages.Terms
	// Threads is how many tasks it can run at once.
	Threads int
	// Memory is its budget in bytes.
	Memory int64
	Logger zerolog.Logger
	// Load prepares a job at its first attempt on this worker.
	Load func(*messages.Begin, *Stream) (*Loaded, error)
	// Payloads may be set if the worker shares no envelope with its peers.
	Payloads Payloads
	// BeforeCheckpoint, if set, is called beside the actors before any tile goes to the checkpoint.
	BeforeCheckpoint func() error
	// OnTask, if set, is told of each task that is computed or restored.
	OnTask func(TaskReport)
}

// Loaded is what a worker needs to run a job.
type Loaded struct {
	Plan  *Plan
	Files tiles.Files
	// Gather, if set, takes gathered tiles in place of the link to the driver.
	// It is called beside the actors, and borrows the tile.
	Gather func(tiles.Tile, *tiles.Dense) error
	// Failed, if set, is shown an error whole before it is flattened for the driver.
	Failed func(error)
	// Run, if set, runs tasks in place of the plan's kernels.
	Run func(ctx context.Context, node int, task tiles.Task) error
	// Close, if set, is called beside the actors when the worker has done with the job. Tasks
	// of an unfinished one may still be running. It returns the bytes read from files.
	Close func(finished bool) (bytesRead int64, err error)
}

// A Worker is the process that holds tiles and runs tasks, for any number of drivers.
type Worker struct {
	stage   *stage
	config  WorkerConfig
	current *worker
	// lastPanic ended the incarnation before the current one.
	lastPanic string
	// working counts the work in the Env, of any incarnation.
	working int
	// remains are the ledgers of dead incarnations, whose memory work may still use.
	remains []*ledger
	// closed is the usage of the sessions that have ended.
	closed     messages.Usage
	failedJobs int64
	// departure is set once the worker drains.
	departure *departure
}

// StartWorker spawns a worker's actors.
func StartWorker(e env.Env, config WorkerConfig) *Worker {
	p := &Worker{stage: newStage(e, config.Logger), config: config}
	guardian := &supervision{func(supervisor actor.Supervisor, self *actor.PID, cause error) {
		p.lastPanic = strings.ToValidUTF8(cause.Error(), "?")
		p.retire()
		supervisor.RestartChildren(self)
	}}
	p.stage.root = p.stage.system.Root.Spawn(p.stage.props(p.incarnate,
		actor.WithGuardian(guardian), actor.WithSupervisor(&supervision{p.superviseNode})))
	return p
}

// Receive implements [env.Process].
func (p *Worker) Receive(e *messages.Envelope) { p.stage.send(p.stage.root, e) }

// Stop implements [env.Process].
func (p *Worker) Stop() {
	p.retire()
	p.stage.stop(p.stage.root)
}

// Audit implements [env.Process].
func (p *Worker) Audit() error {
	err := errors.Join(p.stage.auditActors(), p.current.ledger.audit())
	for _, s := range inOrder(p.current.sessions) {
		if err = errors.Join(err, s.audit()); len(s.jobs) > 0 {
			err = errors.Join(err, fmt.Errorf("%d jobs have not ended", len(s.jobs)))
		}
	}
	return err
}

// incarnate starts from nothing: after a panic, no ledger can be trusted.
func (p *Worker) incarnate() actor.Actor {
	w := &worker{
		stage: p.stage, process: p, config: p.config,
		incarnation: p.stage.env.Random() | 1, sessions: map[uint64]*session{},
	}
	w.ledger = newLedger(w)
	w.admission, w.health = newAdmission(w), health{worker: w}
	w.archivist = newArchivist(w)
	p.current = w
	return w
}

func (p *Worker) retire() {
	w := p.current
	if w.retired {
		return
	}
	w.retired = true
	w.eachShare(func(s *share) {
		s.cancel()
		s.unload(false, func(error) {})
	})
	p.remains = append(p.remains, w.ledger)
	p.bury()
}

// bury frees the dead incarnations' memory, once no work can touch it.
func (p *Worker) bury() {
	if p.working == 0 {
		for _, l := range p.remains {
			l.abandon()
		}
		p.remains = nil
	}
}

func (p *Worker) superviseNode(_ actor.Supervisor, child *actor.PID, cause error) {
	p.current.eachShare(func(s *share) {
		for _, n := range s.nodes {
			if n != nil && n.pid.Equal(child) {
				s.abort(cause)
			}
		}
	})
}

type (
	workerTick struct{ of *worker }
	// workDone brings the end of some work into the worker's turn.
	workDone struct {
		of   *worker
		err  error
		span env.Span
		then func(err error, span env.Span)
	}
)

// GiveWay has the worker evict at once what the rest of its process has crowded out.
func (p *Worker) GiveWay() {
	if p.current != nil {
		p.current.ledger.giveWay()
	}
}

// worker is the actor that owns the budget, the compute pool, the stores and the outboxes.
type worker struct {
	*stage
	process     *Worker
	config      WorkerConfig
	incarnation uint64
	// sessions are keyed by their drivers' incarnations.
	sessions  map[uint64]*session
	ledger    *ledger
	admission admission
	archivist *archivist
	health    health
	// ctx spawns nodes, on behalf of whichever actor first needs them.
	ctx               actor.Context
	stepping, retired bool
}

func (w *worker) Receive(ctx actor.Context) {
	if w.retired {
		return
	}
	switch m := ctx.Message().(type) {
	case *actor.Started:
		w.ctx = ctx
		w.tickLater()
	case workerTick:
		if m.of == w {
			w.tick()
		}
	case *messages.Envelope:
		w.receive(m)
	case *fileErrand:
		m.post()
	case *workDone:
		if m.of == w {
			m.then(m.err, m.span)
			w.endStepSoon()
		}
	case endStep:
		w.endStep()
	}
}

// endStepSoon puts off admission until the actors have nothing more to say, so
// that a tile's reader is ready, and its inputs are freed, before the next task is chosen.
func (w *worker) endStepSoon() {
	if !w.stepping {
		w.stepping = true
		w.env.WhenIdle(func() { w.send(w.root, endStep{}) })
	}
}

func (w *worker) endStep() {
	w.admission.admit()
	w.ledger.tidy()
	w.stepping = false
	for _, s := range inOrder(w.sessions) {
		s.flush()
	}
}

// do runs work beside the actors, and then, in the worker's turn, its sequel.
func (w *worker) do(work env.Work, run func() error, then func(err error, span env.Span)) {
	done := &workDone{of: w, then: then}
	work.Run = func() { done.err = Safely(run) }
	work.Done = func(span env.Span) {
		done.span = span
		w.process.working--
		w.process.bury()
		w.send(w.root, done)
	}
	w.process.working++
	w.env.Do(&work)
}

func (w *worker) tickLater() {
	w.env.After(tickEvery, func() { w.send(w.root, workerTick{w}) })
}

func (w *worker) tick() {
	w.tickLater()
	for _, s := range inOrder(w.sessions) {
		s.tick()
	}
	w.ledger.giveWay()
	w.archivist.tick()
	w.health.tick()
	w.depart()
	if len(w.admission.pool.tasks) > 0 {
		w.endStepSoon() // a paused task's turn may have come
	}
}

func (w *worker) eachShare(visit func(*share)) {
	for _, s := range inOrder(w.sessions) {
		for _, h := range inOrder(s.jobs) {
			visit(h.share)
		}
	}
}
