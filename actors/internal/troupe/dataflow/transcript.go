package dataflow

import (
	"errors"
	"fmt"

	"github.com/troupe-array/troupe/tiles"
)

// The tile of an output that writes to a file has no elements, and a killed run's
// draft of the file is discarded. So with a checkpoint such a tile holds a transcript
// of what its task wrote, and to restore it is to write that again.

var errReplay = errors.New("cannot write a restored tile")

// size is the bytes of one of the task's outputs. A transcript that would crowd the budget is left out.
func (t *tile) size(output int) int64 {
	if o := &t.node.Outputs[output]; o.Write != nil && t.attempt.worker.Checkpoint != nil {
		if size := int64(o.Region(t.index).Size() * o.DType.Size()); size <= t.attempt.worker.Memory.Budget()/4 {
			return size
		}
	}
	return t.attempt.graph.Size(t.output(output))
}

// transcriber copies what a task writes into its outputs.
type transcriber struct {
	tiles.Files
	task *tile
}

func (f transcriber) WriteRegion(target int, region tiles.Extent, from *tiles.Dense) error {
	for i := range f.task.node.Outputs {
		o, transcript := &f.task.node.Outputs[i], f.task.op.Outputs[i].Bytes()
		if o.Write != nil && int(o.Write.Target) == target && transcript != nil {
			at := o.Region(f.task.index)
			tiles.CopyOverlap(tiles.WrapBytes(o.DType, transcript, at.Shape()...), at, from, region)
		}
	}
	return f.Files.WriteRegion(target, region, from)
}

// replay writes the transcripts that have just been restored.
func (t *tile) replay() error {
	for i, output := range t.restoring {
		o := &t.node.Outputs[output]
		if o.Write == nil {
			continue
		}
		at := o.Region(t.index)
		data := tiles.WrapBytes(o.DType, t.op.Outputs[i].Bytes(), at.Shape()...)
		if err := t.attempt.program.Files.WriteRegion(int(o.Write.Target), at, data); err != nil {
			return fmt.Errorf("%w: %w", errReplay, err)
		}
	}
	return nil
}
