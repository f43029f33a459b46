package shard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/neural"
	"github.com/troupe-array/troupe/tiles"
)

// Module is one part of a model. Its full name joins the names from the root down, with dots.
// It must not change once it has been planned.
type Module struct {
	// Name is relative to the parent. The root's may be empty.
	Name string
	// Params are its own parameters, whole, such as "weight" and "bias".
	Params map[string]expr.Array
	// Attrs are integers that its body reads, such as "num_heads".
	Attrs    map[string]int
	Children []*Module
	// Inputs names the body's arguments, in order. The default is "hidden_states" alone.
	Inputs []string
	// Forward is its body. Without one, each child takes what the one before it returns.
	Forward Body
	// Panels, if set, is a narrow dtype that holds its float32 "weight" exactly, as the ranks then do.
	//
	// Seam: for package models.
	Panels tiles.DType
}

// Body builds a module's outputs on one rank, from that rank's part of the inputs.
// It runs once for each rank, and must call the same boundaries in the same order on all.
type Body func(s *Scope, in ...expr.Array) []expr.Array

// Linear is the body of a module with a "weight" of [out, in], and perhaps a "bias".
func Linear(s *Scope, in ...expr.Array) []expr.Array {
	if len(in) == 0 {
		refuse(s.Name(), "inputs", "a linear layer was called without an input")
	}
	var y expr.Array
	if weight := s.rank.plan.parameter[join(s.module.name, "weight")]; weight != nil && weight.bundle != nil && !s.rank.unsplit() {
		matrix, rows := s.rank.bundled(weight)
		y = neural.Linear(in[0], matrix).Index(expr.Ellipsis(), rows) // The planner makes equal products one.
	} else {
		y = neural.Linear(in[0], s.Param("weight"))
	}
	if bias := s.Param("bias"); bias != (expr.Array{}) {
		y = y.Add(bias)
	}
	return []expr.Array{y}
}

// member is a module in its place in a tree.
type member struct {
	*Module
	name   string
	parent *member
	// boundary is set if the plan has a spec for the module.
	boundary *boundary
}

func (m *member) inputs() []string {
	if m.Inputs == nil {
		return []string{"hidden_states"}
	}
	return m.Inputs
}

// relative is the name by which m knows a module or parameter below it.
func (m *member) relative(name string) string { return strings.TrimPrefix(name, join(m.name, "")) }

// parameter is a module's parameter, and what the plan does with it.
type parameter struct {
	name  string
	owner *member
	whole expr.Array
	shape []int

	claimedBy *boundary
	placement Placement
	// spread has the ep axis split its first dimension.
	spread bool
	// panels, if set, is the dtype of the panels as which the ranks hold it.
	panels tiles.DType
	// deferredTo is the boundary that adds a bias, if its module does not.
	deferredTo *boundary
	// tiedTo is the parameter whose shards this one uses.
	tiedTo *parameter
	// bundle is set if the ranks hold it in one array with others.
	bundle bundle
	// shards has one for each rank of a group.
	shards []expr.Array
}

// tree is a model's modules and parameters, by full name and in order.
type tree struct {
	members    []*member
	parameters []*parameter
	module     map[string]*member
	parameter  map[string]*parameter
}

func newTree(root *Module) *tree {
	t := &tree{module: map[string]*member{}, parameter: map[string]*parameter{}}
	t.add(root, &member{})
	return t
}

func (t *tree) add(module *Module, parent *member) {
	if module == nil {
		refuse(parent.name, "children", "a module is nil")
	}
	m := &member{Module: module, name: join(parent.name, module.Name), parent: parent}
	for above := parent; above != nil; above = above.parent {
		if above.Module == module {
			refuse(m.name, "children", "the module contains itself")
		}
	}
	if t.module[m.name] != nil || module.Name == "" && parent.Module != nil {
		refuse(parent.name, "children", "each needs a name of its own, which %q is not", module.Name)
	}
	t.members, t.module[m.name] = append(t.members, m), m
	for _, name := range sortedKeys(module.Params) {
		p := &parameter{name: join(m.name, name), owner: m, whole: module.Params[name]}
		var err error
		if p.shape, err = p.whole.Shape(); err != nil {
			refuse(m.name, "params", "%s: %w", name, err)
		}
		t.parameters, t.parameter[p.name] = append(t.parameters, p), p
	}
	for _, child := range module.Children {
		t.add(child, m)
	}
}

func join(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// lastPart is what follows a name's last dot.
func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
