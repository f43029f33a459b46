package shard

import (
	"errors"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/graph"
)

// ErrPlan is wrapped by the error for a wrong plan, which names the module and the field.
var ErrPlan = errors.New("wrong sharding plan")

// Options say how to plan. The zero value makes one rank.
type Options struct {
	Mesh Mesh
	// NoSequenceParallel replicates the activations between blocks, which otherwise are split by position.
	NoSequenceParallel bool
	// LossParallel leaves the logits split by vocabulary.
	LossParallel bool
	// Validate has each pass check the declared placements; see [Pass.Checks].
	Validate bool

	// Quantize, if it is "int8", has the ranks hold the matrices of linear layers and embeddings
	// as 8-bit weights, with a scale for every 64 of a row. It changes the results.
	Quantize string

	// Roles are a model family's rules, by the last part of a module's name. They go before the usual ones.
	Roles map[string]Role
	// Tied pairs parameters by full name. On each rank, the second uses the first's shard.
	Tied [][2]string
	// NoDerive leaves out the templates, so that only the overrides make specs.
	NoDerive bool
	// Overrides apply in order.
	Overrides []Override
	// AllowUnclaimed replicates a parameter that no spec claims, with a warning. It is otherwise an error.
	AllowUnclaimed bool

	// Handlers, Bodies and Wrappers are what specs may name. A body's factory is called once for each spec.
	Handlers map[string]Handler
	Bodies   map[string]func(Mesh) Body
	Wrappers map[string]func(inner Body) Body

	// Example is inputs for the root, of which only shapes and dtypes count. With them, Derive builds
	// a pass: it then refuses at once what [Plan.Forward] would, and the report gives each rank's traffic.
	Example []expr.Array
}

// Plan is how a tree of modules is split over a mesh. It is immutable, and safe for concurrent use.
type Plan struct {
	*tree
	options  Options
	mesh     Mesh
	warnings []string
	// traffic is the example's, if there is one.
	traffic *traffic
}

// Derive plans a tree of modules.
func Derive(root *Module, options Options) (*Plan, error) {
	mesh, err := options.Mesh.checked()
	if err != nil {
		return nil, err
	}
	if options.Quantize != "" && options.Quantize != int8Blocks {
		return nil, fmt.Errorf("%w: weights can be quantized to %s, and not to %q", ErrPlan, int8Blocks, options.Quantize)
	}
	if options.Quantize != "" && options.Validate {
		return nil, fmt.Errorf("%w: quantized shards differ from the whole that validation compares them with; validate the plan without quantizing", ErrPlan)
	}
	p := &Plan{options: options, mesh: mesh}
	if err := graph.Catch(func() { p.derive(root) }); err != nil {
		return nil, err
	}
	if options.Example != nil {
		pass, err := p.Forward(p.Shards(), options.Example...)
		if err != nil {
			return nil, err
		}
		p.traffic = pass.traffic
	}
	return p, nil
}

func (p *Plan) derive(root *Module) {
	p.tree = newTree(root)
	if !p.options.NoDerive {
		p.applyTemplates()
	}
	for _, o := range p.options.Overrides {
		p.override(o)
	}
	for _, b := range p.boundaries() {
		b.checkContract()
		p.inject(b)
		p.claim(b)
		b.divideAttrs()
	}
	for _, b := range p.boundaries() {
		p.deferBiases(b)
		p.checkRoles(b)
	}
	p.tie()
	if p.mesh.experts() > 1 && !slices.ContainsFunc(p.parameters, func(param *parameter) bool { return param.spread }) {
		p.warn("no parameter is split along ep, which therefore only splits the positions, as cp does")
	}
	for _, param := range p.parameters {
		p.split(param)
	}
	for _, m := range p.members {
		p.bundleColumns(m)
	}
}

func (p *Plan) boundaries() []*boundary {
	var all []*boundary
	for _, m := range p.members {
		if m.boundary != nil {
			all = append(all, m.boundary)
		}
	}
	return all
}

// Mesh is the plan's mesh, with DP and TP set.
func (p *Plan) Mesh() Mesh { return p.mesh }

// Specs is a copy of the plan's specs, by the full names of their modules.
func (p *Plan) Specs() map[string]Spec {
	specs := map[string]Spec{}
	for _, b := range p.boundaries() {
		specs[b.name] = b.spec.clone()
	}
	return specs
}

// Warnings lists what was allowed but may be a mistake, such as an override that matches nothing.
func (p *Plan) Warnings() []string { return slices.Clone(p.warnings) }

func (p *Plan) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// refuse abandons a plan or a pass, up to the nearest graph.Catch.
func refuse(module, field, format string, args ...any) {
	graph.Check(wrong(module, field, format, args...))
	panic("unreachable")
}

func wrong(module, field, format string, args ...any) error {
	if module == "" {
		module = "the root module"
	}
	return fmt.Errorf("%w: %s: %s: %w", ErrPlan, module, field, fmt.Errorf(format, args...))
}
