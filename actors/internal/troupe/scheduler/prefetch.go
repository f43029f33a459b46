package scheduler

const (
	// MostRequests bounds a worker's remote operations.
	MostRequests = 128
	// AheadBytes in flight fill a link of 20 Gbit/s that has a latency of 50 ms.
	AheadBytes = 128 << 20
)

// A Prefetch is a task's wish to read from a store before it runs.
type Prefetch struct {
	Group *Group
	// Bytes is the memory that it takes, and Window how many like it keep every thread busy.
	Bytes  int64
	Window int
	// Start submits the requests. It is not called once the group is cancelled.
	Start func()
}

// Prefetch lets tasks fetch, in turn, while what has been fetched ahead leaves most of the budget to
// computing. Those that have started wait for nothing but the store and a thread.
func (s *Scheduler) Prefetch(p Prefetch) {
	s.prefetches.Push(p)
	s.runner.EndStepSoon()
}

// EndPrefetch gives back some of the bytes of one that has started.
func (s *Scheduler) EndPrefetch(bytes int64) { s.prefetched -= bytes }

func (s *Scheduler) startPrefetches() {
	for s.prefetches.Len() > 0 {
		p := s.prefetches.Peek()
		limit := min(s.memory.Budget()/3, max(2*AheadBytes, p.Bytes*int64(p.Window)))
		if !p.Group.cancelled && s.prefetched > 0 && s.prefetched+p.Bytes > limit {
			return
		}
		if s.prefetches.Pop(); !p.Group.cancelled {
			s.prefetched += p.Bytes
			p.Start()
		}
	}
}
