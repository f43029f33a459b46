package plans

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/zeebo/blake3"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/emit"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// Step builds one turn of a loop: the arrays to gather, and those to keep for later turns.
// What it builds may depend on its arguments' shapes and dtypes, and on nothing else that changes.
type Step func(data, state []expr.Array) (gather, keep []expr.Array, err error)

// Prepared is a job that is planned and compiled once, and runs with new arguments each time.
// Its tiles are never checkpointed. It is not safe for concurrent use.
//
// Seam: for package actors.
type Prepared struct {
	planner *Planner
	step    Step

	// data and state are the arguments that the plan was made for. Others of their kind take their places.
	data  []*format.Source
	state []*graph.Node
	plan  *Plan
	// dataOf and stateOf have, for each of the plan's sources and kept arrays, the argument that it is, or -1.
	dataOf, stateOf []int
	// constants are the other kept arrays that it reads.
	constants []*graph.Kept
	results   []preparedResult
}

type preparedResult struct {
	// node describes the array, without the graph behind it.
	node        *graph.Node
	shape       []int
	fingerprint []byte
}

// Prepare makes a job of a step, for a loop that could not afford to plan each turn.
func (p *Planner) Prepare(step Step) *Prepared { return &Prepared{planner: p, step: step} }

// Run evaluates the step for small arrays in memory, which must not change afterwards, and for forced
// arrays. It plans again only if their shapes, dtypes or tiles differ from those of the last run.
func (j *Prepared) Run(ctx context.Context, data []*tiles.Dense, state []expr.Array) (values []*tiles.Dense, kept []expr.Array, err error) {
	err = graph.Catch(func() {
		graph.Check(context.Cause(ctx))
		sources, nodes := make([]*format.Source, len(data)), open(state...)
		for i, d := range data {
			if d == nil {
				graph.Fail(tiles.ErrValue, "a nil *tiles.Dense holds no array")
			}
			sources[i] = format.InMemory(d)
		}
		for i, n := range nodes {
			if keptBehind(n) == nil {
				graph.Fail(tiles.ErrValue, "state %d of a prepared job is not a forced array", i)
			}
			j.planner.checkKept(keptBehind(n))
		}
		if j.plan == nil || !slices.EqualFunc(j.data, sources, sameKindOfSource) || !slices.EqualFunc(j.state, nodes, sameKindOfKept) {
			if reusable := j.prepare(ctx, sources, nodes); !reusable {
				defer func() { j.plan = nil }()
			}
		}
		j.state = nodes // The next run's are likely to share their grids, which then compare quickly.
		values, kept = j.run(ctx, sources, nodes)
	})
	return values, kept, err
}

func sameKindOfSource(a, b *format.Source) bool {
	return a.DType() == b.DType() && slices.Equal(a.Shape(), b.Shape())
}

func sameKindOfKept(a, b *graph.Node) bool {
	x, y := keptBehind(a), keptBehind(b)
	return a.DType == b.DType && slices.Equal(a.Shape, b.Shape) &&
		(x.Grid == y.Grid || proto.Equal(x.Grid, y.Grid)) &&
		x.Site.GetRank() == y.Site.GetRank() && x.Site.GetRanks() == y.Site.GetRanks()
}

// prepare plans the step, and reports whether the plan would suit other values too.
func (j *Prepared) prepare(ctx context.Context, sources []*format.Source, state []*graph.Node) (reusable bool) {
	p := j.planner
	j.plan, j.data, j.state, j.results = nil, sources, state, nil
	data := make([]*graph.Node, len(sources))
	for i, source := range sources {
		data[i] = graph.FromSource(source)
		data[i].Replaceable = true
	}
	if j.step == nil {
		graph.Fail(tiles.ErrValue, "the step of a prepared job is nil")
	}
	twins := make([]*graph.Node, len(state))
	for i, n := range state {
		twins[i] = twin(n)
	}
	gather, keep, err := j.step(wrap(data), wrap(twins))
	graph.Check(err)
	captured := capturesState(open(slices.Concat(gather, keep)...), twins)

	s := p.session(ctx)
	var requests []request
	var roots []*graph.Node
	for i, n := range p.rewritten(slices.Concat(gather, keep)) {
		r := request{node: s.lowering.Lower(n), delivery: Keep}
		shape := r.node.Shape
		if i < len(gather) {
			r = request{r.node.OrderedBehind(), Gather}
		}
		if r.node.Kept != nil || slices.Contains(requests, r) {
			r.node = graph.Hinted("copy", r.node, graph.Hints{Stored: true})
		}
		requests, roots = append(requests, r), append(roots, r.node)
		j.results = append(j.results, preparedResult{node: &graph.Node{DType: r.node.DType, Shape: r.node.Shape, Place: r.node.Place}, shape: shape})
	}
	if len(requests) == 0 {
		graph.Fail(tiles.ErrValue, "a prepared job must gather or keep an array")
	}
	plan := p.plan(requests, nil, p.options.Observe != nil)
	for i, ref := range plan.Program.GetResults() {
		j.results[i].fingerprint = emit.OutputFingerprint(plan.Program, ref)
	}
	for _, node := range plan.Program.GetNodes() {
		node.Fingerprint = nil
	}
	if plan.Kernels, err = tiles.Compile(plan.Program); err != nil {
		graph.Check(fmt.Errorf("prepare a job: %w", err))
	}
	p.show(plan)
	j.plan = plan
	return j.bind(roots) && !s.lowering.SawValues && !captured
}

// capturesState reports whether a step has read one of its state's arrays by another
// way than its arguments. A plan cannot tell the two apart, and only one is to change.
func capturesState(roots, state []*graph.Node) bool {
	given, handles := map[*graph.Kept]bool{}, map[uint64]bool{}
	for _, n := range state {
		given[keptBehind(n)], handles[keptBehind(n).Handle] = true, true
	}
	return slices.ContainsFunc(graph.Sorted(roots...), func(n *graph.Node) bool {
		return n.Kept != nil && handles[n.Kept.Handle] && !given[n.Kept]
	})
}

// bind finds the arguments in the plan, and reports whether each has a place of its own.
func (j *Prepared) bind(roots []*graph.Node) bool {
	arguments := map[Handle]int{}
	for i, n := range j.state {
		arguments[Handle(keptBehind(n).Handle)] = i + 1
	}
	j.dataOf, j.stateOf, j.constants = nil, nil, nil
	for _, source := range j.plan.Sources {
		j.dataOf = append(j.dataOf, slices.Index(j.data, source))
	}
	for _, handle := range j.plan.Kept {
		j.stateOf = append(j.stateOf, arguments[handle]-1)
	}
	for _, n := range graph.Sorted(roots...) {
		if n.Kept != nil && arguments[Handle(n.Kept.Handle)] == 0 {
			j.constants = append(j.constants, n.Kept)
		}
	}
	return len(arguments) == len(j.state)
}

func (j *Prepared) run(ctx context.Context, sources []*format.Source, state []*graph.Node) (values []*tiles.Dense, kept []expr.Array) {
	p, plan := j.planner, *j.plan
	plan.Sources, plan.Kept = slices.Clone(plan.Sources), slices.Clone(plan.Kept)
	for at, i := range j.dataOf {
		if i >= 0 {
			plan.Sources[at] = sources[i]
		}
	}
	for at, i := range j.stateOf {
		if i >= 0 {
			plan.Kept[at] = Handle(keptBehind(state[i]).Handle)
		}
	}
	for _, constant := range j.constants {
		p.checkKept(constant)
	}
	results, err := p.executor.Execute(ctx, &plan)
	graph.Check(err)
	arguments := j.fingerprint(sources, state)
	for i, r := range j.results {
		if value := results[i].Value; value != nil {
			values = append(values, tiles.WrapBytes(value.DType(), value.Bytes(), r.shape...))
			continue
		}
		n := p.adopt(r.node, results[i].Handle, plan.Program, plan.Program.GetResults()[i])
		if arguments != nil {
			sum := blake3.Sum256(slices.Concat(arguments, r.fingerprint))
			n.Kept.Fingerprint = sum[:]
		}
		kept = append(kept, expr.Array(graph.RefOf(n, nil)))
	}
	return values, kept
}

// fingerprint names a run's arguments, so that ordinary jobs on its results may use a checkpoint.
func (j *Prepared) fingerprint(sources []*format.Source, state []*graph.Node) []byte {
	if !j.planner.options.Fingerprints {
		return nil
	}
	var all []byte
	if slices.ContainsFunc(j.plan.Sources, func(s *format.Source) bool { return !s.IsInMemory() }) {
		all = []byte(rand.Text()) // no checkpoint knows what it has read from files
	}
	for _, source := range sources {
		all = append(all, source.Identity()...)
	}
	for _, n := range state {
		all = append(all, keptBehind(n).Fingerprint...)
	}
	sum := blake3.Sum256(all)
	return sum[:]
}
