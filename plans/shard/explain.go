package shard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

// Explain reports the plan for people: the mesh, each rank's memory and traffic, and each
// boundary's parameters, collectives and injections. A name other than "" selects one boundary.
func (p *Plan) Explain(name string) string {
	r := &report{plan: p}
	r.header()
	selected := p.boundaries()
	if name == "" {
		r.ranks()
	} else if m := p.module[name]; m != nil && m.boundary != nil {
		selected = []*boundary{m.boundary}
	} else {
		r.line(0, "\n[!] %q is not a boundary of this plan; the full report lists them", name)
		selected = nil
	}
	for _, b := range selected {
		r.line(0, "\n[%s]", b.name)
		r.parameters(b)
		r.communication(b)
		r.exchanges(b)
		r.injection(b)
		for _, param := range sortedKeys(b.spec.SpecialHandlers) {
			r.line(1, "special handling: %s -> %s", param, b.spec.SpecialHandlers[param])
		}
	}
	return r.String()
}

type report struct {
	strings.Builder
	plan *Plan
}

func (r *report) line(depth int, format string, args ...any) {
	fmt.Fprintf(r, strings.Repeat("  ", depth)+format+"\n", args...)
}

func (r *report) header() {
	p := r.plan
	var axes, tied []string
	for _, axis := range p.mesh.axes()[1:] {
		if axis.size > 1 {
			axes = append(axes, axis.name)
		}
	}
	for _, pair := range p.options.Tied {
		tied = append(tied, pair[0]+"<->"+pair[1])
	}
	r.line(0, "=== ShardingPlan introspection report ===")
	r.line(0, "mesh=%v  mesh_dim_names=(%s)  sequence_parallel=%t  loss_parallel=%t",
		p.mesh, strings.Join(axes, ", "), !p.options.NoSequenceParallel, p.options.LossParallel)
	r.line(0, "boundaries: %d  tied_pairs: %s", len(p.boundaries()), listOrNone(tied))
	if p.mesh.lanes() > 1 {
		r.line(0, "activations, besides their layouts along tp: %s", r.laneLayout(false, Shard(positionAxis)))
	}
	if p.options.Quantize != "" {
		r.line(0, "quantized: %s", p.options.Quantize)
	}
}

func (r *report) ranks() {
	p, t := r.plan, r.plan.traffic
	r.line(0, "")
	heading := "rank"
	for _, axis := range p.mesh.axes() {
		heading += "\t" + axis.name
	}
	heading += "\tparameters"
	if t != nil {
		var counts []string
		for _, name := range sortedKeys(t.collectives) {
			counts = append(counts, fmt.Sprint(t.collectives[name], " ", name))
		}
		r.line(0, "collectives in one pass, with [batch sequence] of %v: %s", t.input[:min(len(t.input), 2)], listOrNone(counts))
		heading += "\tsent\treceived"
	}
	size := func(bytes int) string { return humanize.IBytes(uint64(bytes)) }
	table := tabwriter.NewWriter(r, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, heading)
	for rank := range p.mesh.ranks() {
		memory := 0
		for _, param := range p.parameters {
			if param.hasSlot() {
				memory += bytesOf(p.heldAs(param, rank))
			}
		}
		fmt.Fprint(table, rank)
		stride := p.mesh.ranks()
		for _, axis := range p.mesh.axes() {
			stride /= axis.size
			fmt.Fprint(table, "\t", rank/stride%axis.size)
		}
		fmt.Fprint(table, "\t", size(memory))
		if t != nil {
			fmt.Fprintf(table, "\t%s\t%s", size(t.sent[rank]), size(t.received[rank]))
		}
		fmt.Fprintln(table)
	}
	table.Flush()
}

// layout leaves out the axis if it has one rank, since it then splits nothing.
func (r *report) layout(p Placement) string {
	if r.plan.mesh.TP == 1 {
		return "{}"
	}
	return fmt.Sprintf("{%s: %v}", tpAxis, p)
}

// laneLayout is a placement along the axes that split the positions, or along ep alone.
func (r *report) laneLayout(experts bool, p Placement) string {
	var items []string
	for _, axis := range r.plan.mesh.laneAxes() {
		if !experts || axis.name == epAxis {
			items = append(items, fmt.Sprint(axis.name, ": ", p))
		}
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func (r *report) exchanges(b *boundary) {
	if t := r.plan.traffic; t != nil && t.exchanges[b] != nil {
		r.line(1, "communication inside the boundary:")
		for _, e := range t.exchanges[b] {
			r.line(2, "%s: %s -> %s [%s]", e.tensor, r.laneLayout(e.experts, e.from), r.laneLayout(e.experts, e.to), collectiveFor(e.from, e.to))
		}
	}
}

func (r *report) parameters(b *boundary) {
	if len(b.spec.Params) == 0 {
		r.line(1, "parameter sharding: none (the boundary only joins its neighbours)")
	} else {
		r.line(1, "parameter sharding:")
	}
	for _, name := range sortedKeys(b.spec.Params) {
		param := r.plan.parameter[join(b.name, name)]
		text := fmt.Sprintf("%s: %s  %v", name, r.layout(b.spec.Params[name][tpAxis]), param.shape)
		if param.placement.sharded && r.plan.mesh.TP > 1 {
			text += " ->"
			for _, shape := range shapesOf(param.shards) {
				text += fmt.Sprint(" ", shape)
			}
		}
		if among := r.plan.mesh.experts(); param.spread && among > 1 {
			counts := make([]int, among)
			for i := range counts {
				counts[i] = shapeOf(r.plan.partOf(param, i*r.plan.mesh.TP))[0]
			}
			text += fmt.Sprintf("  %s  experts %d -> %v", r.laneLayout(true, Shard(0)), param.shape[0], counts)
		}
		r.line(2, "%s", text)
	}
	if r.plan.mesh.TP > 1 && len(b.headAttrs)+len(b.spec.TPDivideAttrs) > 0 {
		r.line(1, "TP-local attribute division:")
		r.attributes(b, "auto", b.headAttrs)
		r.attributes(b, "user", b.spec.TPDivideAttrs)
	}
	var biases []string
	for _, bias := range b.deferred {
		biases = append(biases, b.relative(bias.name))
	}
	if biases != nil {
		r.line(1, "deferred bias (added once, after the reduction): %s", listOrNone(biases))
	}
}

func (r *report) attributes(b *boundary, kind string, names []string) {
	var items []string
	for _, name := range names {
		shares := make([]int, r.plan.mesh.TP)
		for rank := range shares {
			lo, hi := interval(b.Attrs[name], b.units, rank, len(shares))
			shares[rank] = hi - lo
		}
		items = append(items, fmt.Sprintf("%s %d -> %v", name, b.Attrs[name], shares))
	}
	if items != nil {
		r.line(2, "%s: %s", kind, listOrNone(items))
	}
}

func (r *report) communication(b *boundary) {
	label := func(m move) string {
		if r.plan.mesh.TP == 1 || m.from == m.to {
			return "passthrough"
		}
		return collectiveFor(m.from, m.to)
	}
	outputs := slices.DeleteFunc(slices.Clone(b.outputs), func(m move) bool { return r.plan.mesh.TP == 1 || m.from == m.to })
	if len(b.inputs) > 0 {
		r.line(1, "input communication plan (in_src -> in_dst):")
	}
	for _, in := range b.inputs {
		r.line(2, "%s: %s -> %s [%s]", in.name, r.layout(in.from), r.layout(in.to), label(in))
	}
	if len(outputs) > 0 {
		r.line(1, "output communication plan (out_src -> out_dst):")
	}
	for _, out := range outputs {
		r.line(2, "%s(tuple[%d]): %s -> %s [%s]", out.name, out.index, r.layout(out.from), r.layout(out.to), label(out))
	}
	if len(b.inputs)+len(outputs) == 0 {
		r.line(1, "boundary communication: none")
	}
}

func (r *report) injection(b *boundary) {
	s := &b.spec
	var items []string
	if s.LocalCompute != "" {
		items = append(items, "local_compute_fn="+s.LocalCompute)
	}
	if s.InnerWrapper != "" {
		items = append(items, fmt.Sprintf("inner_wrapper=%s(target=%s)", s.InnerWrapper, cmp.Or(s.InnerTarget, selfTarget)))
	}
	if s.InnerOutSrc != "" {
		items = append(items, "inner_out_src="+s.InnerOutSrc)
	}
	switch {
	case s.isOpaque():
		items = append(items, "region_dispatch=false -> black box (validation trusts the declared layouts)")
	case s.RegionDispatch != nil:
		items = append(items, "region_dispatch=true -> dispatch-through (validation checks the injected code)")
	default:
		items = append(items, "none (ordinary boundary, checked under validation)")
	}
	r.line(1, "injection: %s", strings.Join(items, "; "))
}
