package driver

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/membership"
	"github.com/troupe-array/troupe/actors/shared"
	"github.com/troupe-array/troupe/plans"
)

// A member that is passed over has no slots. It is still part of each attempt, for it may hold tiles that others read.

// incapacity says why a member cannot do a job's tasks, or is nil.
func (j *Job) incapacity(w *membership.Worker) error {
	if w.Capabilities() != nil {
		for _, name := range j.Graph.Functions {
			switch version, isPython := strings.CutPrefix(name, shared.Function+"@"); {
			case slices.Contains(w.Capabilities().Functions, name):
			case isPython:
				return fmt.Errorf("%w: %s cannot run the job's Python functions; start it with `python -m troupe worker`, under Python %s",
					troupe.ErrRefused, w.Address(), version)
			default:
				return fmt.Errorf("%w: %s has not registered the function %s; build it with the driver's functions", troupe.ErrRefused, w.Address(), name)
			}
		}
	}
	return j.failures[w.ID()]
}

// objection says why a member should do them only if no other can.
func (j *Job) objection(w *membership.Worker) error {
	switch err := j.incapacity(w); {
	case err != nil:
		return err
	case w.Draining():
		return membership.ErrDraining
	case w.Trouble() != "":
		return troupe.RemoteError(w.Trouble(), troupe.ErrNoRoom)
	}
	return nil
}

// chooseOwners picks the members that are to have slots. It fails if none can.
func (j *job) chooseOwners() (owners []owner, err error) {
	members := j.list.Members()
	objection := j.objection
	if !slices.ContainsFunc(members, func(w *membership.Worker) bool { return objection(w) == nil }) {
		objection = j.incapacity
	}
	for _, w := range members {
		// One that drains sees its jobs through.
		if err = objection(w); err != nil && (!errors.Is(err, membership.ErrDraining) || j.first == nil || !slices.Contains(j.Slots, w.ID())) {
			continue
		}
		if owners = append(owners, owner{w.ID(), w.Weight()}); j.Graph.Ranked() {
			owners[len(owners)-1].weight = 1
		}
	}
	if len(owners) == 0 {
		return nil, err
	}
	for _, w := range members {
		if err := objection(w); err != nil && !errors.Is(err, membership.ErrDraining) {
			j.list.WarnPassedOver(w, err)
		}
	}
	return owners, nil
}

// passOver reports whether a member's failure is its own, so that the job can go on without it.
func (j *job) passOver(member uint32, failure error) bool {
	failed := j.list.Find(member)
	if failed == nil || failed.Capabilities() == nil || j.failures[member] != nil {
		return false
	}
	better := func(w *membership.Worker) bool {
		larger := w.Capabilities().GetMemory() > failed.Capabilities().Memory
		return w != failed && j.incapacity(w) == nil && (errors.Is(failure, troupe.ErrNoRoom) || errors.Is(failure, plans.ErrMemoryLimit) && larger)
	}
	if !slices.ContainsFunc(j.list.Members(), better) {
		return false
	}
	if j.failures == nil {
		j.failures = map[uint32]error{}
	}
	j.failures[member] = failure
	return true
}
