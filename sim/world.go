package sim

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/troupe-array/troupe/actors/env"
)

const (
	// patience is how long a job may go without a task or a fault.
	patience = 2 * time.Minute
	// auditEvery paces the search for leaks, while the machines settle.
	auditEvery = 200 * time.Millisecond
)

// errKilled is what the job's calls return once a [Kill] has struck.
var errKilled = errors.New("the simulator has killed the job")

// A world is the machines of one runtime, from its start to its end or its
// [Kill]. It implements [env.World], and moves only while somebody waits.
type world struct {
	*trial
	// pumping is held while an event happens.
	pumping sync.Mutex
	// numbers is keyed by address, and machines by number.
	numbers     map[string]int
	machines    map[int]*machine
	lastArrival map[route]time.Duration
	active      []*fault
	// halted ends the run.
	halted error
	// hopeUntil is when the job is taken to hang.
	hopeUntil time.Duration
	callers   callers
	// suspended has the work that has begun and may wait, of which one may be running.
	suspended []*suspension
	running   *suspension
}

func newWorld(t *trial) *world {
	t.events = nil
	w := &world{
		trial: t, numbers: map[string]int{}, machines: map[int]*machine{}, lastArrival: map[route]time.Duration{},
	}
	w.expectUntil(w.now)
	return w
}

func (w *world) Traits() env.Traits {
	return env.Traits{Threads: w.threads, Memory: w.budget * int64(w.workers), Fallible: true, Replayable: true}
}

// Boot takes the first machines for the workers, and the next for the driver.
func (w *world) Boot(address string, start func(env.Env) env.Process) {
	number := len(w.numbers)
	if number == w.workers {
		number = driver
	}
	w.numbers[address] = number
	w.trace.name(number, w.threads)
	w.boot(number, start)
}

func (w *world) boot(number int, start func(env.Env) env.Process) {
	m := &machine{world: w, number: number, start: start, threads: make([]*env.Work, w.threads), scratch: newStore()}
	w.machines[number] = m
	m.process = start(m)
}

func (w *world) halt(err error) {
	if w.halted == nil {
		w.halted = err
	}
}

// expectUntil notes that the job has a reason not to end before then.
func (w *world) expectUntil(t time.Duration) { w.hopeUntil = max(w.hopeUntil, t+patience) }

// countStep counts a task, or a call to the driver, and arms the faults that follow it.
func (w *world) countStep() {
	w.steps++
	for len(w.pending) > 0 && w.pending[0].step <= w.steps {
		f := w.pending[0]
		w.pending = w.pending[1:]
		w.after(f.delay, nil, func() { w.strike(f) })
	}
	if w.stepLimit > 0 && w.steps > w.stepLimit {
		w.halt(fmt.Errorf("%w: it has taken %d steps, and keeps taking more", ErrHang, w.steps))
	}
}

func (w *world) strike(f *fault) {
	if w.healed {
		return
	}
	w.struck = append(w.struck, f)
	w.trace.span(env.Span{Start: w.now, End: w.now + f.lasts}, driver, faultTrack, f.String())
	w.expectUntil(w.now + f.lasts)
	switch m := w.machines[f.worker]; f.kind {
	case Kill:
		w.halt(errKilled)
	case ChangedRead:
		w.changed = true
	case Panic:
		m.panics = append(m.panics, f.actor)
	case Pause:
		m.pausedUntil = max(m.pausedUntil, w.now+f.lasts)
	case Crash, Restart:
		if f.kind == Restart && !m.dead {
			w.after(f.lasts, nil, func() { w.boot(m.number, m.start) })
		}
		m.dead = true
	case Drain:
		w.drain(m, f.lasts)
	case Evict:
		w.stored.evict(func() bool { return w.random.Float64() < f.rate })
	default:
		w.active = append(w.active, f)
		w.after(f.lasts, nil, func() { w.active = slices.DeleteFunc(w.active, func(g *fault) bool { return g == f }) })
	}
}

func (w *world) drain(m *machine, absence time.Duration) {
	if drainer, ok := m.process.(env.Drainer); ok && !m.draining {
		m.draining = true
		w.after(0, m, func() {
			drainer.Drain(func() {
				m.dead = true
				w.after(absence, nil, func() { w.boot(m.number, m.start) })
			})
		})
	}
}

// fault returns a machine's active fault of a kind, or nil.
func (w *world) fault(kind Kind, number int) *fault {
	for _, f := range w.active {
		if f.kind == kind && f.worker == number {
			return f
		}
	}
	return nil
}

// living returns the machines in a fixed order.
func (w *world) living() (machines []*machine) {
	for number := driver; number < w.workers; number++ {
		if m := w.machines[number]; m != nil && !m.dead {
			machines = append(machines, m)
		}
	}
	return machines
}

// Close ends the faults, lets the machines settle, and looks for leaks.
func (w *world) Close() error {
	w.pumping.Lock()
	defer w.pumping.Unlock()
	defer w.abandonSuspended()
	w.attend()
	if w.elapsed = w.now; w.halted != nil {
		return nil
	}
	w.healed, w.active = true, nil
	leak := errors.New("the machines have yet to settle")
	for end := w.now + patience; leak != nil && w.now < end && w.halted == nil; {
		for next := w.now + auditEvery; w.now < next && w.tick(); {
		}
		leak = w.audit()
	}
	if leak != nil {
		w.halt(fmt.Errorf("%w: %w", ErrLeak, leak))
	}
	return nil
}

func (w *world) audit() error {
	for _, m := range w.living() {
		err := m.process.Audit()
		if err == nil && m.memory.used > 0 {
			err = fmt.Errorf("%d bytes are not freed", m.memory.used)
		}
		if err != nil {
			return fmt.Errorf("on %s, %w", machineName(m.number), err)
		}
	}
	return nil
}
