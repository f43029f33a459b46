package plans

import (
	"context"
	"runtime"

	"github.com/troupe-array/troupe/plans/internal/emit"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles/format"
)

// run plans and executes one job on lowered nodes.
func (s *session) run(requests []request, targets []*format.Target) []outcome {
	if len(requests) == 0 {
		return nil
	}
	plan := s.plan(requests, targets, s.options.Observe != nil)
	s.show(plan)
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
			s.unclaimed[uint64(results[i].Handle)] = true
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
	emitted := emit.Program(p.stages(roots), emit.Options{Compile: p.options.runs(compiledKernels), Fingerprints: p.options.Fingerprints})
	plan.Program, plan.Sources = emitted.Program, emitted.Sources
	if p.limits.Memory > 0 {
		p.checkFits(plan, emitted.Stages)
	}
	for _, kept := range emitted.Kept {
		p.checkKept(kept)
		plan.Kept = append(plan.Kept, Handle(kept.Handle))
	}
	for i := 0; estimated && i < len(emitted.Stages); i++ {
		plan.estimates = append(plan.estimates, estimateOf(emitted.Stages[i]))
	}
	return plan
}

func (p *Planner) show(plan *Plan) {
	if p.options.Observe != nil {
		p.options.Observe(plan)
	}
}
