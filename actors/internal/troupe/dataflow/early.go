package dataflow

import (
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/tiles"
)

// A reduction down columns is demanded one column of tasks after another. If its input's tiles are wider than
// that, all of them would be held for the last column. So where an input is large, a reduction's task starts
// as soon as all that it reads is there, whether or not it has been demanded.

// inputsReady says that a task's inputs are all on the worker.
type inputsReady struct{ task int }

// largeShare is the part of the budget from which an input is large.
const largeShare = 8

// offer finds the reductions' tasks for which a new tile was the last that they lacked.
func (a *attempt) offer(t tiles.Tile) {
	from := &a.graph.Nodes[t.Node]
	if a.graph.Output(t).TypicalBytes*int64(from.Tasks) < a.worker.Memory.Budget()/largeShare {
		return
	}
	for _, consumer := range from.Consumers {
		// A node that has no actor yet may never be needed, as when later ones are restored.
		n := a.nodes[consumer]
		if n == nil || !n.Reduces || len(n.Results) > 0 {
			continue
		}
		readers := 0
		for task := range n.Kernel.Readers(t) {
			if readers++; readers > countLimit {
				break
			}
			if n.isUnasked(task) && !slices.ContainsFunc(n.Kernel.Reads(task), a.lacks) {
				n.tell(inputsReady{task})
			}
		}
	}
}

func (a *attempt) lacks(t tiles.Tile) bool {
	return a.keptArray(t.Node) == nil && a.table(t.Node).entries[a.graph.Number(t)] == nil
}

// isUnasked reports whether a task is this worker's, and has been neither demanded nor done.
func (n *node) isUnasked(task int) bool {
	a := n.attempt
	return n.wanted[task] == nil && !a.table(n.index).begun.has(task) && !n.stored.has(task*len(n.Outputs)) &&
		a.slotsOf(n.index).Owner(task, n.Tasks) == a.self
}

// startEarly goes past the window, since the task asks for nothing.
func (n *node) startEarly(ctx actor.Context, task int) {
	if !n.listing && n.isUnasked(task) {
		n.start(ctx, task)
	}
}
