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

// A lane is the tasks of one kind. Their shares take turns, so that a small job passes a large one.
type lane struct {
	shares  queue.Queue[*share]
	running int
}

// admission starts operations as threads and memory allow.
type admission struct {
	worker       *worker
	serial       int
	brief, heavy lane
	transfers    queue.Queue[*operation]
	transferring int
	// next is the operation that memory is being found for. None may overtake it.
	next *operation
}

func (a *admission) submit(op *operation) {
	a.worker.endStepSoon()
	if !op.work.Compute {
		a.transfers.Push(op)
		return
	}
	l := &a.heavy
	if op.work.Brief {
		l = &a.brief
	}
	ready := a.agendaOf(op.share, l)
	if len(*ready) == 0 {
		l.shares.Push(op.share)
	}
	a.serial++
	op.serial = a.serial
	heap.Push(ready, op)
}

func (a *admission) agendaOf(s *share, l *lane) *agenda {
	if l == &a.brief {
		return &s.brief
	}
	return &s.heavy
}

func (a *admission) admit() {
	for {
		if a.next == nil {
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

// choose keeps one task more than there are threads in the pool, so that a
// thread never waits for an actor's turn.
func (a *admission) choose() *operation {
	switch threads := a.worker.config.Threads; {
	case a.transfers.Len() > 0 && a.transferring < transferLimit:
		return a.transfers.Pop()
	case a.brief.shares.Len() > 0 && a.brief.running < threads*briefLimit:
		return a.take(&a.brief)
	case a.heavy.shares.Len() > 0 && a.heavy.running <= threads:
		return a.take(&a.heavy)
	}
	return nil
}

func (a *admission) take(l *lane) *operation {
	s := l.shares.Pop()
	ready := a.agendaOf(s, l)
	op, _ := heap.Pop(ready).(*operation)
	if len(*ready) > 0 {
		l.shares.Push(s)
	}
	return op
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
	var need, total int64
	for _, size := range op.sizes {
		need, total = need+size, total+size
	}
	for _, c := range op.inputs {
		if !op.pinned {
			l.pin(c)
		}
		if total += c.size; !c.resident() {
			need += c.size
		}
	}
	if op.pinned = true; op.work.Bytes == 0 {
		op.work.Bytes = total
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
	case !op.work.Compute || a.brief.running == 0 && a.heavy.running < a.worker.config.Threads:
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
	a.count(op, 1)
	op.outputs = make([]*cell, len(op.sizes))
	for i, size := range op.sizes {
		op.outputs[i] = l.allocate(size)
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

func (a *admission) count(op *operation, change int) {
	switch {
	case op.work.Brief:
		a.brief.running += change
	case op.work.Compute:
		a.heavy.running += change
		op.share.heavyRunning += change
	default:
		a.transferring += change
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
		a.count(op, -1)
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
