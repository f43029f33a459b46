package scheduler

import (
	"errors"
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/queue"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
)

const (
	// copyLimit bounds the copies and writes under way.
	copyLimit = 4
	// briefLimit bounds the brief tasks under way, for each thread.
	briefLimit = 32
)

var errCancelled = errors.New("the attempt has stopped")

// A Machine is the part of an Env that a scheduler uses.
type Machine interface {
	Now() time.Duration
	NewBrake() env.Brake
}

// A Scheduler starts operations as threads and memory allow.
type Scheduler struct {
	machine Machine
	runner  troupe.Runner
	memory  *memory.Pool
	serial  int

	// These wait.
	brief, heavy     lane
	copies, requests queue.Queue[*Op]
	prefetches       queue.Queue[Prefetch]
	// next is the operation that memory is being found for. None may overtake it.
	next *Op

	// These have begun.
	pool                            threadPool
	briefTasks, copying, requesting int
	prefetched                      int64
}

func New(machine Machine, runner troupe.Runner, memory *memory.Pool, threads int) *Scheduler {
	return &Scheduler{machine: machine, runner: runner, memory: memory, brief: lane{brief: true}, pool: threadPool{threads: threads}}
}

// Submit queues an operation. It begins no sooner than the end of the step.
func (s *Scheduler) Submit(op *Op) {
	s.runner.EndStepSoon()
	s.serial++
	switch op.serial = s.serial; {
	case op.Remote:
		s.requests.Push(op)
	case !op.Work.Compute:
		s.copies.Push(op)
	case op.Work.Brief:
		s.brief.push(op)
	default:
		s.heavy.push(op)
	}
}

// Admit begins all that can begin. The worker calls it at the end of each step.
func (s *Scheduler) Admit() {
	s.pool.chargeUntil(s.machine.Now())
	s.pool.arrange()
	for {
		if s.next == nil {
			s.startPrefetches()
			if s.next = s.choose(); s.next == nil {
				return
			}
		}
		op := s.next
		ready := s.findRoom(op)
		if !ready && op.Err == nil {
			return
		}
		if s.next = nil; ready {
			s.begin(op)
		} else {
			s.finish(op)
		}
	}
}

func (s *Scheduler) choose() *Op {
	if s.copies.Len() > 0 && s.copying < copyLimit {
		return s.copies.Pop()
	}
	if s.requests.Len() > 0 && s.requesting < MostRequests {
		return s.requests.Pop()
	}
	if len(s.brief.groups) > 0 && s.briefTasks < s.pool.threads*briefLimit {
		return s.brief.take(s.brief.first())
	}
	if len(s.heavy.groups) > 0 {
		if g := s.heavy.first(); g.cancelled || !s.pool.full() || s.pool.yieldsTo(g) || s.mayQueue(g) {
			return s.heavy.take(g)
		}
	}
	return nil
}

// mayQueue allows a job that is alone one task more than there are threads, so that a thread
// never waits for an actor's turn. That is not worth an eviction.
func (s *Scheduler) mayQueue(g *Group) bool {
	need, _ := g.heavy[0].bytes()
	return len(s.pool.tasks) == s.pool.threads && s.pool.isAloneWith(g) && s.memory.Fits(need)
}

// findRoom reports whether the operation can begin, or sets its error if it never will.
func (s *Scheduler) findRoom(op *Op) bool {
	if op.Group != nil && op.Group.cancelled {
		op.Err = errCancelled
		return false
	}
	if slices.ContainsFunc(op.Inputs, (*memory.Buffer).Lost) {
		op.Err = memory.ErrDamaged
		return false
	}
	if !op.pinned {
		for _, b := range op.Inputs {
			s.memory.Pin(b)
		}
	}
	need, total := op.bytes()
	if op.pinned = true; op.Work.Bytes == 0 {
		op.Work.Bytes = total
	}
	switch fits, err := s.memory.Check(need, total); {
	case err != nil:
		op.Err = err
	case fits:
		return true
	// A task that would only wait in the pool's queue is not worth an eviction.
	case !op.Work.Compute || s.briefTasks == 0 && !s.pool.full() || s.pool.yieldsTo(op.Group):
		if spilled := s.memory.Evict(need); op.Group != nil {
			op.Group.job.usage.BytesSpilled += spilled
		}
		return s.memory.Fits(need)
	}
	return false
}

// begin allocates the outputs, and starts the operation once its inputs are in memory.
func (s *Scheduler) begin(op *Op) {
	op.begun = true
	s.enter(op)
	op.Outputs = make([]*memory.Buffer, len(op.Sizes))
	for i, size := range op.Sizes {
		op.Outputs[i] = s.memory.Allocate(size, op.Group.job.usage, op.Shared)
	}
	for _, b := range op.Inputs {
		if !b.Ready() {
			op.loads++
			s.memory.Load(b, func(err error) { s.loaded(op, err) })
		}
	}
	if op.loads == 0 {
		s.start(op)
	}
}

func (s *Scheduler) enter(op *Op) {
	if op.Remote {
		s.requesting++
		s.memory.Reserve(op.Reserved)
		return
	}
	if !op.Work.Compute {
		s.copying++
		return
	}
	op.Group.running++
	op.Group.started(op.Node, op.Task)
	if op.Work.Brief {
		s.briefTasks++
		return
	}
	op.Work.Overtaking = s.pool.full() && !s.pool.isAloneWith(op.Group)
	op.brake = s.machine.NewBrake()
	s.pool.add(op)
}

func (s *Scheduler) leave(op *Op) {
	if op.Remote {
		s.requesting--
		s.memory.Reserve(-op.Reserved)
		return
	}
	if !op.Work.Compute {
		s.copying--
		return
	}
	op.Group.running--
	if op.Work.Brief {
		s.briefTasks--
		op.Ran = op.Span.Elapsed()
		op.Group.charge(op.Ran)
	} else {
		s.pool.chargeUntil(s.machine.Now())
		s.pool.remove(op)
	}
}

func (s *Scheduler) loaded(op *Op, err error) {
	if err != nil {
		op.Err = err
	}
	if op.loads--; op.loads == 0 {
		s.start(op)
	}
}

func (s *Scheduler) start(op *Op) {
	switch {
	case op.Err != nil:
		s.finish(op)
	case op.Inline:
		op.Err = op.Run()
		s.finish(op)
	default:
		s.runner.Do(op.Work, op.Run, func(err error, span env.Span) {
			op.Err, op.Span = err, span
			s.finish(op)
		})
	}
}

func (s *Scheduler) finish(op *Op) {
	if op.begun {
		s.leave(op)
	}
	op.Done()
	for _, b := range op.Outputs {
		s.memory.Unpin(b)
	}
	if op.pinned {
		for _, b := range op.Inputs {
			s.memory.Unpin(b)
		}
	}
}

// GiveWay evicts what the rest of the process has crowded out, unless an operation is finding room and will do so.
func (s *Scheduler) GiveWay() {
	if s.next == nil {
		s.memory.GiveWay()
	}
}

// Tick asks for a step if a paused task's turn may have come.
func (s *Scheduler) Tick() {
	if len(s.pool.tasks) > 0 {
		s.runner.EndStepSoon()
	}
}

// Running counts the threads that have a task.
func (s *Scheduler) Running() int { return min(len(s.pool.tasks)+s.briefTasks, s.pool.threads) }

// Queued counts a driver's tasks that wait for a thread or for memory.
func (s *Scheduler) Queued(driver *Account) int { return s.brief.count(driver) + s.heavy.count(driver) }

// LongestRunning is the most time that any of a node's unfinished tasks has had a thread for.
func (s *Scheduler) LongestRunning(g *Group, node int) (longest time.Duration) {
	for _, op := range s.pool.tasks {
		if op.Group == g && op.Node == node {
			longest = max(longest, op.Ran)
		}
	}
	return longest
}
