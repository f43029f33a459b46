package troupe

import (
	"slices"
	"time"

	"github.com/troupe-array/troupe/messages"
)

// measure takes a task that has been computed.
func (t *tile) measure() {
	s := t.share
	s.effort.Operations += t.op.work.Operations
	s.effort.Nanoseconds += int64(t.op.ran)
	if mean := &s.shelves[t.node.index].taskTime; *mean == 0 {
		*mean = t.op.ran
	} else {
		*mean += (t.op.ran - *mean) / 4
	}
}

func (h *holdings) currentEffort() *messages.Effort {
	return &messages.Effort{Operations: h.effort.Operations, Nanoseconds: h.effort.Nanoseconds}
}

// backlog tells the driver what others could take over. It goes by the node under way that has the most left to do.
func (s *share) backlog() *messages.Backlog {
	b := &messages.Backlog{Attempt: s.attempt, Idle: s.running+len(s.brief)+len(s.heavy) == 0, Effort: s.currentEffort()}
	for _, n := range s.nodes {
		if n == nil || n.active == 0 {
			continue
		}
		slots, taskTime := n.untouchedSlots(), float64(n.taskTime())
		slotTime := int64(taskTime * float64(n.tasks) / float64(len(s.slots)*s.worker.config.Threads))
		if float64(len(slots))*float64(slotTime) > float64(len(b.Slots))*float64(b.SlotNanoseconds) {
			b.Slots, b.SlotNanoseconds, b.TaskNanoseconds = slots, slotTime, int64(taskTime)
		}
	}
	return b
}

func (n *node) untouchedSlots() (untouched []uint32) {
	s := n.share
	for slot, owner := range s.slots {
		if first := s.slots.firstTask(slot, n.tasks); owner == s.session.self.Id && !s.shelves[n.index].begun.has(first) {
			untouched = append(untouched, uint32(slot))
		}
	}
	return untouched
}

func (n *node) taskTime() time.Duration {
	longest := n.share.shelves[n.index].taskTime
	for _, op := range n.share.worker.admission.pool.tasks {
		if op.share == n.share && op.node == n.index {
			longest = max(longest, op.ran)
		}
	}
	return longest
}

// isSummary reports whether a node is a few small tiles that many tasks read, such as a mean. A worker that has
// done with them keeps them while it has room, or else taking over those tasks would compute all behind them again.
func (s *share) isSummary(node int) bool {
	n := &s.Plan.nodes[node]
	if len(s.members) == 1 || n.tasks > len(s.members) || n.Cheap || n.Kept != nil || n.Site != nil {
		return false
	}
	large := func(o planOutput) bool { return o.typicalBytes > relayBytes }
	wider := func(consumer int) bool { return s.Plan.nodes[consumer].tasks > n.tasks }
	return !slices.ContainsFunc(n.outputs, large) && slices.ContainsFunc(n.consumers, wider)
}
