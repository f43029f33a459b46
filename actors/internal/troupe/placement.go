package troupe

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
)

// Slots let a member's work be split among others. A job has about usualSlots, and no fewer than leastSlots for each member.
const usualSlots, leastSlots = 128, 4

// slots cuts every node's tasks into equal runs, and names each run's owner.
// Tasks at the same fraction of two nodes share an owner, so that most tiles
// are read where they were made.
type slots []uint32

func (s slots) owner(task, tasks int) uint32 { return s[task*len(s)/tasks] }

// firstTask is the first that is not in an earlier slot.
func (s slots) firstTask(slot, tasks int) int { return (slot*tasks + len(s) - 1) / len(s) }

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
		task = s.firstTask(task*len(s)/tasks+1, tasks)
	}
	return task
}

// A hand is a member that is to have slots, in proportion to its weight.
type hand struct {
	id     uint32
	weight float64
}

func newSlots(members int) slots { return make(slots, members*max(usualSlots/members, leastSlots)) }

// deal gives the slots of anybody else to the hands that are furthest from their due, a run to each.
// The others stay, since their tiles do.
func (s slots) deal(hands []hand) slots {
	held, gained := make([]int, len(hands)), make([]int, len(hands))
	var vacant []int
	for i, id := range s {
		if at := slices.IndexFunc(hands, func(h hand) bool { return h.id == id }); at >= 0 {
			held[at]++
		} else {
			vacant = append(vacant, i)
		}
	}
	loadWithAnother := func(at int) float64 { return float64(held[at]+gained[at]+1) / hands[at].weight }
	for range vacant {
		least := 0
		for at := range hands {
			if loadWithAnother(at) < loadWithAnother(least) {
				least = at
			}
		}
		gained[least]++
	}
	dealt := slices.Clone(s)
	for at, h := range hands {
		for range gained[at] {
			dealt[vacant[0]], vacant = h.id, vacant[1:]
		}
	}
	return dealt
}

// belongTo reports whether every hand has a slot, and nobody else has.
func (s slots) belongTo(hands []hand) bool {
	owners := slices.Compact(slices.Sorted(slices.Values(s)))
	return len(owners) == len(hands) && !slices.ContainsFunc(hands, func(h hand) bool { return !slices.Contains(owners, h.id) })
}

// findMember searches members, which are few or else seldom searched.
func findMember(members []*messages.Member, id uint32) (at int, ok bool) {
	at = slices.IndexFunc(members, func(m *messages.Member) bool { return m.GetId() == id })
	return at, at >= 0
}
