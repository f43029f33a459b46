package worker

import (
	"errors"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
)

// The errors of [Process.Cancel] wrap these.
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
func (p *Process) Status() *messages.WorkerStatus {
	w := p.current
	status := &messages.WorkerStatus{
		Capabilities: p.config.Capabilities, Running: int32(w.scheduler.Running()),
		Usage: troupe.CopyUsage(&p.closed), FailedJobs: p.failedJobs, Draining: p.drain != nil, Trouble: w.health.trouble,
	}
	if w.health.stalling() && status.Trouble == "" {
		status.Trouble = troupe.ErrStalling.Error()
	}
	for _, s := range troupe.InOrder(w.sessions) {
		if s.closed {
			continue
		}
		d := &messages.DriverStatus{
			Id: s.id(), Owner: s.owner, Script: s.introduction.GetScript(), Address: s.driver.Address,
			AgeNanoseconds: int64(w.env.Now() - s.opened), Jobs: int32(len(s.jobs)),
			TasksDone: s.ping.GetTasksDone(), TasksPlanned: s.ping.GetTasksPlanned(), Usage: s.currentUsage(),
		}
		status.Drivers = append(status.Drivers, d)
		troupe.AddUsage(status.Usage, d.Usage)
	}
	status.Usage.HeldBytes, status.Usage.PeakBytes = w.memory.Used(), w.memory.Peak()
	return status
}

// Cancel frees all that the worker holds for a driver, whose jobs then fail. Call it on the worker's machine.
func (p *Process) Cancel(id, user string, isOperator bool) error {
	for _, s := range troupe.InOrder(p.current.sessions) {
		switch {
		case s.id() != id || s.closed:
		case user != s.owner && !isOperator:
			return fmt.Errorf("job %s belongs to %s, and you are %s: %w", id, s.owner, user, ErrNotOwner)
		default:
			s.about(p.config.Logger.Warn()).Str("by", user).Msg("cancelled a job")
			s.cancelledBy = user
			s.close()
			return nil
		}
	}
	return ErrNoSuchJob
}
