// Package stage describes a program while it is planned: fused stages, what each
// of their steps reaches, and what tiles and blocks of a given shape would cost.
package stage

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
)

// Stage becomes one node of a program.
type Stage struct {
	// Domain is the index space that is cut into tasks.
	Domain []int
	// Steps lists arguments before their readers.
	Steps   []*Step
	Outputs []*Output
	// Kept is set on a stage without steps, which stands for an array that the runtime holds.
	Kept *graph.Kept
	// Site is set if the stage is one rank's work.
	Site *messages.Site

	// Align, Fixed and Cuts bind the tiling along each axis of the domain. A Fixed of 0 is free.
	Align, Fixed []int
	Cuts         [][]int
	// OneBlock has each task computed as a single block.
	OneBlock bool

	// Tile, Block, Order and Sweep are the tiling's decisions.
	Tile, Block, Order []int
	Sweep              bool
}

// Step is a node as one stage computes or reads it.
type Step struct {
	Node *graph.Node
	// From is set if the value is read from another stage, and Args if it is computed.
	From *Output
	Args []*Step
	// Reach has the interval of each axis of the node's space that a position of the
	// domain needs. An input's has the axes of its value.
	Reach []Reach
	// Sink is set if the value is stored.
	Sink *Output
	// Partial marks a read of partial results, and Shifted one in the stored array's own indices.
	Partial, Shifted bool
	// Picked marks an input whose readers each take a little from its tiles, so that its size is no cost.
	Picked bool
	// within is set if most tasks do not need the step.
	within *patch
}

// Source is the output whose tiles an input step reads.
func (s *Step) Source() *Output {
	if s.Partial {
		return s.From
	}
	return s.From.Final()
}

// New is a stage with no steps and no constraints.
func New(domain []int) *Stage {
	return &Stage{
		Domain: domain, Align: slices.Repeat([]int{1}, len(domain)),
		Fixed: make([]int, len(domain)), Cuts: make([][]int, len(domain)),
	}
}

// AddOutput makes the step and the output that store n, with the given axes bound to the domain's.
func (s *Stage) AddOutput(n *graph.Node, axes []int) *Output {
	step := &Step{Node: n, Reach: make([]Reach, len(n.Space))}
	for axis, length := range n.Space {
		step.Reach[axis] = Reach{Hi: float64(length)}
	}
	for i, axis := range axes {
		step.Reach[axis] = Reach{Steps: make([]float64, len(s.Domain)), Hi: 1}
		step.Reach[axis].Steps[i] = 1
	}
	s.Steps = append(s.Steps, step)
	return s.Store(step, axes)
}

// Store makes an output of one of the stage's steps.
func (s *Stage) Store(step *Step, axes []int) *Output {
	step.Sink = &Output{Stage: s, Step: step, Axes: axes}
	s.Outputs = append(s.Outputs, step.Sink)
	return step.Sink
}

// AddReader makes an empty stage store n, whose one argument is from.
func (s *Stage) AddReader(n *graph.Node, axes []int, from *Output) *Output {
	out := s.AddOutput(n, axes)
	input := &Step{Node: n.Args[0], From: from, Reach: Through(out.Step.Reach, n.Reads[0])}
	out.Step.Args = []*Step{input}
	s.Steps = []*Step{input, out.Step}
	return out
}

// Axes is 0, 1, …, rank-1.
func Axes(rank int) []int {
	axes := make([]int, rank)
	for i := range axes {
		axes[i] = i
	}
	return axes
}

// Count is the number of tiles along one axis of the domain.
func (s *Stage) Count(axis int, tile []int) int {
	if cuts := s.Cuts[axis]; cuts != nil {
		return len(cuts) - 1
	}
	return max((s.Domain[axis]+tile[axis]-1)/tile[axis], 1)
}

// Tasks is the number of tiles of a given shape in the domain.
func (s *Stage) Tasks(tile []int) float64 {
	tasks := 1.0
	for axis := range s.Domain {
		tasks *= float64(s.Count(axis, tile))
	}
	return tasks
}

// Sorted lists the stages that the outputs need, each after those it reads.
func Sorted(outputs []*Output) []*Stage {
	var order []*Stage
	seen := map[*Stage]bool{}
	var visit func(s *Stage)
	visit = func(s *Stage) {
		if seen[s] {
			return
		}
		seen[s] = true
		for _, step := range s.Steps {
			if step.From != nil {
				visit(step.Source().Stage)
			}
		}
		order = append(order, s)
	}
	for _, out := range outputs {
		visit(out.Final().Stage)
	}
	return order
}
