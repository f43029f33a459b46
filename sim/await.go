package sim

import (
	"iter"
	"slices"
)

// A suspension is work that may stop in the middle, to wait for its machine.
type suspension struct {
	yield func(struct{}) bool
	stop  func()
	// resume runs the work until it waits again or ends.
	resume func()
}

// runSuspendable calls then once run has returned.
func (w *world) runSuspendable(run, then func()) {
	s := &suspension{}
	var next func() (struct{}, bool)
	next, s.stop = iter.Pull(func(yield func(struct{}) bool) {
		s.yield = yield
		run()
	})
	s.resume = func() {
		w.running = s
		_, waits := next()
		if w.running = nil; !waits {
			w.suspended = slices.DeleteFunc(w.suspended, func(other *suspension) bool { return other == s })
			then()
		}
	}
	w.suspended = append(w.suspended, s)
	s.resume()
}

func (m *machine) Await(start func(done func())) {
	if w, s := m.world, m.world.running; s != nil {
		w.after(0, m, func() { start(func() { w.after(0, m, s.resume) }) })
		s.yield(struct{}{})
	}
}

// abandonSuspended ends the goroutines of work whose machines have died.
func (w *world) abandonSuspended() {
	for _, s := range w.suspended {
		s.stop()
	}
	w.suspended = nil
}
