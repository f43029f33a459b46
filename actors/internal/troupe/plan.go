package troupe

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/actors/shared"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// A Plan is a program made ready to run. It is immutable, so the workers of one
// process share it.
type Plan struct {
	program *messages.Program
	results []*messages.Result
	nodes   []planNode
	// Collectives names each of the program's collectives once.
	Collectives []string
	functions   []string
}

type planNode struct {
	*messages.Node
	kernel *tiles.Kernel
	tasks  int
	// unbounded is set if a task may take any time: it runs a user's function, or waits for another machine.
	unbounded bool
	usesFiles bool
	// shared is set if another process uses the memory of the node's tasks.
	shared bool
	// usesStore is set if a file of its own is in a store, and followsStore if one of the nodes that it comes from is.
	usesStore, followsStore bool
	// reduces is set if all its outputs are reductions, on no particular rank.
	reduces bool
	// Of the nodes that the results need: those that this one reads, and that read it.
	inputs, consumers []int
	// results has the places of the node's among the plan's.
	results []int
	outputs []planOutput
}

type planOutput struct {
	dtype tiles.DType
	grid  tiles.Grid
	// These are the size and the shape of the first tile, and of all if they are uniform.
	typicalBytes int64
	typicalShape []int
	uniform      bool
	// write is set if the output stands for a part of a file.
	write *messages.FileWrite
}

// NewPlan prepares the part of a compiled program that the results need.
func NewPlan(program *messages.Program, kernels []*tiles.Kernel, results []*messages.Result) (*Plan, error) {
	p := &Plan{program: program, results: results, nodes: make([]planNode, len(kernels)), Collectives: collectives(program)}
	p.functions = calledFunctions(program)
	for i, k := range kernels {
		n := &p.nodes[i]
		n.Node, n.kernel, n.tasks, n.outputs = program.Nodes[i], k, k.Tasks(), make([]planOutput, k.Outputs())
		if site := n.Site; site != nil && (site.Rank < 0 || site.Rank >= site.Ranks) {
			return nil, fmt.Errorf("%w: node %d is on rank %d of %d", messages.ErrMalformed, i, site.Rank, site.Ranks)
		}
		n.unbounded = slices.ContainsFunc(n.Steps, func(s *messages.Step) bool { return s.GetOp().GetCall().GetVersion() != "" })
		n.usesFiles = n.Writes || n.Watched || slices.ContainsFunc(n.Steps, func(s *messages.Step) bool { return s.GetOp().GetFileRead() != nil })
		for _, step := range n.Steps {
			op := step.GetOp()
			n.usesStore = n.usesStore || op.GetFileRead().GetRemote() || op.GetFileWrite().GetRemote()
			if from := op.GetInput().GetFrom(); from != nil {
				n.followsStore = n.followsStore || p.nodes[from.Node].usesStore || p.nodes[from.Node].followsStore
			}
		}
		n.reduces = n.Kept == nil && n.Site == nil && !slices.ContainsFunc(n.Outputs, func(out *messages.Output) bool {
			return len(n.Steps[out.Step].GetReduced()) == 0
		})
		for j := range n.outputs {
			n.outputs[j].dtype, n.outputs[j].grid = k.Output(j)
			if n.Writes && n.Kept == nil {
				n.outputs[j].write = n.Steps[n.Outputs[j].Step].GetOp().GetFileWrite()
			}
			n.outputs[j].uniform = uniform(n.Outputs[j].Grid)
			first := n.outputs[j].grid.Extent(0)
			n.outputs[j].typicalShape, n.outputs[j].typicalBytes = first.Shape(), int64(first.Size())*int64(n.outputs[j].dtype.Size())
		}
	}
	for i, r := range results {
		t := firstTile(r.GetRef())
		if !p.has(t) {
			return nil, fmt.Errorf("%w: the program has no output %d of node %d", messages.ErrMalformed, t.Output, t.Node)
		}
		p.nodes[t.Node].results = append(p.nodes[t.Node].results, i)
	}
	for i := len(p.nodes) - 1; i >= 0; i-- {
		if n := &p.nodes[i]; len(n.results) > 0 || len(n.consumers) > 0 {
			p.connect(i)
		}
	}
	p.Share(func(s *messages.Step) bool { return s.GetOp().GetCall().GetName() == shared.Function })
	return p, nil
}

// Again is p with other handles for the same results, as a prepared job's next run has. For any other job it is nil.
func (p *Plan) Again(program *messages.Program, results []*messages.Result) *Plan {
	if p == nil || p.program != program || !slices.EqualFunc(p.results, results, func(a, b *messages.Result) bool { return a.Ref == b.Ref }) {
		return nil
	}
	again := *p
	again.results = results
	return &again
}

// ExpectWaits tells a new plan which of its steps may wait for another machine.
func (p *Plan) ExpectWaits(waits func(*messages.Step) bool) {
	for i := range p.nodes {
		n := &p.nodes[i]
		n.unbounded = n.unbounded || slices.ContainsFunc(n.Steps, waits)
	}
}

// Share tells a new plan which of its steps hand their regions to another process.
func (p *Plan) Share(foreign func(*messages.Step) bool) {
	for i := range p.nodes {
		n := &p.nodes[i]
		for _, step := range n.Steps {
			if !foreign(step) {
				continue
			}
			n.shared, n.unbounded = true, true
			for _, read := range step.Reads {
				// A task that reads several tiles joins them in its own memory, and shared memory is slow to come by.
				if from := n.Steps[read.Step].GetOp().GetInput().GetFrom(); from != nil && p.nodes[from.Node].outputs[from.Output].grid.Len() <= n.tasks {
					p.nodes[from.Node].shared = true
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

func (p *Plan) connect(consumer int) {
	n := &p.nodes[consumer]
	for _, step := range n.Steps {
		if from := step.GetOp().GetInput().GetFrom(); from != nil && !slices.Contains(n.inputs, int(from.Node)) {
			n.inputs = append(n.inputs, int(from.Node))
			p.nodes[from.Node].consumers = append(p.nodes[from.Node].consumers, consumer)
		}
	}
}

// Tasks counts the tasks of the nodes that the results need.
func (p *Plan) Tasks() (tasks int) {
	for i := range p.nodes {
		if n := &p.nodes[i]; n.Kept == nil && len(n.results)+len(n.consumers) > 0 {
			tasks += n.tasks
		}
	}
	return tasks
}

func firstTile(ref *messages.Ref) tiles.Tile {
	return tiles.Tile{Node: int(ref.GetNode()), Output: int(ref.GetOutput())}
}

func (p *Plan) has(t tiles.Tile) bool {
	if t.Node < 0 || t.Node >= len(p.nodes) {
		return false
	}
	n := &p.nodes[t.Node]
	return t.Output >= 0 && t.Output < len(n.outputs) && t.Index >= 0 && t.Index < n.tasks
}

func (p *Plan) output(t tiles.Tile) *planOutput { return &p.nodes[t.Node].outputs[t.Output] }

func (p *Plan) size(t tiles.Tile) int64 {
	o := p.output(t)
	if t.Index == 0 || o.uniform {
		return o.typicalBytes
	}
	return int64(o.grid.Extent(t.Index).Size()) * int64(o.dtype.Size())
}

// view wraps a tile's bytes.
func (p *Plan) view(t tiles.Tile, data []byte) *tiles.Dense {
	o := p.output(t)
	if t.Index == 0 || o.uniform {
		return tiles.WrapBytes(o.dtype, data, o.typicalShape...)
	}
	return tiles.WrapBytes(o.dtype, data, o.grid.Extent(t.Index).Shape()...)
}

// fits reports whether a parcel holds a tile of the plan.
func (p *Plan) fits(arrived *parcel) bool {
	return p.has(arrived.tile) && p.size(arrived.tile) == arrived.size
}

// assemble joins the pieces of a parcel that fits.
func (p *Plan) assemble(arrived *parcel) *tiles.Dense {
	o := p.output(arrived.tile)
	tile := tiles.NewDense(o.dtype, o.grid.Extent(arrived.tile.Index).Shape()...)
	arrived.copyTo(p.runs(arrived.tile, tile.Bytes(), nil))
	return tile
}

// number tells a tile from the others of its node.
func (p *Plan) number(t tiles.Tile) int { return t.Index*len(p.nodes[t.Node].outputs) + t.Output }

// place is the user's code that the node ends with.
func (n *planNode) place() string {
	for _, step := range slices.Backward(n.Steps) {
		if step.Place != "" {
			return step.Place
		}
	}
	return ""
}
