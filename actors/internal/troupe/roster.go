package troupe

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/rs/zerolog"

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
	// listed is set while the driver is told to look there, and refused if what it found breaks its terms.
	listed, refused bool
	// awaited is set if jobs wait for its first answer, and number counts the seats from 0.
	awaited bool
	number  int
	// terms are nil unless the worker is in another process.
	terms *messages.Terms
	// pong is its last.
	pong *messages.Pong
	pace pace
	// clockLag is how far its clock is behind the driver's.
	clockLag time.Duration
	// warned has what has been said of it.
	warned map[string]bool
	// needless counts the ticks for which it has drained, and had nothing of the driver's.
	needless int
	// link is nil unless the worker is a member.
	link  *link
	usage *messages.Usage
	// answered is the last round of pings that it answered.
	answered        uint64
	incarnation     uint64
	silent, benched int
}

// id must be a member's.
func (s *seat) id() uint32 { return s.link.peer.Id }

// backlog is nil until the member has told of the attempt.
func (s *seat) backlog(attempt uint64) *messages.Backlog {
	for _, b := range s.pong.GetBacklogs() {
		if b.Attempt == attempt {
			return b
		}
	}
	return nil
}

// A roster is a driver's view of its workers.
type roster struct {
	*exchange
	terms        *messages.Terms
	introduction *messages.Introduction
	// progress tells of the driver's jobs.
	progress  func() (done, planned int64)
	log       zerolog.Logger
	seats     []*seat
	byAddress map[string]*seat
	numbered  int
	admitted  uint32
	round     uint64
	// deserted counts the ticks without a member.
	deserted int
	// changed is set when jobs should look at the members again.
	changed bool
	// closing is set once the driver has said farewell.
	closing bool
	// departed is the usage of former members.
	departed messages.Usage
}

// seatAll adds seats for new addresses. The others go once they have no member.
func (r *roster) seatAll(addresses []string) {
	first := r.numbered == 0
	if r.byAddress == nil {
		r.byAddress = map[string]*seat{}
	}
	for _, s := range r.seats {
		s.listed = false
	}
	for _, address := range addresses {
		s := r.byAddress[address]
		if s == nil {
			s = &seat{address: address, awaited: first, number: r.numbered}
			r.numbered++
			r.seats, r.byAddress[address] = append(r.seats, s), s
			r.ping(s)
		}
		s.listed = true
	}
}

func (r *roster) clearSeats() {
	r.seats = slices.DeleteFunc(r.seats, func(s *seat) bool {
		if s.listed || s.link != nil {
			return false
		}
		delete(r.byAddress, s.address)
		r.changed = true
		return true
	})
}

// members returns nil while it is too soon to say.
func (r *roster) members() []*messages.Member {
	var members []*messages.Member
	for _, s := range r.seats {
		if s.link != nil {
			members = append(members, s.link.peer)
		} else if s.awaited && s.incarnation == 0 && s.silent < awaitedFor {
			return nil
		}
	}
	return members
}

func (r *roster) seatsOfMembers() []*seat {
	return slices.DeleteFunc(slices.Clone(r.seats), func(s *seat) bool { return s.link == nil })
}

// seatOf is nil unless there is such a member.
func (r *roster) seatOf(id uint32) *seat {
	if l := r.links[id]; l != nil {
		return r.byAddress[l.peer.Address]
	}
	return nil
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
		e.To, e.Ping.Dismissed = s.link.peer, s.needless >= dismissAfter
		if r.progress != nil {
			e.Ping.TasksDone, e.Ping.TasksPlanned = r.progress()
		}
	} else {
		e.Ping.Address = s.address
	}
	r.env.Send(s.address, e)
}

func (r *roster) tick() {
	r.exchange.tick()
	r.round++
	r.clearSeats()
	for _, s := range r.seats {
		s.benched = max(s.benched-1, 0)
		switch s.silent++; s.silent {
		case awaitedFor:
			r.changed = true
		case deadAfter:
			r.expel(s, "it does not answer")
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
	switch {
	case pong.Leaving:
		r.expel(s, errDraining.Error())
	case s.incarnation != from.Incarnation:
		r.expel(s, "it has restarted")
	case s.link != nil && pong.Expired == s.link.peer.Id:
		r.expel(s, "it had given up on the driver")
	}
	if s.incarnation != from.Incarnation {
		r.vet(s, from, pong.Terms)
	}
	s.answered, s.incarnation, s.silent, s.pong = pong.Round, from.Incarnation, 0, pong
	switch {
	case pong.Stalling && r.hasSteadyMember():
		r.warnOnce(s, "passing over a worker", errStalling)
		r.remove(s)
	case s.link == nil && s.benched == 0 && !s.refused && !pong.Leaving && !r.closing && !r.seated(from.Incarnation):
		r.admit(s)
	case s.link != nil && s.link.peer.Id == from.Id:
		s.record(pong.Usage)
		r.bench(pong.Unreachable, s)
	}
	return panicked
}

// vet decides whether a new process at a seat may ever be a member.
func (r *roster) vet(s *seat, worker *messages.Member, offered *messages.Terms) {
	if s.pace, s.warned = (pace{}), nil; r.terms == nil {
		return
	}
	s.terms = offered
	err := CheckTerms(r.terms, worker.Address, offered)
	if s.refused, r.changed = err != nil, true; s.refused {
		r.warnOnce(s, "passing over a worker", err)
	}
}

// warnOnce tells causes apart by their class, if they have one, since their figures differ from job to job.
func (r *roster) warnOnce(s *seat, message string, cause error) {
	key := cmp.Or(encodeFailure(cause).Class, cause.Error())
	if s.warned[key] {
		return
	}
	if s.warned == nil {
		s.warned = map[string]bool{}
	}
	s.warned[key] = true
	r.log.Warn().Str("worker", s.address).Str("cause", cause.Error()).Msg(message)
}

// A member that stalls holds up each job's start and end, however small its share.
var errStalling = errors.New("it keeps standing still")

func (r *roster) hasSteadyMember() bool {
	return slices.ContainsFunc(r.seats, func(s *seat) bool { return s.link != nil && !s.pong.GetStalling() && !s.pong.GetDraining() })
}

// benchUnlessLast reports whether the member is gone.
func (r *roster) benchUnlessLast(member uint32, cause error) bool {
	s := r.seatOf(member)
	if s != nil && len(r.links) > 1 {
		r.warnOnce(s, "passing over a worker", cause)
		r.remove(s)
		s.benched = benchedFor
	}
	return !r.isMember(member)
}

// seated reports whether a worker is a member already, under another address.
func (r *roster) seated(incarnation uint64) bool {
	return slices.ContainsFunc(r.seats, func(s *seat) bool { return s.link != nil && s.incarnation == incarnation })
}

// bench expels workers that answer the driver but not the witness.
func (r *roster) bench(unreachable []uint32, witness *seat) {
	if len(unreachable) == 0 {
		return
	}
	for _, s := range r.seats {
		if s != witness && s.link != nil && slices.Contains(unreachable, s.link.peer.Id) {
			r.expel(s, witness.address+" cannot reach it")
			s.benched = benchedFor
		}
	}
}

func (r *roster) admit(s *seat) {
	r.log.Info().Str("worker", s.address).Msg("a worker has joined")
	r.admitted++
	s.link = r.link(&messages.Member{Id: r.admitted, Address: s.address, Incarnation: s.incarnation})
	s.usage, s.clockLag, s.needless, r.changed = &messages.Usage{}, math.MaxInt64, 0, true
	if r.introduction != nil {
		s.link.note(&messages.Note{Kind: &messages.Note_Introduction{Introduction: r.introduction}})
	}
}

func (r *roster) expel(s *seat, cause string) {
	if s.link == nil {
		return
	}
	level := zerolog.WarnLevel
	if s.needless >= dismissAfter || r.closing {
		level = zerolog.InfoLevel
	}
	r.log.WithLevel(level).Str("worker", s.address).Str("cause", cause).Msg("going on without a worker")
	r.remove(s)
}

func (r *roster) remove(s *seat) {
	if s.link == nil {
		return
	}
	id := s.id()
	r.cut(id)
	s.usage.HeldBytes, s.usage.QueuedTasks = 0, 0
	addUsage(&r.departed, s.usage)
	s.link, s.usage, r.changed = nil, nil, true
	r.broadcast(&messages.Note{Kind: &messages.Note_Gone{Gone: &messages.Gone{Member: id}}})
}
