package dataflow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/scheduler"
	"github.com/troupe-array/troupe/actors/internal/troupe/snapshot"
	"github.com/troupe-array/troupe/checkpoint"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/tiles"
)

// supply passes a task the claim on one of its inputs.
type supply struct {
	input int
	entry *entry
}

// tile is the actor that sees one task through: it waits for its inputs, is
// computed or restored, and hands its outputs to its node.
type tile struct {
	node    *node
	attempt *attempt
	index   int
	pid     *actor.PID
	// weight is roughly the bytes that the task reads and writes.
	weight int64

	reads []tiles.Tile
	// inputs matches reads, and awaited counts those that have yet to come.
	inputs  []*entry
	awaited int
	// restoring lists the outputs that are read from the checkpoint, if any are.
	restoring []int
	outputs   []*entry
	op        scheduler.Op
	// These are what it reads from stores, and writes to them.
	fetches, sends []*load
}

func newTile(n *node, index int) *tile {
	t := &tile{node: n, attempt: n.attempt, index: index}
	if n.restorable(index) {
		for output := range n.Outputs {
			if n.stored.has(n.attempt.graph.Number(t.output(output))) {
				t.restoring = append(t.restoring, output)
			}
		}
	} else {
		t.reads = n.Kernel.Reads(index)
	}
	for _, read := range t.reads {
		t.weight += n.attempt.graph.Output(read).TypicalBytes
	}
	for i := range n.Outputs {
		t.weight += n.Outputs[i].TypicalBytes
		if o := &n.Outputs[i]; o.Write.GetRemote() {
			t.weight += int64(o.Region(index).Size() * o.DType.Size())
		}
	}
	return t
}

func (t *tile) output(i int) tiles.Tile {
	return tiles.Tile{Node: t.node.index, Output: i, Index: t.index}
}

func (t *tile) Receive(ctx actor.Context) {
	if t.attempt.stopped {
		return
	}
	switch m := ctx.Message().(type) {
	case *actor.Started:
		if t.restoring != nil {
			t.restore()
		} else {
			t.gatherInputs()
		}
	case supply:
		t.inputs[m.input] = m.entry
		if t.awaited--; t.awaited == 0 {
			t.compute()
		}
	case *scheduler.Op:
		t.conclude(m.Err)
	}
}

// gatherInputs claims the reads that are at hand, and demands the others.
func (t *tile) gatherInputs() {
	t.inputs = slices.Grow(t.inputs, len(t.reads)-len(t.inputs))
	for i := len(t.inputs); i < len(t.reads); i++ {
		read := t.reads[i]
		if t.inputs = append(t.inputs, t.attempt.claim(read)); t.inputs[i] == nil {
			t.awaited++
			t.attempt.tell(read.Node, &demand{tile: read, node: t.node.index, reader: t.pid, input: i})
		}
	}
	if t.awaited == 0 {
		t.compute()
	}
}

func (t *tile) submit() {
	t.op.Group, t.op.Node, t.op.Task, t.op.Done = t.attempt.group, t.node.index, t.index, t.computed
	t.op.Work.Awaits = t.node.UsesFiles
	t.attempt.worker.Scheduler.Submit(&t.op)
}

// takeOutputs runs in the worker's turn, while the operation still pins the outputs.
func (t *tile) takeOutputs() {
	a := t.attempt
	if a.stopped {
		return
	}
	if t.op.Err == nil {
		t.outputs = make([]*entry, len(t.node.Outputs))
		for i, output := range t.restoring {
			t.outputs[output] = a.hold(t.output(output), t.op.Outputs[i], true)
		}
		for i := 0; t.restoring == nil && i < len(t.outputs); i++ {
			t.outputs[i] = a.hold(t.output(i), t.op.Outputs[i], true)
		}
		t.offerToSnapshots()
		t.node.slow = t.node.Unbounded || t.op.Span.Elapsed() > troupe.BriefTime
		if t.restoring == nil {
			t.measure()
		}
		t.reportEnd()
	}
	a.worker.Actors.Send(t.pid, &t.op)
}

func (t *tile) offerToSnapshots() {
	n, w := t.node, t.attempt.worker
	if w.Checkpoint == nil {
		return
	}
	restored := t.restoring != nil
	if !restored {
		w.Snapshots.Earn(t.op.Span.Elapsed())
	}
	for _, e := range t.outputs {
		if e != nil && n.Storable() {
			w.Snapshots.Add(e.buffer, snapshot.Tile{
				Key: n.Key(e.tile), Label: n.Label, Saved: restored, Required: n.Checkpoint, Lasting: n.Checkpoint || t.attempt.graph.Leaves(e.tile),
			})
		}
	}
}

func (t *tile) reportEnd() {
	if a := t.attempt; a.session.TaskEnded != nil {
		a.session.TaskEnded(a.graph, &messages.Timeline_Task{
			Job: a.id, Node: int32(t.node.index), Index: int64(t.index), Restored: t.restoring != nil,
			Start: int64(t.op.Span.Start), End: int64(t.op.Span.End), HeldBytes: a.session.Usage.HeldBytes,
		})
	}
}

func (t *tile) conclude(err error) {
	missing, incomplete := errors.AsType[*tiles.MissingTilesError](err)
	switch {
	case err == nil:
		t.handOver()
	case errors.Is(err, plans.ErrMemoryLimit) || errors.Is(err, troupe.ErrNoRoom) || errors.Is(err, errReplay):
		t.attempt.abortAt(t.node.index, err)
	case t.restoring != nil:
		t.computeInstead(err)
	case incomplete:
		t.readToo(missing.Tiles)
	default:
		t.attempt.abort(err)
	}
}

func (t *tile) handOver() {
	a := t.attempt
	if t.restoring != nil {
		a.session.Usage.TilesRestored++
	} else {
		a.session.Usage.TilesComputed++
	}
	first := a.markDone(t.node.index, t.index)
	for _, e := range t.inputs {
		a.unclaim(e, first)
	}
	t.node.tell(made{t})
}

func (t *tile) computeInstead(damage error) {
	if !errors.Is(damage, checkpoint.ErrMissing) { // as after an eviction
		t.attempt.worker.Logger.Warn().Err(damage).Str("node", t.node.Label).Int("tile", t.index).
			Msg("a stored tile cannot be read; computing it again")
	}
	for _, output := range t.restoring {
		t.node.stored.remove(t.attempt.graph.Number(t.output(output)))
	}
	t.restoring, t.reads = nil, t.node.Kernel.Reads(t.index)
	t.gatherInputs()
}

// readToo adds the tiles that a task asked for while it ran.
func (t *tile) readToo(more []tiles.Tile) {
	has := make(map[tiles.Tile]bool, len(t.reads))
	for _, read := range t.reads {
		has[read] = true
	}
	t.reads = slices.Clip(t.reads)
	for _, read := range more {
		if !has[read] && t.attempt.graph.Has(read) && read.Node < t.node.index {
			t.reads, has[read] = append(t.reads, read), true
		}
	}
	if len(t.reads) == len(t.inputs) {
		t.attempt.abortAt(t.node.index, fmt.Errorf("task %d asks for tiles that it has or cannot have: %v", t.index, more))
		return
	}
	t.gatherInputs()
}
