// Package tiling chooses the grid and the block of every stage.
//
// Each stage offers a few tiles that fit its limits: its own best, and those that
// match its neighbours'. A solver then picks the combination that costs least,
// counting the work of each task and every tile that it reads as if it were remote.
// Last, it adds the stages that combine partial results, and those that change a
// grid in steps where one task would otherwise read too much.
package tiling

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/stage"
)

// Choose tiles the stages that the outputs need. Without auto, each stage
// cuts its leading axes and takes no notice of its neighbours.
func Choose(outputs []*stage.Output, limits stage.Limits, auto bool) {
	stages := stage.Sorted(outputs)
	if auto {
		p := newProblem(stages, limits)
		for i, choice := range p.costs().solve() {
			stages[i].Tile = p.options[i].tiles[choice]
		}
	} else {
		for _, s := range stages {
			s.Tile = newFitter(s, limits).inOrder(stage.Axes(len(s.Domain)))
		}
	}
	for _, s := range stages {
		if s.Kept != nil {
			continue
		}
		s.Block = chooseBlock(s, limits)
		for _, out := range s.Outputs {
			combine(out, limits)
		}
		retileInputs(s, limits)
		sweepChunks(s, limits)
	}
}

// whole is the largest tile that a stage's constraints allow.
func whole(s *stage.Stage) []int {
	tile := slices.Clone(s.Domain)
	for axis, fixed := range s.Fixed {
		if fixed > 0 {
			tile[axis] = fixed
		}
		tile[axis] = max(tile[axis], 1)
	}
	return tile
}

// share is the number of boxes in a larger one, with short boxes counted by their size.
func share(outer, box []int) float64 {
	count := 1.0
	for axis, length := range box {
		count *= max(float64(outer[axis])/float64(length), 1)
	}
	return count
}
