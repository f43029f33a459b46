package sim

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/messages"
)

// The model of costs.
const (
	turnTime            = time.Microsecond
	workTime            = 2 * time.Microsecond
	operationsPerSecond = 1e10
	memoryPerSecond     = 1e10
	diskPerSecond       = 5e8
	// slowdown is what a slow worker or disk multiplies its times by.
	slowdown = 50
	// turnsAtOnce bounds the turns that no other event comes between.
	turnsAtOnce = 12
)

// A machine is one life of a driver or worker. It implements [env.Env].
type machine struct {
	world   *world
	number  int
	start   func(env.Env) env.Process
	process env.Process

	dead, draining bool
	pausedUntil    time.Duration
	// panics has the kinds of actor whose next turn is to fail.
	panics []string

	turns    []env.Turn
	idle     []func()
	stepping bool

	// threads has the work of each, or nil, and queued waits for one.
	threads []*env.Work
	queued  []*env.Work
	memory  memory
	scratch *store
}

func (m *machine) Schedule(t env.Turn) {
	m.turns = append(m.turns, t)
	m.stepSoon()
}

// Divide cuts as finely as it may and goes backwards, to expose a result that depends on either.
func (*machine) Divide(items, grain int, run func(lo, hi int)) {
	parts := max(items/grain, 1)
	for part := parts - 1; part >= 0; part-- {
		run(part*items/parts, (part+1)*items/parts)
	}
}

func (*machine) Expect([]byte) {}

func (m *machine) WhenIdle(f func()) {
	m.idle = append(m.idle, f)
	m.stepSoon()
}

func (m *machine) stepSoon() {
	if !m.stepping {
		m.stepping = true
		m.world.after(turnTime, m, m.step)
	}
}

// step takes a few turns, in any order.
func (m *machine) step() {
	for range 1 + m.world.random.IntN(turnsAtOnce) {
		if len(m.turns) > 0 {
			m.takeTurn()
		} else if len(m.idle) > 0 {
			f := m.idle[0]
			m.idle = m.idle[1:]
			f()
		}
	}
	if m.stepping = false; len(m.turns)+len(m.idle) > 0 {
		m.stepSoon()
	}
}

func (m *machine) takeTurn() {
	i, last := m.world.random.IntN(len(m.turns)), len(m.turns)-1
	turn := m.turns[i]
	m.turns[i], m.turns = m.turns[last], m.turns[:last]
	actor, message := turn.Describe()
	m.world.trace.instant(m.world.now, m.number, actor, message)
	switch actor {
	case "boundary":
		actor = "node" // It stands in for the nodes of its collectives, and takes their faults.
	case "run":
		actor = "job" // Both are the driver's children, and most programs have no run to strike.
	}
	if at := slices.Index(m.panics, actor); at >= 0 && turn.Fail("a simulated panic") {
		m.panics = slices.Delete(m.panics, at, at+1)
	} else if err := turn.Take(); err != nil {
		m.world.halt(err) // supervision would hide the bug
	}
}

func (m *machine) After(d time.Duration, f func()) { m.world.after(d, m, f) }

func (m *machine) Now() time.Duration { return m.world.now }

func (*machine) NewBrake() env.Brake { return noBrake{} }

// noBrake never holds, since simulated work runs in an instant.
type noBrake struct{}

func (noBrake) Set(bool)              {}
func (noBrake) Holding() bool         { return false }
func (noBrake) Yield(context.Context) {}

func (m *machine) Do(work *env.Work) {
	if !work.Compute {
		cost := workTime + seconds(float64(work.Bytes)/diskPerSecond)
		if m.world.fault(SlowWrite, m.number) != nil {
			cost *= slowdown * slowdown
		}
		m.run(work, diskTrack, min(cost, longestFault), func() {})
		return
	}
	if work.Overtaking || work.Brief && slices.ContainsFunc(m.threads, isLong) {
		m.runTask(work, len(m.threads), func() {})
		return
	}
	m.queued = append(m.queued, work)
	m.compute()
}

func isLong(work *env.Work) bool { return work != nil && !work.Brief }

// compute gives a free thread the next task.
func (m *machine) compute() {
	thread := slices.Index(m.threads, nil)
	if thread < 0 || len(m.queued) == 0 {
		return
	}
	work := m.queued[0]
	m.queued, m.threads[thread] = m.queued[1:], work
	m.runTask(work, thread, func() {
		m.threads[thread] = nil
		m.compute()
	})
}

func (m *machine) runTask(work *env.Work, thread int, then func()) {
	cost := workTime + seconds(work.Operations/operationsPerSecond+float64(work.Bytes)/memoryPerSecond)
	factor := m.world.pace * (0.75 + m.world.random.Float64()/2)
	if m.world.fault(Slow, m.number) != nil {
		factor *= slowdown
	}
	m.world.countStep()
	m.run(work, firstThreadTrack+thread, time.Duration(float64(cost)*factor), then)
}

// run does the work at the end of its time, when memory that was freed too soon has been poisoned.
func (m *machine) run(work *env.Work, track int, cost time.Duration, then func()) {
	w := m.world
	start := w.now
	if work.Compute {
		w.expectUntil(start + cost)
	}
	end := func() {
		span := env.Span{Start: start, End: w.now}
		w.trace.span(span, m.number, track, work.Label)
		work.Done(span)
		then()
	}
	w.after(cost, m, func() {
		if work.Awaits {
			w.runSuspendable(work.Run, end)
			return
		}
		work.Run()
		end()
	})
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func (m *machine) Send(address string, e *messages.Envelope) { m.world.transmit(m, address, e) }

func (m *machine) Random() uint64 { return m.world.random.Uint64() }

func (m *machine) Allocate(size int) []byte {
	buffer := m.memory.allocate(size)
	m.world.trace.memory(m.world.now, m.number, m.memory.used)
	if m.memory.used > m.world.budget {
		m.world.halt(fmt.Errorf("%w: %s holds %d bytes of %d", ErrBudget, machineName(m.number), m.memory.used, m.world.budget))
	}
	return buffer
}

func (m *machine) Free(buffer []byte) {
	if !m.memory.free(buffer) {
		m.world.halt(fmt.Errorf("%w: %s frees memory that it does not hold", ErrLeak, machineName(m.number)))
	}
	m.world.trace.memory(m.world.now, m.number, m.memory.used)
}

func (m *machine) Scratch() env.Store { return spillDisk{disk{m.scratch, m}} }

func (m *machine) Checkpoint() env.Store {
	if m.world.stored == nil {
		return nil
	}
	return disk{m.world.stored, m}
}
