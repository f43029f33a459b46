package stage

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
)

// Costs are in units of one vectorised addition in the cache, about 0.1 ns.
const (
	// ByteCost is the cost of moving a byte to or from main memory.
	ByteCost = 0.5
	// stepCost is the cost of starting a step on a block.
	stepCost = 1000
	// Each run of adjacent elements costs a loop's start, a prefetcher's start, or a system call.
	bufferRunCost = 30
	memoryRunCost = 300
	fileRunCost   = 8000
	// rereadCost is the cost of a byte of a file that a task reads only because it lies between those that it needs.
	rereadCost = 2
	// pieceCost is the cost of turning to another of many files, which may have to be opened again.
	pieceCost = 150e3
	// stateCost is the cost of starting one result of a reduction down columns, and merging it with that of other rows.
	stateCost = 50
	// productCost is the cost of a multiplication and an addition in a product, for each byte of the dtype.
	productCost = 0.025
)

// Shape is the shape of the array that the step's reach is in.
func (s *Step) Shape() []int {
	if s.From != nil {
		return s.Node.Shape
	}
	return s.Node.Space
}

// IsProduct reports whether the step multiplies matrices.
func (s *Step) IsProduct() bool { return s.From == nil && s.Node.Op.GetContract() != nil }

// IsFile reports whether the step reads or writes a file.
func (s *Step) IsFile() bool {
	return s.From == nil && (s.Node.Source != nil || s.Node.Op.GetFileWrite() != nil)
}

// IsUsers reports whether the step calls a user's function.
func (s *Step) IsUsers() bool { return s.From == nil && s.Node.Op.GetCall().GetVersion() != "" }

// Moves reports whether the step's region changes from task to task.
func (s *Step) Moves() bool {
	return slices.ContainsFunc(s.Reach, func(r Reach) bool { return r.Steps != nil })
}

// Bytes is the size of the step's value for a tile of the domain.
// Of a step that most tiles miss, it is the average.
func (s *Step) Bytes(tile []int) float64 { return s.presence(tile) * s.bytes(tile) }

func (s *Step) bytes(tile []int) float64 {
	return Volume(s.Reach, tile, s.Node.Shape) * float64(s.Node.DType.Size())
}

// CoreBytes is Bytes without the halo that neighbouring tiles need too.
func (s *Step) CoreBytes(tile []int) float64 {
	bytes := float64(s.Node.DType.Size())
	for axis, r := range s.Reach {
		length := r.Length(tile, s.Node.Shape[axis])
		if advance := r.Advance(tile); advance > 0 {
			length = min(length, max(advance, 1))
		}
		bytes *= length
	}
	return bytes
}

// dueBytes is the size of the step's region without the gaps between the elements that a tile needs.
func (s *Step) dueBytes(tile []int) float64 {
	bytes := float64(s.Node.DType.Size())
	for axis, r := range s.Reach {
		picked := r.Hi - r.Lo
		for i, step := range r.Steps {
			if step != 0 {
				picked *= float64(tile[i])
			}
		}
		bytes *= min(picked, r.Length(tile, s.Node.Shape[axis]))
	}
	return bytes
}

// WellRead is the size of the smallest region of a file that holds a box of the domain, in runs that are worth a read each.
func (s *Step) WellRead(box []int) float64 {
	const runBytes = 4 << 10
	return s.runs(box) * runBytes
}

// runs counts the stretches of adjacent elements in the step's region.
func (s *Step) runs(tile []int) float64 {
	shape, runs, split := s.Node.Shape, 1.0, false
	for i := range shape {
		axis := len(shape) - 1 - i
		if s.From == nil && s.Node.ColumnMajor {
			axis = i
		}
		length := s.Reach[axis].Length(tile, shape[axis])
		if along, pieces := s.pieces(); axis == along && pieces == shape[axis] {
			runs *= length // each index is another file
			continue
		}
		if split {
			runs *= length
		}
		split = split || length < float64(shape[axis])
	}
	return runs
}

// pieces is the axis along which the step reads one file after another, and their number, or 0.
func (s *Step) pieces() (axis, count int) {
	if s.From != nil || s.Node.Source == nil {
		return 0, 0
	}
	return s.Node.Source.Pieces()
}

// work is the cost of the step for one box of the domain.
func (s *Step) work(box []int, tile bool) float64 {
	n := s.Node
	if s.From == nil && n.IsView() && s.Sink == nil {
		return 0
	}
	work, runCost := 0.0, float64(bufferRunCost)
	if s.From != nil || s.Sink != nil || s.IsFile() {
		work, runCost = s.bytes(box)*ByteCost, memoryRunCost
	}
	switch {
	case s.From != nil:
	case s.IsFile():
		// A task reads all its region at once if the blocks' runs are short. A chunk is read whole, whatever its rows.
		if n.Source == nil || tile && n.Source.Chunk() == nil {
			runCost = fileRunCost
		} else if tile {
			runCost = 0
		}
		if n.Source != nil && tile {
			work += max(s.bytes(box)-s.dueBytes(box), 0) * rereadCost
		}
		if axis, pieces := s.pieces(); pieces > 0 {
			work += pieceCost * max(s.Reach[axis].Length(box, n.Shape[axis])*float64(pieces)/float64(n.Shape[axis]), 1)
		}
	case n.Op.GetContract().GetSelection():
		work += s.Args[1].Bytes(box)/8 + 2*s.Args[0].Bytes(box)
	case s.IsProduct():
		work += Volume(s.Reach, box, n.Space) * productCost * float64(n.DType.Size())
	default:
		work += Volume(s.Reach, box, n.Space) * max(n.Cost, 1)
		if n.Op.GetReduce() != nil && s.Sink != nil && !slices.Contains(n.Reduced, len(n.Space)-1) {
			work += Volume(s.Reach, box, n.Shape) * stateCost
		}
	}
	return s.presence(box) * (work + stepCost + runCost*s.runs(box))
}

// TaskWork is the cost of one task with the given tile.
func (s *Stage) TaskWork(tile []int) float64 { return s.work(tile, true) }

// BlockWork is the cost of one block of the given shape.
func (s *Stage) BlockWork(block []int) float64 { return s.work(block, false) }

func (s *Stage) work(box []int, tile bool) float64 {
	work := 0.0
	for _, step := range s.Steps {
		if !step.Picked {
			work += step.work(box, tile)
		}
	}
	return work
}

// IsMap reports whether the step runs elementwise code.
func (s *Step) IsMap() bool { return s.From == nil && s.Node.Op.GetMap() != nil }

// Absorbs reports whether argument j's code can become part of the step's own.
func (s *Step) Absorbs(j int) bool {
	arg := s.Args[j]
	return s.IsMap() && arg.IsMap() && arg.Sink == nil &&
		slices.Equal(arg.Node.Shape, s.Node.Shape) && graph.IsSame(arg.Node.Shape, s.Node.Reads[j])
}

// IsSumOfMaps reports whether the stage only sums elementwise code on stored arrays, along the last axis at least.
func (s *Stage) IsSumOfMaps() bool {
	sum := s.Outputs[0].Step.Node
	if len(s.Outputs) != 1 || sum.Op.GetReduce().GetOp() != "sum" || !slices.Contains(sum.Reduced, len(sum.Space)-1) {
		return false
	}
	return !slices.ContainsFunc(s.Steps, func(step *Step) bool {
		return step.From == nil && step.Node != sum && !step.IsMap() && !step.Node.IsView()
	})
}

// IsLargeProduct reports whether the stage is one product of stored matrices, which blocks itself.
func (s *Stage) IsLargeProduct() bool {
	if len(s.Outputs) != 1 || !s.Outputs[0].Step.IsProduct() {
		return false
	}
	n := s.Outputs[0].Step.Node
	return IsLargeProduct(n) && !slices.ContainsFunc(s.Steps, func(step *Step) bool {
		return step.From == nil && step.Node != n && len(step.Args) > 0
	})
}

// IsLargeProduct reports whether n multiplies matrices that are long in every direction.
func IsLargeProduct(n *graph.Node) bool {
	const long = 160
	return n.Op.GetContract() != nil && !n.Op.GetContract().GetSelection() && slices.Min(n.Space[len(n.Space)-3:]) >= long
}
