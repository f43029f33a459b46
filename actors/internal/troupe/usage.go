package troupe

import "github.com/troupe-array/troupe/messages"

// CopyUsage returns counters that later changes to u do not reach.
func CopyUsage(u *messages.Usage) *messages.Usage {
	c := &messages.Usage{}
	AddUsage(c, u)
	return c
}

// AddUsage sums two workers' counters, and takes the higher peak.
func AddUsage(to, u *messages.Usage) { combineUsage(to, u, func(a, b int64) int64 { return a + b }) }

// UpdateUsage takes a report of one worker's counters, which only rise but may come out of order.
func UpdateUsage(to, u *messages.Usage) {
	combineUsage(to, u, func(a, b int64) int64 { return max(a, b) })
	to.HeldBytes, to.QueuedTasks = u.HeldBytes, u.QueuedTasks
}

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
