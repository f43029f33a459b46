package troupe

import (
	"cmp"

	"github.com/troupe-array/troupe/messages"
)

func (w *worker) receive(e *messages.Envelope) {
	// Until the dead are buried, their memory is part of the budget.
	if !wellFormed(e) || len(w.process.remains) > 0 {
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
	if e.Version != ProtocolVersion || e.To.GetIncarnation() != w.incarnation {
		return nil
	}
	s := w.sessions[e.Driver.Incarnation]
	if (s == nil || s.self.Id < e.To.Id) && w.process.departure == nil {
		if s != nil {
			s.close()
		}
		w.log.Info().Str("driver", e.Driver.Address).Uint32("member", e.To.Id).Msg("joined a driver")
		s = newSession(w, e.Driver, e.To)
		w.sessions[e.Driver.Incarnation] = s
	}
	if s == nil || s.self.Id != e.To.Id {
		return nil
	}
	return s
}

func (w *worker) pong(ping *messages.Envelope, s *session) {
	from := &messages.Member{Address: cmp.Or(ping.To.GetAddress(), ping.Ping.Address), Incarnation: w.incarnation}
	pong := &messages.Pong{Round: ping.Ping.Round, Panic: w.process.lastPanic}
	if s != nil && !s.closed {
		s.silent = 0
		from, pong.Usage, pong.Unreachable = s.self, s.currentUsage(), s.unreachable
	} else {
		pong.Terms, pong.Leaving = w.config.Terms, w.process.departure != nil
		if s != nil {
			pong.Expired = s.self.Id
		}
	}
	w.env.Send(ping.Driver.Address, &messages.Envelope{
		Version: ProtocolVersion, Driver: ping.Driver, From: from, To: ping.Driver, Pong: pong,
	})
}
