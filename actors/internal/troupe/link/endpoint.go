package link

import (
	"fmt"

	"github.com/troupe-array/troupe/actors/internal/queue"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
)

// ProtocolVersion numbers the meaning of envelopes.
const ProtocolVersion = 2

// These count ticks.
const (
	// RetryAfter so many without an acknowledgement, envelopes are sent again.
	RetryAfter = 3
	// DeadAfter so many unanswered pings, a driver expels a worker.
	DeadAfter = 15
	// unreachableAfter so many without an acknowledgement, a worker reports its peer to the driver.
	unreachableAfter = 20
)

// WellFormed reports whether an envelope can be handled at all.
func WellFormed(e *messages.Envelope) bool {
	return (e.GetVersion() == ProtocolVersion || e.GetPing() != nil || e.GetPong() != nil) && e.Driver != nil && e.From != nil
}

// A Network is the part of an Env that links use.
type Network interface {
	Send(address string, e *messages.Envelope)
}

// Config describes an endpoint.
type Config struct {
	Network      Network
	Driver, Self *messages.Member
	// FlushSoon asks the owner to call [Endpoint.Flush] once nothing more can be added.
	FlushSoon func()
	// Usage counts the frames and the bytes that are sent.
	Usage *messages.Usage
	// Credit bounds the bytes in transit to one peer, and twice as much those to all. A larger shipment goes alone.
	Credit int64
	// Payloads may be set if the endpoint shares no envelope with its peers.
	Payloads Payloads
}

// An Endpoint is one member's links to the others.
type Endpoint struct {
	config   Config
	producer *messages.Producer
	links    map[uint32]*Link
	gone     map[uint32]bool
	// unsent has the links with something to say at the end of the step.
	unsent []*Link
	// turns has the links whose shipments wait for credit, and lent is the credit that all have taken.
	turns queue.Queue[*Link]
	lent  int64
}

func NewEndpoint(config Config) *Endpoint {
	if config.Payloads == nil {
		config.Payloads = heapPayloads{}
	}
	self := config.Self
	return &Endpoint{
		config: config, links: map[uint32]*Link{}, gone: map[uint32]bool{},
		producer: &messages.Producer{Session: self.Address, Worker: int32(self.Id), Incarnation: self.Incarnation},
	}
}

func (p *Endpoint) Self() *messages.Member { return p.config.Self }

// To returns the link to a peer, which it opens if there is none.
func (p *Endpoint) To(peer *messages.Member) *Link {
	l := p.links[peer.Id]
	if l == nil {
		l = &Link{endpoint: p, peer: peer}
		p.links[peer.Id] = l
	}
	return l
}

func (p *Endpoint) ToDriver() *Link { return p.To(p.config.Driver) }

// Find returns nil unless there is a link to the member.
func (p *Endpoint) Find(member uint32) *Link { return p.links[member] }

// Len counts the links.
func (p *Endpoint) Len() int { return len(p.links) }

// Links are in the order of their members.
func (p *Endpoint) Links() []*Link { return troupe.InOrder(p.links) }

// Cut ends all dealings with a member, and drops the shipments that wait for it.
func (p *Endpoint) Cut(member uint32) {
	p.gone[member] = true
	if l := p.links[member]; l != nil {
		l.closed = true
		delete(p.links, member)
		l.writeOff()
	}
}

// IsCut reports whether the member has been cut.
func (p *Endpoint) IsCut(member uint32) bool { return p.gone[member] }

// Flush sends what has been added to the links.
func (p *Endpoint) Flush() {
	for _, l := range p.unsent {
		l.listed = false
		l.Flush()
	}
	clear(p.unsent)
	p.unsent = p.unsent[:0]
}

// Tick retries and acknowledges, and returns the peers that seem unreachable.
func (p *Endpoint) Tick() (unreachable []uint32) {
	for _, l := range p.Links() {
		if l.tick(); l.stalled >= unreachableAfter {
			unreachable = append(unreachable, l.peer.Id)
		}
	}
	return unreachable
}

// Audit reports credit that was not repaid, and envelopes that were not acknowledged.
func (p *Endpoint) Audit() error {
	for _, l := range p.Links() {
		switch {
		case l.lent != 0:
			return fmt.Errorf("%d bytes of credit are outstanding with %s", l.lent, l.peer.Address)
		case len(l.unacknowledged) > 0:
			return fmt.Errorf("%s never acknowledged %d envelopes", l.peer.Address, len(l.unacknowledged))
		}
	}
	return nil
}
