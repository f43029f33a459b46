package driver

import (
	"cmp"
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/membership"
	"github.com/troupe-array/troupe/messages"
)

// Members that have run out of a job's tasks take over the slots that others have not begun.
// That takes a new attempt, which costs the tasks under way, so it must gain much more.
const (
	// idleFor ticks in a row, a member counts as having run out.
	idleFor = 2
	// After firstTakeoverGap ticks of an attempt its slots may move. Each move doubles the gap, so the job ends.
	firstTakeoverGap = 2
	// The job must gain leastGain, and one part in leastGainShare of the time that is left.
	leastGain      = 200 * time.Millisecond
	leastGainShare = 5
)

// A contender is a member, as a takeover sees it.
type contender struct {
	id uint32
	// slots are those that it has not begun, and count is how many it would have.
	slots []uint32
	count int
	// slotTime is how long one takes it.
	slotTime float64
	takes    bool
}

func (c *contender) end(more int) float64 { return float64(c.count+more) * c.slotTime }

func laterEnd(a, b *contender) int { return cmp.Compare(a.end(0), b.end(0)) }

// rebalance takes a tick's look at the members' backlogs.
func (j *job) rebalance() {
	if j.attempt == 0 || j.stage != messages.Progress_STAGE_FINISHED || j.Graph.Ranked() {
		return
	}
	members := j.list.Members()
	var slowest *membership.Worker
	for _, w := range members {
		if b := w.Backlog(j.attempt); b != nil && !b.Idle {
			j.idle[w.ID()] = 0
			if slowest == nil || timeLeft(b) > timeLeft(slowest.Backlog(j.attempt)) {
				slowest = w
			}
		} else if w.Punctual() && (b != nil || !slices.Contains(j.members, w.Member())) {
			j.idle[w.ID()]++
		}
	}
	if j.age++; slowest == nil || j.age < firstTakeoverGap<<j.takeovers {
		return
	}
	cost := max(float64(leastGain), float64(slowest.Backlog(j.attempt).TaskNanoseconds))
	if moved := takeOver(j.Slots, j.contenders(members, slowest), cost); moved != nil {
		j.log.Info().Str("worker", slowest.Address()).Msg("others take over what a worker has not begun")
		j.Slots, j.takeovers = moved, j.takeovers+1
		j.begin()
	}
}

func timeLeft(b *messages.Backlog) float64 { return float64(len(b.Slots)) * float64(b.SlotNanoseconds) }

// contenders reckons what a slot takes each member from what it takes the slowest.
func (j *job) contenders(members []*membership.Worker, slowest *membership.Worker) []*contender {
	all, reference := make([]*contender, len(members)), slowest.Backlog(j.attempt)
	for i, w := range members {
		b := w.Backlog(j.attempt)
		speed := float64(w.Threads()) / float64(slowest.Threads())
		if own, other := membership.SpeedOf(b.GetEffort()), membership.SpeedOf(reference.Effort); own > 0 && other > 0 {
			speed *= own / other
		}
		foreign := func(slot uint32) bool { return int(slot) >= len(j.Slots) || j.Slots[slot] != w.ID() }
		c := &contender{
			id: w.ID(), slots: slices.DeleteFunc(slices.Clone(b.GetSlots()), foreign), slotTime: float64(reference.SlotNanoseconds) / speed,
			takes: j.idle[w.ID()] >= idleFor && j.objection(w) == nil,
		}
		all[i], c.count = c, len(c.slots)
	}
	return all
}

// takeOver returns nil unless moving slots would bring the end nearer by more than it costs.
func takeOver(s dag.Slots, all []*contender, cost float64) dag.Slots {
	takers := slices.DeleteFunc(slices.Clone(all), func(c *contender) bool { return !c.takes })
	before := slices.MaxFunc(all, laterEnd).end(0)
	for len(takers) > 0 {
		from := slices.MaxFunc(all, laterEnd)
		to := slices.MinFunc(takers, func(a, b *contender) int { return cmp.Compare(a.end(1), b.end(1)) })
		if to.end(1) >= from.end(0) {
			break
		}
		from.count, to.count = from.count-1, to.count+1
	}
	if gain := before - slices.MaxFunc(all, laterEnd).end(0); gain < max(cost, before/leastGainShare) {
		return nil
	}
	var vacant []uint32
	for _, c := range all {
		vacant = append(vacant, c.slots[min(c.count, len(c.slots)):]...) // it would reach these last
	}
	moved := slices.Clone(s)
	for _, c := range all {
		for range c.count - len(c.slots) {
			moved[vacant[0]], vacant = c.id, vacant[1:]
		}
	}
	return moved
}
