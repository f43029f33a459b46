package remote

import (
	"context"
	"fmt"
	"iter"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

const (
	atOnce = 64
	// usualRoom is the memory of a read or a write whose caller gives it none.
	usualRoom = 32 << 20
)

// Each runs the items side by side, and stops at the first failure.
func Each[T any](ctx context.Context, items iter.Seq[T], run func(context.Context, T) error) error {
	if _, ok := ctx.Value(roomKey{}).(*room); !ok {
		ctx = WithRoom(ctx, usualRoom)
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for item := range items {
		if running.Err() != nil {
			group.Go(func() error { return context.Cause(running) })
			break
		}
		group.Go(func() (err error) {
			defer func() {
				if reason := recover(); reason != nil { // no caller could
					err = fmt.Errorf("panic: %v", reason)
				}
			}()
			return run(running, item)
		})
	}
	return group.Wait()
}

type roomKey struct{}

type room struct {
	*semaphore.Weighted
	size int64
}

// WithRoom bounds the memory of the requests that are made under a context.
func WithRoom(ctx context.Context, bytes int64) context.Context {
	return context.WithValue(ctx, roomKey{}, &room{semaphore.NewWeighted(bytes), bytes})
}

// InRoom runs what takes so much memory once the context has it to spare. What is too large runs alone. Calls must not nest.
func InRoom(ctx context.Context, bytes int64, run func() error) error {
	if r, ok := ctx.Value(roomKey{}).(*room); ok {
		bytes = min(bytes, r.size)
		if r.Acquire(ctx, bytes) != nil {
			return context.Cause(ctx)
		}
		defer r.Release(bytes)
	}
	return run()
}
