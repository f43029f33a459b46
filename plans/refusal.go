package plans

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/troupe-array/troupe/plans/internal/emit"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/tiles"
)

// checkFits refuses a plan of which one task exceeds the budget. It compiles the plan, since only kernels know their scratch memory.
func (p *Planner) checkFits(plan *Plan, stages []*stage.Stage) {
	var err error
	plan.Kernels, err = tiles.Compile(plan.Program)
	graph.Check(err)
	largest, most := stages[0], 0
	for i, s := range stages {
		need := int(s.Needs().Total())
		if s.Kept == nil && need+plan.Kernels[i].ScratchBytes() > p.limits.Memory/2 {
			need = max(need, firstTaskBytes(plan.Kernels, i))
		}
		if need > most {
			largest, most = s, need
		}
	}
	if most <= p.limits.Memory {
		return
	}
	// A larger budget has larger tiles, so it must leave some room.
	const mebibyte = 1 << 20
	graph.Check(&tiles.PlacedError{
		Place: largest.Outputs[0].Step.Node.Place.String(),
		Err: fmt.Errorf("%w: one task of %q needs %s, and the budget is %s; raise --memory to %dMiB, or use smaller chunks, windows or tile hints",
			ErrMemoryLimit, emit.Label(largest), humanize.IBytes(uint64(most)), humanize.IBytes(uint64(p.limits.Memory)), (most+most/2)/mebibyte+1),
	})
}

// firstTaskBytes is all that a worker reserves for a node's first task.
func firstTaskBytes(kernels []*tiles.Kernel, node int) int {
	k := kernels[node]
	held := append([]tiles.Tile(nil), k.Reads(0)...)
	for output := range k.Outputs() {
		held = append(held, tiles.Tile{Node: node, Output: output})
	}
	bytes := k.ScratchBytes()
	for _, t := range held {
		dtype, grid := kernels[t.Node].Output(t.Output)
		bytes += grid.Extent(t.Index).Size() * dtype.Size()
	}
	return bytes
}
