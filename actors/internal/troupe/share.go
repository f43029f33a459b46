package troupe

import (
	"context"
	"errors"
	"fmt"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// A share is one worker's part of one attempt.
type share struct {
	*holdings
	worker  *worker
	attempt uint64
	members []*messages.Member
	slots   slots
	kept    []*messages.Kept

	// nodes has an actor for each node that has been asked for a tile.
	nodes []*node
	// boundaries has the actors that the collectives among them share.
	boundaries map[post]*boundary
	// unfinished counts the nodes with results still to deliver.
	unfinished int
	// These tasks wait for a thread and for memory.
	brief, heavy agenda
	// running counts those that have begun.
	running int

	ctx     context.Context
	cancel  context.CancelFunc
	stopped bool
}

func newShare(h *holdings, b *messages.Begin) *share {
	s := &share{
		holdings: h, worker: h.session.worker, attempt: b.Attempt,
		members: b.Members, slots: b.Slots, kept: b.Kept, nodes: make([]*node, len(h.shelves)),
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// start spawns the nodes that have results here. They demand the rest.
func (s *share) start() {
	for i := range s.Plan.nodes {
		n := &s.Plan.nodes[i]
		if len(n.results) > 0 && len(s.slotsOf(i)) > 0 && s.slotsOf(i).nextOwned(s.session.self.Id, 0, n.tasks) < n.tasks {
			s.unfinished++
			s.node(i).delivering = true
		}
	}
	if s.unfinished == 0 {
		s.report(&messages.Progress{Stage: messages.Progress_STAGE_FINISHED})
	}
}

func (s *share) nodeFinished() {
	if s.unfinished--; s.unfinished == 0 {
		s.report(&messages.Progress{Stage: messages.Progress_STAGE_FINISHED})
	}
}

func (s *share) node(index int) *node {
	if s.nodes[index] == nil {
		n := newNode(s, index)
		if s.nodes[index] = n; n.isCollective() {
			s.station(n)
		} else {
			n.pid = s.worker.ctx.Spawn(s.worker.props(func() actor.Actor { return n }))
		}
	}
	return s.nodes[index]
}

func (s *share) tell(node int, message any) {
	if !s.stopped {
		s.node(node).tell(message)
	}
}

// keptArray returns nil unless the node stands for a kept array.
func (s *share) keptArray(node int) *messages.Kept {
	if index := s.Plan.nodes[node].Kept; index != nil {
		return s.kept[*index]
	}
	return nil
}

func (s *share) slotsOf(node int) slots {
	all := s.slots
	if kept := s.keptArray(node); kept != nil {
		all = kept.Slots
	}
	return all.at(s.Plan.nodes[node].Site)
}

// remoteOwner returns nil if the tile is this worker's, or no member's.
func (s *share) remoteOwner(t tiles.Tile) *messages.Member {
	if slots := s.slotsOf(t.Node); len(slots) > 0 {
		if id := slots.owner(t.Index, s.Plan.nodes[t.Node].tasks); id != s.session.self.Id {
			if at, ok := findMember(s.members, id); ok {
				return s.members[at]
			}
		}
	}
	return nil
}

// want asks a peer for a tile. If the peer has gone, a new attempt is on its way.
func (s *share) want(owner *messages.Member, t tiles.Tile, of part, reader int) {
	if s.session.gone[owner.Id] {
		return
	}
	l := s.session.link(owner)
	var w *messages.Want
	if len(l.notes) > 0 {
		w = l.notes[len(l.notes)-1].GetWant()
	}
	if w.GetAttempt() != s.attempt {
		w = &messages.Want{Job: s.id, Attempt: s.attempt}
		l.note(&messages.Note{Kind: &messages.Note_Want{Want: w}})
	}
	w.Nodes, w.Outputs = append(w.Nodes, int32(t.Node)), append(w.Outputs, int32(t.Output))
	w.Indices, w.Readers = append(w.Indices, int64(t.Index)), append(w.Readers, int32(reader))
	w.Parts = append(w.Parts, encodePart(of))
}

func (s *share) report(p *messages.Progress) {
	p.Job, p.Attempt = s.id, s.attempt
	s.session.report(p)
}

// abort stops the share, and tells the driver whether another attempt could help.
func (s *share) abort(err error) {
	if s.stopped {
		return
	}
	s.stop()
	stage := messages.Progress_STAGE_FAILED
	switch {
	case errors.Is(err, ErrPanic):
		stage = messages.Progress_STAGE_PANICKED
	case errors.Is(err, errDamaged):
		stage = messages.Progress_STAGE_DAMAGED
	case s.Failed != nil:
		s.Failed(err)
	}
	s.report(&messages.Progress{Stage: stage, Failure: encodeFailure(err)})
}

// abortAt is abort for an error that arose in the runtime, on a node's behalf.
func (s *share) abortAt(node int, err error) {
	n := &s.Plan.nodes[node]
	s.abort(placed(n.place(), fmt.Errorf("%s: %w", n.Label, err)))
}

// miss stops the share for want of a kept array's tile.
func (s *share) miss(kept *messages.Kept) {
	if !s.stopped {
		s.stop()
		s.report(&messages.Progress{Stage: messages.Progress_STAGE_LOST, Handle: kept.Handle})
	}
}

func (s *share) stop() {
	if s.stopped {
		return
	}
	s.stopped = true
	s.cancel()
	for _, n := range s.nodes {
		if n != nil && (!n.isCollective() || s.boundaries[n.post()].first == n) {
			s.worker.stop(n.pid)
		}
	}
	s.worker.endStepSoon()
}
