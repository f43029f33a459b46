package shard

import (
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/graph"
)

// origin is the field that last gave a tensor its placement. The zero value is an input of the root.
type origin struct {
	module, field string
	placement     Placement
}

func (o origin) String() string {
	if o.field == "" {
		return "the root's input"
	}
	return o.module + "'s " + o.field
}

// enter runs a boundary's input collectives on the ranks' arguments, in place.
func (g *group) enter(b *boundary, tensors [][]expr.Array) {
	for _, in := range b.inputs {
		parts, present := g.partsOf(b, tensors, &in, "in_src", "in_dst")
		if !present {
			continue
		}
		if from, known := g.trace(parts[0], b.name); known && from.placement != in.from {
			refuse(b.name, "in_src", "%s is expected as %v, but %v is %v; change one of them", in.name, in.from, from, from.placement)
		}
		g.deliver(tensors, in, origin{b.name, "in_dst", in.to}, g.redistribute(b, in, g.ranks, parts))
	}
	if len(b.inputs) == 0 && len(b.outputs) > 0 && len(tensors[0]) > 0 && tensors[0][0].Err() == nil {
		if from, known := g.trace(tensors[0][0], b.name); known && from.placement != Replicate() {
			refuse(b.name, "in_src", "it is empty, but %v is %v; declare the input", from, from.placement)
		}
	}
	g.entered = append(g.entered, entry{at: b, inputs: tensors})
}

// leave checks what each lane's ranks have computed in a boundary, and takes them out of it.
func (r *replica) leave(b *boundary, byLane [][][]expr.Array) {
	var entries []entry
	for _, g := range r.groups {
		entries, g.entered = append(entries, g.entered[len(g.entered)-1]), g.entered[:len(g.entered)-1]
	}
	if !entries[0].exchanged {
		if queries, _ := headCounts(b.Module); queries > 0 && len(entries) > 1 {
			refuse(b.name, "forward", "cp and ep split the positions, so attention must gather its keys and values with AllPositions")
		}
		entries = entries[:1]
	}
	if r.plan.options.Validate && !b.spec.isOpaque() && len(entries)*r.plan.mesh.TP > 1 && (len(b.outputs) > 0 || b.spec.wrapsChild()) {
		r.validate(b, entries, byLane)
	}
	for lane, g := range r.groups {
		g.leave(b, byLane[lane])
	}
}

// leave runs a boundary's output collectives on the ranks' results, in place, and adds its deferred biases.
func (g *group) leave(b *boundary, tensors [][]expr.Array) {
	for _, out := range b.outputs {
		parts, present := g.partsOf(b, tensors, &out, "out_src", "out_dst")
		if !present {
			continue
		}
		parts = g.redistribute(b, out, g.ranks, parts)
		for _, bias := range b.deferred {
			g.addBias(b, parts, bias, out.to)
		}
		g.beforeLast, g.last = g.last, origin{b.name, "out_dst", out.to}
		g.deliver(tensors, out, g.last, parts)
	}
}

// partsOf is the ranks' parts of a move's tensor, unless it is absent. It counts the
// move's dimensions from the first, and refuses parts that its source does not describe.
func (g *group) partsOf(b *boundary, tensors [][]expr.Array, m *move, srcField, dstField string) (parts []expr.Array, present bool) {
	if m.index >= len(tensors[0]) || tensors[0][m.index] == (expr.Array{}) {
		return nil, false
	}
	parts = column(tensors, m.index)
	for _, part := range parts {
		if _, err := part.Shape(); err != nil {
			g.blameLastDelivery(err)
			refuse(b.name, srcField, "%s cannot be built: %w", m.name, err)
		}
	}
	shape := shapeOf(parts[0])
	resolve := func(p Placement, field string) Placement {
		resolved, inRange := p.within(len(shape))
		if !inRange {
			refuse(b.name, field, "%s has shape %v, which %v does not suit", m.name, shape, p)
		}
		return resolved
	}
	m.from, m.to = resolve(m.from, srcField), resolve(m.to, dstField)
	if !fits(parts, m.from) {
		refuse(b.name, srcField, "%s cannot be %v, since the ranks' shapes are %v", m.name, m.from, shapesOf(parts))
	}
	return parts, true
}

// blameLastDelivery refuses the latest boundary for an error between boundaries, if
// it changed the placement. Parts of unlike shapes cannot be added, and so cannot be traced.
func (g *group) blameLastDelivery(err error) {
	if g.last.placement != g.beforeLast.placement {
		refuse(g.last.module, g.last.field, "it is %v, but %v is %v, and the two do not fit together (%w); change one of them",
			g.last.placement, g.beforeLast, g.beforeLast.placement, err)
	}
}

// fits reports whether the parts' shapes and dtypes allow a placement.
func fits(parts []expr.Array, p Placement) bool {
	first := nodeOf(parts[0])
	return !slices.ContainsFunc(parts, func(part expr.Array) bool {
		shape := shapeOf(part)
		if p.sharded && len(shape) == first.Rank() {
			shape[p.dim] = first.Shape[p.dim]
		}
		return !slices.Equal(shape, first.Shape) || nodeOf(part).DType != first.DType
	})
}

func shapesOf(parts []expr.Array) [][]int {
	shapes := make([][]int, len(parts))
	for i, part := range parts {
		shapes[i] = shapeOf(part)
	}
	return shapes
}

func (g *group) deliver(tensors [][]expr.Array, m move, from origin, parts []expr.Array) {
	// A collective that changes nothing on the first rank must not relabel its source.
	if m.from != m.to {
		parts[0] = arrayOf(nodeOf(parts[0]).Named(nodeOf(parts[0]).Name))
	}
	g.record(parts[0], from)
	for index, part := range parts {
		tensors[index][m.index] = part
	}
}

func (g *group) record(x expr.Array, from origin) {
	if g.lane == 0 {
		g.origins[nodeOf(x)] = from
	}
}

func (g *group) addBias(b *boundary, parts []expr.Array, bias *parameter, to Placement) {
	offset := 0
	for index, r := range g.ranks {
		shard, shape := r.shard(bias), shapeOf(parts[index])
		if to == Shard(len(shape)-1) {
			shard, offset = sliced(shard, 0, offset, offset+shape[to.dim]), offset+shape[to.dim]
		}
		if index == 0 || !to.partial {
			parts[index] = parts[index].Add(shard)
		}
		if err := parts[index].Err(); err != nil {
			refuse(b.name, "params", "%s cannot be added to the output: %w", b.relative(bias.name), err)
		}
	}
}

// trace finds the placement of one of the first rank's tensors, if elementwise work alone, such
// as a residual sum, made it from what boundaries delivered. It refuses work that mixes placements.
func (g *group) trace(x expr.Array, reader string) (from origin, known bool) {
	root := nodeOf(x)
	seen, opaque := map[*graph.Node]bool{}, false
	var visit func(n *graph.Node)
	visit = func(n *graph.Node) {
		o, delivered := g.origins[n]
		switch {
		case seen[n] || n.Rank() < root.Rank():
		case delivered && known && o.placement != from.placement:
			if from.field == "" {
				from, o = o, from
			}
			refuse(from.module, from.field, "it is %v, but on the way to %q it meets %v, which is %v; change one of them",
				from.placement, reader, o, o.placement)
		case delivered:
			from, known = o, true
		case n.Op.GetMap() == nil:
			opaque = true
		default:
			seen[n] = true
			for _, arg := range slices.Backward(n.Args) {
				visit(arg)
			}
		}
	}
	if visit(root); known && !opaque {
		g.origins[root] = from
	}
	return from, known && !opaque
}

// nodeOf is for arrays whose error, if any, has been dealt with.
func nodeOf(x expr.Array) *graph.Node {
	n, _ := graph.Open(graph.Ref(x))
	return n
}

func arrayOf(n *graph.Node) expr.Array { return expr.Array(graph.RefOf(n, nil)) }
