package dag

import "github.com/troupe-array/troupe/messages"

// Slots cuts every node's tasks into equal runs, and names each run's owner.
// Tasks at the same fraction of two nodes share an owner, so that most tiles
// are read where they were made.
type Slots []uint32

func (s Slots) Owner(task, tasks int) uint32 { return s[task*len(s)/tasks] }

// FirstTask is the first that is not in an earlier slot.
func (s Slots) FirstTask(slot, tasks int) int { return (slot*tasks + len(s) - 1) / len(s) }

// At narrows the slots to the one that has all of a rank's tasks, for a node that is on a rank.
func (s Slots) At(site *messages.Site) Slots {
	if site == nil || len(s) == 0 {
		return s
	}
	return s[int(site.Rank)*len(s)/int(site.Ranks):][:1]
}

// NextOwned is the member's first task from task on, or tasks if it has none.
func (s Slots) NextOwned(member uint32, task, tasks int) int {
	for task < tasks && s.Owner(task, tasks) != member {
		task = s.FirstTask(task*len(s)/tasks+1, tasks)
	}
	return task
}
