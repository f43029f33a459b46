package stage

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
)

// Touched is the size of the stored tiles, of a given shape, that an input step reads for a tile of the domain.
func (s *Step) Touched(tile, stored []int) float64 {
	bytes := s.presence(tile) * float64(s.Node.DType.Size())
	for axis, r := range s.Reach {
		size, side := s.From.Step.Node.Shape[axis], float64(max(stored[axis], 1))
		length, advance := r.Length(tile, size), r.Advance(tile)
		count := (length-1)/side + 1
		if advance == 0 || length == advance && divides(min(side, advance), max(side, advance)) && divides(min(side, advance), r.Lo) {
			count = math.Ceil(length / side)
		}
		bytes *= max(min(count*side, float64(size)), 0)
	}
	return bytes
}

// JoinsTiles reports whether a task reads several tiles of one input, so that its blocks may have to copy them.
func (s *Stage) JoinsTiles() bool {
	return slices.ContainsFunc(s.Steps, func(step *Step) bool {
		if step.From == nil || step.Partial {
			return false
		}
		stored := step.From.TileShape(step.From.Stage.Tile)
		return step.Touched(s.Tile, stored) > float64(graph.Count(stored)*step.Node.DType.Size())
	})
}

func divides(a, b float64) bool { return math.Mod(b, a) == 0 }

// Needs is the memory of one task of a tiled stage.
type Needs struct {
	// Inputs counts whole tiles, however little of them is used.
	Inputs, Files, Outputs float64
	// Block is what the values of one block take.
	Block float64
}

// Total is all that the task holds at once.
func (n Needs) Total() float64 { return n.Inputs + n.Outputs + n.Block }

// Needs estimates the memory of one task.
func (s *Stage) Needs() Needs {
	var n Needs
	if s.Kept != nil {
		return n
	}
	for _, step := range s.Steps {
		switch {
		case step.Partial:
			n.Inputs += step.Bytes(s.Tile)
		case step.From != nil:
			n.Inputs += step.Touched(s.Tile, step.From.TileShape(step.From.Stage.Tile))
		case step.Node.Source != nil:
			n.Files += step.Bytes(s.Tile)
		}
	}
	for _, out := range s.Outputs {
		n.Outputs += out.TileBytes(s.Tile)
	}
	if !s.OneBlock && !s.IsLargeProduct() {
		n.Block = NewLiveness(s).Peak(s.Block)
	}
	return n
}
