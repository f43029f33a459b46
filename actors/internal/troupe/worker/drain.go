package worker

import (
	"slices"

	"github.com/troupe-array/troupe/actors/internal/troupe"
)

// noticeTicks is how long a draining worker allows for news to reach its drivers.
const noticeTicks = 2

// A drain is a worker's way out. It joins no more drivers, and tells the others. They give it
// no new work, move their kept arrays off it, and dismiss it. It then stores what is worth storing.
type drain struct {
	// ticks counts from when its last session ended.
	ticks   int
	hurried bool
	done    func()
}

// Drain implements [env.Drainer]. Call it once, on the worker's machine.
func (p *Process) Drain(done func()) {
	if p.drain = (&drain{done: done}); !p.current.hasDrivers() {
		p.drain.ticks = noticeTicks
	}
}

// Hurry has a draining worker leave its jobs to others.
func (p *Process) Hurry() { p.drain.hurried = true }

func (w *worker) hasDrivers() bool {
	return slices.ContainsFunc(troupe.InOrder(w.sessions), func(s *session) bool { return !s.closed })
}

// tickDrain takes a tick's step of the drain, if there is one.
func (w *worker) tickDrain() {
	d := w.process.drain
	if d == nil || w.hasDrivers() && !d.hurried {
		return
	}
	for _, s := range troupe.InOrder(w.sessions) {
		s.close()
	}
	if d.ticks++; d.ticks > noticeTicks {
		w.snapshots.Flush(d.finish) // at every tick, since a panic would forget it
	}
}

func (d *drain) finish() {
	if done := d.done; done != nil {
		d.done = nil
		done()
	}
}
