package troupe

import (
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/tiles"
)

// A reduction down columns is demanded one column of tasks after another. If its input's tiles are wider than
// that, all of them would be held for the last column. So where an input is large, a reduction's task starts
// as soon as all that it reads is there, whether or not it has been demanded.

// ripe says that a task's inputs are all on the worker.
type ripe struct{ task int }

// largeShare is the part of the budget from which an input is large.
const largeShare = 8

// offer finds the reductions' tasks for which a new tile was the last that they lacked.
func (s *share) offer(t tiles.Tile) {
	from := &s.Plan.nodes[t.Node]
	if s.Plan.output(t).typicalBytes*int64(from.tasks) < s.worker.config.Memory/largeShare {
		return
	}
	for _, consumer := range from.consumers {
		// A node that has no actor yet may never be needed, as when later ones are restored.
		n := s.nodes[consumer]
		if n == nil || !n.reduces || len(n.results) > 0 {
			continue
		}
		readers := 0
		for task := range n.kernel.Readers(t) {
			if readers++; readers > countLimit {
				break
			}
			if n.isUnasked(task) && !slices.ContainsFunc(n.kernel.Reads(task), s.lacks) {
				n.tell(ripe{task})
			}
		}
	}
}

func (s *share) lacks(t tiles.Tile) bool {
	return s.keptArray(t.Node) == nil && s.shelves[t.Node].entries[s.Plan.number(t)] == nil
}

// isUnasked reports whether a task is this worker's, and has been neither demanded nor done.
func (n *node) isUnasked(task int) bool {
	s := n.share
	return n.wanted[task] == nil && !s.shelves[n.index].begun.has(task) && !n.stored.has(task*len(n.outputs)) &&
		s.slotsOf(n.index).owner(task, n.tasks) == s.session.self.Id
}

// startRipe goes past the window, since the task asks for nothing.
func (n *node) startRipe(ctx actor.Context, task int) {
	if !n.surveying && n.isUnasked(task) {
		n.start(ctx, task)
	}
}
