package link

import "github.com/troupe-array/troupe/actors/internal/queue"

// CreditFor is what so many bytes take. Small shipments cost more than their bytes.
func CreditFor(size int64) int64 { return size + 256 }

// A Shipment is a tile, or a part of a file, that needs credit to be sent. One of Send and Drop is called, once.
type Shipment interface {
	Credit() int64
	// Send is called when the credit has been taken. If it then adds nothing to the link, it calls [Link.Refund].
	Send()
	// Drop is called if the link is cut first.
	Drop()
}

// Ship sends a shipment after the link's earlier ones, once there is credit. The link must be open.
func (l *Link) Ship(s Shipment) {
	if l.waiting == nil {
		l.waiting = &queue.Queue[Shipment]{}
		l.endpoint.turns.Push(l)
	}
	l.waiting.Push(s)
	l.endpoint.dispatch()
}

// Repay gives the peer its credit back, for a shipment that has been taken in or thrown away.
func (l *Link) Repay(credit int64) {
	l.credit += credit
	l.list()
}

// Refund takes back credit of this end's own.
func (l *Link) Refund(credit int64) {
	if credit > 0 {
		l.lend(-credit)
		l.endpoint.dispatch()
	}
}

func (l *Link) lend(credit int64) {
	if !l.closed {
		l.lent += credit
		l.endpoint.lent += credit
	}
}

// dispatch serves the links in turn, while there is credit.
func (p *Endpoint) dispatch() {
	for blocked := 0; blocked < p.turns.Len() && p.lent < 2*p.config.Credit; {
		l := p.turns.Pop()
		if l.waiting == nil {
			continue
		}
		if blocked++; l.lent < p.config.Credit {
			blocked = 0
			s := l.waiting.Pop()
			l.lend(s.Credit())
			s.Send()
		}
		if l.waiting.Len() > 0 {
			p.turns.Push(l)
		} else {
			l.waiting = nil
		}
	}
}

// writeOff frees the credit of a link that has been cut.
func (l *Link) writeOff() {
	l.endpoint.lent -= l.lent
	for l.waiting != nil && l.waiting.Len() > 0 {
		l.waiting.Pop().Drop()
	}
	l.waiting = nil
	l.endpoint.dispatch()
}
