package shard

import (
	"maps"
	"slices"
)

// Spec is the contract of one module of a plan. Errors and files call its fields by their JSON names.
type Spec struct {
	// Params has the layout of each parameter that the spec claims, by name relative to the module.
	Params map[string]Layout `json:"params"`
	// SpecialHandlers names, for some of those, the [Handler] that splits it.
	SpecialHandlers map[string]string `json:"special_handlers"`

	// InSrc has each input's layout on arrival, and InDst as the body needs it. An
	// input that InSrc lacks is passed as it is, and one that InDst lacks is not moved.
	InSrc map[string]Layout `json:"in_src"`
	InDst map[string]Layout `json:"in_dst"`
	// OutSrc has each output's layout as the body computes it, and OutDst as it is delivered.
	OutSrc map[string]Layout `json:"out_src"`
	OutDst map[string]Layout `json:"out_dst"`
	// OutNames names the body's results, in order. It is needed if there are several.
	OutNames []string `json:"out_names"`
	// IsBoundary is false for a spec that only splits parameters. Unset, it is true.
	IsBoundary *bool `json:"is_boundary"`

	// TPDivideAttrs names attributes that each rank sees its share of, besides the head counts.
	TPDivideAttrs []string `json:"tp_divide_attrs"`

	// LocalCompute names one of [Options.Bodies], which replaces the module's body.
	LocalCompute string `json:"local_compute_fn"`
	// InnerWrapper names one of [Options.Wrappers], which wraps the body of InnerTarget:
	// a module below this one, or "self", the default.
	InnerWrapper string `json:"inner_wrapper"`
	InnerTarget  string `json:"inner_target"`
	// InnerOutSrc is the layout of a wrapped child's output: a placement as text, or "first_input".
	InnerOutSrc string `json:"inner_out_src"`
	// RegionDispatch must be set with either injection. If true, validation checks the injected
	// code. If false, it trusts the layouts, even of a body that is the module's own.
	RegionDispatch *bool `json:"region_dispatch"`
}

const (
	selfTarget = "self"
	firstInput = "first_input"
)

// contract is a spec's fields that hold layouts, by their JSON names.
func (s *Spec) contract() map[string]*map[string]Layout {
	return map[string]*map[string]Layout{
		"params": &s.Params, "in_src": &s.InSrc, "in_dst": &s.InDst, "out_src": &s.OutSrc, "out_dst": &s.OutDst,
	}
}

// words is a spec's fields that hold one name.
func (s *Spec) words() map[string]*string {
	return map[string]*string{
		"local_compute_fn": &s.LocalCompute, "inner_wrapper": &s.InnerWrapper,
		"inner_target": &s.InnerTarget, "inner_out_src": &s.InnerOutSrc,
	}
}

func (s Spec) clone() Spec {
	for _, field := range s.contract() {
		*field = maps.Clone(*field)
		for name, layout := range *field {
			(*field)[name] = maps.Clone(layout)
		}
	}
	for _, flag := range []**bool{&s.IsBoundary, &s.RegionDispatch} {
		if *flag != nil {
			*flag = new(**flag)
		}
	}
	s.SpecialHandlers = maps.Clone(s.SpecialHandlers)
	s.OutNames, s.TPDivideAttrs = slices.Clone(s.OutNames), slices.Clone(s.TPDivideAttrs)
	return s
}

func (s *Spec) isBoundary() bool { return s.IsBoundary == nil || *s.IsBoundary }

func (s *Spec) injects() bool { return s.LocalCompute != "" || s.InnerWrapper != "" }

func (s *Spec) isOpaque() bool { return s.RegionDispatch != nil && !*s.RegionDispatch }

func (s *Spec) wrapsChild() bool { return s.InnerTarget != "" && s.InnerTarget != selfTarget }

func (s *Spec) outNames() []string {
	if len(s.OutNames) > 0 {
		return s.OutNames
	}
	return sortedKeys(s.OutSrc)
}

// A move takes one input or output from a placement to another.
type move struct {
	name string
	// index is the tensor's place among the body's arguments or results.
	index    int
	from, to Placement
}

// compile lists the moves of some tensors, sorted by name.
func compile(order []string, src, dst map[string]Layout) []move {
	var moves []move
	for _, name := range sortedKeys(src) {
		m := move{name: name, index: slices.Index(order, name), from: src[name][tpAxis], to: src[name][tpAxis]}
		if layout, ok := dst[name]; ok {
			m.to = layout[tpAxis]
		}
		moves = append(moves, m)
	}
	return moves
}

// boundary is a module's spec, and all that follows from it.
type boundary struct {
	*member
	spec            Spec
	inputs, outputs []move
	// units, unless 0, is how many groups of heads its sharded parameters are dealt out in.
	units int
	// headAttrs are the attributes that are divided because the heads are.
	headAttrs []string
	deferred  []*parameter
	// injected has the bodies that replace modules' own, by full name.
	injected map[string]Body
}
