package host

import (
	"context"
	"sync/atomic"
)

// A brake implements [env.Brake].
type brake struct {
	// released is nil while the brake is off, and is closed as it comes off.
	released atomic.Pointer[chan struct{}]
	holding  atomic.Bool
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
