package shard

import (
	"maps"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// checkContract checks the spec's inputs and outputs, and compiles their moves.
func (b *boundary) checkContract() {
	s := &b.spec
	contract := s.contract()
	for _, field := range sortedKeys(contract) {
		b.checkAxes(field, *contract[field])
		if field != "params" && !s.isBoundary() && len(*contract[field]) > 0 {
			refuse(b.name, field, "a spec whose is_boundary is false moves nothing; set the field to %q", cleared)
		}
	}
	if len(s.OutSrc) > 1 && len(s.OutNames) == 0 {
		refuse(b.name, "out_names", "several outputs need their order")
	}
	if len(slices.Compact(slices.Sorted(slices.Values(s.OutNames)))) < len(s.OutNames) {
		refuse(b.name, "out_names", "a name is repeated")
	}
	b.checkNames("in_src", s.InSrc, "the module's inputs", b.member.inputs())
	b.checkNames("in_dst", s.InDst, "in_src", sortedKeys(s.InSrc))
	b.checkNames("out_src", s.OutSrc, "out_names", s.outNames())
	b.checkNames("out_dst", s.OutDst, "out_src", sortedKeys(s.OutSrc))
	b.inputs, b.outputs = compile(b.member.inputs(), s.InSrc, s.InDst), compile(s.outNames(), s.OutSrc, s.OutDst)
}

func (b *boundary) checkAxes(field string, layouts map[string]Layout) {
	for _, name := range sortedKeys(layouts) {
		for _, axis := range sortedKeys(layouts[name]) {
			switch {
			case axis == dpAxis:
				refuse(b.name, field, "%s: dp always splits the batch and replicates parameters; leave it out", name)
			case axis == cpAxis || axis == epAxis && field != "params":
				refuse(b.name, field, "%s: %s always splits the positions of activations; leave it out", name, axis)
			case axis != tpAxis && axis != epAxis:
				refuse(b.name, field, "%s: the mesh has no axis %q; use tp, or ep for experts", name, axis)
			}
		}
	}
}

func (b *boundary) checkNames(field string, layouts map[string]Layout, source string, known []string) {
	for _, name := range sortedKeys(layouts) {
		if !slices.Contains(known, name) {
			refuse(b.name, field, "%s is not in %s (%s)", name, source, listOrNone(known))
		}
	}
}

// inject checks the spec's injections, and makes their bodies.
func (p *Plan) inject(b *boundary) {
	s := &b.spec
	switch {
	case s.injects() && s.RegionDispatch == nil:
		refuse(b.name, "region_dispatch", "an injection needs it: true to validate the injected code, false to trust it")
	case !s.injects() && s.RegionDispatch != nil && *s.RegionDispatch:
		refuse(b.name, "region_dispatch", "true applies to an injection, and there is none")
	case s.InnerTarget != "" && s.InnerWrapper == "":
		refuse(b.name, "inner_target", "it needs an inner_wrapper")
	case s.wrapsChild() && p.module[join(b.name, s.InnerTarget)] == nil:
		refuse(b.name, "inner_target", "there is no module %s below it", s.InnerTarget)
	case s.wrapsChild() != (s.InnerOutSrc != ""):
		refuse(b.name, "inner_out_src", "it is needed if, and only if, inner_target is a child: a placement, or %s", firstInput)
	case s.wrapsChild() && s.InnerOutSrc != firstInput:
		if err := new(Placement).UnmarshalText([]byte(s.InnerOutSrc)); err != nil {
			refuse(b.name, "inner_out_src", "%w, or %s", err, firstInput)
		}
	}
	b.injected = map[string]Body{}
	if s.LocalCompute != "" {
		b.injected[b.name] = named(b, "local_compute_fn", s.LocalCompute, nil, p.options.Bodies)(p.mesh)
	}
	if s.InnerWrapper != "" {
		target := b.member
		if s.wrapsChild() {
			target = p.module[join(b.name, s.InnerTarget)]
		}
		b.injected[target.name] = named(b, "inner_wrapper", s.InnerWrapper, usualWrappers, p.options.Wrappers)(target.body())
	}
}

// named finds what a field names, among the user's and then among the usual ones.
func named[F any](b *boundary, field, name string, usual, users map[string]F) F {
	all := map[string]F{}
	maps.Copy(all, usual)
	maps.Copy(all, users)
	f, ok := all[name]
	if !ok {
		refuse(b.name, field, "nothing is registered as %q (there is %s)", name, listOrNone(sortedKeys(all)))
	}
	return f
}

var usualWrappers = map[string]func(Body) Body{"float64": inFloat64}

// inFloat64 computes a body in double precision, from and to the dtype of its first input.
func inFloat64(inner Body) Body {
	return func(s *Scope, in ...expr.Array) []expr.Array {
		dtype, _ := in[0].DType()
		if dtype != tiles.Float32 && dtype != tiles.Float16 {
			return inner(s, in...)
		}
		out := inner(s, append([]expr.Array{in[0].AsType(tiles.Float64)}, in[1:]...)...)
		for i := range out {
			out[i] = out[i].AsType(dtype)
		}
		return out
	}
}

// checkRoles refuses what the module's own body plainly does not compute, given its parameters' roles.
func (p *Plan) checkRoles(b *boundary) {
	exit := b.exit()
	if b.spec.injects() || b.spec.isOpaque() || exit.spec.injects() || exit.spec.isOpaque() {
		return
	}
	// Positions and prompts are independent, so splitting them cannot make summands.
	splits := slices.ContainsFunc(b.inputs, func(in move) bool {
		return in.to != Replicate() && (!b.computes(Partial()) || in.to != Shard(0) && in.to != Shard(1) || len(b.spec.Params) == 0)
	})
	for _, param := range p.parameters {
		if splits = splits || param.placement.sharded && param.owner.within(b.member); param.claimedBy != b || !param.placement.sharded {
			continue
		}
		name, role, byRows := b.relative(param.name), p.roleOf(param.owner), param.placement == Shard(0)
		switch {
		case (role == Row && param.splitsInputs() || role == Embedding && byRows) && !exit.computes(Partial()):
			refuse(exit.name, "out_src", "%s is split by its inputs, so an output must be partial", exit.relative(param.name))
		case (role == Head && byRows || role == Embedding && !byRows) && !exit.computes(Shard(-1)):
			refuse(exit.name, "out_src", "%s is split by its outputs, so an output must be shard(-1)", exit.relative(param.name))
		case (role == FusedQKV || role == FusedGateUp) && byRows && b.spec.SpecialHandlers[name] == "":
			refuse(b.name, "special_handlers", "%s has several sections, so a plain split would give a rank the wrong rows", name)
		case role == Router:
			refuse(b.name, "params", "%s is a router's, which compares all the experts; replicate it", name)
		case role == Norm:
			refuse(b.name, "params", "%s is a norm's, which needs whole rows; replicate it", name)
		}
	}
	if !splits && len(b.outputs) == 1 && b.outputs[0].from != Replicate() {
		refuse(b.name, "out_src", "no parameter is split, so %s lies as the input does, and is not %v", b.outputs[0].name, b.outputs[0].from)
	}
}

func (m *member) within(above *member) bool {
	for m != nil && m != above {
		m = m.parent
	}
	return m != nil
}

func listOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}
