package plans

import (
	"github.com/troupe-array/troupe/plans/internal/fuse"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/plans/internal/tiling"
)

// layout is a job's tiled stages, and the most memory that a task of theirs needs.
type layout struct {
	outputs []*stage.Output
	need    float64
}

// stages fuses and tiles a graph. If a task comes out too large, it tries smaller
// tiles, and then less fusion.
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
	return best.outputs
}

func (p *Planner) layOut(roots []*graph.Node, limits stage.Limits, fusion fuse.Options) layout {
	l := layout{outputs: fuse.Stages(roots, limits, fusion)}
	if fusion.Blocks {
		fuse.JoinRanks(l.outputs, limits)
	}
	tiling.Choose(l.outputs, limits, p.options.runs(autoTiling))
	for _, s := range stage.Sorted(l.outputs) {
		l.need = max(l.need, s.Needs().Total())
	}
	return l
}
