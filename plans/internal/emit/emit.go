// Package emit turns tiled stages into a program.
package emit

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// Options says what to put in a program.
type Options struct {
	// Compile joins chains of maps into one piece of elementwise code.
	Compile      bool
	Fingerprints bool
}

// Emitted is a program, and what its indices stand for.
type Emitted struct {
	Program *messages.Program
	// Stages has the stage of each node.
	Stages  []*stage.Stage
	Kept    []*graph.Kept
	Sources []*format.Source
}

type emitter struct {
	Emitted
	Options
	nodes   map[*stage.Stage]int32
	sources map[*format.Source]int32
	known   map[string]*messages.Step
}

// Program makes the program whose results are the outputs.
func Program(outputs []*stage.Output, options Options) *Emitted {
	e := &emitter{Options: options, nodes: map[*stage.Stage]int32{}, sources: map[*format.Source]int32{}, known: map[string]*messages.Step{}}
	e.Emitted = Emitted{Program: &messages.Program{}, Stages: stage.Sorted(outputs)}
	for i, s := range e.Stages {
		e.nodes[s] = int32(i)
		node := e.node(s)
		if e.Fingerprints {
			node.Fingerprint = e.fingerprint(node, s.Kept)
		}
		e.Program.Nodes = append(e.Program.Nodes, node)
	}
	for _, out := range outputs {
		e.Program.Results = append(e.Program.Results, e.ref(out.Final()))
	}
	return &e.Emitted
}

func (e *emitter) ref(out *stage.Output) *messages.Ref {
	return &messages.Ref{Node: e.nodes[out.Stage], Output: int32(slices.Index(out.Stage.Outputs, out))}
}

func (e *emitter) node(s *stage.Stage) *messages.Node {
	s.Locate()
	node := &messages.Node{Domain: &messages.Grid{}, Block: wide(s.Block), Sweep: s.Sweep, Order: narrow(s.Order), Site: s.Site}
	for axis, size := range s.Domain {
		node.Domain.Axes = append(node.Domain.Axes, &messages.GridAxis{Size: int64(size), Tile: int64(s.Tile[axis]), Cuts: wide(s.Cuts[axis])})
	}
	if s.Kept != nil {
		node.Kept, node.Label, node.Domain = new(int32(len(e.Kept))), "kept", s.Kept.Grid
		node.Outputs = []*messages.Output{{Dtype: messages.DType(s.Outputs[0].Step.Node.DType), Grid: s.Kept.Grid}}
		e.Kept = append(e.Kept, s.Kept)
		return node
	}
	var index map[*stage.Step]int32
	node.Steps, index = e.steps(s)
	for _, out := range s.Outputs {
		node.Outputs = append(node.Outputs, output(out, index[out.Step], node.Domain))
		node.Checkpoint = node.Checkpoint || out.Step.Node.Checkpoint
		node.Writes = node.Writes || out.Step.Node.Op.GetFileWrite() != nil
	}
	node.Label, node.TaskOperations = Label(s), s.TaskWork(s.Tile)
	node.Cheap = !node.Checkpoint && isCheap(s, node.TaskOperations)
	return node
}

func output(out *stage.Output, step int32, domain *messages.Grid) *messages.Output {
	n := out.Step.Node
	axes := make([]*messages.GridAxis, n.Rank())
	for i, axis := range out.Axes {
		if axes[axis] = domain.Axes[i]; slices.Contains(n.Reduced, axis) {
			axes[axis] = &messages.GridAxis{Size: int64(out.Stage.Count(i, out.Stage.Tile)), Tile: 1}
		}
	}
	for axis, size := range n.Shape {
		if axes[axis] == nil {
			axes[axis] = uncut(size)
		}
	}
	dtype := n.DType
	if out.State {
		dtype, axes = tiles.Uint64, slices.Insert(axes, 0, uncut(out.Words()))
	}
	if n.Op.GetFileWrite() != nil {
		axes = append(axes, uncut(0))
	}
	return &messages.Output{Dtype: messages.DType(dtype), Grid: &messages.Grid{Axes: axes}, Step: step, Axes: narrow(out.Axes), State: out.State}
}

func uncut(size int) *messages.GridAxis {
	return &messages.GridAxis{Size: int64(size), Tile: int64(max(size, 1))}
}

// isCheap reports whether a task does little for each byte that it stores, and needs no other task's tile but small ones.
func isCheap(s *stage.Stage, work float64) bool {
	const storeCost = 8
	stored := 0.0
	for _, out := range s.Outputs {
		stored += out.TileBytes(s.Tile)
	}
	return work <= storeCost*stored && !slices.ContainsFunc(s.Steps, func(step *stage.Step) bool {
		if step.From != nil {
			return step.Moves()
		}
		return step.IsUsers() || step.Node.Source != nil && step.Node.Source.IsForeign()
	})
}

// Label names what a stage computes, each operation once.
func Label(s *stage.Stage) string {
	const most = 6
	var names []string
	for _, step := range s.Steps {
		if step.Sink != nil || step.From == nil && !step.Node.IsConst() {
			names = append(slices.DeleteFunc(names, func(name string) bool { return name == step.Node.Name }), step.Node.Name)
		}
	}
	if len(names) > most {
		names = slices.Concat(names[:2], []string{"…"}, names[len(names)-most+3:])
	}
	return strings.Join(names, " ")
}

func wide(values []int) []int64   { return converted[int64](values) }
func narrow(values []int) []int32 { return converted[int32](values) }

func converted[T int32 | int64](values []int) []T {
	if len(values) == 0 {
		return nil
	}
	out := make([]T, len(values))
	for i, v := range values {
		out[i] = T(v)
	}
	return out
}
