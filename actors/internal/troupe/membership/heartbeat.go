package membership

import (
	"errors"
	"slices"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/messages"
)

// ErrDraining is why a worker that is shutting down gets no new work.
var ErrDraining = errors.New("it is shutting down")

// Tick pings every worker, and expels those that have been silent for too long.
func (l *List) Tick() {
	l.links.Tick()
	l.round++
	l.dropUnlisted()
	for _, w := range l.workers {
		w.banned = max(w.banned-1, 0)
		switch w.silent++; w.silent {
		case awaitedFor:
			l.changed = true
		case link.DeadAfter:
			l.Expel(w, "it does not answer")
		}
		l.ping(w)
	}
	if l.deserted++; l.links.Len() > 0 {
		l.deserted = 0
	}
}

func (l *List) ping(w *Worker) {
	self := l.config.Driver
	e := &messages.Envelope{Version: link.ProtocolVersion, Driver: self, From: self, Ping: &messages.Ping{Round: l.round}}
	if w.IsMember() {
		e.To, e.Ping.Dismissed = w.Member(), w.unneeded >= dismissAfter
		if l.config.Progress != nil {
			e.Ping.TasksDone, e.Ping.TasksPlanned = l.config.Progress()
		}
	} else {
		e.Ping.Address = w.address
	}
	l.config.Network.Send(w.address, e)
}

// Hear takes a pong. It returns the cause if the worker has restarted after a panic.
func (l *List) Hear(from *messages.Member, pong *messages.Pong) (panicked string) {
	w := l.byAddress[from.Address]
	// A member's pong has no capabilities. It can come late, after its address was dropped and found again.
	if w == nil || pong.Round < w.answered || w.incarnation != from.Incarnation && from.Id != 0 {
		return ""
	}
	if w.incarnation != from.Incarnation && w.incarnation != 0 {
		panicked = pong.Panic
	}
	switch {
	case pong.Leaving:
		l.Expel(w, ErrDraining.Error())
	case w.incarnation != from.Incarnation:
		l.Expel(w, "it has restarted")
	case w.IsMember() && pong.Expired == w.ID():
		l.Expel(w, "it had given up on the driver")
	}
	if w.incarnation != from.Incarnation {
		l.vet(w, from, pong.Capabilities)
	}
	w.answered, w.incarnation, w.silent, w.pong = pong.Round, from.Incarnation, 0, pong
	switch {
	case pong.Stalling && l.hasSteadyMember(): // it would hold up each job's start and end, however few its tasks
		l.WarnPassedOver(w, troupe.ErrStalling)
		l.remove(w)
	case !w.IsMember() && w.banned == 0 && !w.refused && !pong.Leaving && !l.closing && !l.hasIncarnation(from.Incarnation):
		l.admit(w)
	case w.IsMember() && w.ID() == from.Id:
		w.RecordUsage(pong.Usage)
		l.banUnreachable(pong.Unreachable, w)
	}
	return panicked
}

// vet decides whether a new incarnation may ever be a member.
func (l *List) vet(w *Worker, from *messages.Member, offered *messages.Capabilities) {
	if w.pace, w.warned = (pace{}), nil; l.config.Required == nil {
		return
	}
	w.capabilities = offered
	err := Check(l.config.Required, from.Address, offered)
	if w.refused, l.changed = err != nil, true; w.refused {
		l.WarnPassedOver(w, err)
	}
}

func (l *List) hasSteadyMember() bool {
	return slices.ContainsFunc(l.workers, func(w *Worker) bool { return w.IsMember() && !w.pong.GetStalling() && !w.Draining() })
}

// hasIncarnation reports whether a worker is a member already, under another address.
func (l *List) hasIncarnation(incarnation uint64) bool {
	return slices.ContainsFunc(l.workers, func(w *Worker) bool { return w.IsMember() && w.incarnation == incarnation })
}

// banUnreachable expels workers that answer the driver but not the witness.
func (l *List) banUnreachable(unreachable []uint32, witness *Worker) {
	if len(unreachable) == 0 {
		return
	}
	for _, w := range l.workers {
		if w != witness && w.IsMember() && slices.Contains(unreachable, w.ID()) {
			l.Expel(w, witness.address+" cannot reach it")
			w.banned = bannedFor
		}
	}
}

// TickDraining takes a tick's step towards dismissing the members that drain. It asks
// whether each is still needed, and says if another could take what that one holds.
func (l *List) TickDraining(needed func(member uint32, replaceable bool) bool) {
	members := l.Members()
	replaceable := slices.ContainsFunc(members, func(w *Worker) bool { return !w.Draining() && w.Trouble() == "" })
	for _, w := range members {
		if !w.Draining() {
			continue
		}
		if w.unneeded++; needed(w.ID(), replaceable) {
			w.unneeded = 0
		}
	}
}
