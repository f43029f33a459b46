package troupe

import (
	"errors"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/messages"
)

// The errors of [Worker.Cancel] wrap these.
var (
	ErrNoSuchJob = errors.New("there is no such job")
	ErrNotOwner  = errors.New("only its owner or an operator may cancel it")
)

// id is what people know a driver's work by. It gives away only half of the incarnation.
func (s *session) id() string { return fmt.Sprintf("%08x", s.driver.Incarnation>>32) }

// about adds to an event whose work it concerns.
func (s *session) about(e *zerolog.Event) *zerolog.Event {
	return e.Str("job", s.id()).Str("owner", s.owner).Str("script", s.introduction.GetScript()).Str("driver", s.driver.Address)
}

// Status lacks the disks. Call it on the worker's machine.
func (p *Worker) Status() *messages.WorkerStatus {
	w := p.current
	status := &messages.WorkerStatus{
		Terms: p.config.Terms, Running: int32(min(len(w.admission.pool.tasks)+w.admission.briefing, p.config.Threads)),
		Usage: copyUsage(&p.closed), FailedJobs: p.failedJobs, Draining: p.departure != nil, Trouble: w.health.trouble,
	}
	if w.health.stalling() && status.Trouble == "" {
		status.Trouble = errStalling.Error()
	}
	for _, s := range inOrder(w.sessions) {
		if s.closed {
			continue
		}
		d := &messages.DriverStatus{
			Id: s.id(), Owner: s.owner, Script: s.introduction.GetScript(), Address: s.driver.Address,
			AgeNanoseconds: int64(w.env.Now() - s.opened), Jobs: int32(len(s.jobs)),
			TasksDone: s.ping.GetTasksDone(), TasksPlanned: s.ping.GetTasksPlanned(), Usage: s.currentUsage(),
		}
		status.Drivers = append(status.Drivers, d)
		addUsage(status.Usage, d.Usage)
	}
	status.Usage.HeldBytes, status.Usage.PeakBytes = w.ledger.used, w.ledger.peak
	return status
}

// Cancel frees all that the worker holds for a driver, whose jobs then fail. Call it on the worker's machine.
func (p *Worker) Cancel(id, user string, isOperator bool) error {
	for _, s := range inOrder(p.current.sessions) {
		switch {
		case s.id() != id || s.closed:
		case user != s.owner && !isOperator:
			return fmt.Errorf("job %s belongs to %s, and you are %s: %w", id, s.owner, user, ErrNotOwner)
		default:
			s.about(p.stage.log.Warn()).Str("by", user).Msg("cancelled a job")
			s.cancelledBy = user
			s.close()
			return nil
		}
	}
	return ErrNoSuchJob
}
