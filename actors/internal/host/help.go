package host

import "runtime"

// divide implements [env.Env].
func (l *loop) divide(items, grain int, run func(lo, hi int)) {
	grains := min(items/grain, mostGrains)
	hands := min(max(l.threads-int(l.working.Load()), 0)+1, grains)
	var o *offer
	if l.threads > 1 && (hands > 1 || grains >= 2*grainsPerPart) {
		o = l.freeOffer()
	}
	if o == nil {
		run(0, items)
		return
	}
	o.fill(items, grains, hands, run)
	if missing := hands - 1 - int(l.spinning.Load()); missing > 0 {
		l.mu.Lock()
		l.invited = l.hosting.Load()
		for range missing {
			l.wake.Signal()
		}
		l.mu.Unlock()
	}
	for o.takePart(0) {
	}
	o.open.Store(0)
	for polls := 1; int(o.done.Load()) < grains; polls++ {
		if polls%(16*pollsPerYield) == 0 {
			runtime.Gosched() // A helper has lost its processor.
		}
	}
	o.run = nil
	o.held.Store(false)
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

// freeOffer holds one for the caller. Only overtaking work can leave it none.
func (l *loop) freeOffer() *offer {
	for i := range l.offers {
		if o := &l.offers[i]; !o.held.Load() && !o.held.Swap(true) {
			if o.lanes == nil {
				o.lanes = make([]lane, l.threads+1)
			}
			return o
		}
	}
	return nil
}

// help takes a part of any offer, and reports whether there was one.
func (l *loop) help(helper int) bool {
	for i := range l.offers {
		if l.offers[i].takePart(helper) {
			return true
		}
	}
	return false
}
