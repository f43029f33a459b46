package link

import (
	"github.com/troupe-array/troupe/actors/internal/queue"
	"github.com/troupe-array/troupe/messages"
)

const (
	// retryBurst bounds the envelopes of one retry.
	retryBurst = 256
	// earlyLimit bounds the envelopes that wait for a lost one before them.
	earlyLimit = 1024
)

// A Link makes an ordered stream, without loss or repetition, out of envelopes.
// It lasts as long as both ends are members.
type Link struct {
	endpoint *Endpoint
	peer     *messages.Member
	closed   bool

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

	// waiting has the shipments that lack credit. It is nil unless the link is among the endpoint's turns.
	waiting *queue.Queue[Shipment]
	// lent is the bytes that the peer has yet to make room for.
	lent int64

	received uint64
	early    map[uint64]*messages.Envelope
	owesAck  bool
	partial  *Tile
}

func (l *Link) Peer() *messages.Member { return l.peer }

// Closed reports whether the link has been cut. It then drops whatever is added to it.
func (l *Link) Closed() bool { return l.closed }

// Note adds to the outbox.
func (l *Link) Note(n *messages.Note) {
	l.notes = append(l.notes, n)
	l.list()
}

// LastNote is the newest in the outbox, which may still be added to, or nil.
func (l *Link) LastNote() *messages.Note {
	if len(l.notes) == 0 {
		return nil
	}
	return l.notes[len(l.notes)-1]
}

func (l *Link) list() {
	if p := l.endpoint; !l.listed {
		l.listed = true
		p.unsent = append(p.unsent, l)
		p.config.FlushSoon()
	}
}

// Flush sends the outbox at once, as the link's next envelope.
func (l *Link) Flush() {
	e := &messages.Envelope{Singles: l.singles, Notes: l.notes, Credit: l.credit}
	l.singles, l.notes, l.credit = nil, nil, 0
	if l.frame != nil {
		e.Frame = l.frame.Build()
	}
	if l.closed || e.Frame == nil && e.Singles == nil && e.Notes == nil && e.Credit == 0 {
		return
	}
	if usage := l.endpoint.config.Usage; e.Frame != nil {
		usage.Frames++
		usage.FrameRows += int64(len(e.Frame.Requests))
	}
	l.sent++
	e.Sequence = l.sent
	l.unacknowledged = append(l.unacknowledged, e)
	l.transmit(e)
}

// transmit addresses an envelope, and sends it.
func (l *Link) transmit(e *messages.Envelope) {
	config := &l.endpoint.config
	e.Version, e.Driver, e.From, e.To = ProtocolVersion, config.Driver, config.Self, l.peer
	e.Acknowledged, l.owesAck = l.received, false
	config.Network.Send(l.peer.Address, e)
}

func (l *Link) tick() {
	if len(l.unacknowledged) > 0 {
		if l.stalled++; l.stalled%RetryAfter == 0 {
			l.retry()
		}
	}
	if l.owesAck {
		l.transmit(&messages.Envelope{})
	}
}

func (l *Link) retry() {
	for _, e := range l.unacknowledged[:min(len(l.unacknowledged), retryBurst)] {
		l.repeated = max(l.repeated, e.Sequence)
		l.endpoint.config.Network.Send(l.peer.Address, e)
	}
}

// Accept takes an envelope from the peer, and passes handle those that it brings into order.
func (l *Link) Accept(e *messages.Envelope, handle func(*messages.Envelope)) {
	for len(l.unacknowledged) > 0 && l.unacknowledged[0].Sequence <= e.Acknowledged {
		if done := l.unacknowledged[0]; done.Sequence > l.repeated {
			l.endpoint.config.Payloads.Return(done.GetFrame().GetPayload())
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
			l.Refund(e.Credit)
			handle(e)
		}
	case len(l.early) < earlyLimit:
		if l.early == nil {
			l.early = map[uint64]*messages.Envelope{}
		}
		l.early[e.Sequence] = e
	}
}
