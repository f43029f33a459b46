package troupe

import (
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/tiles"
)

// startResult moves on to the node's next task that is owned here. It reports
// false if there is none, or if too many results wait for the driver.
func (n *node) startResult(ctx actor.Context) bool {
	s := n.share
	task, ok := n.nextOwned(&n.nextResult)
	if !ok || len(n.shipping) >= n.shippingLimit() {
		return false
	}
	n.nextResult++
	if n.wanted[task] != nil || !n.undelivered(task) || n.alreadyKept(task) {
		return true
	}
	if kept := s.keptArray(n.index); kept == nil {
		n.start(ctx, task)
	} else if e := s.claim(tiles.Tile{Node: n.index, Index: task}); e != nil {
		n.deliver(task, []*entry{e})
	} else {
		s.miss(kept)
	}
	return true
}

func (n *node) shippingLimit() int {
	bytes := min(tinyWindowBytes, n.share.worker.config.Memory/8)
	return max(n.window(), int(bytes/postage(n.outputs[0].typicalBytes)))
}

func (n *node) undelivered(task int) bool {
	return len(n.results) > 0 && n.shipping[task] == 0 && !n.share.shelves[n.index].delivered.has(task)
}

// alreadyKept is true of the tiles that survive when a kept array is repaired.
func (n *node) alreadyKept(task int) bool {
	return !slices.ContainsFunc(n.results, func(i int) bool {
		r := n.share.Plan.results[i]
		return r.Gather || n.share.session.keptCell(r.Handle, task) == nil
	})
}

// deliver keeps or ships a task's share of the results.
func (n *node) deliver(task int, outputs []*entry) {
	s := n.share
	for _, i := range n.results {
		r := s.Plan.results[i]
		e := outputs[r.Ref.Output]
		if r.Handle != 0 {
			s.session.keep(r.Handle, task, e.cell)
		}
		if r.Gather {
			if n.shipping == nil {
				n.shipping = map[int]int{}
			}
			n.shipping[task]++
			s.linger(e.cell)
			s.session.courier.gather(&shipment{share: s, tile: e.tile, cell: e.cell, reader: toDriver})
		}
	}
	if n.shipping[task] == 0 {
		s.shelves[n.index].delivered.add(task)
	}
}

func (n *node) shipped(task int) {
	if n.shipping[task]--; n.shipping[task] == 0 {
		delete(n.shipping, task)
		n.share.shelves[n.index].delivered.add(task)
	}
}
