package troupe

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
)

// An outset is how a job stood at its first attempt.
type outset struct {
	// homes has the address of each slot's first owner. It is empty if the slots must stay.
	homes []string
	// tasksDone is the members' count at the time.
	tasksDone int64
	// welcomed has the addresses that were given slots later. Once is enough for a worker that comes and goes.
	welcomed map[string]bool
}

func (r *roster) tasksDone() int64 {
	u := r.totalUsage()
	return u.TilesComputed + u.TilesRestored
}

// noteOutset must come before the first deal.
func (j *job) noteOutset() {
	if j.outset != nil {
		return
	}
	j.outset = &outset{tasksDone: j.driver.roster.tasksDone()}
	if len(j.Slots) == 0 && !j.Plan.Ranked() {
		for _, id := range slots(nil).deal(j.members) {
			j.outset.homes = append(j.outset.homes, j.driver.roster.links[id].peer.Address)
		}
	}
}

// welcome gives slots to members that have joined since the attempt began, and reports whether
// it has. They do those slots' tasks from the start, which pays only in the job's first half.
func (j *job) welcome() bool {
	o, r := j.outset, &j.driver.roster
	if len(r.links) == len(j.members) || len(o.homes) == 0 || j.stage != messages.Progress_STAGE_FINISHED ||
		2*(r.tasksDone()-o.tasksDone) > int64(j.Plan.Tasks()) {
		return false
	}
	members, moved := r.members(), false
	for _, m := range members {
		if slices.Contains(j.Slots, m.Id) || o.welcomed[m.Address] {
			continue
		}
		if o.welcomed == nil {
			o.welcomed = map[string]bool{}
		}
		s := slots(j.Slots).refine(len(members))
		s.yield(m.Id, len(s)/len(members), func(slot int) bool { return o.homes[slot*len(o.homes)/len(s)] == m.Address })
		j.Slots, o.welcomed[m.Address], moved = s, true, true
	}
	return moved
}

// refine returns a copy in which every task has the same owner, and there are enough slots to share evenly.
func (s slots) refine(members int) slots {
	parts := (slotsPerMember*members + len(s) - 1) / len(s)
	finer := make(slots, parts*len(s))
	for i := range finer {
		finer[i] = s[i/parts]
	}
	return finer
}

// yield gives a newcomer so many slots. First come those that it had in an earlier life, whose
// tiles it may have stored, and then the last of the busiest members, which they reach last.
func (s slots) yield(newcomer uint32, count int, wasOwn func(slot int) bool) {
	load := map[uint32]int{}
	for i := range s {
		if count > 0 && wasOwn(i) {
			s[i], count = newcomer, count-1
		} else {
			load[s[i]]++
		}
	}
	for ; count > 0; count-- {
		last := 0
		for i, id := range s {
			if load[id] >= load[s[last]] {
				last = i
			}
		}
		load[s[last]]--
		s[last] = newcomer
	}
}
