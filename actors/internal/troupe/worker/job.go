package worker

import (
	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dataflow"
	"github.com/troupe-array/troupe/actors/internal/troupe/scheduler"
	"github.com/troupe-array/troupe/messages"
)

// A job is one of a session's, with the files that were opened for it.
type job struct {
	*dataflow.Job
	id      uint64
	session *session
	account *scheduler.Account
	stream  *Stream
	close   func(finished bool) (bytesRead int64, err error)
}

func (s *session) begin(b *messages.Begin) {
	s.lastAttempt = b.Attempt
	s.lastBegin.Expand(b)
	if j, err := s.load(b); err == nil {
		j.Begin(b)
	} else {
		stage := messages.Progress_STAGE_FAILED
		if s.worker.config.standsAlone() {
			stage = messages.Progress_STAGE_REFUSED
		}
		s.report(&messages.Progress{Job: b.Job, Attempt: b.Attempt, Stage: stage, Failure: troupe.EncodeFailure(err)})
	}
	parked := s.parked
	s.parked = nil
	for _, p := range parked {
		s.want(p.from, p.want)
	}
}

// load returns the job of an earlier attempt, if there was one.
func (s *session) load(b *messages.Begin) (*job, error) {
	if j := s.jobs[b.Job]; j != nil {
		return j, nil
	}
	stream := &Stream{session: s, job: b.Job, pending: map[uint64]*fileRequest{}}
	loaded, err := s.worker.config.Load(b, stream)
	if err != nil {
		return nil, err
	}
	j := &job{id: b.Job, session: s, account: s.account.NewJob(), stream: stream, close: loaded.Close}
	j.Job = dataflow.NewJob(b.Job, loaded.Program, &s.worker.forJobs, &s.forJobs, j.account)
	s.jobs[b.Job] = j
	return j, nil
}

// end obeys the driver, which may publish the job's files once every member has answered.
func (s *session) end(e *messages.End) {
	p := &messages.Progress{Job: e.Job, Attempt: e.Attempt, Stage: messages.Progress_STAGE_ENDED}
	answer := func(err error) {
		if err != nil {
			p.Failure = troupe.EncodeFailure(err)
		}
		s.report(p)
	}
	if j := s.jobs[e.Job]; j != nil {
		p.Effort = j.Effort()
		j.end(e.Interrupted, answer)
	} else {
		answer(nil)
	}
}

func (j *job) end(interrupted bool, then func(error)) {
	j.Stop()
	if interrupted {
		j.session.worker.snapshots.Rescue()
	}
	j.Free()
	delete(j.session.jobs, j.id)
	j.unload(!interrupted, then)
}

func (j *job) unload(finished bool, then func(error)) {
	if j.stream.close(); j.close == nil {
		then(nil)
		return
	}
	var bytesRead int64
	j.session.worker.Do(env.Work{Label: "close"}, func() (err error) {
		bytesRead, err = j.close(finished)
		return err
	}, func(err error, _ env.Span) {
		j.session.usage.BytesRead += bytesRead
		then(err)
	})
}
