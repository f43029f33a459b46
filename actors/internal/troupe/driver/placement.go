package driver

import (
	"slices"

	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
)

// Slots let a member's work be split among others. A job has about usualSlots, and no fewer than leastSlots for each member.
const usualSlots, leastSlots = 128, 4

// An owner is a member that is to have slots, in proportion to its weight.
type owner struct {
	id     uint32
	weight float64
}

// assignSlots gives every slot an owner for the next attempt.
func (j *job) assignSlots() error {
	owners, err := j.chooseOwners()
	switch {
	case err != nil:
		return err
	case len(j.Slots) > 0:
	case belongTo(j.Near, owners):
		j.Slots = j.Near
	case j.fallible:
		j.Slots = newSlots(len(owners))
	default:
		j.Slots = make(dag.Slots, len(owners))
	}
	if j.Slots = assign(j.Slots, owners); j.first == nil {
		j.recordFirstAttempt()
	}
	return nil
}

func newSlots(members int) dag.Slots {
	return make(dag.Slots, members*max(usualSlots/members, leastSlots))
}

// assign gives the slots of anybody else to the owners that are furthest from their due, a run to each.
// The others stay, since their tiles do.
func assign(s dag.Slots, owners []owner) dag.Slots {
	held, gained := make([]int, len(owners)), make([]int, len(owners))
	var vacant []int
	for i, id := range s {
		if at := slices.IndexFunc(owners, func(o owner) bool { return o.id == id }); at >= 0 {
			held[at]++
		} else {
			vacant = append(vacant, i)
		}
	}
	loadWithAnother := func(at int) float64 { return float64(held[at]+gained[at]+1) / owners[at].weight }
	for range vacant {
		least := 0
		for at := range owners {
			if loadWithAnother(at) < loadWithAnother(least) {
				least = at
			}
		}
		gained[least]++
	}
	assigned := slices.Clone(s)
	for at, o := range owners {
		for range gained[at] {
			assigned[vacant[0]], vacant = o.id, vacant[1:]
		}
	}
	return assigned
}

// belongTo reports whether every owner has a slot, and nobody else has.
func belongTo(s dag.Slots, owners []owner) bool {
	ids := slices.Compact(slices.Sorted(slices.Values(s)))
	return len(ids) == len(owners) && !slices.ContainsFunc(owners, func(o owner) bool { return !slices.Contains(ids, o.id) })
}
