package sim

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"
)

// callers is what the job's own code has asked of a world since the last event.
type callers struct {
	mu      sync.Mutex
	calls   []call
	started []*coroutine
	// running belongs to whoever pumps.
	running []*coroutine
}

type call struct {
	address string
	f       func()
}

// A coroutine is a goroutine of the job that runs only when the world lets it.
type coroutine struct {
	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	// over reports whether its wait is, and is nil before it has run.
	over func() bool
}

type coroutineKey struct{}

func (w *world) Call(address string, f func()) {
	w.callers.mu.Lock()
	defer w.callers.mu.Unlock()
	w.callers.calls = append(w.callers.calls, call{address, f})
}

func (w *world) Go(ctx context.Context, f func(context.Context)) {
	c := &coroutine{}
	c.resume, _ = iter.Pull(func(yield func(struct{}) bool) {
		c.yield = yield
		f(context.WithValue(ctx, coroutineKey{}, c))
	})
	w.callers.mu.Lock()
	defer w.callers.mu.Unlock()
	w.callers.started = append(w.callers.started, c)
}

// attend runs the coroutines that can go on, and passes on the calls.
func (w *world) attend() {
	c := &w.callers
	c.mu.Lock()
	c.running, c.started = append(c.running, c.started...), nil
	c.mu.Unlock()
	c.running = slices.DeleteFunc(c.running, func(co *coroutine) bool {
		if co.over != nil && !co.over() {
			return false
		}
		_, alive := co.resume()
		return !alive
	})
	c.mu.Lock()
	calls := c.calls
	c.calls = nil
	c.mu.Unlock()
	for _, call := range calls {
		w.after(0, w.machines[w.numbers[call.address]], call.f)
		w.expectUntil(w.now)
		w.countStep()
	}
}

// Wait is where the simulation happens.
func (w *world) Wait(ctx context.Context, done <-chan struct{}, limit time.Duration) (err error) {
	deadline := time.Duration(-1)
	over := func() bool {
		if deadline < 0 {
			if deadline = w.now + limit; limit > 0 {
				w.after(limit, nil, func() {}) // so that the clock stops there
			}
		}
		select {
		case <-done:
			return true
		default:
		}
		if err = cmp.Or(w.halted, context.Cause(ctx)); err == nil && limit > 0 && w.now >= deadline {
			err = context.DeadlineExceeded
		}
		return err != nil
	}
	w.runUntil(ctx, over)
	return err
}

func (w *world) Sleep(ctx context.Context, d time.Duration) (err error) {
	end := time.Duration(-1)
	w.runUntil(ctx, func() bool {
		if end < 0 {
			end = w.now + max(d, 0)
			w.after(end-w.now, nil, func() {})
		}
		w.expectUntil(w.now)
		err = cmp.Or(w.halted, context.Cause(ctx))
		return err != nil || w.now >= end
	})
	return err
}

// runUntil lets the world go on until a wait is over.
func (w *world) runUntil(ctx context.Context, over func() bool) {
	if c, ok := ctx.Value(coroutineKey{}).(*coroutine); ok {
		if c.over = over; !over() {
			c.yield(struct{}{})
		}
		return
	}
	for !w.advance(over) {
	}
}

// advance reports whether a wait is over, and else makes an event happen.
func (w *world) advance(over func() bool) bool {
	w.pumping.Lock()
	defer w.pumping.Unlock()
	if w.attend(); over() {
		return true
	}
	if !w.tick() || w.now > w.hopeUntil {
		w.halt(fmt.Errorf("%w: no task has run for %v, with no fault under way", ErrHang, patience))
	}
	return false
}
