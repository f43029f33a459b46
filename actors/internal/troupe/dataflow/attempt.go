package dataflow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
	"github.com/troupe-array/troupe/actors/internal/troupe/scheduler"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// An attempt is a worker's part of one try at a job.
type attempt struct {
	*Job
	number  uint64
	members []*messages.Member
	slots   dag.Slots
	kept    []*messages.Kept

	// nodes has an actor for each node that has been asked for a tile.
	nodes []*node
	// boundaries has the actors that the collectives among them share.
	boundaries map[site]*boundary
	// unfinished counts the nodes with results still to deliver.
	unfinished int

	group   *scheduler.Group
	ctx     context.Context
	cancel  context.CancelFunc
	stopped bool
}

func newAttempt(j *Job, b *messages.Begin) *attempt {
	a := &attempt{Job: j, number: b.Attempt, members: b.Members, slots: b.Slots, kept: b.Kept, nodes: make([]*node, len(j.tables))}
	a.group = scheduler.NewGroup(j.account, func(node, task int) { j.table(node).begun.add(task) })
	a.ctx, a.cancel = context.WithCancel(context.Background())
	return a
}

// start spawns the nodes that have results here. They demand the rest.
func (a *attempt) start() {
	for i := range a.graph.Nodes {
		n := &a.graph.Nodes[i]
		if len(n.Results) > 0 && len(a.slotsOf(i)) > 0 && a.slotsOf(i).NextOwned(a.self, 0, n.Tasks) < n.Tasks {
			a.unfinished++
			a.node(i).delivering = true
		}
	}
	if a.unfinished == 0 {
		a.report(&messages.Progress{Stage: messages.Progress_STAGE_FINISHED})
	}
}

func (a *attempt) nodeFinished() {
	if a.unfinished--; a.unfinished == 0 {
		a.report(&messages.Progress{Stage: messages.Progress_STAGE_FINISHED})
	}
}

func (a *attempt) node(index int) *node {
	if a.nodes[index] == nil {
		n := newNode(a, index)
		if a.nodes[index] = n; n.IsCollective() {
			a.joinBoundary(n)
		} else {
			n.pid = a.worker.Actors.Spawn(n)
		}
	}
	return a.nodes[index]
}

func (a *attempt) tell(node int, message any) {
	if !a.stopped {
		a.node(node).tell(message)
	}
}

// keptArray returns nil unless the node stands for a kept array.
func (a *attempt) keptArray(node int) *messages.Kept {
	if index := a.graph.Nodes[node].Kept; index != nil {
		return a.kept[*index]
	}
	return nil
}

func (a *attempt) slotsOf(node int) dag.Slots {
	all := a.slots
	if kept := a.keptArray(node); kept != nil {
		all = kept.Slots
	}
	return all.At(a.graph.Nodes[node].Site)
}

// remoteOwner returns nil if the tile is this worker's, or no member's.
func (a *attempt) remoteOwner(t tiles.Tile) *messages.Member {
	if slots := a.slotsOf(t.Node); len(slots) > 0 {
		if id := slots.Owner(t.Index, a.graph.Nodes[t.Node].Tasks); id != a.self {
			if at, ok := findMember(a.members, id); ok {
				return a.members[at]
			}
		}
	}
	return nil
}

// findMember searches members, which are few or else seldom searched.
func findMember(members []*messages.Member, id uint32) (at int, ok bool) {
	at = slices.IndexFunc(members, func(m *messages.Member) bool { return m.GetId() == id })
	return at, at >= 0
}

func (a *attempt) report(p *messages.Progress) {
	p.Job, p.Attempt = a.id, a.number
	a.session.Report(p)
}

// abort stops the attempt, and tells the driver whether another attempt could help.
func (a *attempt) abort(err error) {
	if a.stopped {
		return
	}
	a.stop()
	stage := messages.Progress_STAGE_FAILED
	switch {
	case errors.Is(err, troupe.ErrPanic):
		stage = messages.Progress_STAGE_PANICKED
	case errors.Is(err, memory.ErrDamaged):
		stage = messages.Progress_STAGE_DAMAGED
	case a.program.Failed != nil:
		a.program.Failed(err)
	}
	a.report(&messages.Progress{Stage: stage, Failure: troupe.EncodeFailure(err)})
}

// abortAt is abort for an error that arose in the runtime, on a node's behalf.
func (a *attempt) abortAt(node int, err error) {
	n := &a.graph.Nodes[node]
	a.abort(troupe.Placed(n.Place(), fmt.Errorf("%s: %w", n.Label, err)))
}

// miss stops the attempt for want of a kept array's tile.
func (a *attempt) miss(kept *messages.Kept) {
	if !a.stopped {
		a.stop()
		a.report(&messages.Progress{Stage: messages.Progress_STAGE_LOST, Handle: kept.Handle})
	}
}

func (a *attempt) stop() {
	if a.stopped {
		return
	}
	a.stopped = true
	a.cancel()
	a.group.Cancel()
	for _, n := range a.nodes {
		if n != nil && (!n.IsCollective() || a.boundaries[n.site()].first == n) {
			a.worker.Actors.Stop(n.pid)
		}
	}
	a.worker.Runner.EndStepSoon()
}
