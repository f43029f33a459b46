package tiles

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/block"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Tile names one tile of one output of a program's node.
//
// Seam: for packages plans and actors.
type Tile struct{ Node, Output, Index int }

// Kernel computes the tiles of one node of a program. Task t writes tile t of every output.
//
// Seam: for packages plans and actors.
type Kernel struct {
	// program has the kernels of the nodes before this one.
	program []*Kernel
	domain  Grid
	outputs []*kernelOutput
	// steps is nil for a kept array.
	steps *block.Program
	// sources has, for each step that is an input, the array that it reads.
	sources []source
	fetches []int
	order   []int

	tabulate  sync.Once
	tabulated *readTable
	// lastSearch is nil while a search has it.
	lastSearch atomic.Pointer[trail]
}

// source is a stored array, and its first tile.
type source struct {
	first Tile
	*kernelOutput
}

type kernelOutput struct {
	dtype DType
	grid  Grid
	// leading is the layout of the first tile, which for the many small arrays of a prepared job is the only one.
	leading block.Piece
	single  bool
	bytes   int
}

func (o *kernelOutput) layout(index int) block.Piece {
	at := o.grid.Extent(index)
	shape := at.Shape()
	return block.Piece{Box: block.Box(at), View: nd.View{DType: nd.DType(o.dtype), Shape: shape, Strides: nd.RowMajor(make([]int, len(shape)), shape)}}
}

// piece lays a tile over its bytes. Its shape, strides and box must not be changed.
func (o *kernelOutput) piece(index int, data []byte) block.Piece {
	p, size := o.leading, o.bytes
	if index > 0 {
		p = o.layout(index)
		size = p.View.Len() * o.dtype.Size()
	}
	p.View.Data = data[:size:size]
	return p
}

// Compile checks a program and makes a kernel for each of its nodes.
//
// Seam: for packages plans and actors.
func Compile(p *messages.Program) ([]*Kernel, error) {
	kernels := make([]*Kernel, 0, len(p.GetNodes()))
	shared := likenesses{block.Twins{}, map[string]*kernelOutput{}}
	for i, node := range p.GetNodes() {
		k := &Kernel{program: kernels}
		if err := guard(func() error { return k.compile(node, shared) }); err != nil {
			return nil, fmt.Errorf("node %d (%s): %w", i, node.GetLabel(), err)
		}
		kernels = append(kernels, k)
	}
	return kernels, nil
}

// likenesses are what a program's kernels have in common. Each is held once, and so is more often in the cache.
type likenesses struct {
	steps   block.Twins
	outputs map[string]*kernelOutput
}

func (l likenesses) output(def *messages.Output) (*kernelOutput, error) {
	key, err := proto.MarshalOptions{}.MarshalAppend([]byte{byte(def.GetDtype())}, def.GetGrid())
	if o := l.outputs[string(key)]; o != nil || err != nil {
		return o, err
	}
	grid, err := GridOf(def.GetGrid())
	if err != nil {
		return nil, err
	}
	o := &kernelOutput{dtype: DType(def.GetDtype()), grid: grid, single: grid.Len() == 1}
	o.leading = o.layout(0)
	o.bytes, l.outputs[string(key)] = o.leading.View.Len()*o.dtype.Size(), o
	return o, nil
}

func (k *Kernel) compile(node *messages.Node, shared likenesses) (err error) {
	if k.domain, err = GridOf(node.GetDomain()); err != nil {
		return err
	}
	for _, out := range node.GetOutputs() {
		o, err := shared.output(out)
		if err != nil {
			return err
		}
		if o.grid.Len() != k.domain.Len() || DType(out.GetDtype()).Size() == 0 {
			return errors.New("an output needs a dtype, and a tile for each task")
		}
		k.outputs = append(k.outputs, o)
	}
	k.order = block.Ints(node.GetOrder())
	for i, axis := range slices.Sorted(slices.Values(k.order)) {
		if i != axis || len(k.order) != len(k.domain.axes) {
			return errors.New("its order does not list the domain's axes")
		}
	}
	if node.Kept != nil {
		return nil
	}
	for _, step := range node.GetSteps() {
		if err := k.link(step, node.GetSteps()); err != nil {
			return err
		}
		var from source
		if in := step.GetOp().GetInput(); in != nil {
			from.first = Tile{Node: int(in.GetFrom().GetNode()), Output: int(in.GetFrom().GetOutput())}
			from.kernelOutput = k.program[from.first.Node].outputs[from.first.Output]
		}
		k.sources = append(k.sources, from)
	}
	if node.GetSite() == nil {
		k.steps, err = block.Compile(node, k.domain.samples())
	} else {
		k.steps, err = shared.steps.Compile(node, k.domain.samples())
	}
	return err
}

// link checks what a step takes from outside its node.
func (k *Kernel) link(step *messages.Step, steps []*messages.Step) error {
	if in := step.GetOp().GetInput(); in != nil {
		node, output := int(in.GetFrom().GetNode()), int(in.GetFrom().GetOutput())
		if node < 0 || node >= len(k.program) || output < 0 || output >= k.program[node].Outputs() {
			return fmt.Errorf("it reads output %d of node %d, which is not before it", output, node)
		}
		from := k.program[node].outputs[output]
		if from.dtype != DType(step.GetDtype()) || len(from.grid.axes) != len(step.GetSpace()) {
			return fmt.Errorf("it reads node %d with another dtype or rank", node)
		}
	}
	for _, read := range step.GetReads() {
		if read.GetFetched() {
			k.fetches = append(k.fetches, int(steps[read.GetStep()].GetOp().GetInput().GetFrom().GetNode()))
		}
	}
	return nil
}

// StateWords is the length of the leading axis of an output that holds a reduction's state.
//
// Seam: for packages plans and actors.
func StateWords(reduce *messages.Reduce) (int, error) { return block.StateWords(reduce) }

// Tasks is the number of tasks.
func (k *Kernel) Tasks() int { return k.domain.Len() }

// Nth is the task to start i-th, in an order that keeps the readers of a tile together.
func (k *Kernel) Nth(i int) int {
	if len(k.order) == 0 {
		return i
	}
	task := 0
	for _, axis := range slices.Backward(k.order) {
		count := k.domain.axes[axis].count()
		task += i % count * Grid{k.domain.axes[axis+1:]}.Len()
		i /= count
	}
	return task
}

// Outputs is the number of outputs.
func (k *Kernel) Outputs() int { return len(k.outputs) }

// Output describes one output.
func (k *Kernel) Output(i int) (DType, Grid) { return k.outputs[i].dtype, k.outputs[i].grid }

// ScratchBytes is the memory that a task needs besides its inputs and outputs.
func (k *Kernel) ScratchBytes() int {
	if k.steps == nil {
		return 0
	}
	return k.steps.ScratchBytes()
}

// Fetches reports whether a task may ask for tiles of a node that [Kernel.Reads] does not list.
func (k *Kernel) Fetches(node int) bool { return slices.Contains(k.fetches, node) }

// Reads lists the tiles that a task reads, each once. The list must not be changed.
func (k *Kernel) Reads(task int) []Tile {
	if table := k.table(); table != nil {
		return table.reads[task]
	}
	return k.findReads(task)
}

func (k *Kernel) findReads(task int) []Tile {
	if k.steps == nil {
		return nil
	}
	var reads []Tile
	k.steps.Inputs(block.Box(k.domain.Extent(task)), func(step int, box block.Box) bool {
		earlier, tile := len(reads), k.sources[step].first
		for tile.Index = range k.sources[step].grid.Overlapping(Extent(box)) {
			if !slices.Contains(reads[:earlier], tile) {
				reads = append(reads, tile)
			}
		}
		return true
	})
	return reads
}

// FileReads visits regions that hold all that a task reads of files, each with the step that reads it.
func (k *Kernel) FileReads(task int, visit func(step int, region Extent)) {
	k.steps.Files(block.Box(k.domain.Extent(task)), func(step int, box block.Box) { visit(step, Extent(box)) })
}

// Parts yields the rectangles of a tile that a task reads, unless it fetches them. They may overlap.
func (k *Kernel) Parts(task int, t Tile) iter.Seq[Extent] {
	return func(yield func(Extent) bool) {
		tile := k.program[t.Node].outputs[t.Output].grid.Extent(t.Index)
		k.steps.Inputs(block.Box(k.domain.Extent(task)), func(step int, box block.Box) bool {
			other := k.sources[step].first != Tile{Node: t.Node, Output: t.Output} || !tile.meets(Extent(box))
			return other || yield(tile.Intersect(Extent(box)))
		})
	}
}

// Readers yields the tasks that read a tile, in order. Unless they are few, it halves
// the grid of tasks until a part reads nothing of the tile, so it keeps no table.
func (k *Kernel) Readers(t Tile) iter.Seq[int] {
	if table := k.table(); table != nil {
		return slices.Values(table.readers[t])
	}
	return func(yield func(int) bool) {
		if k.steps == nil || t.Node >= len(k.program) {
			return
		}
		last := k.lastSearch.Swap(nil)
		if last == nil {
			last = &trail{}
		}
		defer k.lastSearch.Store(last)
		tile, tests := k.program[t.Node].outputs[t.Output].grid.Extent(t.Index), 0
		k.domain.search(func(tasks Extent) bool {
			tests++
			return slices.ContainsFunc(last.inputsOf(k.steps, tasks, tests-1), func(in stepInput) bool {
				return k.sources[in.step].first == Tile{Node: t.Node, Output: t.Output} && tile.meets(in.region)
			})
		}, yield)
	}
}
