package troupe

import "github.com/troupe-array/troupe/messages"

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
	to.BytesRead = combine(to.BytesRead, u.BytesRead)
	to.PeakBytes = max(to.PeakBytes, u.PeakBytes)
}

// A Status is what a worker holds, and what it has done since it started.
type Status struct {
	Drivers, Jobs int
	// Held is the bytes of its tiles in memory.
	Held     int64
	Usage    *messages.Usage
	Draining bool
}

// Status must be called on the worker's machine.
func (p *Worker) Status() Status {
	w := p.current
	status := Status{Held: w.ledger.used, Usage: copyUsage(&p.closed), Draining: p.departure != nil}
	for _, s := range inOrder(w.sessions) {
		if !s.closed {
			status.Drivers, status.Jobs = status.Drivers+1, status.Jobs+len(s.jobs)
			addUsage(status.Usage, s.usage)
		}
	}
	status.Usage.PeakBytes = w.ledger.peak
	return status
}
