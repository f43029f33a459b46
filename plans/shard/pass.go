package shard

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Pass is one forward pass, as lazy arrays.
type Pass struct {
	// Outputs are the root's results, whole. One that the ranks hold in parts is joined without a collective.
	Outputs []expr.Array
	// Remembered is what the modules want held for the next pass.
	Remembered Held
	// Checks is the zero Array if there is nothing to validate. Evaluate it with the outputs, and give it to [Pass.Verify].
	Checks expr.Array

	checks      []check
	traffic     *traffic
	collectives int
}

// Forward builds a pass of the root module over the arrays that the ranks hold: [Plan.Shards], and all
// that earlier passes remembered. Each input is split along its first axis among the dp groups.
//
// It refuses a plan in which a boundary expects an input otherwise than its neighbour delivers it.
func (p *Plan) Forward(held Held, inputs ...expr.Array) (*Pass, error) {
	batch, err := batchOf(inputs)
	if err != nil {
		return nil, err
	}
	pass := &Pass{Remembered: Held{}, traffic: newTraffic(p.mesh, inputs[0])}
	var outputs [][]expr.Array
	for number := range min(p.mesh.DP, max(batch, 1)) {
		g := &group{plan: p, pass: pass, held: held, number: number, origins: map[*graph.Node]origin{}}
		lo, hi := share(batch, number, p.mesh.DP)
		own := make([]expr.Array, len(inputs))
		for i, input := range inputs {
			own[i] = sliced(input, 0, lo, hi)
		}
		if err := graph.Catch(func() { outputs = append(outputs, g.run(own)) }); err != nil {
			return nil, err
		}
	}
	for i, first := range outputs[0] {
		if len(outputs) > 1 {
			first = expr.Concatenate(0, column(outputs, i)...)
		}
		pass.Outputs = append(pass.Outputs, first)
	}
	pass.stackChecks()
	return pass, nil
}

func batchOf(inputs []expr.Array) (int, error) {
	if len(inputs) == 0 {
		return 0, fmt.Errorf("%w: a pass needs an input", tiles.ErrValue)
	}
	for _, input := range inputs {
		shape, err := input.Shape()
		if err != nil {
			return 0, err
		}
		if len(shape) == 0 || shape[0] != shapeOf(inputs[0])[0] {
			return 0, fmt.Errorf("%w: the inputs of a pass share their first axis, but have shapes %v and %v", tiles.ErrValue, shapeOf(inputs[0]), shape)
		}
	}
	return shapeOf(inputs[0])[0], nil
}

// column is one tensor of each rank or group.
func column(rows [][]expr.Array, index int) []expr.Array {
	parts := make([]expr.Array, len(rows))
	for i, row := range rows {
		parts[i] = row[index]
	}
	return parts
}

// group is the tensor-parallel ranks that share a part of the batch. Each runs the
// root's body as a coroutine, and they meet at every boundary.
type group struct {
	plan   *Plan
	pass   *Pass
	held   Held
	number int
	ranks  []*rank
	// origins has what boundaries have delivered to the first rank.
	origins map[*graph.Node]origin
	// last and beforeLast are the latest outputs among them.
	last, beforeLast origin
	// entered has the ranks' inputs to each boundary that they are inside.
	entered [][][]expr.Array
}

// rank is one rank's run through a pass.
type rank struct {
	*group
	// number is in the mesh, and index in the group.
	number, index int
	meet          func(meeting) bool
	// inner has what wrapped children last took and gave, for validation.
	inner map[*member][2]expr.Array
	// checking is set on an unsplit copy, to the boundary that it checks.
	checking *boundary
}

// A meeting is a rank's arrival at one side of a boundary. The group replaces its tensors.
type meeting struct {
	at      *boundary
	leaving bool
	tensors []expr.Array
}

var errAbandoned = errors.New("another rank has failed")

func (r *rank) unsplit() bool { return r.checking != nil }

func (r *rank) shard(param *parameter) expr.Array {
	shard, ok := r.held[Slot{r.number, param.storage().name}]
	if !ok {
		refuse(param.owner.name, "params", "rank %d does not hold %s; pass all that Shards gives", r.number, param.name)
	}
	return shard
}

func (r *rank) call(m *member, in []expr.Array) []expr.Array {
	in = r.cross(m, false, in)
	out := m.body()(&Scope{m, r}, in...)
	if len(out) == 0 {
		refuse(m.name, "forward", "its body returns nothing")
	}
	for _, x := range out {
		if _, err := x.Shape(); err != nil {
			m.fail(r, err)
		}
	}
	if r.plan.options.Validate && len(in) > 0 {
		r.inner[m] = [2]expr.Array{in[0], out[0]}
	}
	return r.cross(m, true, out)
}

// cross waits for the other ranks at one side of a module, if it is a boundary.
func (r *rank) cross(m *member, leaving bool, tensors []expr.Array) []expr.Array {
	if m.boundary == nil || r.unsplit() {
		return tensors
	}
	tensors = slices.Clone(tensors)
	if !r.meet(meeting{m.boundary, leaving, tensors}) {
		graph.Check(errAbandoned)
	}
	return tensors
}

func (g *group) run(inputs []expr.Array) []expr.Array {
	size := g.plan.mesh.TP
	outputs, failures := make([][]expr.Array, size), make([]error, size)
	resume := make([]func() (meeting, bool), size)
	for index := range size {
		r := &rank{group: g, number: g.number*size + index, index: index, inner: map[*member][2]expr.Array{}}
		g.ranks = append(g.ranks, r)
		next, stop := iter.Pull(func(yield func(meeting) bool) {
			r.meet = yield
			failures[index] = graph.Catch(func() { outputs[index] = r.call(g.plan.members[0], r.receive(inputs)) })
		})
		defer stop()
		resume[index] = next
	}
	for {
		var first meeting
		tensors := make([][]expr.Array, size)
		for index, next := range resume {
			m, _ := next()
			graph.Check(failures[index])
			if tensors[index] = m.tensors; index == 0 {
				first = m
			} else if m.at != first.at || len(m.tensors) != len(first.tensors) || len(outputs[index]) != len(outputs[0]) {
				refuse(g.plan.members[0].name, "forward", "ranks 0 and %d do not reach the same boundaries with as many tensors", index)
			}
		}
		switch {
		case first.at == nil:
			return g.collect(outputs)
		case first.leaving:
			g.leave(first.at, tensors)
		default:
			g.enter(first.at, tensors)
		}
	}
}

// receive gives the rank its own copy of the root's inputs, so that it shares no work with another.
func (r *rank) receive(inputs []expr.Array) []expr.Array {
	own := make([]expr.Array, len(inputs))
	for i, input := range inputs {
		if own[i] = input; r.plan.mesh.ranks() > 1 {
			own[i] = r.plan.On(r.number, input)
		}
		if r.index == 0 {
			r.origins[nodeOf(own[i])] = origin{}
		}
	}
	return own
}

// collect joins the ranks' parts of the root's results.
func (g *group) collect(outputs [][]expr.Array) []expr.Array {
	whole := make([]expr.Array, len(outputs[0]))
	for i := range whole {
		parts := column(outputs, i)
		from, known := g.trace(parts[0], g.plan.members[0].name)
		if !known {
			from = g.last
			if from.placement != Replicate() && len(parts) > 1 {
				refuse(from.module, "out_dst", "it leaves %v, and the root then does more than elementwise work, "+
					"so its result has no known layout; make the root a boundary, or deliver replicate", from.placement)
			}
		}
		for index, r := range g.ranks {
			parts[index] = g.plan.On(r.number, parts[index])
		}
		whole[i] = assemble(parts, from.placement)
		graph.Check(whole[i].Err())
	}
	return whole
}

// assemble is the array that parts with a placement stand for.
func assemble(parts []expr.Array, placement Placement) expr.Array {
	whole := parts[0]
	if placement.sharded && len(parts) > 1 {
		return expr.Concatenate(placement.dim, parts...)
	}
	for i := 1; placement.partial && i < len(parts); i++ {
		whole = whole.Add(parts[i])
	}
	return whole
}
