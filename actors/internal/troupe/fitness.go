package troupe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/actors/shared"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
)

// A member that is passed over has no slots. It is still part of each attempt, for it may hold tiles that others read.

var errDraining = errors.New("it is shutting down")

// incapacity says why a member cannot do a job's tasks, or is nil.
func (j *Job) incapacity(s *seat) error {
	if s.terms != nil {
		for _, name := range j.Plan.functions {
			switch version, isPython := strings.CutPrefix(name, shared.Function+"@"); {
			case slices.Contains(s.terms.Functions, name):
			case isPython:
				return fmt.Errorf("%w: %s cannot run the job's Python functions; start it with `python -m troupe worker`, under Python %s",
					ErrRefused, s.address, version)
			default:
				return fmt.Errorf("%w: %s has not registered the function %s; build it with the driver's functions", ErrRefused, s.address, name)
			}
		}
	}
	return j.failures[s.id()]
}

// objection says why a member should do them only if no other can.
func (j *Job) objection(s *seat) error {
	switch err := j.incapacity(s); {
	case err != nil:
		return err
	case s.pong.GetDraining():
		return errDraining
	case s.pong.GetTrouble() != "":
		return &remoteError{text: s.pong.Trouble, class: errNoRoom}
	}
	return nil
}

// hands chooses the members that are to have slots. It fails if none can.
func (j *job) hands() (hands []hand, err error) {
	members := j.driver.roster.seatsOfMembers()
	objection := j.objection
	if !slices.ContainsFunc(members, func(s *seat) bool { return objection(s) == nil }) {
		objection = j.incapacity
	}
	for _, s := range members {
		// One that drains sees its jobs through.
		if err = objection(s); err != nil && (!errors.Is(err, errDraining) || j.outset == nil || !slices.Contains(j.Slots, s.id())) {
			continue
		}
		if hands = append(hands, hand{s.id(), s.weight()}); j.Plan.Ranked() {
			hands[len(hands)-1].weight = 1
		}
	}
	if len(hands) == 0 {
		return nil, err
	}
	for _, s := range members {
		if err := objection(s); err != nil && !errors.Is(err, errDraining) {
			j.driver.roster.warnOnce(s, "passing over a worker", err)
		}
	}
	return hands, nil
}

// passOver reports whether a member's failure is its own, so that the job can go on without it.
func (j *job) passOver(member uint32, failure error) bool {
	r := &j.driver.roster
	failed := r.seatOf(member)
	if failed == nil || failed.terms == nil || j.failures[member] != nil {
		return false
	}
	better := func(s *seat) bool {
		larger := s.terms.GetMemory() > failed.terms.Memory
		return s != failed && j.incapacity(s) == nil && (errors.Is(failure, errNoRoom) || errors.Is(failure, plans.ErrMemoryLimit) && larger)
	}
	if !slices.ContainsFunc(r.seatsOfMembers(), better) {
		return false
	}
	if j.failures == nil {
		j.failures = map[uint32]error{}
	}
	j.failures[member] = failure
	return true
}

// calledFunctions names the registered functions that a program calls, as [messages.Terms] does.
func calledFunctions(program *messages.Program) (names []string) {
	for _, n := range program.Nodes {
		for _, step := range n.Steps {
			if call := step.GetOp().GetCall(); call.GetVersion() != "" {
				names = append(names, call.Name+"@"+call.Version)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
