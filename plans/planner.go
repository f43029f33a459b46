package plans

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/tiles"
)

// Planner evaluates arrays by planning jobs for an executor. It is safe for concurrent use.
//
// Seam: for package actors.
type Planner struct {
	executor Executor
	options  Options
	limits   stage.Limits
	// owner tells this planner's kept arrays from another's.
	owner     uint64
	kept      keptArrays
	groupings groupings
	// evaluators gather small graphs.
	evaluators sync.Pool
}

var planners atomic.Uint64

// NewPlanner checks the options, and makes a planner for an executor.
//
// Seam: for package actors.
func NewPlanner(executor Executor, options Options) (*Planner, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	if executor == nil {
		return nil, errors.New("a planner needs an executor; actors.Start makes both")
	}
	options.Without, options.Passes = slices.Clone(options.Without), slices.Clone(options.Passes)
	return &Planner{
		executor: executor, options: options, owner: planners.Add(1),
		limits: stage.NewLimits(int(options.Tile), int(options.Memory)),
	}, nil
}

// Force evaluates arrays together, and returns arrays that stand for the kept results.
func (p *Planner) Force(ctx context.Context, arrays ...expr.Array) (forced []expr.Array, err error) {
	err = graph.Catch(func() { forced = wrap(p.session(ctx).force(p.rewritten(arrays))) })
	return forced, err
}

// Glom evaluates arrays together, and returns their values, which are the caller's own.
func (p *Planner) Glom(ctx context.Context, arrays ...expr.Array) (values []*tiles.Dense, err error) {
	err = graph.Catch(func() { values = p.session(ctx).Values(p.rewritten(arrays)) })
	return values, err
}

// Resolve evaluates what an array's shape depends on, and returns the same array with its shape known.
func (p *Planner) Resolve(ctx context.Context, a expr.Array) (resolved expr.Array, err error) {
	err = graph.Catch(func() { resolved = wrap([]*graph.Node{p.session(ctx).resolve(open(a)[0])})[0] })
	return resolved, err
}

// Plan is the job that would gather the arrays, for [Plan.Explain]. It does not run
// that job, but does evaluate what a shape or a choice of algorithm depends on.
func (p *Planner) Plan(ctx context.Context, arrays ...expr.Array) (plan *Plan, err error) {
	err = graph.Catch(func() {
		s := p.session(ctx)
		var requests []request
		for _, n := range s.shallow(p.rewritten(arrays)) {
			if r := requestOf(s.lowering.Lower(n), Gather); !slices.Contains(requests, r) {
				requests = append(requests, r)
			}
		}
		plan = p.plan(requests, nil, true)
		p.show(plan)
	})
	return plan, err
}

// rewritten opens arrays after the user's passes have seen them.
func (p *Planner) rewritten(arrays []expr.Array) []*graph.Node {
	nodes := open(arrays...)
	for _, pass := range p.options.Passes {
		if !p.options.runs(pass.Name) {
			continue
		}
		before := nodes
		nodes = open(pass.Rewrite(wrap(before))...)
		if !slices.EqualFunc(before, nodes, func(a, b *graph.Node) bool {
			return a.Unshaped || b.Unshaped || a.DType == b.DType && slices.Equal(a.Shape, b.Shape)
		}) {
			graph.Check(fmt.Errorf("pass %q changed the number, the dtypes or the shapes of the results", pass.Name))
		}
	}
	return nodes
}

func open(arrays ...expr.Array) []*graph.Node {
	nodes := make([]*graph.Node, len(arrays))
	for i, a := range arrays {
		var err error
		nodes[i], err = graph.Open(graph.Ref(a))
		graph.Check(err)
	}
	return nodes
}

func wrap(nodes []*graph.Node) []expr.Array {
	arrays := make([]expr.Array, len(nodes))
	for i, n := range nodes {
		arrays[i] = expr.Array(graph.RefOf(n, nil))
	}
	return arrays
}
