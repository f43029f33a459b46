package troupe

import (
	"errors"
	"fmt"

	"github.com/troupe-array/troupe/tiles"
)

// The tile of an output that writes to a file has no elements, and a killed run's
// draft of the file is discarded. So with a checkpoint such a tile holds a transcript
// of what its task wrote, and to restore it is to write that again.

var errReplay = errors.New("cannot write a restored tile")

// region is the part of the file that a task writes.
func (o *planOutput) region(task int) tiles.Extent {
	e := o.grid.Extent(task)
	last := max(len(e.Lo)-1, 0) // the axis of length 0
	return tiles.Extent{Lo: e.Lo[:last], Hi: e.Hi[:last]}
}

// size is the bytes of one of the task's outputs. A transcript that would crowd the budget is left out.
func (t *tile) size(output int) int64 {
	if o := &t.node.outputs[output]; o.write != nil && t.share.checkpointed {
		if size := int64(o.region(t.index).Size() * o.dtype.Size()); size <= t.share.ledger.budget/4 {
			return size
		}
	}
	return t.share.Plan.size(t.output(output))
}

// transcriber copies what a task writes into its outputs.
type transcriber struct {
	tiles.Files
	task *tile
}

func (f transcriber) WriteRegion(target int, region tiles.Extent, from *tiles.Dense) error {
	for i := range f.task.node.outputs {
		o, transcript := &f.task.node.outputs[i], f.task.op.outputs[i].data
		if o.write != nil && int(o.write.Target) == target && transcript != nil {
			at := o.region(f.task.index)
			tiles.CopyOverlap(tiles.WrapBytes(o.dtype, transcript, at.Shape()...), at, from, region)
		}
	}
	return f.Files.WriteRegion(target, region, from)
}

// replay writes the transcripts that have just been restored.
func (t *tile) replay() error {
	for i, output := range t.restoring {
		o := &t.node.outputs[output]
		if o.write == nil {
			continue
		}
		at := o.region(t.index)
		data := tiles.WrapBytes(o.dtype, t.op.outputs[i].data, at.Shape()...)
		if err := t.share.Files.WriteRegion(int(o.write.Target), at, data); err != nil {
			return fmt.Errorf("%w: %w", errReplay, err)
		}
	}
	return nil
}
