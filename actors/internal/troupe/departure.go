package troupe

import "slices"

const (
	// noticeTicks is how long a draining worker allows for news to reach its drivers.
	noticeTicks = 2
	// dismissAfter is for how many ticks a driver must have no need of a draining member. A job's
	// kept arrays are recorded a moment after its end.
	dismissAfter = 2
)

// A departure is a worker's way out. It joins no more drivers, and tells the others. They give it
// no new work, move their kept arrays off it, and dismiss it. It then stores what is worth storing.
type departure struct {
	// ticks counts from when its last session ended.
	ticks   int
	hurried bool
	done    func()
}

// Drain implements [env.Drainer]. Call it once, on the worker's machine.
func (p *Worker) Drain(done func()) {
	if p.departure = (&departure{done: done}); !p.current.hasDrivers() {
		p.departure.ticks = noticeTicks
	}
}

// Hurry has a draining worker leave its jobs to others.
func (p *Worker) Hurry() { p.departure.hurried = true }

func (w *worker) hasDrivers() bool {
	return slices.ContainsFunc(inOrder(w.sessions), func(s *session) bool { return !s.closed })
}

// depart takes a tick's step of the departure, if there is one.
func (w *worker) depart() {
	d := w.process.departure
	if d == nil || w.hasDrivers() && !d.hurried {
		return
	}
	for _, s := range inOrder(w.sessions) {
		s.close()
	}
	if d.ticks++; d.ticks > noticeTicks {
		w.archivist.flush(d.finish) // at every tick, since a panic would forget it
	}
}

func (d *departure) finish() {
	if done := d.done; done != nil {
		d.done = nil
		done()
	}
}

// seeOff takes a tick's step towards dismissing the members that drain.
func (d *driver) seeOff() {
	members := d.roster.seatsOfMembers()
	hasHeir := slices.ContainsFunc(members, func(s *seat) bool { return !s.pong.GetDraining() && s.pong.GetTrouble() == "" })
	for _, s := range members {
		if !s.pong.GetDraining() {
			continue
		}
		needs := func(j *Job) bool { return j.needs(s.id()) }
		if s.needless++; hasHeir && d.config.HandOn(s.id()) || slices.ContainsFunc(inOrder(d.jobs), needs) {
			s.needless = 0
		}
	}
}

// needs reports whether the member has a share of the job, or of an array that it reads.
func (j *Job) needs(member uint32) bool {
	for _, kept := range j.Kept {
		if slices.Contains(kept.Slots, member) {
			return true
		}
	}
	return slices.Contains(j.Slots, member)
}
