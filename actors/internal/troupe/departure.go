package troupe

import "slices"

// noticeTicks is how long a draining worker allows for news to reach its drivers.
const noticeTicks = 2

// A departure is a worker's way out. It joins no more drivers, sees its jobs through,
// ends its sessions, tells the drivers so, and stores what is worth storing.
type departure struct {
	// jobs has those that were under way at first, and still are.
	jobs []*holdings
	// ticks counts from when the last of them ended.
	ticks int
	done  func()
}

// Drain calls done once the worker can stop at little cost to its drivers.
// Call it once, on the worker's machine.
func (p *Worker) Drain(done func()) {
	p.departure = &departure{done: done}
	p.current.eachShare(func(s *share) { p.departure.jobs = append(p.departure.jobs, s.holdings) })
	if p.Status().Drivers == 0 {
		p.departure.ticks = 2*noticeTicks - 1
	}
}

// Hurry has a draining worker leave its jobs to others.
func (p *Worker) Hurry() { p.departure.jobs = nil }

// depart takes a tick's step of the departure, if there is one.
func (w *worker) depart() {
	d := w.process.departure
	if d == nil {
		return
	}
	ended := func(h *holdings) bool { return h.session.worker != w || h.session.jobs[h.id] != h }
	if d.jobs = slices.DeleteFunc(d.jobs, ended); len(d.jobs) > 0 {
		return
	}
	switch d.ticks++; {
	case d.ticks == noticeTicks:
		for _, s := range inOrder(w.sessions) {
			s.close()
		}
	case d.ticks >= 2*noticeTicks:
		w.archivist.flush(d.finish) // at every tick, since a panic would forget it
	}
}

func (d *departure) finish() {
	if done := d.done; done != nil {
		d.done = nil
		done()
	}
}
