package driver

import (
	"slices"

	"github.com/troupe-array/troupe/actors/internal/troupe/membership"
	"github.com/troupe-array/troupe/messages"
)

// A firstAttempt is how a job stood when it began.
type firstAttempt struct {
	// owners has each slot's first. It is empty if the slots must stay where they are.
	owners []*membership.Worker
	// tasksDone is the members' count at the time.
	tasksDone int64
}

func (j *job) tasksDone() int64 {
	u := j.list.Usage()
	return u.TilesComputed + u.TilesRestored
}

func (j *job) recordFirstAttempt() {
	j.first = &firstAttempt{tasksDone: j.tasksDone()}
	if !j.fallible || j.Graph.Ranked() {
		return
	}
	for _, id := range j.Slots {
		j.first.owners = append(j.first.owners, j.list.Find(id))
	}
}

// returnSlots gives its first slots back to a worker that has restarted, and may have stored their tiles. It does
// so once, and reports whether it has. Their tasks are done from the start, which pays only in the job's first half.
func (j *job) returnSlots() (moved bool) {
	if j.stage != messages.Progress_STAGE_FINISHED || 2*(j.tasksDone()-j.first.tasksDone) > int64(j.Graph.Tasks()) {
		return false
	}
	returned := slices.Clone(j.Slots)
	for slot, w := range j.first.owners {
		if w != nil && w.IsMember() && !slices.Contains(j.Slots, w.ID()) && j.objection(w) == nil {
			returned[slot], j.first.owners[slot], moved = w.ID(), nil, true
		}
	}
	j.Slots = returned
	return moved
}
