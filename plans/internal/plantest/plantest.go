// Package plantest runs plans on one thread with no actors, for tests of the planner and the array functions.
package plantest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// Executor computes each tile when it is first wanted, and holds it for the job.
type Executor struct {
	mutex sync.Mutex
	kept  map[plans.Handle][]*tiles.Dense
	last  plans.Handle

	// Jobs, Tasks and BytesRead count all that the executor has done.
	Jobs, Tasks, BytesRead int
	// LargestTask is the most bytes of inputs, outputs and scratch that a task had.
	LargestTask int
}

// New makes a planner on a new executor.
func New(tb testing.TB, options plans.Options) (*plans.Planner, *Executor) {
	tb.Helper()
	e := &Executor{kept: map[plans.Handle][]*tiles.Dense{}}
	planner, err := plans.NewPlanner(e, options)
	if err != nil {
		tb.Fatal(err)
	}
	return planner, e
}

// Glom evaluates one array with a planner of its own.
func Glom(tb testing.TB, options plans.Options, a expr.Array) (*tiles.Dense, error) {
	tb.Helper()
	planner, _ := New(tb, options)
	values, err := planner.Glom(tb.Context(), a)
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// Kept is the number of arrays that the executor holds.
func (e *Executor) Kept() int {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return len(e.kept)
}

// Release implements [plans.Executor].
func (e *Executor) Release(handles ...plans.Handle) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	for _, handle := range handles {
		delete(e.kept, handle)
	}
}

// Execute implements [plans.Executor].
func (e *Executor) Execute(ctx context.Context, plan *plans.Plan) ([]plans.Result, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.Jobs++
	kernels, err := tiles.Compile(plan.Program)
	if err != nil {
		return nil, err
	}
	j := &job{e, plan, kernels, map[tiles.Tile]*tiles.Dense{}}
	results := make([]plans.Result, len(plan.Deliveries))
	for i, ref := range plan.Program.GetResults() {
		dtype, grid := kernels[ref.GetNode()].Output(int(ref.GetOutput()))
		parts := make([]*tiles.Dense, grid.Len())
		for index := range parts {
			if parts[index], err = j.tile(ctx, tiles.Tile{Node: int(ref.GetNode()), Output: int(ref.GetOutput()), Index: index}); err != nil {
				return nil, err
			}
		}
		switch plan.Deliveries[i] {
		case plans.Keep:
			e.last++
			e.kept[e.last], results[i].Handle = parts, e.last
		case plans.Gather:
			results[i].Value = tiles.NewDense(dtype, grid.Shape()...)
			for index, part := range parts {
				tiles.CopyOverlap(results[i].Value, tiles.Whole(grid.Shape()...), part, grid.Extent(index))
			}
		case plans.Finish:
		}
	}
	return results, nil
}

type job struct {
	*Executor
	plan    *plans.Plan
	kernels []*tiles.Kernel
	done    map[tiles.Tile]*tiles.Dense
}

func (j *job) tile(ctx context.Context, t tiles.Tile) (*tiles.Dense, error) {
	if node := j.plan.Program.GetNodes()[t.Node]; node.Kept != nil {
		parts, ok := j.kept[j.plan.Kept[node.GetKept()]]
		if !ok {
			return nil, fmt.Errorf("node %d reads an array that is not kept", t.Node)
		}
		return parts[t.Index], nil
	}
	if j.done[t] == nil {
		if err := j.run(ctx, t.Node, t.Index); err != nil {
			return nil, err
		}
	}
	return j.done[t], nil
}

func (j *job) run(ctx context.Context, node, index int) error {
	kernel := j.kernels[node]
	task := tiles.Task{Index: index, Files: j}
	bytes := kernel.ScratchBytes()
	for i := range kernel.Outputs() {
		dtype, grid := kernel.Output(i)
		out := tiles.NewDense(dtype, grid.Extent(index).Shape()...)
		// A kernel must not count on zeroed memory.
		for at := range out.Bytes() {
			out.Bytes()[at] = 0xA5
		}
		task.Outputs, bytes = append(task.Outputs, out), bytes+len(out.Bytes())
	}
	for wanted := kernel.Reads(index); ; {
		for _, t := range wanted {
			input, err := j.tile(ctx, t)
			if err != nil {
				return err
			}
			task.Reads, task.Inputs, bytes = append(task.Reads, t), append(task.Inputs, input.Bytes()), bytes+len(input.Bytes())
		}
		err := kernel.Run(ctx, task)
		if missing, ok := errors.AsType[*tiles.MissingTilesError](err); ok {
			wanted = missing.Tiles
			continue
		}
		for i, out := range task.Outputs {
			j.done[tiles.Tile{Node: node, Output: i, Index: index}] = out
		}
		j.Tasks, j.LargestTask = j.Tasks+1, max(j.LargestTask, bytes)
		return err
	}
}

func (j *job) ReadRegion(source int, region tiles.Extent, into *tiles.Dense) error {
	j.BytesRead += len(into.Bytes())
	return j.plan.Sources[source].ReadRegion(region, into)
}

func (j *job) WriteRegion(target int, region tiles.Extent, from *tiles.Dense) error {
	return j.plan.Targets[target].WriteRegion(region, from)
}
