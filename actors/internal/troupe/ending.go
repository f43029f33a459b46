package troupe

import (
	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/messages"
)

// end obeys the driver, which may publish the job's files once every member has answered.
func (s *session) end(e *messages.End) {
	p := &messages.Progress{Job: e.Job, Attempt: e.Attempt, Stage: messages.Progress_STAGE_ENDED}
	answer := func(err error) {
		if err != nil {
			p.Failure = encodeFailure(err)
		}
		s.report(p)
	}
	if h := s.jobs[e.Job]; h != nil {
		p.Effort = h.currentEffort()
		s.endJob(h, e.Interrupted, answer)
	} else {
		answer(nil)
	}
}

func (s *session) endJob(h *holdings, interrupted bool, then func(error)) {
	h.share.stop()
	if interrupted {
		s.worker.archivist.rescue()
	}
	h.dropAll()
	delete(s.jobs, h.id)
	h.unload(!interrupted, then)
}

func (h *holdings) unload(finished bool, then func(error)) {
	if h.stream.close(); h.Close == nil {
		then(nil)
		return
	}
	var bytesRead int64
	h.session.worker.do(env.Work{Label: "close"}, func() (err error) {
		bytesRead, err = h.Close(finished)
		return err
	}, func(err error, _ env.Span) {
		h.session.usage.BytesRead += bytesRead
		then(err)
	})
}
