package tiles

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/block"
	"github.com/troupe-array/troupe/tiles/internal/function"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Task is one run of a kernel. The kernel borrows all its memory, for the run only.
//
// Seam: for packages plans and actors.
type Task struct {
	Index int
	// Reads are the tiles that [Kernel.Reads] lists, and then any that a [MissingTilesError] asked for. Inputs has their bytes.
	Reads  []Tile
	Inputs [][]byte
	// Outputs has a tile for each output, which need not be zeroed.
	Outputs []*Dense
	// Scratch has [Kernel.ScratchBytes] bytes, aligned to 64. The heap makes up for any lack.
	Scratch []byte
	Files   Files
	// Divide, if set, lets idle threads help. It calls run for ranges that cover the items, each of at
	// least grain, in any order and on any threads, and returns when all have ended. No bit depends on it.
	Divide func(items, grain int, run func(lo, hi int))
	// Expect, if set, is told of an input that will soon be read in such ranges.
	Expect func(memory []byte)
	// Yield, if set, is called between the task's blocks. It may wait, to leave the processor to another task.
	Yield func()
}

// Files reads a plan's sources and writes its targets.
//
// Seam: for packages plans and actors.
type Files interface {
	ReadRegion(source int, region Extent, into *Dense) error
	WriteRegion(target int, region Extent, from *Dense) error
}

// Run computes a task's tiles. It fails with [*MissingTilesError] if it needs more inputs, with
// the context's cause, or with a [*PlacedError]. A panic in a function is an error too.
func (k *Kernel) Run(ctx context.Context, t Task) error {
	if k.steps == nil {
		return errors.New("a kept array cannot be computed")
	}
	outputs := make([]nd.View, len(t.Outputs))
	for i, out := range t.Outputs {
		outputs[i] = out.view()
	}
	w := &world{kernel: k, task: t}
	err := guard(func() error { return k.steps.Run(ctx, block.Box(k.domain.Extent(t.Index)), outputs, t.Scratch, w) })
	failed, ok := errors.AsType[*block.StepError](err)
	if !ok {
		return err
	}
	if missing, ok := errors.AsType[*MissingTilesError](failed.Err); ok {
		return missing
	}
	return &PlacedError{Place: failed.Place, Err: failed.Err}
}

// guard turns a panic into an error.
func guard(run func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return run()
}

// world is a task as its steps see it.
type world struct {
	kernel *Kernel
	task   Task
	// missing has all the tiles that the steps have asked for in vain.
	missing MissingTilesError
	// inputs is made when it is first needed.
	inputs map[Tile][]byte
}

// input finds a tile that a step reads. It is mostly where it is for the first task.
func (w *world) input(step int, tile Tile) (data []byte, ok bool) {
	t := &w.task
	if table := w.kernel.table(); table != nil {
		if at := table.firstRead[step]; at < len(t.Reads) && t.Reads[at] == tile {
			return t.Inputs[at], true
		}
	}
	if w.inputs == nil {
		w.inputs = make(map[Tile][]byte, len(t.Reads))
		for i, read := range t.Reads {
			w.inputs[read] = t.Inputs[i]
		}
	}
	data, ok = w.inputs[tile]
	return data, ok
}

func (w *world) Pieces(pieces []block.Piece, step int, box block.Box) ([]block.Piece, error) {
	var err error
	from := &w.kernel.sources[step]
	if from.single {
		if data, ok := w.input(step, from.first); ok {
			return append(pieces, from.piece(0, data)), nil
		}
	}
	known := w.missing.Tiles
	for index := range from.grid.Overlapping(Extent(box)) {
		tile := Tile{from.first.Node, from.first.Output, index}
		if data, ok := w.input(step, tile); ok {
			pieces = append(pieces, from.piece(index, data))
		} else if err = &w.missing; !slices.Contains(known, tile) {
			w.missing.Tiles = append(w.missing.Tiles, tile)
		}
	}
	if err != nil {
		return nil, err
	}
	return pieces, nil
}

func (w *world) Divide(items, grain int, run func(lo, hi int)) {
	if w.task.Divide == nil {
		run(0, items)
		return
	}
	w.task.Divide(items, grain, run)
}

func (w *world) Expect(step int) {
	if w.task.Expect != nil {
		memory, _ := w.input(step, w.kernel.sources[step].first)
		w.task.Expect(memory)
	}
}

func (w *world) Yield() {
	if w.task.Yield != nil {
		w.task.Yield()
	}
}

func (w *world) ReadFile(source int, box block.Box, into nd.View) error {
	return w.task.Files.ReadRegion(source, Extent(box), denseOf(into))
}

func (w *world) WriteFile(target int, box block.Box, from nd.View) error {
	return w.task.Files.WriteRegion(target, Extent(box), denseOf(from))
}

func (w *world) CallUser(def *messages.Call, b *function.Block) error {
	run, err := registered(def.GetName(), def.GetVersion())
	if err != nil {
		return err
	}
	call := &Call{Params: def.GetData(), Out: denseOf(b.Out), At: extentOf(b.At, b.Out.Shape)}
	clear(call.Out.data)
	for i, arg := range b.Args {
		call.Args, call.ArgsAt = append(call.Args, denseOf(arg)), append(call.ArgsAt, extentOf(b.ArgsAt[i], arg.Shape))
	}
	call.fetch = func(arg int, region Extent) (*Dense, error) {
		view, err := b.Fetch(arg, region.Lo, region.Hi)
		if err != nil {
			return nil, err
		}
		return denseOf(view), nil
	}
	err = guard(func() error { return run(call) })
	switch {
	case len(w.missing.Tiles) > 0: // A function that swallows a failed fetch must still run again.
		return &w.missing
	case err != nil:
		return fmt.Errorf("function %q version %q on tile %v: %w", def.GetName(), def.GetVersion(), call.At, err)
	}
	return nil
}

// denseOf shares a packed view's memory, and copies any other.
func denseOf(v nd.View) *Dense {
	if v.Len() > 0 && v.IsPacked() {
		return WrapBytes(DType(v.DType), v.Bytes(), v.Shape...)
	}
	d := NewDense(DType(v.DType), v.Shape...)
	nd.Copy(d.view(), v)
	return d
}

func extentOf(origin, shape []int) Extent {
	e := Extent{Lo: slices.Clone(origin), Hi: slices.Clone(origin)}
	for axis, length := range shape {
		e.Hi[axis] += length
	}
	return e
}
