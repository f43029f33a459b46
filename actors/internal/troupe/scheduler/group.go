package scheduler

import (
	"cmp"
	"container/heap"
	"slices"
	"time"

	"github.com/troupe-array/troupe/messages"
)

// At each tick, one part in decayShare of the time used is forgotten.
const decayShare = 16

// An Account is the time that a driver, or one of its jobs, has lately had threads for.
type Account struct {
	// driver is nil in a driver's own account.
	driver *Account
	usage  *messages.Usage
	recent time.Duration
}

// NewAccount opens a driver's. Its operations' time, memory and spills also count in usage.
func NewAccount(usage *messages.Usage) *Account { return &Account{usage: usage} }

// NewJob opens an account for one of the driver's jobs.
func (a *Account) NewJob() *Account { return &Account{driver: a, usage: a.usage} }

// Tick forgets a little of the past.
func (a *Account) Tick() { a.recent -= a.recent / decayShare }

// A Group is the operations of one attempt at a job, which are cancelled together.
type Group struct {
	job     *Account
	started func(node, task int)
	// These tasks wait for a thread and for memory.
	brief, heavy taskHeap
	// running counts those that have begun.
	running   int
	cancelled bool
}

// NewGroup takes a job's account. It calls started as each task is given its memory.
func NewGroup(job *Account, started func(node, task int)) *Group {
	return &Group{job: job, started: started}
}

// Cancel has the operations that have not begun end with an error, as their turns come.
func (g *Group) Cancel() { g.cancelled = true }

// Idle reports whether no task waits or runs.
func (g *Group) Idle() bool { return g.running+len(g.brief)+len(g.heavy) == 0 }

func (g *Group) charge(d time.Duration) {
	g.job.recent += d
	g.job.driver.recent += d
	g.job.usage.BusyNanoseconds += int64(d)
}

// timeUsed is what two jobs are compared by: their own time, or their drivers' if those differ.
func timeUsed(a, b *Group) (byA, byB time.Duration) {
	if a.job.driver != b.job.driver {
		return a.job.driver.recent, b.job.driver.recent
	}
	return a.job.recent, b.job.recent
}

func compareTimeUsed(a, b *Group) int { return cmp.Compare(timeUsed(a, b)) }

// A lane is the groups that have tasks of one kind waiting.
type lane struct {
	groups []*Group
	brief  bool
}

func (l *lane) tasksOf(g *Group) *taskHeap {
	if l.brief {
		return &g.brief
	}
	return &g.heavy
}

func (l *lane) push(op *Op) {
	ready := l.tasksOf(op.Group)
	if len(*ready) == 0 {
		l.groups = append(l.groups, op.Group)
	}
	heap.Push(ready, op)
}

// first is the group whose turn it is.
func (l *lane) first() *Group { return slices.MinFunc(l.groups, compareTimeUsed) }

func (l *lane) take(g *Group) *Op {
	ready := l.tasksOf(g)
	op, _ := heap.Pop(ready).(*Op)
	if len(*ready) == 0 {
		l.groups = slices.DeleteFunc(l.groups, func(other *Group) bool { return other == g })
	}
	return op
}

func (l *lane) count(driver *Account) (tasks int) {
	for _, g := range l.groups {
		if g.job.driver == driver {
			tasks += len(*l.tasksOf(g))
		}
	}
	return tasks
}
