package host

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

// giveWayEvery is how often a task lets other goroutines run. Go would take its processor only after
// 10 to 20 ms, which a small job would wait for at each hand-over between its caller and the loop.
const giveWayEvery = 2 * time.Millisecond

// A brake implements [env.Brake].
type brake struct {
	// released is nil while the brake is off, and is closed as it comes off.
	released atomic.Pointer[chan struct{}]
	holding  atomic.Bool
	// gaveWay belongs to the work.
	gaveWay time.Time
}

func (b *brake) Set(on bool) {
	switch released := b.released.Load(); {
	case on && released == nil:
		b.released.Store(new(make(chan struct{})))
	case !on && released != nil:
		b.released.Store(nil)
		close(*released)
	}
}

func (b *brake) Holding() bool { return b.holding.Load() }

func (b *brake) Yield(ctx context.Context) {
	if b.gaveWay.IsZero() {
		b.gaveWay = time.Now()
	} else if time.Since(b.gaveWay) > giveWayEvery {
		runtime.Gosched()
		b.gaveWay = time.Now()
	}
	released := b.released.Load()
	if released == nil {
		return
	}
	b.holding.Store(true)
	defer b.holding.Store(false)
	select {
	case <-*released:
	case <-ctx.Done():
	}
}
