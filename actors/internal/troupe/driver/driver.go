package driver

import (
	"fmt"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/actors/internal/troupe/membership"
	"github.com/troupe-array/troupe/messages"
)

type (
	resume struct {
		job  *Job
		kept []*messages.Kept
	}
	cancel     struct{ job *Job }
	release    struct{ handles []uint64 }
	flush      struct{ done func() }
	setWorkers struct{ workers []string }
	// endStep follows the last message that could add to an outbox.
	endStep    struct{}
	driverTick struct{}
)

// driver is the actor that keeps the list of members and supervises the jobs.
type driver struct {
	env         env.Env
	system      *troupe.System
	config      Config
	incarnation uint64
	members     *membership.List
	jobs        map[uint64]*Job
	children    []*Child
	attempts    uint64
	lastBegin   link.BeginCache
	stepping    bool
	stopped     bool
	// cancelled is the error of every job, once somebody has cancelled the driver.
	cancelled error

	// flushed is called when no member in flushing is left.
	flushed  func()
	flushing []*link.Link
}

func (d *driver) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		d.members.SetAddresses(d.config.Workers)
		d.tickLater()
	case *actor.Stopping:
		d.stopped = true
	case driverTick:
		d.tick()
	case endStep:
		d.members.Flush()
	case *messages.Envelope:
		d.receive(m)
	case *Job:
		if d.cancelled != nil {
			m.Report(Outcome{Err: d.cancelled})
			return
		}
		d.jobs[m.ID] = m
		m.pid = ctx.Spawn(d.system.Props(func() actor.Actor {
			return &job{Job: m, driver: d, list: d.members, fallible: d.config.Fallible, log: &d.config.Logger}
		}))
	case *Child:
		d.adopt(ctx, m)
	case resume:
		m.job.Kept, m.job.suspended = m.kept, false
		d.system.Send(m.job.pid, review{})
	case cancel:
		d.interrupt(m.job)
	case release:
		for _, handle := range m.handles {
			d.members.Broadcast(&messages.Note{Kind: &messages.Note_Release{Release: &messages.Release{Handle: handle}}})
		}
	case setWorkers:
		d.members.SetAddresses(m.workers)
	case flush:
		d.startFlush(m.done)
	}
	d.reviewJobs()
}

// reviewJobs has them look at the members, if those have changed.
func (d *driver) reviewJobs() {
	if d.members.Changed() {
		d.checkFlush()
		for _, j := range troupe.InOrder(d.jobs) {
			d.system.Send(j.pid, review{})
		}
	}
}

func (d *driver) endStepSoon() {
	if !d.stepping {
		d.stepping = true
		d.env.WhenIdle(func() {
			d.stepping = false
			d.system.SendRoot(endStep{})
		})
	}
}

func (d *driver) tickLater() {
	d.env.After(troupe.Tick, func() {
		if !d.stopped {
			d.system.SendRoot(driverTick{})
		}
	})
}

func (d *driver) tick() {
	d.tickLater()
	d.members.TickDraining(d.needs)
	d.members.Tick()
	if d.config.Fallible {
		for _, j := range troupe.InOrder(d.jobs) {
			d.system.Send(j.pid, jobTick{})
		}
	}
	d.config.Publish(d.members.Usage())
	if err := d.members.Abandoned(); err != nil {
		d.failAll(err)
	}
}

// needs reports whether a draining member still has a part in a job, or kept tiles that can be moved.
func (d *driver) needs(member uint32, replaceable bool) bool {
	return replaceable && d.config.HandOn(member) || slices.ContainsFunc(troupe.InOrder(d.jobs), func(j *Job) bool { return j.needs(member) })
}

func (d *driver) startFlush(done func()) {
	farewell := d.config.Required != nil
	if farewell {
		d.members.Close()
	}
	d.flushed, d.flushing = done, d.members.Links()
	for _, l := range d.flushing {
		l.Note(&messages.Note{Kind: &messages.Note_Flush{Flush: &messages.Flush{Farewell: farewell}}})
	}
	d.checkFlush()
}

func (d *driver) checkFlush() {
	if slices.ContainsFunc(d.flushing, func(l *link.Link) bool { return !l.Closed() }) {
		return
	}
	if done := d.flushed; done != nil {
		d.flushed = nil
		d.config.Publish(d.members.Usage())
		done()
	}
}

func (d *driver) has(j *Job) bool { return d.jobs[j.ID] == j }

// nextAttempt numbers a Begin, and leaves out what its members have been told already.
func (d *driver) nextAttempt(b *messages.Begin) *messages.Begin {
	d.attempts++
	b.Attempt = d.attempts
	return d.lastBegin.Shorten(b)
}

// remove stops a job's actor, and reports whether it had one.
func (d *driver) remove(j *Job) bool {
	if !d.has(j) {
		return false
	}
	delete(d.jobs, j.ID)
	d.system.Stop(j.pid)
	d.config.Publish(d.members.Usage())
	return true
}

// interrupt ends an unfinished job, without waiting for the workers.
func (d *driver) interrupt(j *Job) bool {
	if !d.remove(j) {
		return false
	}
	d.members.Broadcast(&messages.Note{Kind: &messages.Note_End{End: &messages.End{Job: j.ID, Interrupted: true}}})
	return true
}

func (d *driver) fail(j *Job, err error) {
	if d.interrupt(j) {
		j.Report(Outcome{Err: err})
	}
}

func (d *driver) failAll(err error) {
	for _, j := range troupe.InOrder(d.jobs) {
		d.fail(j, err)
	}
}

// countPanic counts a panic against a job, and reports whether the job may go on.
func (d *driver) countPanic(j *Job, cause error) bool {
	if j.panics++; j.panics < panicLimit {
		return true
	}
	d.fail(j, fmt.Errorf("giving up after %d attempts: %w", j.panics, cause))
	return false
}

func (d *driver) superviseJob(supervisor actor.Supervisor, child *actor.PID, cause error) {
	d.superviseChild(supervisor, child, cause)
	for _, j := range troupe.InOrder(d.jobs) {
		if j.pid.Equal(child) && d.countPanic(j, cause) {
			supervisor.RestartChildren(child)
		}
	}
}

// survive keeps the driver after its own panic, at the price of the jobs under way.
func (d *driver) survive(supervisor actor.Supervisor, self *actor.PID, cause error) {
	d.failAll(cause)
	supervisor.ResumeChildren(self)
}
