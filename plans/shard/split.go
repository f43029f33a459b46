package shard

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/graph"
)

// Handler splits a sharded parameter of a boundary's module, and gives the part of each of
// the mesh's TP ranks. Plans know "fused_qkv", "fused_gate_up" and "gated_delta_tp_shard".
type Handler func(m *Module, name string, whole expr.Array, mesh Mesh) ([]expr.Array, error)

const (
	fusedQKV    = "fused_qkv"
	fusedGateUp = "fused_gate_up"
	gatedDelta  = "gated_delta_tp_shard"
)

var usualHandlers = map[string]Handler{
	fusedQKV: func(m *Module, _ string, whole expr.Array, mesh Mesh) ([]expr.Array, error) {
		queries, keys := headCounts(m)
		if queries == 0 {
			return nil, errors.New("the module needs the attribute num_heads")
		}
		return splitSections(whole, mesh, keys, queries, keys, keys)
	},
	fusedGateUp: func(_ *Module, _ string, whole expr.Array, mesh Mesh) ([]expr.Array, error) {
		return splitSections(whole, mesh, 0, 1, 1)
	},
	gatedDelta: func(m *Module, _ string, whole expr.Array, mesh Mesh) ([]expr.Array, error) {
		_, keys := headCounts(m)
		return splitSections(whole, mesh, keys, max(keys, 1))
	},
}

// splitSections gives each rank its part of every section of the first dimension,
// whose lengths are in the given proportions.
func splitSections(whole expr.Array, mesh Mesh, units int, proportions ...int) ([]expr.Array, error) {
	total, rows := 0, shapeOf(whole)[0]
	for _, proportion := range proportions {
		total += proportion
	}
	if rows%total != 0 {
		return nil, fmt.Errorf("%d rows do not make sections in the proportions %v", rows, proportions)
	}
	shards := make([]expr.Array, mesh.TP)
	for rank := range shards {
		var parts []expr.Array
		start := 0
		for _, proportion := range proportions {
			length := rows / total * proportion
			lo, hi := interval(length, units, rank, mesh.TP)
			parts, start = append(parts, sliced(whole, 0, start+lo, start+hi)), start+length
		}
		shards[rank] = expr.Concatenate(0, parts...)
	}
	return shards, nil
}

// split cuts a parameter into the shards of one group.
func (p *Plan) split(param *parameter) {
	b := param.claimedBy
	if b == nil {
		name := param.owner.relative(param.name)
		if !p.options.AllowUnclaimed {
			refuse(param.owner.name, "params", "no spec claims %s; give it a layout in an override", name)
		}
		p.warn("%s: params: no spec claims %s, so it is replicated", param.owner.name, name)
	}
	param.panels = p.panelsFor(param)
	if !param.placement.sharded {
		param.shards = slices.Repeat([]expr.Array{param.whole}, p.mesh.TP)
		return
	}
	name, dim := b.relative(param.name), param.placement.dim
	if handler, ok := b.spec.SpecialHandlers[name]; ok {
		p.splitWith(param, handler)
		return
	}
	if param.shape[dim]%max(b.units, 1) != 0 {
		refuse(b.name, "params", "%s has shape %v, whose dimension %d does not divide into %d groups of heads", name, param.shape, dim, b.units)
	}
	for rank := range p.mesh.TP {
		lo, hi := interval(param.shape[dim], b.units, rank, p.mesh.TP)
		param.shards = append(param.shards, sliced(param.whole, dim, lo, hi))
	}
}

func (p *Plan) splitWith(param *parameter, handler string) {
	b := param.claimedBy
	name := b.relative(param.name)
	if p.options.Handlers[handler] == nil && param.placement != Shard(0) {
		refuse(b.name, "special_handlers", "%s splits dimension 0, but %s is %v", handler, name, param.placement)
	}
	shards, err := named(b, "special_handlers", handler, usualHandlers, p.options.Handlers)(b.Module, name, param.whole, p.mesh)
	if err == nil && len(shards) != p.mesh.TP {
		err = fmt.Errorf("it gave %d shards for %d ranks", len(shards), p.mesh.TP)
	}
	for _, shard := range shards {
		err = cmp.Or(err, shard.Err())
	}
	if err != nil {
		refuse(b.name, "special_handlers", "%s on %s: %w", handler, name, err)
	}
	param.shards = shards
}

// Slot names an array that one rank holds: its shard of a parameter, or what a module has remembered.
type Slot struct {
	// Rank is negative for the unsplit copies that validation runs.
	Rank int
	Name string
}

// Held is the arrays that the ranks hold from one pass to the next.
type Held map[Slot]expr.Array

// Slots lists the slots in a fixed order.
func (h Held) Slots() []Slot {
	return slices.SortedFunc(maps.Keys(h), func(a, b Slot) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Name, b.Name))
	})
}

// Shards is every rank's part of every parameter, each computed on its rank from only that part
// of the whole. To read them just once, have a runtime keep them and put the results in their place.
// Quantized matrices, and those of package models, are in a form of the kernels' own, which [Scope.Param] reads.
// Of the latter, those that read one input share the first one's slot.
func (p *Plan) Shards() Held {
	held := Held{}
	for _, param := range p.parameters {
		for rank := 0; param.hasSlot() && rank < p.mesh.ranks(); rank++ {
			held[Slot{rank, param.name}] = p.On(rank, p.heldAs(param, rank))
		}
	}
	return held
}

// hasSlot is false of a parameter that the ranks hold under another's name.
func (param *parameter) hasSlot() bool {
	return param.tiedTo == nil && (param.bundle == nil || param.bundle[0] == param)
}

// heldAs is what a rank holds under a parameter's name.
func (p *Plan) heldAs(param *parameter, rank int) expr.Array {
	read := func(param *parameter) expr.Array { return p.inSections(rank, p.partOf(param, rank)) }
	if param.bundle == nil {
		return param.packed(read(param))
	}
	parts := make([]expr.Array, len(param.bundle))
	for i, other := range param.bundle {
		parts[i] = read(other)
	}
	return param.packed(expr.Concatenate(0, parts...))
}

// partOf is the values of a parameter that a rank holds.
func (p *Plan) partOf(param *parameter, rank int) expr.Array {
	shard := param.shards[rank%p.mesh.TP]
	if among := p.mesh.experts(); param.spread && among > 1 {
		lo, hi := share(param.shape[0], rank/p.mesh.TP%among, among)
		return sliced(shard, 0, lo, hi)
	}
	return shard
}

// inSections has each part of a concatenation read by itself. In one pass, all that lies between them would be read too.
func (p *Plan) inSections(rank int, shard expr.Array) expr.Array {
	n := nodeOf(shard)
	if n.Op.GetAssemble() == nil {
		return shard
	}
	sections := make([]*graph.Node, len(n.Args))
	for i, section := range n.Args {
		sections[i] = graph.OnRank(section, p.site(rank))
	}
	return arrayOf(n.WithArgs(sections))
}

func sliced(x expr.Array, dim, lo, hi int) expr.Array {
	return x.Index(append(slices.Repeat([]expr.Index{expr.Whole()}, dim), expr.Range(lo, hi))...)
}

// shapeOf is for arrays whose error, if any, has been dealt with.
func shapeOf(x expr.Array) []int {
	shape, _ := x.Shape()
	return shape
}

func bytesOf(x expr.Array) int {
	size, _ := x.Size()
	dtype, _ := x.DType()
	return size * dtype.Size()
}
