package dag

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

// Describe moves the task's times by shift.
func (g *Graph) Describe(t *messages.Timeline_Task, shift time.Duration) TaskReport {
	n := &g.Nodes[t.Node]
	start := max(time.Duration(t.Start)+shift, 0)
	return TaskReport{
		Program: g.Program, Job: t.Job, Node: int(t.Node), Index: int(t.Index), Label: n.Label, Place: n.Place(),
		Restored: t.Restored, Span: env.Span{Start: start, End: start + time.Duration(max(t.End-t.Start, 0))}, Held: t.HeldBytes,
	}
}
