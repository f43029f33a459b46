package host

import "sync/atomic"

const (
	// grainsPerPart bounds a part, so that a thread which falls idle later finds some left.
	grainsPerPart = 8
	// mostGrains is well within what a lane can count.
	mostGrains = 1 << 20
)

// An offer holds a loop of a running task's, whose parts any idle thread may take. Each thread that is
// expected has a lane of it, which is the same from one loop to the next, and so is in that thread's cache.
type offer struct {
	held atomic.Bool
	// open counts the lanes in use, and done the grains that have run.
	open, done atomic.Int64
	lanes      []lane
	// These are set before the lanes are filled, and read only by a thread that has taken a part.
	run           func(lo, hi int)
	items, grains int
	_             [alignment]byte
}

// A lane has the first of the grains that are left in it, and their end, in the halves of one word.
type lane struct {
	left atomic.Uint64
	_    [alignment - 8]byte
}

func halves(lo, hi int) uint64 { return uint64(lo)<<32 | uint64(hi) }

func (o *offer) fill(items, grains, lanes int, run func(lo, hi int)) {
	o.run, o.items, o.grains = run, items, grains
	o.done.Store(0)
	for i := range lanes {
		o.lanes[i].left.Store(halves(i*grains/lanes, (i+1)*grains/lanes))
	}
	o.open.Store(int64(lanes))
}

// takePart runs one from the front of the helper's lane, or else from the back of another. It reports whether there was one.
func (o *offer) takePart(helper int) bool {
	lanes := int(o.open.Load())
	for i := range lanes {
		if lo, hi := o.lanes[(helper+i)%lanes].take(i == 0); lo < hi {
			o.run(lo*o.items/o.grains, hi*o.items/o.grains)
			o.done.Add(int64(hi - lo))
			return true
		}
	}
	return false
}

// take leaves half, so that parts shrink and the threads finish together.
func (l *lane) take(front bool) (lo, hi int) {
	for {
		left := l.left.Load()
		first, end := int(left>>32), int(left&(1<<32-1))
		switch n := min((end-first+1)/2, grainsPerPart); {
		case n == 0:
			return 0, 0
		case front && l.left.CompareAndSwap(left, halves(first+n, end)):
			return first, first + n
		case !front && l.left.CompareAndSwap(left, halves(first, end-n)):
			return end - n, end
		}
	}
}
