package shard

import (
	"slices"
	"strings"
)

// claim gives the spec's parameters their placements.
func (p *Plan) claim(b *boundary) {
	for _, name := range sortedKeys(b.spec.Params) {
		param := p.parameter[join(b.name, name)]
		if param == nil {
			refuse(b.name, "params", "the module has no parameter %s", name)
		}
		placement, inRange := b.spec.Params[name][tpAxis].within(len(param.shape))
		switch {
		case param.claimedBy != nil:
			refuse(b.name, "params", "%s is claimed by %s too", name, param.claimedBy.name)
		case placement.partial:
			refuse(b.name, "params", "%s cannot be partial; use replicate or shard(N)", name)
		case !inRange:
			refuse(b.name, "params", "%s has shape %v, which %v does not suit", name, param.shape, b.spec.Params[name][tpAxis])
		}
		param.claimedBy, param.placement = b, placement
		p.spread(b, param, b.spec.Params[name][epAxis])
	}
	for _, name := range sortedKeys(b.spec.SpecialHandlers) {
		if _, claimed := b.spec.Params[name]; !claimed {
			refuse(b.name, "special_handlers", "%s is not in params", name)
		}
		named(b, "special_handlers", b.spec.SpecialHandlers[name], usualHandlers, p.options.Handlers)
	}
}

// spread applies a parameter's placement along ep. A boundary's stacks of experts must all have the same.
func (p *Plan) spread(b *boundary, param *parameter, placement Placement) {
	name, isStack := b.relative(param.name), len(param.shape) == 3
	param.spread = placement != Replicate()
	if param.spread && (placement != Shard(0) || !isStack) || isStack && param.owner.Panels != 0 && param.placement == Shard(0) {
		refuse(b.name, "params", "%s: ep, and only ep, splits a stack of experts along dimension 0", name)
	}
	for _, other := range sortedKeys(b.spec.Params) {
		if q := p.parameter[join(b.name, other)]; isStack && q != nil && len(q.shape) == 3 && b.spec.Params[other][epAxis] != placement {
			refuse(b.name, "params", "%s and %s must have one placement along ep", name, other)
		}
	}
}

// splitsInputs reports whether the parameter is a linear layer's weight, split so that its products are partial sums.
func (param *parameter) splitsInputs() bool {
	return lastPart(param.name) == "weight" && len(param.shape) >= 2 && param.placement == Shard(len(param.shape)-1)
}

// deferBiases has a bias added once, after the sum, where every rank would otherwise add it.
func (p *Plan) deferBiases(b *boundary) {
	for _, name := range sortedKeys(b.spec.Params) {
		weight := p.parameter[join(b.name, name)]
		bias := p.parameter[join(weight.owner.name, "bias")]
		if lastPart(name) != "weight" || len(weight.shape) != 2 || bias == nil {
			continue
		}
		want := weight.placement
		if weight.splitsInputs() {
			want = Replicate()
		}
		if bias.placement != want {
			refuse(b.name, "params", "%s is %v, so %s must be %v, not %v", name, weight.placement, b.relative(bias.name), want, bias.placement)
		}
		exit := b.exit()
		if !weight.splitsInputs() || !exit.computes(Partial()) {
			continue
		}
		if len(exit.spec.outNames()) > 1 {
			refuse(exit.name, "out_src", "%s is added after the sum, which needs a module with one output", exit.relative(bias.name))
		}
		bias.deferredTo, exit.deferred = exit, append(exit.deferred, bias)
	}
}

// exit is the nearest boundary, from b outwards, that declares an output. If none does, it is b.
func (b *boundary) exit() *boundary {
	for m := b.member; m != nil; m = m.parent {
		if m.boundary != nil && len(m.boundary.outputs) > 0 {
			return m.boundary
		}
	}
	return b
}

// computes reports whether an output's source is of a placement's kind, along whichever dimension.
func (b *boundary) computes(kind Placement) bool {
	return slices.ContainsFunc(b.outputs, func(out move) bool { return out.from.partial == kind.partial && out.from.sharded == kind.sharded })
}

func (p *Plan) tie() {
	for _, pair := range p.options.Tied {
		first, second := p.parameter[pair[0]], p.parameter[pair[1]]
		switch {
		case first == nil || second == nil || first == second:
			refuse(pair[1], "tied_pairs", "it and %s must be two parameters of the model", pair[0])
		case !slices.Equal(first.shape, second.shape):
			refuse(pair[1], "tied_pairs", "it has shape %v, and %s has %v", second.shape, pair[0], first.shape)
		case first.placement != second.placement:
			refuse(second.owner.name, "params", "%s is %v, but is tied to %s, which is %v; give both one layout",
				lastPart(second.name), second.placement, first.name, first.placement)
		}
		if first.storage() != second.storage() {
			second.storage().tiedTo = first.storage()
		}
	}
}

// storage is the parameter whose shards this one uses, which is itself unless it is tied.
func (param *parameter) storage() *parameter {
	for param.tiedTo != nil {
		param = param.tiedTo
	}
	return param
}

var (
	queryHeadAttrs = []string{"num_heads", "num_attention_heads", "n_head", "n_heads"}
	keyHeadAttrs   = []string{"num_key_value_heads", "num_kv_heads", "n_kv_heads"}
	fixedAttrs     = []string{"head_dim", "num_key_value_groups"}
)

// headCounts is a module's numbers of query heads and of key/value heads, or zeros.
func headCounts(m *Module) (queries, keys int) {
	for _, name := range queryHeadAttrs {
		queries = max(queries, m.Attrs[name])
	}
	for _, name := range keyHeadAttrs {
		keys = max(keys, m.Attrs[name])
	}
	if keys == 0 {
		keys = queries
	}
	return queries, keys
}

// divideAttrs finds the attributes that each rank sees its share of. Heads are dealt
// out in groups, each a key/value head and the query heads that read it.
func (b *boundary) divideAttrs() {
	splitsOutputs := func(name string) bool {
		return strings.HasSuffix(name, "weight") && b.spec.Params[name][tpAxis].sharded
	}
	if queries, keys := headCounts(b.Module); keys > 0 && slices.ContainsFunc(sortedKeys(b.spec.Params), splitsOutputs) {
		if queries%keys != 0 {
			refuse(b.name, "attrs", "%d query heads cannot share %d key/value heads evenly", queries, keys)
		}
		b.units = keys
		for _, name := range slices.Concat(queryHeadAttrs, keyHeadAttrs) {
			if b.Attrs[name] > 0 {
				b.headAttrs = append(b.headAttrs, name)
			}
		}
	}
	for i, name := range b.spec.TPDivideAttrs {
		value, exists := b.Attrs[name]
		switch {
		case slices.Contains(fixedAttrs, name):
			refuse(b.name, "tp_divide_attrs", "%s is the same on every rank, and cannot be divided", name)
		case !exists:
			refuse(b.name, "tp_divide_attrs", "the module has no attribute %s (it has %s)", name, listOrNone(sortedKeys(b.Attrs)))
		case slices.Contains(b.headAttrs, name) || slices.Contains(b.spec.TPDivideAttrs[:i], name):
			refuse(b.name, "tp_divide_attrs", "%s is divided already", name)
		case value < 1 || value%max(b.units, 1) != 0:
			refuse(b.name, "tp_divide_attrs", "%s is %d, which is not a positive multiple of %d", name, value, max(b.units, 1))
		}
	}
}

// interval is a rank's part of a length, in whole units if there are any.
func interval(length, units, rank, ranks int) (lo, hi int) {
	if units == 0 {
		return share(length, rank, ranks)
	}
	lo, hi = share(units, rank, ranks)
	return lo * (length / units), hi * (length / units)
}
