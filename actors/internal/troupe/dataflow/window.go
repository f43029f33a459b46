package dataflow

import (
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/actors/internal/troupe/scheduler"
)

const (
	// Tasks are tiny while a window of them stays under tinyWindowBytes. The window
	// may then grow to tinyWindow for each thread, to spread the cost of a step
	// or a round trip, and all of a job's windows to tinyWindows.
	tinyWindowBytes = 1 << 20
	tinyWindow      = 32
	tinyWindows     = 4096
)

// advance fills the window: first with what others wait for, then with results.
func (n *node) advance(ctx actor.Context) {
	for more := true; more && !n.listing && !n.attempt.stopped && n.hasRoom(); {
		switch {
		case n.sweeping:
			n.sweep(ctx)
		case n.queue.Len() > 0:
			n.startDemanded(ctx)
		default:
			more = n.delivering && n.startResult(ctx)
		}
	}
	if n.delivering && n.nextResult >= n.Tasks && len(n.wanted) == 0 && len(n.shipping) == 0 && !n.attempt.stopped {
		n.delivering = false
		n.attempt.nodeFinished()
	}
}

func (n *node) startDemanded(ctx actor.Context) {
	task := n.queue.Peek()
	e := n.wanted[task]
	if e != nil && n.Sweep && n.nextSwept == 0 && !n.restorable(task) {
		n.sweeping = true
		// Partial results are first demanded where an earlier run left off, and those before have been combined.
		for n.Outputs[0].State && n.Kernel.Nth(n.nextSwept) != task {
			n.nextSwept++
		}
		return
	}
	if n.queue.Pop(); e != nil {
		n.start(ctx, task)
	}
}

// sweep starts the next task, unless an earlier attempt or run has made it.
func (n *node) sweep(ctx actor.Context) {
	task, ok := n.nextOwned(&n.nextSwept)
	if n.sweeping = ok; !ok {
		return
	}
	n.nextSwept++
	if n.wanted[task] != nil || !n.attempt.table(n.index).made.has(task) && !n.stored.has(task*len(n.Outputs)) {
		n.start(ctx, task)
	}
}

// nextOwned moves a cursor in the node's order up to a task that is owned here.
func (n *node) nextOwned(cursor *int) (task int, ok bool) {
	slots, self := n.attempt.slotsOf(n.index), n.attempt.self
	if len(n.Order) == 0 {
		*cursor = slots.NextOwned(self, *cursor, n.Tasks)
	}
	for ; *cursor < n.Tasks; *cursor++ {
		if task = n.Kernel.Nth(*cursor); slots.Owner(task, n.Tasks) == self {
			return task, true
		}
	}
	return 0, false
}

// window is how many tasks keep every thread busy.
func (n *node) window() int { return 2*n.attempt.worker.Threads + 2 }

func (n *node) hasRoom() bool {
	threads, budget := n.attempt.worker.Threads, n.attempt.worker.Memory.Budget()
	switch {
	case n.active == 0:
		return true
	case n.activeBytes >= budget/2:
		return false
	case n.active < n.window():
		return true
	case n.UsesStore || n.FollowsStore || n.attempt.worker.SimulatedStore != nil: // only demand starts a fetch
		return n.active < scheduler.MostRequests && n.activeBytes < min(scheduler.AheadBytes, budget/4)
	}
	return n.activeBytes < min(tinyWindowBytes, budget/8) &&
		n.active < min(tinyWindow*threads, tinyWindows/len(n.attempt.nodes))
}

// start spawns a task's actor, unless it has one.
func (n *node) start(ctx actor.Context, task int) {
	e := n.wanted[task]
	if e == nil {
		e = &wantedTask{}
		n.wanted[task] = e
	} else if e.started {
		return
	}
	e.started = true
	if n.tileProps == nil {
		n.tileProps = n.attempt.worker.Actors.Props(func() actor.Actor { return n.spawning })
	}
	t := newTile(n, task)
	n.active++
	n.activeBytes += t.weight
	n.spawning = t
	t.pid = ctx.Spawn(n.tileProps)
}

// restorable reports whether the checkpoint has every output of a task that is needed now.
func (n *node) restorable(task int) bool {
	if n.stored == nil {
		return false
	}
	missing := func(output int) bool { return !n.stored.has(task*len(n.Outputs) + output) }
	if len(n.Results)+len(n.wanted[task].demands) == 0 {
		return false
	}
	for _, i := range n.Results {
		if missing(int(n.attempt.graph.Results[i].Ref.Output)) {
			return false
		}
	}
	return !slices.ContainsFunc(n.wanted[task].demands, func(d *demand) bool { return missing(d.tile.Output) })
}
