package host

import (
	"runtime"
	"sync/atomic"
)

// grainsPerPart bounds a part, so that a thread which falls idle later finds some left.
const grainsPerPart = 8

// An offer is a loop of a running task's, whose parts any idle thread may take.
type offer struct {
	run          func(lo, hi int)
	items, parts int
	taken, done  atomic.Int64
}

// takePart reports whether there was one.
func (o *offer) takePart() bool {
	if int(o.taken.Load()) >= o.parts {
		return false
	}
	part := int(o.taken.Add(1)) - 1
	if part >= o.parts {
		return false
	}
	o.run(part*o.items/o.parts, (part+1)*o.items/o.parts)
	o.done.Add(1)
	return true
}

// divide implements [env.Env].
func (l *loop) divide(items, grain int, run func(lo, hi int)) {
	hands := max(l.threads-int(l.working.Load()), 0) + 1
	parts := items / (grainsPerPart * grain)
	if hands > 1 {
		parts = min(roundUp(parts+1, hands), items/grain)
	}
	if parts < 2 || l.threads == 1 {
		run(0, items)
		return
	}
	o := &offer{run: run, items: items, parts: parts}
	slot := l.publish(o)
	if slot == nil {
		run(0, items)
		return
	}
	if missing := min(hands, parts) - 1 - int(l.spinning.Load()); missing > 0 {
		l.mu.Lock()
		l.invited = l.hosting.Load()
		for range missing {
			l.wake.Signal()
		}
		l.mu.Unlock()
	}
	for o.takePart() {
	}
	slot.Store(nil)
	for polls := 1; int(o.done.Load()) < parts; polls++ {
		if polls%(16*pollsPerYield) == 0 {
			runtime.Gosched() // A helper has lost its processor.
		}
	}
}

// Divide implements [env.Divider].
func (w *World) Divide(items, grain int, run func(lo, hi int)) {
	l := w.loop
	if !l.hosting.CompareAndSwap(false, true) {
		run(0, items)
		return
	}
	l.working.Add(1)
	l.divide(items, grain, run)
	l.working.Add(-1)
	l.hosting.Store(false)
}

// publish finds a free slot. Only overtaking work can leave it none.
func (l *loop) publish(o *offer) *atomic.Pointer[offer] {
	for i := range l.offers {
		if l.offers[i].CompareAndSwap(nil, o) {
			return &l.offers[i]
		}
	}
	return nil
}

// help takes a part of any offer, and reports whether there was one.
func (l *loop) help() bool {
	for i := range l.offers {
		if o := l.offers[i].Load(); o != nil && o.takePart() {
			return true
		}
	}
	return false
}
