package plans

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/troupe-array/troupe/plans/internal/emit"
	"github.com/troupe-array/troupe/plans/internal/fuse"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/plans/internal/tiling"
	"github.com/troupe-array/troupe/tiles"
)

// layout is a job's tiled stages, and the one whose task needs the most memory.
type layout struct {
	outputs []*stage.Output
	largest *stage.Stage
	need    float64
}

// stages fuses and tiles a graph. If a task comes out too large, it tries smaller
// tiles, and then less fusion. What cannot fit the budget even so is refused.
func (p *Planner) stages(roots []*graph.Node) []*stage.Output {
	runs := p.options.runs
	fusion := fuse.Options{
		Maps: runs(mapFusion), Reductions: runs(reduceFusion), Blocks: runs(blockFusion),
		Siblings: runs(siblingReductions), Slices: runs(slicePushdown),
	}
	best := p.layOut(roots, p.limits, fusion)
	for _, modest := range []fuse.Options{fusion, {Slices: fusion.Slices}} {
		if best.need <= 2*float64(p.limits.Task) {
			break
		}
		if other := p.layOut(roots, p.limits.Quartered(), modest); other.need < best.need*3/4 {
			best = other
		}
	}
	if p.limits.Memory > 0 && best.need > float64(p.limits.Memory) {
		graph.Check(&tiles.PlacedError{
			Place: best.largest.Outputs[0].Step.Node.Place.String(),
			Err: fmt.Errorf("%w: one task of %q needs %s, and the budget is %s; raise --memory, or use smaller chunks, windows or tile hints",
				ErrMemoryLimit, emit.Label(best.largest), humanize.IBytes(uint64(best.need)), humanize.IBytes(uint64(p.limits.Memory))),
		})
	}
	return best.outputs
}

func (p *Planner) layOut(roots []*graph.Node, limits stage.Limits, fusion fuse.Options) layout {
	l := layout{outputs: fuse.Stages(roots, limits, fusion)}
	if fusion.Blocks {
		fuse.JoinRanks(l.outputs, limits)
	}
	tiling.Choose(l.outputs, limits, p.options.runs(autoTiling))
	for _, s := range stage.Sorted(l.outputs) {
		if need := s.Needs().Total(); need > l.need {
			l.largest, l.need = s, need
		}
	}
	return l
}
