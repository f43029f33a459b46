package troupe

import (
	"fmt"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

type (
	resume struct {
		job  *Job
		kept []*messages.Kept
	}
	cancel  struct{ job *Job }
	release struct{ handles []uint64 }
	flush   struct{ done func() }
	reseat  struct{ workers []string }
	// endStep follows the last message that could add to an outbox.
	endStep    struct{}
	driverTick struct{}
)

// driver is the actor that keeps the roster and supervises the jobs.
type driver struct {
	*stage
	config   DriverConfig
	roster   roster
	jobs     map[uint64]*Job
	children []*Child
	attempts uint64
	briefing briefing
	stepping bool
	stopped  bool
	// cancelled is the error of every job, once somebody has cancelled the driver.
	cancelled error

	// flushed is called when no member in flushing is left.
	flushed  func()
	flushing map[uint32]*link
}

func (d *driver) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		d.roster.seatAll(d.config.Workers)
		d.tickLater()
	case *actor.Stopping:
		d.stopped = true
	case driverTick:
		d.tick()
	case endStep:
		d.roster.flush()
	case *messages.Envelope:
		d.receive(m)
	case *Job:
		if d.cancelled != nil {
			m.Report(Outcome{Err: d.cancelled})
			return
		}
		d.jobs[m.ID] = m
		m.pid = ctx.Spawn(d.props(func() actor.Actor { return &job{Job: m, driver: d} }))
	case *Child:
		d.adopt(ctx, m)
	case resume:
		m.job.Kept, m.job.suspended = m.kept, false
		d.send(m.job.pid, review{})
	case cancel:
		d.interrupt(m.job)
	case release:
		for _, handle := range m.handles {
			d.roster.broadcast(&messages.Note{Kind: &messages.Note_Release{Release: &messages.Release{Handle: handle}}})
		}
	case reseat:
		d.roster.seatAll(m.workers)
	case flush:
		d.startFlush(m.done)
	}
	d.reviewJobs()
}

// reviewJobs has them look at the members, if those have changed.
func (d *driver) reviewJobs() {
	if d.roster.changed {
		d.roster.changed = false
		d.checkFlush()
		for _, j := range inOrder(d.jobs) {
			d.send(j.pid, review{})
		}
	}
}

func (d *driver) endStepSoon() {
	if !d.stepping {
		d.stepping = true
		d.env.WhenIdle(func() {
			d.stepping = false
			d.send(d.root, endStep{})
		})
	}
}

func (d *driver) tickLater() {
	d.env.After(tickEvery, func() {
		if !d.stopped {
			d.send(d.root, driverTick{})
		}
	})
}

func (d *driver) tick() {
	d.tickLater()
	d.seeOff()
	d.roster.tick()
	if d.config.Fallible {
		for _, j := range inOrder(d.jobs) {
			d.send(j.pid, jobTick{})
		}
	}
	d.config.Publish(d.roster.totalUsage())
	if d.roster.deserted >= abandonedAfter {
		d.failAll(fmt.Errorf("%w: there has been none for %v; start one and run the job again",
			ErrNoWorkers, abandonedAfter*tickEvery))
	}
}

func (d *driver) receive(e *messages.Envelope) {
	if !wellFormed(e) || e.Driver.Incarnation != d.roster.self.Incarnation {
		return
	}
	if by := e.Pong.GetCancelledBy(); by != "" {
		d.cancelled = fmt.Errorf("%w by %s", ErrCancelled, by)
		d.failAll(d.cancelled)
		if s := d.roster.byAddress[e.From.Address]; s != nil {
			d.roster.remove(s)
		}
	} else if e.Pong != nil {
		if cause := d.roster.hear(e.From, e.Pong); cause != "" {
			for _, j := range inOrder(d.jobs) {
				d.strike(j, &remoteError{text: cause, class: ErrPanic})
			}
		}
	} else if l := d.roster.links[e.From.Id]; l != nil {
		l.accept(e, func(e *messages.Envelope) { d.open(l, e) })
	}
}

// open handles a member's next envelope.
func (d *driver) open(l *link, e *messages.Envelope) {
	s := d.roster.byAddress[l.peer.Address]
	if l.closed {
		return
	}
	if err := l.unpack(e, func(p *parcel) { d.gather(l, p) }); err != nil {
		d.roster.expel(s, err.Error())
		return
	}
	for _, note := range e.Notes {
		switch n := note.GetKind().(type) {
		case *messages.Note_Progress:
			s.record(n.Progress.GetUsage())
			if j := d.jobs[n.Progress.GetJob()]; j != nil {
				d.send(j.pid, report{l.peer.Id, n.Progress})
			}
		case *messages.Note_FileRequest:
			d.serveFile(l, n.FileRequest)
		case *messages.Note_Timeline:
			d.hearTimeline(s, n.Timeline)
		case *messages.Note_Flushed:
			delete(d.flushing, l.peer.Id)
			d.checkFlush()
		}
	}
}

// gather hands a tile to its job. One for a job that has ended is repaid unread, and so
// is a second worker's copy of a tile that is being gathered.
func (d *driver) gather(l *link, p *parcel) {
	j := d.jobs[p.job]
	if j == nil || !j.Plan.fits(p) || j.gathering[p.tile] {
		l.repay(postage(p.size))
		return
	}
	if j.gathering == nil {
		j.gathering = map[tiles.Tile]bool{}
	}
	j.gathering[p.tile] = true
	var err error
	d.env.Do(&env.Work{
		Label: "gather", Bytes: p.size, Brief: p.size <= briefBytes,
		Run: func() { err = Safely(func() error { return j.Gather(p.tile, j.Plan.assemble(p)) }) },
		Done: func(env.Span) {
			l.repay(postage(p.size))
			if delete(j.gathering, p.tile); err != nil {
				d.fail(j, err)
			} else if len(j.gathering) == 0 && d.jobs[j.ID] == j {
				d.send(j.pid, review{})
			}
		},
	})
}

func (d *driver) startFlush(done func()) {
	d.roster.closing = d.config.Terms != nil
	d.flushed, d.flushing = done, map[uint32]*link{}
	for _, l := range inOrder(d.roster.links) {
		d.flushing[l.peer.Id] = l
		l.note(&messages.Note{Kind: &messages.Note_Flush{Flush: &messages.Flush{Farewell: d.config.Terms != nil}}})
	}
	d.checkFlush()
}

func (d *driver) checkFlush() {
	for _, l := range inOrder(d.flushing) {
		if !l.closed {
			return
		}
	}
	if done := d.flushed; done != nil {
		d.flushed = nil
		d.config.Publish(d.roster.totalUsage())
		done()
	}
}

// remove stops a job's actor, and reports whether it had one.
func (d *driver) remove(j *Job) bool {
	if d.jobs[j.ID] != j {
		return false
	}
	delete(d.jobs, j.ID)
	d.stop(j.pid)
	d.config.Publish(d.roster.totalUsage())
	return true
}

// interrupt ends an unfinished job, without waiting for the workers.
func (d *driver) interrupt(j *Job) bool {
	if !d.remove(j) {
		return false
	}
	d.roster.broadcast(&messages.Note{Kind: &messages.Note_End{End: &messages.End{Job: j.ID, Interrupted: true}}})
	return true
}

func (d *driver) fail(j *Job, err error) {
	if d.interrupt(j) {
		j.Report(Outcome{Err: err})
	}
}

func (d *driver) failAll(err error) {
	for _, j := range inOrder(d.jobs) {
		d.fail(j, err)
	}
}

// strike counts a panic against a job, and reports whether the job may go on.
func (d *driver) strike(j *Job, cause error) bool {
	if j.panics++; j.panics < panicLimit {
		return true
	}
	d.fail(j, fmt.Errorf("giving up after %d attempts: %w", j.panics, cause))
	return false
}

func (d *driver) superviseJob(supervisor actor.Supervisor, child *actor.PID, cause error) {
	d.superviseChild(supervisor, child, cause)
	for _, j := range inOrder(d.jobs) {
		if j.pid.Equal(child) && d.strike(j, cause) {
			supervisor.RestartChildren(child)
		}
	}
}

// survive keeps the driver after its own panic, at the price of the jobs under way.
func (d *driver) survive(supervisor actor.Supervisor, self *actor.PID, cause error) {
	d.failAll(cause)
	supervisor.ResumeChildren(self)
}
