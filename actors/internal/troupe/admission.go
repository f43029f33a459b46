package troupe

import (
	"container/heap"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/queue"
	"github.com/troupe-array/troupe/plans"
)

const (
	// transferLimit bounds the copies and writes under way.
	transferLimit = 4
	// briefLimit bounds the brief tasks in the pool, for each thread.
	briefLimit = 32
)

// A lane is the shares that have tasks of one kind waiting.
type lane struct {
	shares []*share
	brief  bool
}

func (l *lane) agendaOf(s *share) *agenda {
	if l.brief {
		return &s.brief
	}
	return &s.heavy
}

func (l *lane) push(op *operation) {
	ready := l.agendaOf(op.share)
	if len(*ready) == 0 {
		l.shares = append(l.shares, op.share)
	}
	heap.Push(ready, op)
}

// first is the share whose turn it is.
func (l *lane) first() *share { return slices.MinFunc(l.shares, compareTimeUsed) }

func (l *lane) take(s *share) *operation {
	ready := l.agendaOf(s)
	op, _ := heap.Pop(ready).(*operation)
	if len(*ready) == 0 {
		l.shares = slices.DeleteFunc(l.shares, func(other *share) bool { return other == s })
	}
	return op
}

// admission starts operations as threads and memory allow.
type admission struct {
	worker              *worker
	serial              int
	brief, heavy        lane
	transfers, requests queue.Queue[*operation]
	lobby               lobby
	// These have begun.
	pool                               pool
	briefing, transferring, requesting int
	// next is the operation that memory is being found for. None may overtake it.
	next *operation
}

func newAdmission(w *worker) admission {
	return admission{worker: w, brief: lane{brief: true}, pool: pool{threads: w.config.Threads}}
}

func (a *admission) submit(op *operation) {
	a.worker.endStepSoon()
	a.serial++
	switch op.serial = a.serial; {
	case op.remote:
		a.requests.Push(op)
	case !op.work.Compute:
		a.transfers.Push(op)
	case op.work.Brief:
		a.brief.push(op)
	default:
		a.heavy.push(op)
	}
}

func (a *admission) admit() {
	a.pool.chargeUntil(a.worker.env.Now())
	a.pool.arrange()
	for {
		if a.next == nil {
			a.lobby.admit(a.worker)
			if a.next = a.choose(); a.next == nil {
				return
			}
		}
		op := a.next
		ready := a.findRoom(op)
		if !ready && op.err == nil {
			return
		}
		if a.next = nil; ready {
			a.begin(op)
		} else {
			a.finish(op)
		}
	}
}

func (a *admission) choose() *operation {
	if a.transfers.Len() > 0 && a.transferring < transferLimit {
		return a.transfers.Pop()
	}
	if a.requests.Len() > 0 && a.requesting < mostRequests {
		return a.requests.Pop()
	}
	if len(a.brief.shares) > 0 && a.briefing < a.pool.threads*briefLimit {
		return a.brief.take(a.brief.first())
	}
	if len(a.heavy.shares) > 0 {
		if s := a.heavy.first(); s.stopped || !a.pool.full() || a.pool.yieldsTo(s) || a.mayQueue(s) {
			return a.heavy.take(s)
		}
	}
	return nil
}

// mayQueue allows a job that is alone one task more than there are threads, so that a thread
// never waits for an actor's turn. That is not worth an eviction.
func (a *admission) mayQueue(s *share) bool {
	need, _ := s.heavy[0].bytes()
	return len(a.pool.tasks) == a.pool.threads && a.pool.isAloneWith(s) && a.worker.ledger.fits(need)
}

// findRoom reports whether the operation can begin, or sets its error if it never will.
func (a *admission) findRoom(op *operation) bool {
	l := a.worker.ledger
	if op.cancelled() {
		op.err = errStopped
		return false
	}
	if slices.ContainsFunc(op.inputs, func(c *cell) bool { return c.lost }) {
		op.err = errDamaged
		return false
	}
	if !op.pinned {
		for _, c := range op.inputs {
			l.pin(c)
		}
	}
	need, total := op.bytes()
	if op.pinned = true; op.work.Bytes == 0 {
		op.work.Bytes = total
	}
	if l.used+need > l.budget/2 {
		l.survey(total)
	}
	switch {
	case total > l.budget:
		op.err = fmt.Errorf("%w: a task needs %d bytes at once, and the budget is %d; use smaller tiles or raise --memory",
			plans.ErrMemoryLimit, total, l.budget)
	case l.fits(need):
		l.spillErr = nil
		return true
	case l.spillErr != nil:
		op.err, l.spillErr = l.spillErr, nil
	// A task that would only wait in the pool's queue is not worth an eviction.
	case !op.work.Compute || a.briefing == 0 && !a.pool.full() || a.pool.yieldsTo(op.share):
		if spilled := l.makeRoom(need); op.share != nil {
			op.share.session.usage.BytesSpilled += spilled
		}
		return l.fits(need)
	}
	return false
}

// begin allocates the outputs, and starts the operation once its inputs are in memory.
func (a *admission) begin(op *operation) {
	l := a.worker.ledger
	op.begun = true
	a.enter(op)
	op.outputs = make([]*cell, len(op.sizes))
	for i, size := range op.sizes {
		op.outputs[i] = l.allocate(size, op.share.session, op.shared)
	}
	for _, c := range op.inputs {
		if !c.resident() {
			l.load(c, func(err error) { a.loaded(c, err) })
		} else if c.loading == nil {
			continue
		}
		c.loading = append(c.loading, op)
		op.loads++
	}
	if op.loads == 0 {
		a.start(op)
	}
}

func (a *admission) enter(op *operation) {
	if op.remote {
		a.requesting++
		a.worker.ledger.reserve(op.reserved)
		return
	}
	if !op.work.Compute {
		a.transferring++
		return
	}
	op.share.running++
	op.share.shelves[op.node].begun.add(op.task)
	if op.work.Brief {
		a.briefing++
		return
	}
	op.work.Overtaking = a.pool.full() && !a.pool.isAloneWith(op.share)
	op.brake = a.worker.env.NewBrake()
	a.pool.add(op)
}

func (a *admission) leave(op *operation) {
	if op.remote {
		a.requesting--
		a.worker.ledger.reserve(-op.reserved)
		return
	}
	if !op.work.Compute {
		a.transferring--
		return
	}
	op.share.running--
	if op.work.Brief {
		a.briefing--
		op.ran = op.span.Elapsed()
		op.share.charge(op.ran)
	} else {
		a.pool.chargeUntil(a.worker.env.Now())
		a.pool.remove(op)
	}
}

func (a *admission) loaded(c *cell, err error) {
	waiting := c.loading
	c.loading = nil
	for _, op := range waiting {
		if err != nil {
			op.err = err
		}
		if op.loads--; op.loads == 0 {
			a.start(op)
		}
	}
}

func (a *admission) start(op *operation) {
	switch {
	case op.err != nil:
		a.finish(op)
	case op.inline:
		op.err = op.run()
		a.finish(op)
	default:
		a.worker.do(op.work, op.run, func(err error, span env.Span) {
			op.err, op.span = err, span
			a.finish(op)
		})
	}
}

func (a *admission) finish(op *operation) {
	if op.begun {
		a.leave(op)
	}
	op.done()
	for _, c := range op.outputs {
		a.worker.ledger.unpin(c)
	}
	if op.pinned {
		for _, c := range op.inputs {
			a.worker.ledger.unpin(c)
		}
	}
}
