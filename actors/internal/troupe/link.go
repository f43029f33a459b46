package troupe

import (
	"fmt"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/messages"
)

// ProtocolVersion numbers the meaning of envelopes.
const ProtocolVersion = 2

const (
	// retryAfter is how many ticks without an acknowledgement lead to a retry.
	retryAfter = 3
	// unreachableAfter is how many make a worker report its peer to the driver.
	unreachableAfter = 20
	// retryBurst bounds the envelopes of one retry.
	retryBurst = 256
	// earlyLimit bounds the envelopes that wait for a lost one before them.
	earlyLimit = 1024
)

// An exchange is one member's links to the others.
type exchange struct {
	env          env.Env
	driver, self *messages.Member
	producer     *messages.Producer
	links        map[uint32]*link
	usage        *messages.Usage
	payloads     Payloads
	// unsent has the links with something to say at the end of the step.
	unsent []*link
	// endStep asks the owner to call flush once nothing more can be added.
	endStep func()
}

func newExchange(e env.Env, driver, self *messages.Member, endStep func()) *exchange {
	return &exchange{
		env: e, driver: driver, self: self, endStep: endStep,
		producer: &messages.Producer{Session: self.Address, Worker: int32(self.Id), Incarnation: self.Incarnation},
		links:    map[uint32]*link{}, usage: &messages.Usage{}, payloads: heapPayloads{},
	}
}

func (x *exchange) link(peer *messages.Member) *link {
	l := x.links[peer.Id]
	if l == nil {
		l = &link{exchange: x, peer: peer}
		x.links[peer.Id] = l
	}
	return l
}

func (x *exchange) cut(member uint32) {
	if l := x.links[member]; l != nil {
		l.closed = true
		delete(x.links, member)
	}
}

func (x *exchange) flush() {
	for _, l := range x.unsent {
		l.listed = false
		l.seal()
	}
	clear(x.unsent)
	x.unsent = x.unsent[:0]
}

// tick retries and acknowledges, and returns the peers that seem unreachable.
func (x *exchange) tick() (unreachable []uint32) {
	for _, l := range inOrder(x.links) {
		if l.tick(); l.stalled >= unreachableAfter {
			unreachable = append(unreachable, l.peer.Id)
		}
	}
	return unreachable
}

func (x *exchange) audit() error {
	for _, l := range inOrder(x.links) {
		switch {
		case l.lent != 0:
			return fmt.Errorf("%d bytes of credit are outstanding with %s", l.lent, l.peer.Address)
		case len(l.unacknowledged) > 0:
			return fmt.Errorf("%s never acknowledged %d envelopes", l.peer.Address, len(l.unacknowledged))
		}
	}
	return nil
}

// A link makes an ordered stream, without loss or repetition, out of envelopes.
// It lasts as long as both ends are members.
type link struct {
	*exchange
	peer   *messages.Member
	closed bool

	// The outbox: what the next envelope will carry.
	frame   *messages.FrameBuilder
	singles []*messages.SingleEdge
	notes   []*messages.Note
	credit  int64
	listed  bool

	sent           uint64
	unacknowledged []*messages.Envelope
	stalled        int
	// repeated is the last envelope that was sent again. A repeat may be queued long after the acknowledgement.
	repeated uint64
	// lent is the bytes of tiles that the peer has yet to make room for.
	lent int64

	received uint64
	early    map[uint64]*messages.Envelope
	owesAck  bool
	partial  *parcel
}

func (l *link) note(n *messages.Note) {
	l.notes = append(l.notes, n)
	l.list()
}

// repay lets the peer send more tiles.
func (l *link) repay(bytes int64) {
	l.credit += bytes
	l.list()
}

func (l *link) list() {
	if !l.listed {
		l.listed = true
		l.unsent = append(l.unsent, l)
		l.endStep()
	}
}

// seal sends the outbox as the link's next envelope.
func (l *link) seal() {
	e := &messages.Envelope{Singles: l.singles, Notes: l.notes, Credit: l.credit}
	l.singles, l.notes, l.credit = nil, nil, 0
	if l.frame != nil {
		e.Frame = l.frame.Build()
	}
	if l.closed || e.Frame == nil && e.Singles == nil && e.Notes == nil && e.Credit == 0 {
		return
	}
	if e.Frame != nil {
		l.usage.Frames++
		l.usage.FrameRows += int64(len(e.Frame.Requests))
	}
	l.sent++
	e.Sequence = l.sent
	l.unacknowledged = append(l.unacknowledged, e)
	l.transmit(e)
}

// transmit addresses an envelope, and sends it.
func (l *link) transmit(e *messages.Envelope) {
	e.Version, e.Driver, e.From, e.To = ProtocolVersion, l.driver, l.self, l.peer
	e.Acknowledged, l.owesAck = l.received, false
	l.env.Send(l.peer.Address, e)
}

func (l *link) tick() {
	if len(l.unacknowledged) > 0 {
		if l.stalled++; l.stalled%retryAfter == 0 {
			l.retry()
		}
	}
	if l.owesAck {
		l.transmit(&messages.Envelope{})
	}
}

func (l *link) retry() {
	for _, e := range l.unacknowledged[:min(len(l.unacknowledged), retryBurst)] {
		l.repeated = max(l.repeated, e.Sequence)
		l.env.Send(l.peer.Address, e)
	}
}

// accept passes handle the envelopes that e brings into order.
func (l *link) accept(e *messages.Envelope, handle func(*messages.Envelope)) {
	for len(l.unacknowledged) > 0 && l.unacknowledged[0].Sequence <= e.Acknowledged {
		if done := l.unacknowledged[0]; done.Sequence > l.repeated {
			l.payloads.Return(done.GetFrame().GetPayload())
		}
		l.unacknowledged[0] = nil
		l.unacknowledged, l.stalled = l.unacknowledged[1:], 0
	}
	if e.Sequence == 0 {
		return
	}
	l.owesAck = true
	switch {
	case e.Sequence <= l.received: // a duplicate
	case e.Sequence == l.received+1:
		for ; e != nil; e = l.early[l.received+1] {
			l.received++
			delete(l.early, l.received)
			handle(e)
		}
	case len(l.early) < earlyLimit:
		if l.early == nil {
			l.early = map[uint64]*messages.Envelope{}
		}
		l.early[e.Sequence] = e
	}
}

// wellFormed reports whether an envelope can be handled at all.
func wellFormed(e *messages.Envelope) bool {
	return (e.GetVersion() == ProtocolVersion || e.GetPing() != nil || e.GetPong() != nil) && e.Driver != nil && e.From != nil
}
