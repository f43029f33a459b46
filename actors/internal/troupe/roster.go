package troupe

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
)

// These count ticks.
const (
	// deadAfter unanswered pings, a worker is expelled.
	deadAfter = 15
	// awaitedFor is how long jobs wait for a worker that has yet to answer at all.
	awaitedFor = 5
	// benchedFor keeps out a worker that its peers cannot reach.
	benchedFor = 50
	// abandonedAfter this long without a member, jobs fail.
	abandonedAfter = 150
)

// A seat is an address where a worker may be.
type seat struct {
	address string
	// link is nil unless the worker is a member.
	link  *link
	usage *messages.Usage
	// answered is the last round of pings that it answered.
	answered        uint64
	incarnation     uint64
	silent, benched int
}

// A roster is a driver's view of its workers.
type roster struct {
	*exchange
	seats     []*seat
	byAddress map[string]*seat
	admitted  uint32
	round     uint64
	// deserted counts the ticks without a member.
	deserted int
	// changed is set when jobs should look at the members again.
	changed bool
	// departed is the usage of former members.
	departed messages.Usage
}

// seatAll makes the addresses the only seats.
func (r *roster) seatAll(addresses []string) {
	former, formerSeats := r.byAddress, r.seats
	r.seats, r.byAddress = nil, map[string]*seat{}
	for _, address := range addresses {
		if r.byAddress[address] != nil {
			continue
		}
		s := former[address]
		if s == nil {
			s = &seat{address: address}
			r.ping(s)
		}
		r.seats, r.byAddress[address] = append(r.seats, s), s
	}
	for _, s := range formerSeats {
		if r.byAddress[s.address] == nil {
			r.expel(s)
		}
	}
}

// members returns nil while it is too soon to say.
func (r *roster) members() []*messages.Member {
	var members []*messages.Member
	for _, s := range r.seats {
		if s.link != nil {
			members = append(members, s.link.peer)
		} else if s.incarnation == 0 && s.silent < awaitedFor {
			return nil
		}
	}
	return members
}

func (r *roster) isMember(id uint32) bool { return r.links[id] != nil }

func (r *roster) broadcast(n *messages.Note) {
	for _, s := range r.seats {
		if s.link != nil {
			s.link.note(n)
		}
	}
}

func (r *roster) ping(s *seat) {
	e := &messages.Envelope{Version: ProtocolVersion, Driver: r.driver, From: r.self, Ping: &messages.Ping{Round: r.round}}
	if s.link != nil {
		e.To = s.link.peer
	}
	r.env.Send(s.address, e)
}

func (r *roster) tick() {
	r.exchange.tick()
	r.round++
	for _, s := range r.seats {
		s.benched = max(s.benched-1, 0)
		switch s.silent++; s.silent {
		case awaitedFor:
			r.changed = true
		case deadAfter:
			r.expel(s)
		}
		r.ping(s)
	}
	if r.deserted++; len(r.links) > 0 {
		r.deserted = 0
	}
}

// hear takes a pong. It returns the cause if the worker has restarted after a panic.
func (r *roster) hear(from *messages.Member, pong *messages.Pong) (panicked string) {
	s := r.byAddress[from.Address]
	if s == nil || pong.Round < s.answered {
		return ""
	}
	if s.incarnation != from.Incarnation && s.incarnation != 0 {
		panicked = pong.Panic
	}
	if s.incarnation != from.Incarnation || s.link != nil && pong.Expired == s.link.peer.Id {
		r.expel(s)
	}
	s.answered, s.incarnation, s.silent = pong.Round, from.Incarnation, 0
	switch {
	case s.link == nil && s.benched == 0:
		r.admit(s)
	case s.link != nil && s.link.peer.Id == from.Id:
		s.record(pong.Usage)
		r.bench(pong.Unreachable, s)
	}
	return panicked
}

// bench expels workers that answer the driver but not the witness.
func (r *roster) bench(unreachable []uint32, witness *seat) {
	if len(unreachable) == 0 {
		return
	}
	for _, s := range r.seats {
		if s != witness && s.link != nil && slices.Contains(unreachable, s.link.peer.Id) {
			r.expel(s)
			s.benched = benchedFor
		}
	}
}

func (r *roster) admit(s *seat) {
	r.admitted++
	s.link = r.link(&messages.Member{Id: r.admitted, Address: s.address, Incarnation: s.incarnation})
	s.usage, r.changed = &messages.Usage{}, true
}

func (r *roster) expel(s *seat) {
	if s.link == nil {
		return
	}
	id := s.link.peer.Id
	r.cut(id)
	addUsage(&r.departed, s.usage)
	s.link, s.usage, r.changed = nil, nil, true
	r.broadcast(&messages.Note{Kind: &messages.Note_Gone{Gone: &messages.Gone{Member: id}}})
}

// record takes a member's counters, which only rise but may come out of order.
func (s *seat) record(u *messages.Usage) {
	if u != nil {
		combineUsage(s.usage, u, func(a, b int64) int64 { return max(a, b) })
	}
}

func (r *roster) totalUsage() *messages.Usage {
	total := copyUsage(&r.departed)
	for _, s := range r.seats {
		if s.usage != nil {
			addUsage(total, s.usage)
		}
	}
	return total
}

func copyUsage(u *messages.Usage) *messages.Usage {
	c := &messages.Usage{}
	addUsage(c, u)
	return c
}

func addUsage(to, u *messages.Usage) { combineUsage(to, u, func(a, b int64) int64 { return a + b }) }

func combineUsage(to, u *messages.Usage, combine func(a, b int64) int64) {
	to.TilesComputed = combine(to.TilesComputed, u.TilesComputed)
	to.TilesRestored = combine(to.TilesRestored, u.TilesRestored)
	to.BytesSpilled = combine(to.BytesSpilled, u.BytesSpilled)
	to.Frames = combine(to.Frames, u.Frames)
	to.FrameRows = combine(to.FrameRows, u.FrameRows)
	to.BytesSent = combine(to.BytesSent, u.BytesSent)
	to.PeakBytes = max(to.PeakBytes, u.PeakBytes)
}
