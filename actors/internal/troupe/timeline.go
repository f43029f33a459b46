package troupe

import (
	"time"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/messages"
)

// A TaskReport describes a finished task.
type TaskReport struct {
	Program      *messages.Program
	Job          uint64
	Node, Index  int
	Label, Place string
	Restored     bool
	Span         env.Span
	// Held is the bytes of the driver's tiles in the worker's memory as the task ended.
	Held int64
}

// describe moves the task's times by shift.
func (p *Plan) describe(t *messages.Timeline_Task, shift time.Duration) TaskReport {
	n := &p.nodes[t.Node]
	start := max(time.Duration(t.Start)+shift, 0)
	return TaskReport{
		Program: p.program, Job: t.Job, Node: int(t.Node), Index: int(t.Index), Label: n.Label, Place: n.place(),
		Restored: t.Restored, Span: env.Span{Start: start, End: start + time.Duration(max(t.End-t.Start, 0))}, Held: t.HeldBytes,
	}
}

func (s *session) noteTask(t *tile) {
	tell := s.worker.config.OnTask
	if tell == nil && !s.introduction.GetTimeline() {
		return
	}
	task := &messages.Timeline_Task{
		Job: t.share.id, Node: int32(t.node.index), Index: int64(t.index), Restored: t.restoring != nil,
		Start: int64(t.op.span.Start), End: int64(t.op.span.End), HeldBytes: s.usage.HeldBytes,
	}
	if tell != nil {
		tell(t.share.Plan.describe(task, 0))
	} else {
		s.timeline = append(s.timeline, task)
	}
}

func (s *session) sendTimeline() {
	if len(s.timeline) > 0 {
		s.tellDriver(&messages.Note{Kind: &messages.Note_Timeline{Timeline: &messages.Timeline{Now: int64(s.env.Now()), Tasks: s.timeline}}})
		s.timeline = nil
	}
}

// hearTimeline sets a member's clock by the quickest of its notes.
func (d *driver) hearTimeline(s *seat, timeline *messages.Timeline) {
	s.clockLag = min(s.clockLag, d.env.Now()-time.Duration(timeline.Now))
	for _, t := range timeline.Tasks {
		if j := d.jobs[t.Job]; j != nil && d.config.OnTask != nil && 0 <= t.Node && int(t.Node) < len(j.Plan.nodes) {
			d.config.OnTask(s.number, j.Plan.describe(t, s.clockLag))
		}
	}
}
