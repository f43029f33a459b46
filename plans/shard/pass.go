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
// that earlier passes remembered. Each input is split along its first axis among the dp groups,
// and along its second among the cp and ep groups.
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
		r := &replica{plan: p, pass: pass, held: held, number: number, exchanged: map[exchanged][]expr.Array{}}
		own := shareOf(inputs, 0, number, p.mesh.DP)
		if err := graph.Catch(func() { outputs = append(outputs, r.run(own)) }); err != nil {
			return nil, err
		}
	}
	pass.Outputs = concatenated(0, outputs)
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

// shareOf is one of several parts of each tensor.
func shareOf(tensors []expr.Array, axis, index, among int) []expr.Array {
	own := slices.Clone(tensors)
	for i := 0; among > 1 && i < len(own); i++ {
		shape := shapeOf(own[i])
		if len(shape) <= axis {
			graph.Fail(tiles.ErrValue, "with cp or ep, the inputs of a pass are [batch, positions, ...], which shape %v is not", shape)
		}
		lo, hi := share(shape[axis], index, among)
		own[i] = sliced(own[i], axis, lo, hi)
	}
	return own
}

// concatenated joins the tensors of several groups.
func concatenated(axis int, rows [][]expr.Array) []expr.Array {
	whole := slices.Clone(rows[0])
	for i := range whole {
		if len(rows) > 1 && whole[i] != (expr.Array{}) {
			whole[i] = expr.Concatenate(axis, column(rows, i)...)
		}
	}
	return whole
}

// replica is the ranks that share a part of the batch. Each runs the root's
// body as a coroutine, and they meet at every boundary and exchange.
type replica struct {
	plan   *Plan
	pass   *Pass
	held   Held
	number int
	groups []*group
	// exchanged has what each rank has received.
	exchanged map[exchanged][]expr.Array
}

// exchanged names an exchange by the first rank's tensor.
type exchanged struct {
	exchange
	first *graph.Node
}

// group is the tensor-parallel ranks of one lane, which share a part of the positions.
type group struct {
	*replica
	lane  int
	ranks []*rank
	// origins has what boundaries have delivered to the first rank. Only the first
	// lane keeps them: the others do as it does, and may have no positions.
	origins map[*graph.Node]origin
	// last and beforeLast are the latest outputs among them.
	last, beforeLast origin
	entered          []entry
}

// An entry is a group's stay inside a boundary.
type entry struct {
	at *boundary
	// inputs has each rank's.
	inputs    [][]expr.Array
	exchanged bool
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

// A meeting is a rank's arrival at one side of a boundary, or at an exchange. Its tensors are then replaced.
type meeting struct {
	at       *boundary
	leaving  bool
	exchange exchange
	tensors  []expr.Array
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
	return r.attend(meeting{at: m.boundary, leaving: leaving, tensors: slices.Clone(tensors)})
}

func (r *rank) attend(m meeting) []expr.Array {
	if !r.meet(m) {
		graph.Check(errAbandoned)
	}
	return m.tensors
}

func (r *replica) run(inputs []expr.Array) []expr.Array {
	lanes, size := r.plan.mesh.lanes(), r.plan.mesh.TP
	outputs, failures := make([][]expr.Array, lanes*size), make([]error, lanes*size)
	var resume []func() (meeting, bool)
	for lane := range lanes {
		g, own := &group{replica: r, lane: lane, origins: map[*graph.Node]origin{}}, shareOf(inputs, positionAxis, lane, lanes)
		r.groups = append(r.groups, g)
		for index := range size {
			at := len(resume)
			one := &rank{group: g, number: r.number*lanes*size + at, index: index, inner: map[*member][2]expr.Array{}}
			next, stop := iter.Pull(func(yield func(meeting) bool) {
				one.meet = yield
				failures[at] = graph.Catch(func() { outputs[at] = one.call(r.plan.members[0], one.receive(own)) })
			})
			defer stop()
			g.ranks, resume = append(g.ranks, one), append(resume, next)
		}
	}
	for {
		var first meeting
		tensors := make([][]expr.Array, len(resume))
		for at, next := range resume {
			m, _ := next()
			graph.Check(failures[at])
			if tensors[at] = m.tensors; at == 0 {
				first = m
			} else if m.at != first.at || m.exchange != first.exchange || len(m.tensors) != len(first.tensors) || len(outputs[at]) != len(outputs[0]) {
				refuse(r.plan.members[0].name, "forward", "ranks 0 and %d do not reach the same boundaries with as many tensors", at)
			}
		}
		switch byLane := slices.Collect(slices.Chunk(tensors, size)); {
		case first.at == nil:
			return r.collect(slices.Collect(slices.Chunk(outputs, size)))
		case first.exchange != exchange{}:
			r.exchange(first.at, first.exchange, tensors)
		case first.leaving:
			r.leave(first.at, byLane)
		default:
			for lane, g := range r.groups {
				g.enter(first.at, byLane[lane])
			}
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
			r.record(own[i], origin{})
		}
	}
	return own
}

// collect joins the ranks' parts of the root's results.
func (r *replica) collect(byLane [][][]expr.Array) []expr.Array {
	whole, first := make([][]expr.Array, len(byLane)), r.groups[0]
	for i, output := range byLane[0][0] {
		from, known := first.trace(output, r.plan.members[0].name)
		if !known {
			from = first.last
			if from.placement != Replicate() && len(first.ranks) > 1 {
				refuse(from.module, "out_dst", "it leaves %v, and the root then does more than elementwise work, "+
					"so its result has no known layout; make the root a boundary, or deliver replicate", from.placement)
			}
		}
		for lane, g := range r.groups {
			parts := column(byLane[lane], i)
			for index, one := range g.ranks {
				parts[index] = r.plan.On(one.number, parts[index])
			}
			whole[lane] = append(whole[lane], assemble(parts, from.placement))
		}
	}
	outputs := concatenated(positionAxis, whole)
	for _, output := range outputs {
		graph.Check(output.Err())
	}
	return outputs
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
