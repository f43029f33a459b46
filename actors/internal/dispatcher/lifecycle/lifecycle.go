// Package lifecycle is the actor that owns a dispatch run: it starts each step, decides
// the next from what came of it, keeps the run's two time limits, and ends it.
//
// Like the actors under package troupe, it has no goroutine, channel or clock of its own.
package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/actors/internal/troupe/driver"
	"github.com/troupe-array/troupe/plans/dispatch"
)

// CleanupLimit bounds the wait for a backend that has stopped answering.
const CleanupLimit = time.Minute

// An Order is a step to be performed.
type Order struct {
	Step dispatch.Step
	// Window counts from 0.
	Window int
	// Failure tells the clean-up why the run has ended early.
	Failure error
}

// A Receipt is what came of an [Order].
type Receipt struct {
	Err error
	// Windows is how often the model must run, once pre-processing has told.
	Windows int
	// Recalled means that the checkpoint had the window, in place of the model.
	Recalled bool
}

// A Performer does the steps, which block as an actor may not. None of its methods blocks.
type Performer interface {
	// Start has done called on the driver's machine once the step has ended.
	Start(o Order, done func(Receipt))
	// Interrupt ends the steps before the clean-up, and InterruptCleanup that one.
	Interrupt(cause error)
	InterruptCleanup(cause error)
	// End follows the clean-up, unless it has a cause: then the actor has failed, and a step may be under way.
	End(cause error)
}

// Start begins a run, on the driver's machine. A timeout of 0 is none.
func Start(d *driver.Process, p Performer, timeout time.Duration) {
	s := &state{performer: p, timeout: timeout, receipt: &Receipt{}}
	s.Produce, s.Abandon = func() actor.Actor { return &run{s} }, s.end
	d.Adopt(&s.Child)
}

// state outlives the restarts of a run's actor.
type state struct {
	driver.Child
	// performer is nil once the run has ended, since a timer would keep it alive.
	performer Performer
	timeout   time.Duration

	// receipt is set once order has been carried out.
	order                   Order
	receipt                 *Receipt
	windows                 int
	overdue, cleanupOverdue bool
}

func (s *state) end(cause error) {
	s.performer.End(cause)
	s.performer = nil
}

// run acts on its state and not on its messages, so that a restart loses nothing.
type run struct{ *state }

type review struct{}

func (r *run) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Started, review:
		if r.performer != nil {
			r.keepTime()
			r.advance()
		}
	}
}

func (r *run) keepTime() {
	switch {
	case r.cleanupOverdue:
		r.performer.InterruptCleanup(fmt.Errorf("%w: the backend has not cleaned up in %v", context.DeadlineExceeded, CleanupLimit))
	case r.overdue && r.order.Step != dispatch.Cleanup:
		r.performer.Interrupt(fmt.Errorf("%w: the run has taken its %v; raise the timeout", context.DeadlineExceeded, r.timeout))
	}
}

func (r *run) advance() {
	if r.receipt == nil {
		return
	}
	if r.order.Step == dispatch.Cleanup {
		r.Stop()
		r.end(nil)
		return
	}
	r.windows = cmp.Or(r.receipt.Windows, r.windows)
	r.order, r.receipt = r.next(), nil
	switch {
	case r.order.Step == dispatch.ValidateConfig && r.timeout > 0:
		r.setAfter(r.timeout, &r.overdue)
	case r.order.Step == dispatch.Cleanup:
		r.setAfter(CleanupLimit, &r.cleanupOverdue)
	}
	r.performer.Start(r.order, func(receipt Receipt) {
		r.receipt = &receipt
		r.Tell(review{})
	})
}

func (r *run) next() Order {
	switch {
	case r.receipt.Err != nil:
		return Order{Step: dispatch.Cleanup, Failure: r.receipt.Err}
	case r.order.Step != dispatch.LoadOutput && !r.receipt.Recalled:
		return Order{Step: r.order.Step + 1, Window: r.order.Window}
	case r.order.Window+1 < r.windows:
		return Order{Step: dispatch.SaveInput, Window: r.order.Window + 1}
	}
	return Order{Step: dispatch.Postprocess}
}

func (r *run) setAfter(d time.Duration, flag *bool) {
	r.After(d, func() {
		*flag = true
		r.Tell(review{})
	})
}
