package worker

import (
	"cmp"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/messages"
)

func (w *worker) receive(e *messages.Envelope) {
	// Until it is freed, an earlier incarnation's memory is part of the budget.
	if !link.WellFormed(e) || len(w.process.retiredPools) > 0 {
		return
	}
	s := w.sessionFor(e)
	switch {
	case e.Ping != nil:
		w.pong(e, s)
	case s != nil && !s.closed:
		s.receive(e)
	}
}

// sessionFor returns nil if the envelope is for a member that the worker is not.
func (w *worker) sessionFor(e *messages.Envelope) *session {
	if e.Version != link.ProtocolVersion || e.To.GetIncarnation() != w.incarnation {
		return nil
	}
	s := w.sessions[e.Driver.Incarnation]
	if s != nil && e.From.Id == 0 && s.owner != "" && s.owner != e.Sender {
		return nil
	}
	if (s == nil || s.self.Id < e.To.Id && s.cancelledBy == "") && w.process.drain == nil {
		if s != nil {
			s.close()
		}
		s = newSession(w, e.Driver, e.To)
		w.sessions[e.Driver.Incarnation] = s
	}
	if s == nil || s.self.Id != e.To.Id {
		return nil
	}
	if e.From.Id == 0 {
		s.owner = e.Sender
	}
	return s
}

func (w *worker) pong(ping *messages.Envelope, s *session) {
	from := &messages.Member{Address: cmp.Or(ping.To.GetAddress(), ping.Ping.Address), Incarnation: w.incarnation}
	pong := &messages.Pong{Round: ping.Ping.Round, Panic: w.process.lastPanic, Trouble: w.health.trouble, Stalling: w.health.stalling()}
	draining := w.process.drain != nil
	if s != nil && draining && ping.Ping.Dismissed {
		s.close()
	}
	if s != nil && !s.closed {
		s.silent, s.ping = 0, ping.Ping
		from, pong.Usage, pong.Unreachable, pong.Draining = s.self, s.currentUsage(), s.unreachable, draining
		for _, j := range troupe.InOrder(s.jobs) {
			if b := j.Backlog(); b != nil {
				pong.Backlogs = append(pong.Backlogs, b)
			}
		}
	} else {
		pong.Capabilities, pong.Leaving = w.config.Capabilities, draining
		if s != nil {
			pong.Expired = s.self.Id
		}
		if last := w.sessions[ping.Driver.Incarnation]; last != nil {
			pong.CancelledBy = last.cancelledBy
		}
	}
	w.env.Send(ping.Driver.Address, &messages.Envelope{
		Version: link.ProtocolVersion, Driver: ping.Driver, From: from, To: ping.Driver, Pong: pong,
	})
}
