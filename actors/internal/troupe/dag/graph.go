package dag

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/actors/shared"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// A Graph is a program made ready to run, for some of its results.
type Graph struct {
	Program *messages.Program
	Results []*messages.Result
	Nodes   []Node
	// Collectives names each of the program's collectives once.
	Collectives []string
	// Functions names the registered functions that it calls, as [messages.Capabilities] does.
	Functions []string
}

// A Node is a fused kernel, which runs once for each of its tasks.
type Node struct {
	*messages.Node
	Kernel *tiles.Kernel
	Tasks  int
	// Unbounded is set if a task may take any time: it runs a user's function, or waits for another machine.
	Unbounded bool
	UsesFiles bool
	// Shared is set if another process uses the memory of the node's tasks.
	Shared bool
	// UsesStore is set if a file of its own is in a store, and FollowsStore if one of the nodes that it comes from is.
	UsesStore, FollowsStore bool
	// Reduces is set if all its outputs are reductions, on no particular rank.
	Reduces bool
	// Of the nodes that the results need: those that this one reads, and that read it.
	Inputs, Consumers []int
	// Results has the places of the node's among the graph's.
	Results []int
	Outputs []Output
}

// An Output is one of the arrays that a node computes.
type Output struct {
	DType tiles.DType
	Grid  tiles.Grid
	// State is set if it holds the partial results of a reduction.
	State bool
	// Write is set if the output stands for a part of a file, which WriteStep writes.
	Write     *messages.FileWrite
	WriteStep *messages.Step
	// These are the size and the shape of the first tile, and of all if they are uniform.
	TypicalBytes int64
	typicalShape []int
	uniform      bool
}

// New prepares the part of a compiled program that the results need.
func New(program *messages.Program, kernels []*tiles.Kernel, results []*messages.Result) (*Graph, error) {
	g := &Graph{Program: program, Results: results, Nodes: make([]Node, len(kernels))}
	g.Collectives, g.Functions = collectives(program), calledFunctions(program)
	for i, k := range kernels {
		n := &g.Nodes[i]
		n.Node, n.Kernel, n.Tasks, n.Outputs = program.Nodes[i], k, k.Tasks(), make([]Output, k.Outputs())
		if site := n.Site; site != nil && (site.Rank < 0 || site.Rank >= site.Ranks) {
			return nil, fmt.Errorf("%w: node %d is on rank %d of %d", messages.ErrMalformed, i, site.Rank, site.Ranks)
		}
		n.Unbounded = slices.ContainsFunc(n.Steps, func(s *messages.Step) bool { return s.GetOp().GetCall().GetVersion() != "" })
		n.UsesFiles = n.Writes || n.Watched || slices.ContainsFunc(n.Steps, func(s *messages.Step) bool { return s.GetOp().GetFileRead() != nil })
		for _, step := range n.Steps {
			op := step.GetOp()
			n.UsesStore = n.UsesStore || op.GetFileRead().GetRemote() || op.GetFileWrite().GetRemote()
			if from := op.GetInput().GetFrom(); from != nil {
				n.FollowsStore = n.FollowsStore || g.Nodes[from.Node].UsesStore || g.Nodes[from.Node].FollowsStore
			}
		}
		n.Reduces = n.Kept == nil && n.Site == nil && !slices.ContainsFunc(n.Node.Outputs, func(out *messages.Output) bool {
			return len(n.Steps[out.Step].GetReduced()) == 0
		})
		for j := range n.Outputs {
			n.Outputs[j] = n.describeOutput(j)
		}
	}
	for i, r := range results {
		t := firstTile(r.GetRef())
		if !g.Has(t) {
			return nil, fmt.Errorf("%w: the program has no output %d of node %d", messages.ErrMalformed, t.Output, t.Node)
		}
		g.Nodes[t.Node].Results = append(g.Nodes[t.Node].Results, i)
	}
	for i := len(g.Nodes) - 1; i >= 0; i-- {
		if n := &g.Nodes[i]; len(n.Results) > 0 || len(n.Consumers) > 0 {
			g.connect(i)
		}
	}
	g.Share(func(s *messages.Step) bool { return s.GetOp().GetCall().GetName() == shared.Function })
	return g, nil
}

func (n *Node) describeOutput(i int) Output {
	declared := n.Node.Outputs[i]
	o := Output{State: declared.State, uniform: uniform(declared.Grid)}
	if o.DType, o.Grid = n.Kernel.Output(i); n.Writes && n.Kept == nil {
		o.WriteStep = n.Steps[declared.Step]
		o.Write = o.WriteStep.GetOp().GetFileWrite()
	}
	first := o.Grid.Extent(0)
	o.typicalShape, o.TypicalBytes = first.Shape(), int64(first.Size())*int64(o.DType.Size())
	return o
}

// Again is g with other handles for the same results, as a prepared job's next run has. For any other job it is nil.
func (g *Graph) Again(program *messages.Program, results []*messages.Result) *Graph {
	if g == nil || g.Program != program || !slices.EqualFunc(g.Results, results, func(a, b *messages.Result) bool { return a.Ref == b.Ref }) {
		return nil
	}
	again := *g
	again.Results = results
	return &again
}

// ExpectWaits tells a new graph which of its steps may wait for another machine.
func (g *Graph) ExpectWaits(waits func(*messages.Step) bool) {
	for i := range g.Nodes {
		n := &g.Nodes[i]
		n.Unbounded = n.Unbounded || slices.ContainsFunc(n.Steps, waits)
	}
}

// Share tells a new graph which of its steps hand their regions to another process.
func (g *Graph) Share(foreign func(*messages.Step) bool) {
	for i := range g.Nodes {
		n := &g.Nodes[i]
		for _, step := range n.Steps {
			if !foreign(step) {
				continue
			}
			n.Shared, n.Unbounded = true, true
			for _, read := range step.Reads {
				// A task that reads several tiles joins them in its own memory, and shared memory is slow to come by.
				if from := n.Steps[read.Step].GetOp().GetInput().GetFrom(); from != nil && g.Nodes[from.Node].Outputs[from.Output].Grid.Len() <= n.Tasks {
					g.Nodes[from.Node].Shared = true
				}
			}
		}
	}
}

// uniform reports whether all of a grid's tiles have one shape.
func uniform(grid *messages.Grid) bool {
	return !slices.ContainsFunc(grid.GetAxes(), func(axis *messages.GridAxis) bool {
		return len(axis.Cuts) > 0 || axis.Size > axis.Tile && axis.Size%axis.Tile != 0
	})
}

func (g *Graph) connect(consumer int) {
	n := &g.Nodes[consumer]
	for _, step := range n.Steps {
		if from := step.GetOp().GetInput().GetFrom(); from != nil && !slices.Contains(n.Inputs, int(from.Node)) {
			n.Inputs = append(n.Inputs, int(from.Node))
			g.Nodes[from.Node].Consumers = append(g.Nodes[from.Node].Consumers, consumer)
		}
	}
}

// Tasks counts the tasks of the nodes that the results need.
func (g *Graph) Tasks() (tasks int) {
	for i := range g.Nodes {
		if n := &g.Nodes[i]; n.Kept == nil && len(n.Results)+len(n.Consumers) > 0 {
			tasks += n.Tasks
		}
	}
	return tasks
}

func firstTile(ref *messages.Ref) tiles.Tile {
	return tiles.Tile{Node: int(ref.GetNode()), Output: int(ref.GetOutput())}
}

// Place is the user's code that the node ends with.
func (n *Node) Place() string {
	for _, step := range slices.Backward(n.Steps) {
		if step.Place != "" {
			return step.Place
		}
	}
	return ""
}

func calledFunctions(program *messages.Program) (names []string) {
	for _, n := range program.Nodes {
		for _, step := range n.Steps {
			if call := step.GetOp().GetCall(); call.GetVersion() != "" {
				names = append(names, call.Name+"@"+call.Version)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
