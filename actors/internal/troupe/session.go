package troupe

import (
	"time"

	"github.com/troupe-array/troupe/actors/internal/queue"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// These count ticks without a ping.
const (
	// expiresAfter is when a worker frees what it holds for a driver.
	expiresAfter = 5 * deadAfter
	// dismissedAfter is when it does so for one that has said farewell.
	dismissedAfter = retryAfter - 1
	// forgottenAfter is when no stale envelope can still revive the session.
	forgottenAfter = 40 * expiresAfter
)

// A session is all that a worker holds as one member of one driver.
type session struct {
	*exchange
	worker *worker
	jobs   map[uint64]*holdings
	// kept has the tiles of the kept arrays, by handle and index. Those that are elsewhere are nil.
	kept    map[uint64][]*cell
	courier courier

	// lastAttempt is the newest that has begun. Wants for later ones are parked.
	lastAttempt uint64
	parked      []parkedWant
	briefing    briefing
	gone        map[uint32]bool
	unreachable []uint32
	silent      int
	// patience is the silence that closes the session.
	patience int
	closed   bool

	// owner is the user who runs the driver.
	owner, cancelledBy string
	introduction       *messages.Introduction
	// ping is the last.
	ping   *messages.Ping
	opened time.Duration
	// recent is the time that its jobs have lately had threads for.
	recent   time.Duration
	timeline []*messages.Timeline_Task
}

type parkedWant struct {
	from *link
	want *messages.Want
}

func newSession(w *worker, driver, self *messages.Member) *session {
	s := &session{
		exchange: newExchange(w.env, driver, self, w.endStepSoon), worker: w,
		jobs: map[uint64]*holdings{}, kept: map[uint64][]*cell{}, gone: map[uint32]bool{},
		patience: expiresAfter, opened: w.env.Now(),
	}
	if w.config.Payloads != nil {
		s.payloads = w.config.Payloads
	}
	s.courier = courier{session: s, waiting: map[uint32]*queue.Queue[*shipment]{}}
	return s
}

func (s *session) tick() {
	s.unreachable = s.exchange.tick()
	s.forgetTimeUsed()
	s.sendTimeline()
	switch s.silent++; s.silent {
	case s.patience:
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
	addUsage(&s.worker.process.closed, s.usage)
	for _, h := range inOrder(s.jobs) {
		s.endJob(h, true, func(error) {})
	}
	for _, array := range inOrder(s.kept) {
		s.releaseTiles(array)
	}
	for _, l := range inOrder(s.links) {
		s.part(l.peer.Id)
	}
	s.kept, s.parked, s.closed = nil, nil, true
}

// part ends all dealings with a member.
func (s *session) part(member uint32) {
	s.gone[member] = true
	if l := s.links[member]; l != nil {
		s.cut(member)
		s.courier.forget(l)
	}
}

func (s *session) currentUsage() *messages.Usage {
	u := copyUsage(s.usage)
	for _, l := range []*lane{&s.worker.admission.brief, &s.worker.admission.heavy} {
		for _, waiting := range l.shares {
			if waiting.session == s {
				u.QueuedTasks += int64(len(*l.agendaOf(waiting)))
			}
		}
	}
	return u
}

func (s *session) tellDriver(n *messages.Note) {
	if !s.closed {
		s.link(s.driver).note(n)
	}
}

func (s *session) report(p *messages.Progress) {
	if p.Stage == messages.Progress_STAGE_FAILED || p.Stage == messages.Progress_STAGE_REFUSED {
		s.noteFailure(p.Failure)
	}
	s.sendTimeline()
	p.Usage = s.currentUsage()
	s.tellDriver(&messages.Note{Kind: &messages.Note_Progress{Progress: p}})
}

func (s *session) noteFailure(f *messages.Failure) {
	if s.worker.process.failedJobs++; s.worker.config.Terms != nil {
		s.about(s.worker.log.Warn()).Err(decodeFailure(f)).Msg("a job has failed")
	}
}

func (s *session) receive(e *messages.Envelope) {
	if s.gone[e.From.Id] {
		return
	}
	l := s.link(e.From)
	l.accept(e, func(e *messages.Envelope) {
		s.courier.repaid(l, e.Credit)
		if err := l.unpack(e, func(p *parcel) { s.courier.arrive(l, p) }); err != nil {
			s.worker.log.Warn().Err(err).Str("peer", l.peer.Address).Msg("dropping a frame")
			for _, h := range inOrder(s.jobs) {
				h.share.abort(err)
			}
		}
		for _, note := range e.Notes {
			if want := note.GetWant(); want != nil {
				s.want(l, want)
			} else if l.peer.Id == s.driver.Id {
				s.obey(note)
			}
		}
	})
}

func (s *session) obey(note *messages.Note) {
	switch n := note.GetKind().(type) {
	case *messages.Note_Introduction:
		s.introduction = n.Introduction
		s.about(s.worker.log.Info()).Msg("joined a driver")
	case *messages.Note_Begin:
		s.begin(n.Begin)
	case *messages.Note_FileReply:
		if h := s.jobs[n.FileReply.Job]; h != nil {
			h.stream.answer(n.FileReply)
		}
	case *messages.Note_End:
		s.end(n.End)
	case *messages.Note_Release:
		s.releaseTiles(s.kept[n.Release.Handle])
		delete(s.kept, n.Release.Handle)
	case *messages.Note_Gone:
		s.part(n.Gone.Member)
	case *messages.Note_Flush:
		if n.Flush.Farewell {
			s.silent, s.patience = 0, dismissedAfter
		}
		s.worker.archivist.flush(func() {
			s.tellDriver(&messages.Note{Kind: &messages.Note_Flushed{Flushed: &messages.Flushed{}}})
		})
	}
}

func (s *session) begin(b *messages.Begin) {
	s.lastAttempt = b.Attempt
	s.briefing.restore(b)
	h, err := s.holdingsFor(b)
	if err != nil {
		stage := messages.Progress_STAGE_FAILED
		if s.worker.config.Terms != nil {
			stage = messages.Progress_STAGE_REFUSED
		}
		s.report(&messages.Progress{
			Job: b.Job, Attempt: b.Attempt, Stage: stage, Failure: encodeFailure(err),
		})
	} else {
		h.share = newShare(h, b)
		h.share.start()
	}
	parked := s.parked
	s.parked = nil
	for _, p := range parked {
		s.want(p.from, p.want)
	}
}

// holdingsFor stops the job's last attempt, or else loads the job.
func (s *session) holdingsFor(b *messages.Begin) (*holdings, error) {
	if h := s.jobs[b.Job]; h != nil {
		h.share.stop()
		h.forgetAttempt()
		return h, nil
	}
	stream := &Stream{session: s, job: b.Job, pending: map[uint64]*fileErrand{}}
	loaded, err := s.worker.config.Load(b, stream)
	if err != nil {
		return nil, err
	}
	s.jobs[b.Job] = newHoldings(stream, loaded)
	return s.jobs[b.Job], nil
}

// want passes a peer's demands to their nodes. It parks those that have
// overtaken their attempt, and ignores those of an attempt that is over.
func (s *session) want(from *link, w *messages.Want) {
	if w.Attempt > s.lastAttempt {
		s.parked = append(s.parked, parkedWant{from, w})
		return
	}
	h := s.jobs[w.Job]
	if h == nil || h.share.attempt != w.Attempt || h.share.stopped {
		return
	}
	for i := range min(len(w.Nodes), len(w.Outputs), len(w.Indices), len(w.Readers)) {
		if t := (tiles.Tile{Node: int(w.Nodes[i]), Output: int(w.Outputs[i]), Index: int(w.Indices[i])}); h.Plan.has(t) {
			h.share.tell(t.Node, &demand{tile: t, peer: from, part: h.Plan.wantedPart(w, i, t), node: int(w.Readers[i])})
		}
	}
}

// keptCell returns nil if the tile is not here.
func (s *session) keptCell(handle uint64, index int) *cell {
	if array := s.kept[handle]; index < len(array) && array[index] != nil && !array[index].lost {
		return array[index]
	}
	return nil
}

// keep leaves a sound tile in place, since tasks may have borrowed it.
func (s *session) keep(handle uint64, index int, c *cell) {
	if s.keptCell(handle, index) != nil {
		return
	}
	if missing := index + 1 - len(s.kept[handle]); missing > 0 {
		s.kept[handle] = append(s.kept[handle], make([]*cell, missing)...)
	}
	s.worker.ledger.retain(c)
	if old := s.kept[handle][index]; old != nil {
		s.worker.ledger.release(old)
	}
	s.kept[handle][index] = c
}

func (s *session) releaseTiles(array []*cell) {
	for _, c := range array {
		if c != nil {
			s.worker.ledger.release(c)
		}
	}
}
