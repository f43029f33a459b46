package dataflow

import (
	"time"

	"github.com/troupe-array/troupe/messages"
)

// measure takes a task that has been computed.
func (t *tile) measure() {
	a := t.attempt
	a.effort.Operations += t.op.Work.Operations
	a.effort.Nanoseconds += int64(t.op.Ran)
	if mean := &a.table(t.node.index).taskTime; *mean == 0 {
		*mean = t.op.Ran
	} else {
		*mean += (t.op.Ran - *mean) / 4
	}
}

// Effort is all that the job has computed here.
func (j *Job) Effort() *messages.Effort {
	return &messages.Effort{Operations: j.effort.Operations, Nanoseconds: j.effort.Nanoseconds}
}

// Backlog tells the driver what others could take over. It goes by the node under way that has the most left to do.
// It is nil if the attempt has stopped, or cannot be divided.
func (j *Job) Backlog() *messages.Backlog {
	a := j.latest
	if a.stopped || len(a.slots) <= 1 {
		return nil
	}
	b := &messages.Backlog{Attempt: a.number, Idle: a.group.Idle(), Effort: j.Effort()}
	for _, n := range a.nodes {
		if n == nil || n.active == 0 {
			continue
		}
		slots, taskTime := n.untouchedSlots(), float64(n.taskTime())
		slotTime := int64(taskTime * float64(n.Tasks) / float64(len(a.slots)*a.worker.Threads))
		if float64(len(slots))*float64(slotTime) > float64(len(b.Slots))*float64(b.SlotNanoseconds) {
			b.Slots, b.SlotNanoseconds, b.TaskNanoseconds = slots, slotTime, int64(taskTime)
		}
	}
	return b
}

func (n *node) untouchedSlots() (untouched []uint32) {
	a := n.attempt
	for slot, owner := range a.slots {
		if first := a.slots.FirstTask(slot, n.Tasks); owner == a.self && !a.table(n.index).begun.has(first) {
			untouched = append(untouched, uint32(slot))
		}
	}
	return untouched
}

func (n *node) taskTime() time.Duration {
	a := n.attempt
	return max(a.table(n.index).taskTime, a.worker.Scheduler.LongestRunning(a.group, n.index))
}
