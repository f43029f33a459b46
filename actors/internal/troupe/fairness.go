package troupe

import (
	"cmp"
	"slices"
	"time"
)

// Threads go to the driver that has lately had them least, and among its jobs likewise. A task need
// not wait for another job's to end: it overtakes, and the other is paused between two of its blocks.

const (
	// At each tick, one part in forgottenShare of the time used is forgotten.
	forgottenShare = 16
	// leastLead is how much more time a job must have had for its tasks to be overtaken.
	leastLead = 2 * time.Millisecond
	// Paused tasks keep their memory. So beyond twice the threads only a job that has had
	// crowdedRatio times less overtakes, and beyond mostTasksPerThread none does.
	crowdedRatio       = 4
	mostTasksPerThread = 4
)

// timeUsed is what two jobs are compared by: their own time, or their drivers' if those differ.
func timeUsed(a, b *share) (byA, byB time.Duration) {
	if a.session != b.session {
		return a.session.recent, b.session.recent
	}
	return a.recent, b.recent
}

func compareTimeUsed(a, b *share) int { return cmp.Compare(timeUsed(a, b)) }

func (s *share) charge(d time.Duration) {
	s.recent += d
	s.session.recent += d
	s.session.usage.BusyNanoseconds += int64(d)
}

func (s *session) forgetTimeUsed() {
	s.recent -= s.recent / forgottenShare
	for _, h := range inOrder(s.jobs) {
		h.recent -= h.recent / forgottenShare
	}
}

// A pool is the tasks that have begun and are not brief. The first have the threads.
// The others are paused, unless they are in one long block, or are queued.
type pool struct {
	threads int
	tasks   []*operation
	// charged is when their jobs were last charged.
	charged time.Duration
}

func (p *pool) chargeUntil(now time.Duration) {
	for i, op := range p.tasks {
		if i < p.threads || op.braked && !op.queued && !op.brake.Holding() {
			op.share.charge(now - p.charged)
			op.ran += now - p.charged
		}
	}
	p.charged = now
}

func (p *pool) full() bool { return len(p.tasks) >= p.threads }

// isAloneWith reports whether every task is the share's, and has its place in the Env's own pool.
func (p *pool) isAloneWith(s *share) bool {
	return !slices.ContainsFunc(p.tasks, func(op *operation) bool { return op.share != s || op.work.Overtaking })
}

// yieldsTo reports whether a full pool has a task that should leave its thread to the share.
func (p *pool) yieldsTo(s *share) bool {
	if !p.full() || len(p.tasks) > mostTasksPerThread*p.threads {
		return false
	}
	own, other := timeUsed(s, p.tasks[p.threads-1].share)
	if len(p.tasks) > 2*p.threads {
		own *= crowdedRatio
	}
	return own+leastLead < other
}

func (p *pool) add(op *operation) {
	op.queued = p.full() && !op.work.Overtaking
	p.tasks = append(p.tasks, op)
	p.arrange()
}

func (p *pool) remove(op *operation) {
	p.tasks = slices.DeleteFunc(p.tasks, func(other *operation) bool { return other == op })
	for _, other := range p.tasks {
		other.queued = other.queued && op.work.Overtaking
	}
	p.arrange()
}

// arrange gives the threads to the tasks whose jobs have had them least.
func (p *pool) arrange() {
	crowded := len(p.tasks) > p.threads && !p.isAloneWith(p.tasks[0].share)
	if crowded {
		slices.SortStableFunc(p.tasks, func(a, b *operation) int { return compareTimeUsed(a.share, b.share) })
	}
	for i, op := range p.tasks {
		if braked := crowded && i >= p.threads; braked != op.braked {
			op.braked = braked
			op.brake.Set(braked)
		}
	}
}
