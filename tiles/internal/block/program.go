// Package block runs a fused node one cache-sized block at a time.
//
// For each block of the domain, a backward pass finds the region of every step
// that the outputs need, and a forward pass computes those regions in scratch
// memory. That one mechanism carries rows through products and reductions, and
// blocks a chain of stencils in time. It allocates nothing for each block.
package block

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Program is a node's steps, ready to run. It is safe for concurrent use.
type Program struct {
	steps   []*step
	outputs []*output
	// block and tile are the shapes of a whole block and of the largest task.
	block, tile []int
	// workBytes is the scratch that a step may use while it runs, and scratchBytes all that a task needs.
	workBytes, scratchBytes int

	// chain, if set, takes the place of the steps.
	chain *chain

	regions, machines sync.Pool
}

type step struct {
	def     *messages.Step
	dtype   nd.DType
	space   []int
	shape   []int
	reduced []int
	align   []int
	reads   []read
	op      operation
	// lastRead is the last step that reads this one. So is lastUse, or the number of steps if an output does.
	lastRead, lastUse int
	// sink is the output that the step's value goes to, if any.
	sink *output
	// readers counts the reads of this step.
	readers int
	// bytes is the size of the step's largest region.
	bytes int
	// partOfTile is set if some block's region is not just its task's tile of the output.
	partOfTile bool
}

type read struct {
	step    int
	spans   []span
	fetched bool
}

type output struct {
	index int
	step  int
	axes  []int
	state bool
	// stream is set for an array too large to be in the cache when it is next read.
	stream bool
}

// streamBytes is the size from which an output bypasses the cache.
const streamBytes = 24 << 20

// Compile checks a node and prepares its steps. samples are tiles of the domain,
// the largest among them, from which it sizes the scratch memory.
func Compile(node *messages.Node, samples []Box) (*Program, error) {
	p := &Program{block: Ints(node.GetBlock()), tile: make([]int, len(node.GetDomain().GetAxes()))}
	if len(p.block) != len(p.tile) || slices.ContainsFunc(p.block, func(n int) bool { return n < 1 }) {
		return nil, fmt.Errorf("block %v does not suit a domain of %d axes", p.block, len(p.tile))
	}
	for i, def := range node.GetSteps() {
		if err := p.addStep(def); err != nil {
			return nil, fmt.Errorf("step %d: %w", i, err)
		}
	}
	for i, def := range node.GetOutputs() {
		if err := p.addOutput(def, node.GetDomain()); err != nil {
			return nil, fmt.Errorf("output %d: %w", i, err)
		}
	}
	for i, s := range p.steps {
		var err error
		if s.op, err = p.bind(s); err != nil {
			return nil, fmt.Errorf("step %d: %w", i, err)
		}
	}
	p.measure(samples)
	return p, nil
}

func (p *Program) addStep(def *messages.Step) error {
	s := &step{
		def: def, dtype: nd.DType(def.GetDtype()),
		space: Ints(def.GetSpace()), reduced: Ints(def.GetReduced()), align: Ints(def.GetAlign()),
	}
	if !s.dtype.Valid() || !ascending(s.reduced, len(s.space)) || len(s.align) != 0 && len(s.align) != len(s.space) {
		return errors.New("its dtype, reduced axes or alignment is malformed")
	}
	s.shape = slices.Clone(s.space)
	for _, axis := range s.reduced {
		s.shape[axis] = 1
	}
	for _, def := range def.GetReads() {
		r := read{step: int(def.GetStep()), fetched: def.GetFetched()}
		if r.step < 0 || r.step >= len(p.steps) {
			return fmt.Errorf("it reads step %d, which is not before it", r.step)
		}
		from := p.steps[r.step]
		if r.fetched && from.def.GetOp().GetInput() == nil || !r.fetched && len(def.GetSpans()) != len(from.shape) {
			return fmt.Errorf("its read does not suit step %d", r.step)
		}
		for _, def := range def.GetSpans() {
			span, err := spanOf(def, len(s.space))
			if err != nil {
				return err
			}
			r.spans = append(r.spans, span)
		}
		from.lastRead, from.lastUse = len(p.steps), len(p.steps)
		from.readers++
		s.reads = append(s.reads, r)
	}
	p.steps = append(p.steps, s)
	return nil
}

func (p *Program) addOutput(def *messages.Output, domain *messages.Grid) error {
	out := &output{index: len(p.outputs), step: int(def.GetStep()), axes: Ints(def.GetAxes()), state: def.GetState()}
	if out.step < 0 || out.step >= len(p.steps) {
		return fmt.Errorf("there is no step %d", out.step)
	}
	s := p.steps[out.step]
	// Other steps may read a stored product, if each block finishes its part of that.
	isWhole := s.def.GetOp().GetContract() != nil && !slices.ContainsFunc(out.axes, func(axis int) bool { return slices.Contains(s.reduced, axis) })
	if s.sink != nil || len(s.reduced) > 0 && s.readers > 0 && !isWhole || len(out.axes) != len(p.block) || !ascending(out.axes, len(s.space)) {
		return fmt.Errorf("it does not suit step %d", out.step)
	}
	for i, axis := range out.axes {
		if int64(s.space[axis]) != domain.GetAxes()[i].GetSize() {
			return fmt.Errorf("axis %d of its step differs from the domain", axis)
		}
	}
	out.stream = s.readers == 0 && nd.Count(s.shape)*s.dtype.Size() >= streamBytes
	s.sink, s.lastUse = out, len(p.steps)
	p.outputs = append(p.outputs, out)
	return nil
}

func ascending(axes []int, rank int) bool {
	for i, axis := range axes {
		if axis < 0 || axis >= rank || i > 0 && axis <= axes[i-1] {
			return false
		}
	}
	return true
}

// Ints converts a list from the wire.
func Ints[T int32 | int64](values []T) []int {
	out := make([]int, len(values))
	for i, v := range values {
		out[i] = int(v)
	}
	return out
}

// ScratchBytes is the scratch memory that one task needs.
func (p *Program) ScratchBytes() int { return p.scratchBytes }
