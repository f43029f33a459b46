package tiling

import (
	"cmp"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

// maxPieces bounds the tiles that a task gathers after a change of grid.
const maxPieces = 512

// inputRoom is the most that a task should hold of one input.
func inputRoom(s *stage.Stage, limits stage.Limits) float64 {
	large := 0
	for _, step := range s.Steps {
		if step.From != nil && step.Moves() && step.Node.Bytes() > limits.Tile {
			large++
		}
	}
	return float64(limits.Task) / float64(max(large, 1))
}

// needsRetile reports whether a task would hold too much of an input, most of it in vain.
func needsRetile(step *stage.Step, tile, stored []int, room float64) bool {
	touched := step.Touched(tile, stored)
	return touched > room && touched > 4*step.Bytes(tile) && touched > 4*float64(graph.Count(stored)*step.Node.DType.Size())
}

// retileInputs has the inputs whose tiles cross a stage's own copied into smaller ones first.
func retileInputs(s *stage.Stage, limits stage.Limits) {
	room := inputRoom(s, limits)
	for _, step := range s.Steps {
		if step.From == nil || !step.Moves() {
			continue
		}
		from := step.From
		have := from.TileShape(from.Stage.Tile)
		if !needsRetile(step, s.Tile, have, room) {
			continue
		}
		shape, want := from.Step.Node.Shape, make([]int, len(have))
		for axis, r := range step.Reach {
			want[axis] = int(math.Ceil(r.Length(s.Tile, shape[axis])))
			if advance := r.Advance(s.Tile); advance >= 1 {
				want[axis] = min(want[axis], int(advance))
			}
		}
		step.From = retile(from, have, want, int(room)/2/step.Node.DType.Size(), limits)
		step.From.Origin = from.Origin
	}
}

// retile copies an array from tiles of one shape into pieces, from which regions of another
// shape are easy to gather. Both sides hold about room elements at a time.
func retile(from *stage.Output, have, want []int, room int, limits stage.Limits) *stage.Output {
	read, gathered := grown(have, want, room), grown(want, have, room)
	piece, between := make([]int, len(have)), make([]int, len(have))
	for axis := range piece {
		piece[axis] = min(read[axis], gathered[axis])
		between[axis] = 1 << int(math.Log2(float64(have[axis])*float64(want[axis]))/2)
	}
	if graph.Count(gathered)/graph.Count(piece) > maxPieces && !slices.Equal(between, have) && !slices.Equal(between, want) {
		// The pieces would be crumbs, so the array first goes half of the way.
		from = copied(retile(from, have, between, room, limits), between, between, limits)
		return retile(from, between, want, room, limits)
	}
	n := from.Step.Node
	for graph.Count(piece)*n.DType.Size() > limits.Tile && slices.Max(piece) > 1 {
		longest := slices.Index(piece, slices.Max(piece))
		piece[longest] = halvedToPower(piece[longest], 1)
	}
	return copied(from, piece, have, limits)
}

// grown doubles a box towards another, as far as room allows.
func grown(box, towards []int, room int) []int {
	box = slices.Clone(box)
	for axis := len(box) - 1; axis >= 0; axis-- {
		for box[axis] < towards[axis] && 2*graph.Count(box) <= room {
			box[axis] = min(2*box[axis], towards[axis])
		}
	}
	return box
}

// copied is a stage that stores an array in other tiles. It sweeps the tiles that the array has.
func copied(from *stage.Output, tile, have []int, limits stage.Limits) *stage.Output {
	n := from.Step.Node
	copying := graph.Hinted("retile", n, graph.Hints{Stored: true})
	copying.Place = n.Place
	s := stage.New(n.Shape)
	out := s.AddReader(copying, stage.Axes(n.Rank()), from)
	s.Steps[0].Shifted = true
	s.Tile, s.Sweep, s.Order = tile, true, stage.Axes(n.Rank())
	slices.SortStableFunc(s.Order, func(a, b int) int {
		return cmp.Compare(max(have[a]/tile[a], 1), max(have[b]/tile[b], 1))
	})
	s.Block = chooseBlock(s, limits)
	return out
}
