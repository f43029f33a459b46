package troupe

import (
	"errors"
	"fmt"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/messages"
)

// DriverConfig describes a driver.
type DriverConfig struct {
	Address string
	// Workers are the addresses to look for workers at.
	Workers []string
	// Terms, if set, are what workers must meet. They are then in other processes.
	Terms *messages.Terms
	// Script says what the driver runs, to such workers.
	Script string
	// Fallible workers have threads of their own, and may slow down, drain or die one by one.
	Fallible bool
	Logger   zerolog.Logger
	// OnTask, if set, is told of the tasks of workers in other processes, which count from 0.
	OnTask func(worker int, task TaskReport)
	// Progress counts the tasks of the jobs under way, for such workers to show.
	Progress func() (done, planned int64)
	// HandOn reports whether a draining member has kept tiles, and sees that they are moved. It must not block.
	HandOn func(member uint32) bool
	// Publish is given the workers' summed counters at each tick, and before each outcome.
	Publish func(*messages.Usage)
}

// A Driver is the process that submits jobs. Call its methods on its machine.
type Driver struct{ actor *driver }

// StartDriver spawns a driver's actors.
func StartDriver(e env.Env, config DriverConfig) *Driver {
	d := &driver{stage: newStage(e, config.Logger), config: config, jobs: map[uint64]*Job{}}
	d.roster.terms, d.roster.log = config.Terms, config.Logger
	if config.Terms != nil {
		d.roster.introduction = &messages.Introduction{Script: config.Script, Timeline: config.OnTask != nil}
		d.roster.progress = config.Progress
	}
	self := &messages.Member{Address: config.Address, Incarnation: e.Random()}
	d.roster.exchange = newExchange(e, self, self, d.endStepSoon)
	d.root = d.system.Root.Spawn(d.props(func() actor.Actor { return d },
		actor.WithGuardian(&supervision{d.survive}), actor.WithSupervisor(&supervision{d.superviseJob})))
	return &Driver{d}
}

// Submit starts a job.
func (d *Driver) Submit(j *Job) { d.tell(j) }

// Resume continues a job that reported a lost array, now that kept has it again.
func (d *Driver) Resume(j *Job, kept []*messages.Kept) { d.tell(resume{j, kept}) }

// Cancel ends a job without an outcome, unless it has ended already.
func (d *Driver) Cancel(j *Job) { d.tell(cancel{j}) }

// Release frees kept arrays.
func (d *Driver) Release(handles []uint64) { d.tell(release{handles}) }

// Flush calls done once the workers have stored what is worth storing.
func (d *Driver) Flush(done func()) { d.tell(flush{done}) }

// Seat replaces the addresses to look for workers at. Members stay for as long as they answer.
func (d *Driver) Seat(workers []string) { d.tell(reseat{workers}) }

// Receive implements [env.Process].
func (d *Driver) Receive(e *messages.Envelope) { d.tell(e) }

// Stop implements [env.Process].
func (d *Driver) Stop() { d.actor.stop(d.actor.root) }

// Audit implements [env.Process].
func (d *Driver) Audit() error {
	if n := len(d.actor.jobs); n > 0 {
		return fmt.Errorf("%d jobs have not ended", n)
	}
	return errors.Join(d.actor.auditActors(), d.actor.roster.audit())
}

func (d *Driver) tell(message any) { d.actor.send(d.actor.root, message) }
