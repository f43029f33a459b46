package fuse

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/stage"
)

// shortWork is the most that a stage may cost and still be joined, where a mesh has one rank.
// Several ranks keep the threads busy between them, so each may join stages twice as long.
const shortWork = 1.2e6

// canJoin reports whether [JoinRanks] may put the stage in one task with others.
func canJoin(s *stage.Stage, limits stage.Limits) bool {
	if s.Site == nil || s.Kept != nil {
		return false
	}
	for _, step := range s.Steps {
		n := step.Node
		bound := n.Tile != nil || n.Cuts != nil || n.Checkpoint || slices.Contains(n.Fetched, true) || n.Op.GetFileWrite() != nil
		if step.From == nil && (bound || n.Source != nil && n.Source.Path() != "") || step.Sink != nil && step.Sink.Origin != nil {
			return false
		}
	}
	return isShort(s) || isDivisible(s) && bytesOf(s) <= limits.Task/2 || isOnlyMaps(s) && bytesOf(s) <= limits.Tile
}

// isOnlyMaps is true of a residual sum, whose rows idle threads share too.
func isOnlyMaps(s *stage.Stage) bool {
	return !slices.ContainsFunc(s.Steps, func(step *stage.Step) bool { return step.From == nil && !step.IsMap() })
}

func isShort(s *stage.Stage) bool {
	return s.TaskWork(s.Domain) <= shortWork*float64(min(s.Site.GetRanks(), 2))
}

// isDivisible reports whether the stage is short but for products of a few vectors with stored
// rows, or for helped calls, beside which the rest may be longer. Idle threads help a task
// with those, so they need not be cut into tasks.
func isDivisible(s *stage.Stage) bool {
	const fewVectors = 12
	rest, helped := *s, 0.0
	rest.Steps = slices.Clone(s.Steps)
	for _, step := range s.Steps {
		n := step.Node
		if n.Helped && step.From == nil {
			helped += float64(n.Size()) * n.Cost
			rest.Steps = slices.DeleteFunc(rest.Steps, func(other *stage.Step) bool {
				return other == step || other.From != nil && slices.Contains(step.Args, other)
			})
		}
		if !step.IsProduct() || step.Args[1].From == nil || len(n.Reads[1]) != 2 || n.Space[len(n.Space)-2] > fewVectors {
			continue
		}
		if terms := n.Reads[1][1].Terms; len(terms) == 1 && terms[0].Axis == len(n.Space)-3 {
			rest.Steps = slices.DeleteFunc(rest.Steps, func(other *stage.Step) bool { return other == step || other == step.Args[1] })
		}
	}
	return isShort(&rest) || rest.TaskWork(rest.Domain) <= helped
}

// bytesOf bounds the memory of a task that computes the whole stage.
func bytesOf(s *stage.Stage) (bytes int) {
	for _, step := range s.Steps {
		if step.From != nil || !step.Node.IsView() {
			bytes += step.Node.Bytes()
		}
	}
	return bytes
}
