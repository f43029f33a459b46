package troupe

import "github.com/troupe-array/troupe/messages"

// record takes a member's counters, which only rise but may come out of order.
func (s *seat) record(u *messages.Usage) {
	if u != nil {
		combineUsage(s.usage, u, func(a, b int64) int64 { return max(a, b) })
		s.usage.HeldBytes, s.usage.QueuedTasks = u.HeldBytes, u.QueuedTasks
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
	to.BusyNanoseconds = combine(to.BusyNanoseconds, u.BusyNanoseconds)
	to.HeldBytes = combine(to.HeldBytes, u.HeldBytes)
	to.QueuedTasks = combine(to.QueuedTasks, u.QueuedTasks)
	to.PeakBytes = max(to.PeakBytes, u.PeakBytes)
}
