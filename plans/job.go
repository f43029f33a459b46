package plans

import (
	"context"
	"fmt"
	"runtime"

	"github.com/dustin/go-humanize"

	"github.com/troupe-array/troupe/plans/internal/emit"
	"github.com/troupe-array/troupe/plans/internal/fuse"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/plans/internal/tiling"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// run plans and executes one job on lowered nodes.
func (s *session) run(requests []request, targets []*format.Target) []outcome {
	if len(requests) == 0 {
		return nil
	}
	plan := s.plan(requests, targets, s.options.Observe != nil)
	if s.options.Observe != nil {
		s.options.Observe(plan)
	}
	graph.Check(context.Cause(s.ctx))
	if s.options.Collect {
		s.collect(plan.Program)
	}
	results, err := s.executor.Execute(s.ctx, plan)
	runtime.KeepAlive(requests)
	graph.Check(err)
	outcomes := make([]outcome, len(requests))
	for i, r := range requests {
		if outcomes[i].value = results[i].Value; r.delivery == Keep {
			outcomes[i].node = s.adopt(r.node, results[i].Handle, plan.Program, plan.Program.GetResults()[i])
		}
	}
	return outcomes
}

// plan fuses and tiles lowered nodes.
func (p *Planner) plan(requests []request, targets []*format.Target, estimated bool) *Plan {
	plan := &Plan{Targets: targets}
	roots := make([]*graph.Node, len(requests))
	for i, r := range requests {
		roots[i], plan.Deliveries = r.node, append(plan.Deliveries, r.delivery)
	}
	runs := p.options.runs
	outputs := fuse.Stages(roots, p.limits, fuse.Options{
		Maps: runs(mapFusion), Reductions: runs(reduceFusion), Blocks: runs(blockFusion),
		Siblings: runs(siblingReductions), Slices: runs(slicePushdown),
	})
	if runs(blockFusion) {
		fuse.JoinRanks(outputs, p.limits)
	}
	tiling.Choose(outputs, p.limits, runs(autoTiling))
	emitted := emit.Program(outputs, emit.Options{Compile: runs(compiledKernels), Fingerprints: p.options.Fingerprints})
	plan.Program, plan.Sources = emitted.Program, emitted.Sources
	for _, kept := range emitted.Kept {
		p.checkKept(kept)
		plan.Kept = append(plan.Kept, Handle(kept.Handle))
	}
	for i, s := range emitted.Stages {
		if p.limits.Memory > 0 {
			p.checkFits(s, plan.Program.GetNodes()[i].GetLabel())
		}
		if estimated {
			plan.estimates = append(plan.estimates, estimateOf(s))
		}
	}
	return plan
}

// checkFits refuses a stage whose tiles could not be made small enough for the budget.
func (p *Planner) checkFits(s *stage.Stage, label string) {
	needs := s.Needs()
	if need := needs.Inputs + needs.Outputs + needs.Block; need > float64(p.limits.Memory) {
		graph.Check(&tiles.PlacedError{
			Place: s.Outputs[0].Step.Node.Place.String(),
			Err: fmt.Errorf("%w: one task of %q needs %s, and the budget is %s; raise --memory, or use smaller chunks, windows or tile hints",
				ErrMemoryLimit, label, humanize.IBytes(uint64(need)), humanize.IBytes(uint64(p.limits.Memory))),
		})
	}
}
