package tiling

import (
	"cmp"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/stage"
)

// sweepChunks has a reduction of a large chunked file take its tasks chunk by chunk. Demand alone would finish
// one tile of the result at a time, and so read each chunk again for every such tile that it spans.
func sweepChunks(s *stage.Stage, limits stage.Limits) {
	var along, across float64
	spanned := chunkSpans(s, limits, deepestSweep)
	for i := range spanned {
		if spanned[i] = max(spanned[i]/float64(s.Tile[i]), 1); s.Count(i, s.Tile) == 1 {
			continue
		}
		if slices.ContainsFunc(s.Outputs, func(out *stage.Output) bool { return !slices.Contains(out.Step.Node.Reduced, out.Axes[i]) }) {
			across = max(across, spanned[i])
		} else {
			along = max(along, spanned[i])
		}
	}
	if along == 0 || across <= along || slices.ContainsFunc(s.Outputs, func(out *stage.Output) bool { return !out.State }) {
		return
	}
	order := stage.Axes(len(s.Domain))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(spanned[a], spanned[b]) })
	s.Sweep, s.Order = true, order
	for _, out := range s.Outputs {
		for next := out.Combined; next.Combined != nil; next = next.Combined {
			next.Stage.Sweep, next.Stage.Order = true, order
		}
	}
}

// deepestSweep bounds the stages through which a file is looked for.
const deepestSweep = 4

// chunkSpans is how far one chunk of a large file reaches along each axis of a stage's domain.
func chunkSpans(s *stage.Stage, limits stage.Limits, depth int) []float64 {
	spans := make([]float64, len(s.Domain))
	for _, step := range s.Steps {
		if step.Node.Size() <= limits.Task/8 {
			continue
		}
		lengths := make([]float64, step.Node.Rank())
		switch from := step.From; {
		case from == nil && step.Node.Source != nil:
			for axis, length := range step.Node.Source.Chunk() {
				lengths[axis] = float64(length)
			}
		case from != nil && depth > 0 && !from.Stage.Sweep:
			for i, length := range chunkSpans(from.Stage, limits, depth-1) {
				lengths[from.Axes[i]] = length
			}
		}
		for axis, length := range lengths {
			if r := step.Reach[axis]; length > 0 && r.Lead() >= 0 {
				spans[r.Lead()] = max(spans[r.Lead()], min(length/math.Abs(r.Step(r.Lead())), float64(s.Domain[r.Lead()])))
			}
		}
	}
	return spans
}
