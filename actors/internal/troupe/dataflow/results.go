package dataflow

import (
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/tiles"
)

// startResult moves on to the node's next task that is owned here. It reports
// false if there is none, or if too many results wait for the driver.
func (n *node) startResult(ctx actor.Context) bool {
	a := n.attempt
	task, ok := n.nextOwned(&n.nextResult)
	if !ok || len(n.shipping) >= n.shippingLimit() {
		return false
	}
	n.nextResult++
	if n.wanted[task] != nil || !n.undelivered(task) || n.alreadyKept(task) {
		return true
	}
	if kept := a.keptArray(n.index); kept == nil {
		n.start(ctx, task)
	} else if e := a.claim(tiles.Tile{Node: n.index, Index: task}); e != nil {
		n.deliver(task, []*entry{e})
	} else {
		a.miss(kept)
	}
	return true
}

func (n *node) shippingLimit() int {
	bytes := min(tinyWindowBytes, n.attempt.worker.Memory.Budget()/8)
	return max(n.window(), int(bytes/link.CreditFor(n.Outputs[0].TypicalBytes)))
}

func (n *node) undelivered(task int) bool {
	return len(n.Results) > 0 && n.shipping[task] == 0 && !n.attempt.table(n.index).delivered.has(task)
}

// alreadyKept is true of the tiles that survive when a kept array is repaired.
func (n *node) alreadyKept(task int) bool {
	return !slices.ContainsFunc(n.Results, func(i int) bool {
		r := n.attempt.graph.Results[i]
		return r.Gather || n.attempt.session.Kept.Get(r.Handle, task) == nil
	})
}

// deliver keeps or ships a task's share of the results.
func (n *node) deliver(task int, outputs []*entry) {
	a := n.attempt
	for _, i := range n.Results {
		r := a.graph.Results[i]
		e := outputs[r.Ref.Output]
		if r.Handle != 0 {
			a.session.Kept.Put(r.Handle, task, e.buffer)
		}
		if r.Gather {
			if n.shipping == nil {
				n.shipping = map[int]int{}
			}
			n.shipping[task]++
			a.linger(e.buffer)
			a.gather(&shipment{attempt: a, tile: e.tile, buffer: e.buffer, reader: toDriver})
		}
	}
	if n.shipping[task] == 0 {
		a.table(n.index).delivered.add(task)
	}
}

func (n *node) shipped(task int) {
	if n.shipping[task]--; n.shipping[task] == 0 {
		delete(n.shipping, task)
		n.attempt.table(n.index).delivered.add(task)
	}
}
