package actors

import (
	"context"
	"time"
)

// WithTimeout is [context.WithTimeout] on the runtime's clock. In the simulator that is the virtual one, so the
// deadline replays from a seed. There [context.Cause] gives [context.DeadlineExceeded], as the runtime's calls do.
func (r *Runtime) WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	x := r.executor
	if !x.traits.Replayable || timeout <= 0 {
		return context.WithTimeout(ctx, timeout)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	x.world.Go(ctx, func(ctx context.Context) { cancel(x.world.Wait(ctx, nil, timeout)) })
	return ctx, func() { cancel(nil) }
}
