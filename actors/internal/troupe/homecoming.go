package troupe

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
)

// An outset is how a job stood at its first attempt.
type outset struct {
	// homes has the seat of each slot's first owner. It is empty if the slots must stay.
	homes []*seat
	// tasksDone is the members' count at the time.
	tasksDone int64
}

func (r *roster) tasksDone() int64 {
	u := r.totalUsage()
	return u.TilesComputed + u.TilesRestored
}

// noteOutset follows the first deal.
func (j *job) noteOutset() {
	r := &j.driver.roster
	j.outset = &outset{tasksDone: r.tasksDone()}
	if !j.driver.config.Fallible || j.Plan.Ranked() {
		return
	}
	for _, id := range j.Slots {
		j.outset.homes = append(j.outset.homes, r.seatOf(id))
	}
}

// welcomeBack returns its first slots to a worker that has restarted, and may have stored their tiles. It does
// so once, and reports whether it has. Their tasks are done from the start, which pays only in the job's first half.
func (j *job) welcomeBack() (moved bool) {
	o, r := j.outset, &j.driver.roster
	if j.stage != messages.Progress_STAGE_FINISHED || 2*(r.tasksDone()-o.tasksDone) > int64(j.Plan.Tasks()) {
		return false
	}
	returned := slices.Clone(j.Slots)
	for slot, home := range o.homes {
		if home != nil && home.link != nil && !slices.Contains(j.Slots, home.id()) && j.objection(home) == nil {
			returned[slot], o.homes[slot], moved = home.id(), nil, true
		}
	}
	j.Slots = returned
	return moved
}
