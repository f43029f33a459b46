package worker

import (
	"time"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/dataflow"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
	"github.com/troupe-array/troupe/actors/internal/troupe/scheduler"
	"github.com/troupe-array/troupe/messages"
)

// These count ticks without a ping.
const (
	// expiresAfter is when a worker frees what it holds for a driver.
	expiresAfter = 5 * link.DeadAfter
	// dismissedAfter is when it does so for one that has said farewell.
	dismissedAfter = link.RetryAfter - 1
	// forgottenAfter is when no stale envelope can still revive the session.
	forgottenAfter = 40 * expiresAfter
)

// linkCredit bounds the tiles in transit to one peer. They are copies on the heap, beside the budget, so
// that no worker's memory ever waits for another's. A large budget affords a longer pipeline, which stalls less.
func linkCredit(budget int64) int64 {
	const least, most = 8 << 20, 32 << 20
	return min(max(budget/256, least), most)
}

// A session is all that a worker holds as one member of one driver.
type session struct {
	worker       *worker
	driver, self *messages.Member
	links        *link.Endpoint
	kept         *memory.Kept
	usage        *messages.Usage
	account      *scheduler.Account
	jobs         map[uint64]*job
	// forJobs is what those may use of the session.
	forJobs dataflow.Session

	// lastAttempt is the newest that has begun. Wants for later ones are parked.
	lastAttempt uint64
	parked      []parkedWant
	lastBegin   link.BeginCache
	unreachable []uint32
	silent      int
	// timeout is the silence that closes the session.
	timeout int
	closed  bool

	// owner is the user who runs the driver.
	owner, cancelledBy string
	introduction       *messages.Introduction
	// ping is the last.
	ping     *messages.Ping
	opened   time.Duration
	timeline []*messages.Timeline_Task
}

type parkedWant struct {
	from *link.Link
	want *messages.Want
}

func newSession(w *worker, driver, self *messages.Member) *session {
	usage := &messages.Usage{}
	s := &session{
		worker: w, driver: driver, self: self, kept: memory.NewKept(w.memory), usage: usage, account: scheduler.NewAccount(usage),
		jobs: map[uint64]*job{}, timeout: expiresAfter, opened: w.env.Now(),
	}
	s.links = link.NewEndpoint(link.Config{
		Network: w.env, Driver: driver, Self: self, FlushSoon: w.EndStepSoon, Usage: usage,
		Credit: linkCredit(w.config.Memory), Payloads: w.config.Payloads,
	})
	s.forJobs = dataflow.Session{Links: s.links, Kept: s.kept, Usage: usage, Report: s.report}
	if onTask := w.config.OnTask; onTask != nil {
		s.forJobs.TaskEnded = func(g *dag.Graph, t *messages.Timeline_Task) { onTask(g.Describe(t, 0)) }
	}
	return s
}

func (s *session) tick() {
	s.unreachable = s.links.Tick()
	s.account.Tick()
	for _, j := range troupe.InOrder(s.jobs) {
		j.account.Tick()
	}
	s.sendTimeline()
	switch s.silent++; s.silent {
	case s.timeout:
		s.close()
	case forgottenAfter:
		delete(s.worker.sessions, s.driver.Incarnation)
	}
}

func (s *session) close() {
	if s.closed {
		return
	}
	s.about(s.worker.log.Info()).Int("unfinished_jobs", len(s.jobs)).Int64("tiles_computed", s.usage.TilesComputed).
		Float64("busy_seconds", time.Duration(s.usage.BusyNanoseconds).Seconds()).Int64("peak_bytes", s.usage.PeakBytes).Msg("left a driver")
	troupe.AddUsage(&s.worker.process.closed, s.usage)
	for _, j := range troupe.InOrder(s.jobs) {
		j.end(true, func(error) {})
	}
	s.kept.ReleaseAll()
	for _, l := range s.links.Links() {
		s.links.Cut(l.Peer().Id)
	}
	s.parked, s.closed = nil, true
}

func (s *session) receive(e *messages.Envelope) {
	if s.links.IsCut(e.From.Id) {
		return
	}
	l := s.links.To(e.From)
	l.Accept(e, func(e *messages.Envelope) {
		if err := l.Unpack(e, func(t *link.Tile) { s.receiveTile(l, t) }); err != nil {
			s.worker.log.Warn().Err(err).Str("peer", l.Peer().Address).Msg("dropping a frame")
			for _, j := range troupe.InOrder(s.jobs) {
				j.Abort(err)
			}
		}
		for _, note := range e.Notes {
			if want := note.GetWant(); want != nil {
				s.want(l, want)
			} else if l.Peer().Id == s.driver.Id {
				s.obey(note)
			}
		}
	})
}

// receiveTile repays one that nobody waits for unread.
func (s *session) receiveTile(from *link.Link, t *link.Tile) {
	if j := s.jobs[t.Job]; j == nil || !j.Receive(from, t) {
		from.Repay(link.CreditFor(t.Size))
	}
}

// want passes a peer's demands to their job. It parks those that have overtaken their attempt.
func (s *session) want(from *link.Link, w *messages.Want) {
	if w.Attempt > s.lastAttempt {
		s.parked = append(s.parked, parkedWant{from, w})
	} else if j := s.jobs[w.Job]; j != nil {
		j.Want(from, w)
	}
}

func (s *session) obey(note *messages.Note) {
	switch n := note.GetKind().(type) {
	case *messages.Note_Introduction:
		s.introduce(n.Introduction)
	case *messages.Note_Begin:
		s.begin(n.Begin)
	case *messages.Note_FileReply:
		if j := s.jobs[n.FileReply.Job]; j != nil {
			j.stream.answer(n.FileReply)
		}
	case *messages.Note_End:
		s.end(n.End)
	case *messages.Note_Release:
		s.kept.Release(n.Release.Handle)
	case *messages.Note_Gone:
		s.links.Cut(n.Gone.Member)
	case *messages.Note_Flush:
		if n.Flush.Farewell {
			s.silent, s.timeout = 0, dismissedAfter
		}
		s.worker.snapshots.Flush(func() {
			s.tellDriver(&messages.Note{Kind: &messages.Note_Flushed{Flushed: &messages.Flushed{}}})
		})
	}
}

func (s *session) introduce(introduction *messages.Introduction) {
	if s.introduction = introduction; introduction.GetTimeline() && s.forJobs.TaskEnded == nil {
		s.forJobs.TaskEnded = func(_ *dag.Graph, t *messages.Timeline_Task) { s.timeline = append(s.timeline, t) }
	}
	s.about(s.worker.log.Info()).Msg("joined a driver")
}
