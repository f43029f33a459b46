package shard

import (
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
)

// Scope is one module on one rank, as its [Body] sees it. It is valid during that call only.
type Scope struct {
	module *member
	rank   *rank
}

// Name is the module's full name.
func (s *Scope) Name() string { return s.module.name }

// Rank is the rank's index in its tensor-parallel group, and the size of that group.
func (s *Scope) Rank() (index, among int) {
	if s.rank.unsplit() {
		return 0, 1
	}
	return s.rank.index, s.rank.plan.mesh.TP
}

// Param is the rank's shard of a parameter, by name relative to the module. It is the zero
// Array if there is no such parameter, or if it is a bias that the boundary adds later.
func (s *Scope) Param(name string) expr.Array {
	param := s.rank.plan.parameter[join(s.module.name, name)]
	switch {
	case param == nil || param.deferredTo != nil && (!s.rank.unsplit() || s.rank.checking.within(param.deferredTo.member)):
		return expr.Array{}
	case s.rank.unsplit():
		param = param.storage()
		return param.unpacked(param.packed(param.whole), param.whole)
	case param.storage().bundle != nil:
		matrix, rows := s.rank.bundled(param.storage())
		return matrix.Index(rows)
	}
	return param.storage().unpacked(s.rank.shard(param), s.rank.plan.partOf(param.storage(), s.rank.number))
}

// Offset is where the rank's shard of a parameter begins along the split dimension.
func (s *Scope) Offset(name string) int {
	param, offset := s.rank.plan.parameter[join(s.module.name, name)], 0
	if index, _ := s.Rank(); param != nil && param.placement.sharded {
		for _, earlier := range param.storage().shards[:index] {
			offset += shapeOf(earlier)[param.placement.dim]
		}
	}
	return offset
}

// Attr is an attribute of the module, or the rank's share of it if the plan divides it.
func (s *Scope) Attr(name string) int {
	value, exists := s.module.Attrs[name]
	if !exists {
		refuse(s.module.name, "attrs", "its body reads %s, which it does not have", name)
	}
	if b := s.module.boundary; b != nil && (slices.Contains(b.headAttrs, name) || slices.Contains(b.spec.TPDivideAttrs, name)) {
		index, among := s.Rank()
		lo, hi := interval(value, b.units, index, among)
		return hi - lo
	}
	return value
}

// Recall is what the module remembered under a name in an earlier pass, or the zero Array.
func (s *Scope) Recall(name string) expr.Array { return s.rank.held[s.slot(name)] }

// Remember adds an array, such as a page of a cache, to [Pass.Remembered]. It returns
// the array as it is stored, which the body may read without computing it twice.
func (s *Scope) Remember(name string, x expr.Array) expr.Array {
	if err := x.Err(); err != nil {
		s.module.fail(s.rank, err)
	}
	x = s.rank.plan.On(s.rank.number, x)
	s.rank.pass.Remembered[s.slot(name)] = x
	return x
}

func (s *Scope) slot(name string) Slot { return Slot{s.rank.number, s.module.name + ":" + name} }

// Call runs a module below this one, by relative name, with its collectives if it
// is a boundary. It returns at least one array.
func (s *Scope) Call(name string, in ...expr.Array) []expr.Array {
	child := s.rank.plan.module[join(s.module.name, name)]
	if child == nil || child == s.module {
		refuse(s.module.name, "children", "its body calls %q, which it does not have", name)
	}
	return s.rank.call(child, in)
}

// body is the module's own, or the one that the nearest spec injects.
func (m *member) body() Body {
	for above := m; above != nil; above = above.parent {
		if b := above.boundary; b != nil && b.injected[m.name] != nil {
			return b.injected[m.name]
		}
	}
	if m.Forward != nil {
		return m.Forward
	}
	return func(s *Scope, in ...expr.Array) []expr.Array {
		for _, child := range m.Children {
			in = s.Call(child.Name, in...)
		}
		return in
	}
}

// fail refuses a body whose expressions do not fit together, which mostly means that its layouts do not.
func (m *member) fail(r *rank, err error) {
	for above := m; above != nil; above = above.parent {
		if above.boundary != nil {
			refuse(above.name, "params", "its body fails on rank %d with these layouts and its in_dst: %w", r.index, err)
		}
	}
	r.blameLastDelivery(err)
	refuse(m.name, "forward", "its body fails on rank %d, after %v: %w", r.index, r.last, err)
}
