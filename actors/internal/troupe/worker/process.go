package worker

import (
	"errors"
	"fmt"
	"strings"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/dataflow"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
	"github.com/troupe-array/troupe/messages"
)

// Config describes a worker.
type Config struct {
	// Capabilities is set if the worker is not in its drivers' process.
	Capabilities *messages.Capabilities
	// Threads is how many tasks it can run at once.
	Threads int
	// Memory is its budget in bytes.
	Memory int64
	Logger zerolog.Logger
	// Load prepares a job at its first attempt on this worker.
	Load func(*messages.Begin, *Stream) (*Loaded, error)
	// Payloads may be set if the worker shares no envelope with its peers.
	Payloads link.Payloads
	// BeforeCheckpoint, if set, is called beside the actors before any tile goes to the checkpoint.
	BeforeCheckpoint func() error
	// OnTask, if set, is told of each task that is computed or restored.
	OnTask func(dag.TaskReport)
}

func (c *Config) standsAlone() bool { return c.Capabilities != nil }

// Loaded is what a worker needs to run a job.
type Loaded struct {
	dataflow.Program
	// Close, if set, is called beside the actors when the worker has done with the job. Tasks
	// of an unfinished one may still be running. It returns the bytes read from files.
	Close func(finished bool) (bytesRead int64, err error)
}

// A Process is a worker through all its incarnations. Call its methods on its machine.
type Process struct {
	env     env.Env
	system  *troupe.System
	config  Config
	current *worker
	// lastPanic ended the incarnation before the current one.
	lastPanic string
	// working counts the work in the Env, of any incarnation.
	working int
	// retiredPools are those of earlier incarnations, whose memory work may still use.
	retiredPools []*memory.Pool
	// closed is the usage of the sessions that have ended.
	closed     messages.Usage
	failedJobs int64
	// drain is set once the worker is shutting down.
	drain *drain
}

// Start spawns a worker's actors.
func Start(e env.Env, config Config) *Process {
	p := &Process{env: e, system: troupe.NewSystem(e, config.Logger), config: config}
	p.system.SpawnRoot(p.incarnate, p.restart, p.superviseNode)
	return p
}

// Receive implements [env.Process].
func (p *Process) Receive(e *messages.Envelope) { p.system.SendRoot(e) }

// Stop implements [env.Process].
func (p *Process) Stop() {
	p.retire()
	p.system.StopRoot()
}

// Audit implements [env.Process].
func (p *Process) Audit() error {
	err := errors.Join(p.system.Audit(), p.current.memory.Audit())
	for _, s := range troupe.InOrder(p.current.sessions) {
		if err = errors.Join(err, s.links.Audit()); len(s.jobs) > 0 {
			err = errors.Join(err, fmt.Errorf("%d jobs have not ended", len(s.jobs)))
		}
	}
	return err
}

// GiveWay has the worker evict at once what the rest of its process has crowded out.
func (p *Process) GiveWay() {
	if p.current != nil {
		p.current.scheduler.GiveWay()
	}
}

func (p *Process) incarnate() actor.Actor {
	p.current = newWorker(p)
	return p.current
}

func (p *Process) restart(supervisor actor.Supervisor, self *actor.PID, cause error) {
	p.lastPanic = strings.ToValidUTF8(cause.Error(), "?")
	p.retire()
	supervisor.RestartChildren(self)
}

func (p *Process) retire() {
	w := p.current
	if w.retired {
		return
	}
	w.retired = true
	for j := range w.jobs() {
		j.Interrupt()
		j.unload(false, func(error) {})
	}
	p.retiredPools = append(p.retiredPools, w.memory)
	p.freeRetiredPools()
}

// freeRetiredPools does so once no work can touch them.
func (p *Process) freeRetiredPools() {
	if p.working == 0 {
		for _, pool := range p.retiredPools {
			pool.Abandon()
		}
		p.retiredPools = nil
	}
}

func (p *Process) superviseNode(_ actor.Supervisor, child *actor.PID, cause error) {
	for j := range p.current.jobs() {
		j.ActorFailed(child, cause)
	}
}
