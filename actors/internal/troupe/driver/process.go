package driver

import (
	"errors"
	"fmt"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/membership"
	"github.com/troupe-array/troupe/messages"
)

// Config describes a driver.
type Config struct {
	Address string
	// Workers are the addresses to look for workers at.
	Workers []string
	// Required, if set, is what workers must offer. They are then in other processes.
	Required *messages.Capabilities
	// Script says what the driver runs, to such workers.
	Script string
	// Fallible workers have threads of their own, and may slow down, drain or die one by one.
	Fallible bool
	Logger   zerolog.Logger
	// OnTask, if set, is told of the tasks of workers in other processes, which count from 0.
	OnTask func(worker int, task dag.TaskReport)
	// Progress counts the tasks of the jobs under way, for such workers to show.
	Progress func() (done, planned int64)
	// HandOn reports whether a draining member has kept tiles, and sees that they are moved. It must not block.
	HandOn func(member uint32) bool
	// Publish is given the workers' summed counters at each tick, and before each outcome.
	Publish func(*messages.Usage)
}

// A Process takes jobs for a driver. Call its methods on its machine.
type Process struct{ driver *driver }

// Start spawns a driver's actors.
func Start(e env.Env, config Config) *Process {
	d := &driver{env: e, system: troupe.NewSystem(e, config.Logger), config: config, incarnation: e.Random(), jobs: map[uint64]*Job{}}
	list := membership.Config{
		Network: e, Driver: &messages.Member{Address: config.Address, Incarnation: d.incarnation},
		Logger: config.Logger, FlushSoon: d.endStepSoon, Required: config.Required,
	}
	if config.Required != nil {
		list.Introduction, list.Progress = &messages.Introduction{Script: config.Script, Timeline: config.OnTask != nil}, config.Progress
	}
	d.members = membership.NewList(list)
	d.system.SpawnRoot(func() actor.Actor { return d }, d.survive, d.superviseJob)
	return &Process{d}
}

// Submit starts a job.
func (p *Process) Submit(j *Job) { p.tell(j) }

// Resume continues a job that reported a lost array, now that kept has it again.
func (p *Process) Resume(j *Job, kept []*messages.Kept) { p.tell(resume{j, kept}) }

// Cancel ends a job without an outcome, unless it has ended already.
func (p *Process) Cancel(j *Job) { p.tell(cancel{j}) }

// Release frees kept arrays.
func (p *Process) Release(handles []uint64) { p.tell(release{handles}) }

// Flush calls done once the workers have stored what is worth storing.
func (p *Process) Flush(done func()) { p.tell(flush{done}) }

// SetWorkers replaces the addresses to look for workers at. Members stay for as long as they answer.
func (p *Process) SetWorkers(addresses []string) { p.tell(setWorkers{addresses}) }

// Receive implements [env.Process].
func (p *Process) Receive(e *messages.Envelope) { p.tell(e) }

// Stop implements [env.Process].
func (p *Process) Stop() { p.driver.system.StopRoot() }

// Audit implements [env.Process].
func (p *Process) Audit() error {
	if n := len(p.driver.jobs); n > 0 {
		return fmt.Errorf("%d jobs have not ended", n)
	}
	return errors.Join(p.driver.system.Audit(), p.driver.members.Audit())
}

func (p *Process) tell(message any) { p.driver.system.SendRoot(message) }
