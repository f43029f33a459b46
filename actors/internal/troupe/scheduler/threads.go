package scheduler

import (
	"slices"
	"time"
)

const (
	// leastLead is how much more time a job must have had for its tasks to be overtaken.
	leastLead = 2 * time.Millisecond
	// Paused tasks keep their memory. So beyond twice the threads only a job that has had
	// crowdedRatio times less overtakes, and beyond mostTasksPerThread none does.
	crowdedRatio       = 4
	mostTasksPerThread = 4
)

// A threadPool is the tasks that have begun and are not brief. The first have the threads.
// The others are paused, unless they are in one long block, or are queued.
type threadPool struct {
	threads int
	tasks   []*Op
	// charged is when their jobs were last charged.
	charged time.Duration
}

func (p *threadPool) chargeUntil(now time.Duration) {
	for i, op := range p.tasks {
		if i < p.threads || op.braked && !op.queued && !op.brake.Holding() {
			op.Group.charge(now - p.charged)
			op.Ran += now - p.charged
		}
	}
	p.charged = now
}

func (p *threadPool) full() bool { return len(p.tasks) >= p.threads }

// isAloneWith reports whether every task is the group's, and has its place in the Env's own pool.
func (p *threadPool) isAloneWith(g *Group) bool {
	return !slices.ContainsFunc(p.tasks, func(op *Op) bool { return op.Group != g || op.Work.Overtaking })
}

// yieldsTo reports whether a full pool has a task that should leave its thread to the group.
func (p *threadPool) yieldsTo(g *Group) bool {
	if !p.full() || len(p.tasks) > mostTasksPerThread*p.threads {
		return false
	}
	own, other := timeUsed(g, p.tasks[p.threads-1].Group)
	if len(p.tasks) > 2*p.threads {
		own *= crowdedRatio
	}
	return own+leastLead < other
}

func (p *threadPool) add(op *Op) {
	op.queued = p.full() && !op.Work.Overtaking
	p.tasks = append(p.tasks, op)
	p.arrange()
}

func (p *threadPool) remove(op *Op) {
	p.tasks = slices.DeleteFunc(p.tasks, func(other *Op) bool { return other == op })
	for _, other := range p.tasks {
		other.queued = other.queued && op.Work.Overtaking
	}
	p.arrange()
}

// arrange gives the threads to the tasks whose jobs have had them least.
func (p *threadPool) arrange() {
	crowded := len(p.tasks) > p.threads && !p.isAloneWith(p.tasks[0].Group)
	if crowded {
		slices.SortStableFunc(p.tasks, func(a, b *Op) int { return compareTimeUsed(a.Group, b.Group) })
	}
	for i, op := range p.tasks {
		if braked := crowded && i >= p.threads; braked != op.braked {
			op.braked = braked
			op.brake.Set(braked)
		}
	}
}
