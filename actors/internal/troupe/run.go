package troupe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/plans/dispatch"
)

// An Order is a step for a run's caller to perform, since steps block and actors may not.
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

// A Run is a dispatch run's state, which outlives the restarts of its actor.
// The last order is always to clean up.
type Run struct {
	// Timeout of 0 is none.
	Timeout time.Duration
	// Order takes the place of any order that the caller has not begun, and
	// Interrupt ends the step under way. Neither may block.
	Order     func(Order)
	Interrupt func(cause error)

	pid             *actor.PID
	order           Order
	receipt         *Receipt
	windows, panics int
	overdue         bool
}

// Dispatch starts a run.
func (d *Driver) Dispatch(r *Run) { d.tell(r) }

// Acknowledge answers a run's last order.
func (d *Driver) Acknowledge(r *Run, receipt Receipt) {
	r.receipt = &receipt
	d.actor.send(r.pid, review{})
}

// run is the actor that takes a [Run] through its steps. Like a job, it acts on its
// state and not on its messages, so that a restart loses nothing.
type run struct {
	*Run
	driver *driver
}

func (r *run) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Started, review:
		if slices.Contains(r.driver.runs, r.Run) {
			r.review()
		}
	}
}

func (r *run) review() {
	if r.overdue && r.order.Step != dispatch.Cleanup {
		r.Interrupt(fmt.Errorf("%w: the run has taken its %v; raise the timeout", context.DeadlineExceeded, r.Timeout))
	}
	receipt := r.receipt
	if receipt == nil {
		return
	}
	r.receipt, r.windows = nil, cmp.Or(receipt.Windows, r.windows)
	next := Order{Step: r.order.Step + 1, Window: r.order.Window}
	switch {
	case r.order.Step == dispatch.Cleanup:
		r.driver.dismiss(r.Run)
		return
	case receipt.Err != nil:
		next = Order{Step: dispatch.Cleanup, Failure: receipt.Err}
	case r.order.Step == dispatch.LoadOutput || receipt.Recalled:
		if next = (Order{Step: dispatch.SaveInput, Window: r.order.Window + 1}); next.Window >= r.windows {
			next = Order{Step: dispatch.Postprocess}
		}
	}
	r.order = next
	r.Order(next)
}

func (d *driver) spawnRun(ctx actor.Context, r *Run) {
	r.receipt = &Receipt{} // for step 0
	d.runs = append(d.runs, r)
	r.pid = ctx.Spawn(d.props(func() actor.Actor { return &run{Run: r, driver: d} }))
	if r.Timeout > 0 {
		d.env.After(r.Timeout, func() {
			r.overdue = true
			d.send(r.pid, review{})
		})
	}
}

// dismiss lets go of the caller's functions, which the timeout's timer would keep alive.
func (d *driver) dismiss(r *Run) {
	d.runs = slices.DeleteFunc(d.runs, func(other *Run) bool { return other == r })
	r.Order, r.Interrupt = nil, nil
	d.stop(r.pid)
}

// superviseRun restarts a run's actor. If that does not help, it orders the clean-up itself.
func (d *driver) superviseRun(supervisor actor.Supervisor, child *actor.PID, cause error) {
	i := slices.IndexFunc(d.runs, func(r *Run) bool { return r.pid.Equal(child) })
	if i < 0 {
		return
	}
	r := d.runs[i]
	if r.panics++; r.panics < panicLimit {
		supervisor.RestartChildren(child)
		return
	}
	r.Interrupt(cause)
	r.Order(Order{Step: dispatch.Cleanup, Failure: cause})
	d.dismiss(r)
}
