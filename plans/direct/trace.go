package direct

import (
	"errors"
	"maps"
	"math"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// A Trace evaluates graphs, which share what it has computed, and records its steps.
// Its methods fail with [ErrDeclined] for a graph that they do not take.
type Trace struct {
	*Evaluator
	start   arenaMark
	steps   []*step
	known   map[*node]*step
	readers map[*node]int
	// expanded has the primitives that each composite stands for.
	expanded map[*node]*node

	// outputs has, for each array that has been delivered, what was in it if the caller has looked.
	outputs [][]byte

	nodes, bytes int
	work         float64
	// varies is set once the steps have depended on more than dtypes and shapes.
	varies bool
}

// Begin starts a trace. Traces must end in the reverse order.
func (e *Evaluator) Begin() *Trace {
	return &Trace{Evaluator: e, start: e.arena.arenaMark, known: map[*node]*step{}, readers: map[*node]int{}}
}

// End frees the trace's values.
func (t *Trace) End() { t.arena.arenaMark = t.start }

// Forget drops the values that have been computed, for memory that they show is about to change.
func (t *Trace) Forget() {
	clear(t.known)
	t.varies = true
}

// Admit reports whether arrays may be evaluated, as far as can be seen without doing it.
func (t *Trace) Admit(arrays ...expr.Array) error {
	return t.attempt(arrays, func([]*node) {})
}

func (t *Trace) attempt(arrays []expr.Array, work func(roots []*node)) error {
	clear(t.readers)
	t.nodes, t.work = 0, 0
	err := graph.Catch(func() {
		roots := make([]*node, len(arrays))
		for i, x := range arrays {
			roots[i] = open(x).Resolved()
			if t.admit(roots[i]); !roots[i].Unshaped && roots[i].Bytes() > t.Limit {
				decline()
			}
		}
		work(roots)
	})
	t.varies = t.varies || err != nil
	return err
}

// Shaped evaluates what an array's shape depends on, and returns the same array with its shape.
func (t *Trace) Shaped(x expr.Array) (shaped expr.Array, err error) {
	err = t.attempt([]expr.Array{x}, func(roots []*node) { shaped = wrap(t.primitive(roots[0])) })
	return shaped, err
}

// Evaluate computes arrays that have their shapes into packed views of as many elements.
func (t *Trace) Evaluate(arrays []expr.Array, outs []*resident.View) error {
	return t.attempt(arrays, func(roots []*node) { t.deliver(roots, outs) })
}

// Values computes arrays into new memory.
func (t *Trace) Values(arrays ...expr.Array) (values []*tiles.Dense, err error) {
	err = t.attempt(arrays, func(roots []*node) { values = t.values(roots) })
	return values, err
}

func (t *Trace) values(roots []*node) []*tiles.Dense {
	values, outs := make([]*tiles.Dense, len(roots)), make([]*resident.View, len(roots))
	for i, n := range roots {
		if n = t.primitive(n); n.Bytes() > t.Limit {
			decline()
		}
		values[i] = tiles.NewDense(n.DType, n.Shape...)
		outs[i] = new(resident.ViewOf(values[i]))
	}
	t.deliver(roots, outs)
	// What follows may depend on these values, so a recipe holds only where they come out the same.
	for i, value := range values {
		output := len(t.outputs) - len(values) + i
		if t.varies = t.varies || len(value.Bytes()) > maxGuard; !t.varies {
			t.outputs[output] = append([]byte{}, value.Bytes()...)
			t.steps = append(t.steps, &step{kind: guarding, place: output})
		}
	}
	return values
}

func (t *Trace) deliver(roots []*node, outs []*resident.View) {
	// Expansions may evaluate things of their own, so they come before the outputs are named.
	makers := make([]*node, len(roots))
	for i, n := range roots {
		for n = t.primitive(n); t.known[n] == nil && n.KeepsOrder() && t.readers[n.Args[0].Resolved()] <= 1; {
			if below := t.primitive(n.Args[0]); below.Source == nil {
				n = below
			} else {
				break
			}
		}
		makers[i] = n
	}
	first, results := len(t.steps), make([]*step, len(roots))
	for i, n := range makers {
		switch {
		case n.Size() == 0:
		case t.known[n] == nil && computes(n):
			results[i] = t.finish(t.stepFor(n), outs[i])
		case t.isTurnedMap(n):
			s := t.stepFor(t.primitive(n.Args[0]))
			s.turnedBy = n
			results[i] = t.finish(s, outs[i])
		default:
			results[i] = t.finish(&step{node: n, kind: copying, args: []*step{t.value(n)}}, outs[i])
		}
	}
	for _, s := range results {
		if s != nil {
			s.place = len(t.outputs)
		}
		t.outputs = append(t.outputs, nil)
	}
	// The results are the caller's now, so nothing that is known may lie in them.
	if len(t.steps) > first {
		maps.DeleteFunc(t.known, func(_ *node, s *step) bool { return s.isResult || s.kind == viewing || s.kind == merging })
	}
}

// isTurnedMap reports whether n only permutes the axes of a map that nothing else reads, which can so write them in n's order.
func (t *Trace) isTurnedMap(n *node) bool {
	if t.known[n] != nil || n.Op.GetView() == nil {
		return false
	}
	below := t.primitive(n.Args[0])
	if below.Op.GetMap() == nil || !computes(below) || t.known[below] != nil || t.readers[below] > 1 || below.Size() != n.Size() {
		return false
	}
	for axis, span := range n.Reads[0] {
		if below.Shape[axis] > 1 && (len(span.Terms) != 1 || span.Terms[0].Step != 1 || n.Shape[span.Terms[0].Axis] != below.Shape[axis]) {
			return false
		}
	}
	return true
}

// computes reports whether a primitive writes its own elements.
func computes(n *node) bool {
	op := n.Op
	return op.GetMap() != nil && len(n.Args) > 0 || op.GetReduce() != nil || op.GetContract() != nil || op.GetCall() != nil || op.GetAssemble() != nil
}

// value is the step that has computed n.
func (t *Trace) value(n *node) *step {
	n = t.primitive(n)
	if s := t.known[n]; s != nil {
		return s
	}
	return t.finish(t.stepFor(n), nil)
}

// finish records a step and runs it, into out unless that is nil.
func (t *Trace) finish(s *step, out *resident.View) *step {
	if s.isResult = out != nil; s.allocates() {
		if t.bytes += s.node.Bytes(); t.bytes > heldArrays*t.Limit {
			decline()
		}
	}
	s.prepare()
	if s.kind == calling {
		s.bind(t.Machine)
	}
	if t.steps = append(t.steps, s); s.kind != copying {
		t.known[s.node] = s
	}
	var memory []byte
	if out != nil {
		memory = out.Bytes()
	}
	if err := s.run(t.Evaluator, memory); err != nil {
		delete(t.known, s.node)
		graph.Check(&tiles.PlacedError{Place: s.node.Place.String(), Err: err})
	}
	return s
}

// primitive is n, or what it expands to.
func (t *Trace) primitive(n *node) *node {
	for n = n.Resolved(); n.Expansion != nil; n = t.expanded[n].Resolved() {
		if t.expanded[n] == nil {
			t.expand(n)
		}
	}
	return n
}

func (t *Trace) expand(n *node) {
	args := make([]*node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = t.primitive(arg)
	}
	var expanded *node
	err := graph.Catch(func() { expanded = n.Expansion.Expand(expander{t, n.Place}, args) })
	if _, placed := errors.AsType[*tiles.PlacedError](err); err != nil && !placed {
		err = &tiles.PlacedError{Place: n.Place.String(), Err: err}
	}
	graph.Check(err)
	graph.Stamp(expanded, n.Place)
	if t.expanded == nil {
		t.expanded = map[*node]*node{}
	}
	t.expanded[n] = expanded
	t.admit(expanded)
	t.readers[expanded.Resolved()] += t.readers[n] - 1
}

// expander has composites expand as if one task could hold everything.
type expander struct {
	*Trace
	place *graph.Place
}

func (expander) TileBytes() int { return math.MaxInt >> 16 }
func (expander) TaskBytes() int { return math.MaxInt >> 12 }

func (x expander) Values(nodes ...*node) []*tiles.Dense {
	for _, n := range nodes {
		graph.Stamp(n, x.place)
		x.admit(n)
	}
	return x.values(nodes)
}

func (x expander) Keep(nodes ...*node) []*node {
	for _, n := range nodes {
		graph.Stamp(n, x.place)
		x.admit(n)
		x.value(n)
	}
	return nodes
}
