package worker

import (
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
)

func (s *session) tellDriver(n *messages.Note) {
	if !s.closed {
		s.links.ToDriver().Note(n)
	}
}

// report tells the driver how far a job has come.
func (s *session) report(p *messages.Progress) {
	if p.Stage == messages.Progress_STAGE_FAILED || p.Stage == messages.Progress_STAGE_REFUSED {
		if s.worker.process.failedJobs++; s.worker.config.standsAlone() {
			s.about(s.worker.log.Warn()).Err(troupe.DecodeFailure(p.Failure)).Msg("a job has failed")
		}
	}
	s.sendTimeline()
	p.Usage = s.currentUsage()
	s.tellDriver(&messages.Note{Kind: &messages.Note_Progress{Progress: p}})
}

func (s *session) currentUsage() *messages.Usage {
	u := troupe.CopyUsage(s.usage)
	u.QueuedTasks += int64(s.worker.scheduler.Queued(s.account))
	return u
}

func (s *session) sendTimeline() {
	if len(s.timeline) > 0 {
		s.tellDriver(&messages.Note{Kind: &messages.Note_Timeline{Timeline: &messages.Timeline{Now: int64(s.worker.env.Now()), Tasks: s.timeline}}})
		s.timeline = nil
	}
}
