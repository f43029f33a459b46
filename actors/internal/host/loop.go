package host

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/queue"
)

const (
	// spinFor is how long a thread watches for work before it sleeps. Waking it
	// can take as long, which dependent tasks would pay one after another.
	spinFor       = 250 * time.Microsecond
	pollsPerYield = 4096
	// A thread takes brief work in batches of about this size.
	batchBytes      = 128 << 10
	batchOperations = 100_000
)

// A loop takes the actors' turns and runs their work, on the same few threads.
// The thread that ends a task takes the turns that follow from it and then runs
// the next task, so a chain of tasks never waits for a thread to wake. There is
// one thread more than may compute, so turns never wait for a long task.
type loop struct {
	epoch   time.Time
	threads int
	runners sync.WaitGroup

	// These belong to the thread that is pumping.
	turns   queue.Queue[env.Turn]
	idle    queue.Queue[func()]
	started []*env.Work
	timers  map[*time.Timer]bool

	mu           sync.Mutex
	wake         sync.Cond
	inbox, spare []event
	brief, heavy queue.Queue[*env.Work]
	// again is set when the last round of turns left some for the next.
	pumping, again bool
	// onBrief and computing count the threads at brief work and at other computing, and blocked counts the remaining work.
	onBrief, computing, blocked int
	stopping                    bool
	// invited is set when a guest has woken a thread to help it.
	invited bool

	// These change under the lock, and are read without it. working is onBrief plus computing.
	working, spinning atomic.Int64
	signals           atomic.Uint64
	// offers has one for each thread, and one for a guest.
	offers []offer
	// expected is the memory that some task will soon divide.
	expected atomic.Pointer[[]byte]
	// hosting is set while a guest, which is none of the loop's threads, divides its own work.
	hosting atomic.Bool
}

// An event is a call, or the end of some work.
type event struct {
	call func()
	work *env.Work
	span env.Span
}

func startLoop(threads int) *loop {
	l := &loop{epoch: time.Now(), threads: threads, timers: map[*time.Timer]bool{}}
	l.wake.L, l.offers = &l.mu, make([]offer, threads+2)
	for range threads + 1 {
		l.runners.Go(l.run)
	}
	return l
}

// post has f called between turns. Any goroutine may post.
func (l *loop) post(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inbox = append(l.inbox, event{call: f})
	l.recruit()
}

func (l *loop) after(d time.Duration, f func()) {
	if l.timers == nil {
		return
	}
	var timer *time.Timer
	fire := func() {
		delete(l.timers, timer)
		f()
	}
	timer = time.AfterFunc(d, func() { l.post(fire) })
	l.timers[timer] = true
}

// stop returns once no turn and no work is left.
func (l *loop) stop() {
	l.post(func() {
		for timer := range l.timers {
			timer.Stop()
		}
		l.timers = nil
		l.mu.Lock()
		l.stopping = true
		l.mu.Unlock()
	})
	l.runners.Wait()
}

func (l *loop) canPump() bool { return !l.pumping && (l.again || len(l.inbox) > 0) }

func (l *loop) canBrief() bool {
	return l.brief.Len() > 0 && (l.onBrief == 0 || l.onBrief+l.computing < l.threads)
}

func (l *loop) canCompute() bool { return l.heavy.Len() > 0 && l.computing < l.threads }

func (l *loop) busy() bool { return l.pumping || l.onBrief+l.computing > 0 }

// recruit wakes a thread, if there is anything for it to do.
func (l *loop) recruit() {
	switch {
	case !l.canPump() && !l.canBrief() && !l.canCompute():
	case l.spinning.Load() > 0:
		l.signals.Add(1)
	default:
		l.wake.Signal()
	}
}

// run is a thread's life. It holds the lock, except inside the methods that it calls.
func (l *loop) run() {
	l.mu.Lock()
	defer l.mu.Unlock()
	var done []event
	for spun := false; ; {
		switch {
		case l.canPump():
			l.pump()
		case l.canBrief():
			done = l.compute(&l.onBrief, l.takeBatch(done[:0]))
		case l.canCompute():
			done = l.compute(&l.computing, append(done[:0], event{work: l.heavy.Pop()}))
		case l.stopping && !l.busy() && l.blocked == 0:
			l.wake.Broadcast()
			return
		case l.invited && int(l.spinning.Load())+l.onBrief+l.computing+1 < l.threads:
			l.invited = int(l.spinning.Load())+2 < l.threads
			spun = !l.spin()
			continue
		case !spun && l.busy() && int(l.spinning.Load())+l.onBrief+l.computing < l.threads && l.threads > 1:
			spun = !l.spin()
			continue
		default:
			l.invited = false
			l.wake.Wait()
		}
		spun = false
	}
}

// spin helps the running tasks, and reports whether a signal came before it tired of waiting.
func (l *loop) spin() bool {
	seen := l.signals.Load()
	helper, ahead := int(l.spinning.Add(1)), scout{}
	l.mu.Unlock()
	for began := time.Now(); l.signals.Load() == seen && time.Since(began) < spinFor; {
		runtime.Gosched()
		for i := 0; i < pollsPerYield && l.signals.Load() == seen; i++ {
			if l.help(helper) {
				began, i = time.Now(), 0
			} else {
				ahead.advance(l, helper)
			}
		}
	}
	l.mu.Lock()
	l.spinning.Add(-1)
	return l.signals.Load() != seen
}

// pump takes one round of turns, and then hands out the work that they started.
func (l *loop) pump() {
	events := l.inbox
	l.inbox, l.spare, l.pumping = l.spare, nil, true
	l.recruit()
	l.mu.Unlock()

	for _, e := range events {
		if e.call != nil {
			e.call()
		} else {
			e.work.Done(e.span)
		}
	}
	clear(events)
	l.takeTurns()
	for range l.idle.Len() {
		l.idle.Pop()()
	}
	l.takeTurns()

	l.mu.Lock()
	l.spare, l.pumping, l.again = events[:0], false, l.idle.Len() > 0
	for _, work := range l.started {
		l.dispatch(work)
	}
	clear(l.started)
	l.started = l.started[:0]
}

func (l *loop) takeTurns() {
	for l.turns.Len() > 0 {
		_ = l.turns.Pop().Take() // a panic is logged and supervised
	}
}

func (l *loop) dispatch(work *env.Work) {
	switch {
	case work.Brief:
		l.brief.Push(work)
	case work.Compute && !work.Overtaking:
		l.heavy.Push(work)
	default:
		l.blocked++
		l.runners.Go(func() { l.block(work) })
	}
}

// block runs work that waits for a disk, or overtakes the pool, on a goroutine of its own.
func (l *loop) block(work *env.Work) {
	done := []event{{work: work}}
	l.perform(done)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.blocked--
	l.inbox = append(l.inbox, done...)
	l.recruit()
}

func (l *loop) takeBatch(batch []event) []event {
	var bytes int64
	var operations float64
	for l.brief.Len() > 0 && bytes < batchBytes && operations < batchOperations {
		work := l.brief.Pop()
		batch, bytes, operations = append(batch, event{work: work}), bytes+work.Bytes, operations+work.Operations
	}
	return batch
}

// compute runs a batch, while counting itself among the threads at that kind of work.
func (l *loop) compute(threads *int, batch []event) []event {
	*threads++
	l.working.Add(1)
	l.recruit()
	l.mu.Unlock()
	l.perform(batch)
	l.mu.Lock()
	*threads--
	l.working.Add(-1)
	l.inbox = append(l.inbox, batch...)
	clear(batch)
	return batch
}

func (l *loop) perform(batch []event) {
	now := time.Since(l.epoch)
	for i := range batch {
		batch[i].work.Run()
		batch[i].span = env.Span{Start: now, End: time.Since(l.epoch)}
		now = batch[i].span.End
	}
}
