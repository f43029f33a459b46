package troupe

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
)

// slotsPerMember lets a dead member's work be spread over several others.
const slotsPerMember = 4

// slots cuts every node's tasks into equal runs, and names each run's owner.
// Tasks at the same fraction of two nodes share an owner, so that most tiles
// are read where they were made.
type slots []uint32

func (s slots) owner(task, tasks int) uint32 { return s[task*len(s)/tasks] }

// at narrows the slots to the one that has all of a rank's tasks, for a node that is on a rank.
func (s slots) at(site *messages.Site) slots {
	if site == nil || len(s) == 0 {
		return s
	}
	return s[int(site.Rank)*len(s)/int(site.Ranks):][:1]
}

// nextOwned is the member's first task from task on, or tasks if it has none.
func (s slots) nextOwned(member uint32, task, tasks int) int {
	for task < tasks && s.owner(task, tasks) != member {
		nextSlot := task*len(s)/tasks + 1
		task = (nextSlot*tasks + len(s) - 1) / len(s)
	}
	return task
}

// deal gives the slots that have no member to the members with the fewest.
// The others stay, since their tiles do.
func (s slots) deal(members []*messages.Member) slots {
	if len(s) == 0 {
		dealt := make(slots, slotsPerMember*len(members))
		for i := range dealt {
			dealt[i] = members[i/slotsPerMember].Id
		}
		return dealt
	}
	dealt, load := slices.Clone(s), make([]int, len(members))
	var vacant []int
	for i, id := range s {
		if at, ok := findMember(members, id); ok {
			load[at]++
		} else {
			vacant = append(vacant, i)
		}
	}
	for _, i := range vacant {
		at := slices.Index(load, slices.Min(load))
		dealt[i] = members[at].Id
		load[at]++
	}
	return dealt
}

// findMember searches members, which are few or else seldom searched.
func findMember(members []*messages.Member, id uint32) (at int, ok bool) {
	at = slices.IndexFunc(members, func(m *messages.Member) bool { return m.GetId() == id })
	return at, at >= 0
}
