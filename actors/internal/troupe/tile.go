package troupe

import (
	"errors"
	"fmt"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/checkpoint"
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
	node  *node
	share *share
	index int
	pid   *actor.PID
	// weight is roughly the bytes that the task reads and writes.
	weight int64

	reads []tiles.Tile
	// inputs matches reads, and awaited counts those that have yet to come.
	inputs  []*entry
	awaited int
	// restoring lists the outputs that are read from the checkpoint, if any are.
	restoring []int
	outputs   []*entry
	op        operation
	// These are what it reads from stores, and writes to them.
	fetches, sends []*load
}

func newTile(n *node, index int) *tile {
	t := &tile{node: n, share: n.share, index: index}
	if n.restorable(index) {
		for output := range n.outputs {
			if n.stored.has(n.share.Plan.number(t.output(output))) {
				t.restoring = append(t.restoring, output)
			}
		}
	} else {
		t.reads = n.kernel.Reads(index)
	}
	for _, read := range t.reads {
		t.weight += n.share.Plan.output(read).typicalBytes
	}
	for i := range n.outputs {
		t.weight += n.outputs[i].typicalBytes
		if o := &n.outputs[i]; o.write.GetRemote() {
			t.weight += int64(o.region(index).Size() * o.dtype.Size())
		}
	}
	return t
}

func (t *tile) output(i int) tiles.Tile {
	return tiles.Tile{Node: t.node.index, Output: i, Index: t.index}
}

func (t *tile) Receive(ctx actor.Context) {
	if t.share.stopped {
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
	case *operation:
		t.conclude(m.err)
	}
}

// gatherInputs claims the reads that are at hand, and demands the others.
func (t *tile) gatherInputs() {
	t.inputs = slices.Grow(t.inputs, len(t.reads)-len(t.inputs))
	for i := len(t.inputs); i < len(t.reads); i++ {
		read := t.reads[i]
		if t.inputs = append(t.inputs, t.share.claim(read)); t.inputs[i] == nil {
			t.awaited++
			t.share.tell(read.Node, &demand{tile: read, node: t.node.index, reader: t.pid, input: i})
		}
	}
	if t.awaited == 0 {
		t.compute()
	}
}

func (t *tile) submit() {
	t.op.share, t.op.node, t.op.task, t.op.done = t.share, t.node.index, t.index, t.computed
	t.op.work.Awaits = t.node.usesFiles
	t.share.worker.admission.submit(&t.op)
}

// shelve takes the outputs in the worker's turn, while the operation still pins them.
func (t *tile) shelve() {
	s := t.share
	if s.stopped {
		return
	}
	if t.op.err == nil {
		t.outputs = make([]*entry, len(t.node.outputs))
		for i, output := range t.restoring {
			t.outputs[output] = s.hold(t.output(output), t.op.outputs[i], true)
		}
		for i := 0; t.restoring == nil && i < len(t.outputs); i++ {
			t.outputs[i] = s.hold(t.output(i), t.op.outputs[i], true)
		}
		s.worker.archivist.note(t)
		t.node.slow = t.node.unbounded || t.op.span.Elapsed() > briefTime
		if t.restoring == nil {
			t.measure()
		}
		s.session.noteTask(t)
	}
	s.worker.send(t.pid, &t.op)
}

func (t *tile) conclude(err error) {
	missing, incomplete := errors.AsType[*tiles.MissingTilesError](err)
	switch {
	case err == nil:
		t.handOver()
	case errors.Is(err, plans.ErrMemoryLimit) || errors.Is(err, errNoRoom) || errors.Is(err, errReplay):
		t.share.abortAt(t.node.index, err)
	case t.restoring != nil:
		t.computeInstead(err)
	case incomplete:
		t.readToo(missing.Tiles)
	default:
		t.share.abort(err)
	}
}

func (t *tile) handOver() {
	s := t.share
	if t.restoring != nil {
		s.session.usage.TilesRestored++
	} else {
		s.session.usage.TilesComputed++
	}
	first := s.markDone(t.node.index, t.index)
	for _, e := range t.inputs {
		s.unclaim(e, first)
	}
	t.node.tell(made{t})
}

func (t *tile) computeInstead(damage error) {
	if !errors.Is(damage, checkpoint.ErrMissing) { // as after an eviction
		t.share.worker.log.Warn().Err(damage).Str("node", t.node.Label).Int("tile", t.index).
			Msg("a stored tile cannot be read; computing it again")
	}
	for _, output := range t.restoring {
		t.node.stored.remove(t.share.Plan.number(t.output(output)))
	}
	t.restoring, t.reads = nil, t.node.kernel.Reads(t.index)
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
		if !has[read] && t.share.Plan.has(read) && read.Node < t.node.index {
			t.reads, has[read] = append(t.reads, read), true
		}
	}
	if len(t.reads) == len(t.inputs) {
		t.share.abortAt(t.node.index, fmt.Errorf("task %d asks for tiles that it has or cannot have: %v", t.index, more))
		return
	}
	t.gatherInputs()
}
