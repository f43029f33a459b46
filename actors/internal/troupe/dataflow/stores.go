package dataflow

import (
	"slices"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
	"github.com/troupe-array/troupe/actors/internal/troupe/regions"
	"github.com/troupe-array/troupe/actors/internal/troupe/scheduler"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// No thread that computes waits for a store. What a task reads from one is fetched into buffers before it starts, and
// what it writes to one is sent from buffers after it has ended. Many tasks are at either stage at once, which hides the latency.

// A load is a region of a file on its way between a store and a task.
type load struct {
	file   int
	step   *messages.Step
	region tiles.Extent
	buffer *memory.Buffer
	// room is the memory that the store's client may take for it.
	room int64
}

func (l *load) dtype() tiles.DType { return tiles.DType(l.step.Dtype) }
func (l *load) size() int64        { return int64(l.region.Size() * l.dtype().Size()) }

func (l *load) data() *tiles.Dense {
	return tiles.WrapBytes(l.dtype(), l.buffer.Bytes(), l.region.Shape()...)
}

// request is the work of one fetch or send.
func (t *tile) request(label string, l *load, write bool, run func() error) *scheduler.Op {
	store := t.attempt.worker.SimulatedStore
	return &scheduler.Op{
		Group: t.attempt.group, Remote: true, Reserved: l.room, Work: env.Work{Label: label + t.node.Label, Awaits: true, Bytes: l.size()},
		Run: func() (err error) {
			if store != nil {
				err = store.Request(write, run)
			} else {
				err = run()
			}
			if err != nil {
				return &tiles.PlacedError{Place: l.step.Place, Err: err}
			}
			return nil
		},
	}
}

// planLoads lists what the task exchanges with stores, if the budget has room for that beside so many bytes.
func (t *tile) planLoads(own int64) {
	n, budget, everyFile := t.node, t.attempt.worker.Memory.Budget(), t.attempt.worker.SimulatedStore != nil
	if t.fetches, t.sends = nil, nil; !n.UsesStore && (!everyFile || !n.UsesFiles) {
		return
	}
	var total int64
	n.Kernel.FileReads(t.index, func(step int, region tiles.Extent) {
		if read := n.Steps[step].GetOp().GetFileRead(); read.Remote || everyFile {
			l := &load{file: int(read.Source), step: n.Steps[step], region: region}
			l.room = min(transit(region, read.Chunk)*int64(l.dtype().Size()), scheduler.AheadBytes, budget/8)
			t.fetches, total = append(t.fetches, l), total+l.size()
		}
	})
	for i := range n.Outputs {
		if o := &n.Outputs[i]; o.Write != nil && (o.Write.Remote || everyFile) {
			l := &load{file: int(o.Write.Target), step: o.WriteStep, region: o.Region(t.index)}
			l.room = min(2*l.size(), scheduler.AheadBytes, budget/8)
			t.sends, total = append(t.sends, l), total+l.size()
		}
	}
	if own+total+budget/8 > budget { // the task then waits for the store itself, a block at a time
		t.fetches, t.sends = nil, nil
	}
}

// transit counts the elements that are in flight for a region: its chunks as they are stored, and decoded too if it has only parts of them.
func transit(region tiles.Extent, chunk []int64) int64 {
	count := int64(1)
	for axis, lo := range region.Lo {
		length := int64(1)
		if axis < len(chunk) {
			length = max(chunk[axis], 1)
		}
		count *= ((int64(region.Hi[axis])+length-1)/length - int64(lo)/length) * length
	}
	if count > int64(region.Size()) {
		return 2 * count
	}
	return count
}

func (t *tile) fetchBytes() (bytes int64) {
	for _, l := range t.fetches {
		bytes += l.size() + l.room
	}
	return bytes
}

// fetch runs in the worker's turn, and ends by submitting the task.
func (t *tile) fetch() {
	a, left := t.attempt, len(t.fetches)
	for _, l := range t.fetches {
		var op *scheduler.Op
		op = t.request("fetch ", l, false, func() error {
			return regions.Fetch(a.ctx, a.program.Files, l.file, l.region, tiles.WrapBytes(l.dtype(), op.Outputs[0].Bytes(), l.region.Shape()...), l.room)
		})
		op.Sizes = []int64{l.size()}
		op.Done = func() {
			if op.Err == nil {
				l.buffer, t.op.Inputs = op.Outputs[0], append(t.op.Inputs, op.Outputs[0])
				a.worker.Memory.Retain(l.buffer)
			} else if t.op.Err == nil {
				t.op.Err = op.Err
			}
			a.worker.Scheduler.EndPrefetch(l.room)
			l.room = 0
			if left--; left == 0 && t.op.Err == nil && !a.stopped {
				t.submit()
			} else if left == 0 {
				t.computed()
			}
		}
		a.worker.Scheduler.Submit(op)
	}
}

// computed follows the task's own operation in the worker's turn, whatever became of that.
func (t *tile) computed() {
	a, left := t.attempt, len(t.sends)
	a.worker.Scheduler.EndPrefetch(t.fetchBytes())
	for _, l := range t.fetches {
		if l.buffer != nil {
			a.worker.Memory.Release(l.buffer)
		}
	}
	if t.fetches = nil; left == 0 || t.op.Err != nil || a.stopped {
		t.takeOutputs()
		return
	}
	// The outputs stand for what is in the file, so they are taken only once it is there.
	outputs := t.op.Outputs[:len(t.node.Outputs)]
	for _, b := range outputs {
		a.worker.Memory.Retain(b)
	}
	for _, l := range t.sends {
		op := t.request("send ", l, true, func() error { return a.program.Files.WriteRegion(l.file, l.region, l.data()) })
		a.worker.Memory.Retain(l.buffer)
		op.Inputs = []*memory.Buffer{l.buffer}
		op.Done = func() {
			if a.worker.Memory.Release(l.buffer); t.op.Err == nil {
				t.op.Err = op.Err
			}
			if left--; left == 0 {
				t.takeOutputs()
				for _, b := range outputs {
					a.worker.Memory.Release(b)
				}
			}
		}
		a.worker.Scheduler.Submit(op)
	}
}

// loadedFiles are a task's files, with buffers in the place of stores.
type loadedFiles struct {
	tiles.Files
	task *tile
}

func find(loads []*load, file int, region tiles.Extent) *load {
	if at := slices.IndexFunc(loads, func(l *load) bool { return l.file == file && l.region.Intersect(region).Size() == region.Size() }); at >= 0 {
		return loads[at]
	}
	return nil
}

func (f loadedFiles) ReadRegion(source int, region tiles.Extent, into *tiles.Dense) error {
	l := find(f.task.fetches, source, region)
	if l == nil {
		return f.Files.ReadRegion(source, region, into)
	}
	tiles.CopyOverlap(into, region, l.data(), l.region)
	return nil
}

func (f loadedFiles) WriteRegion(target int, region tiles.Extent, from *tiles.Dense) error {
	l := find(f.task.sends, target, region)
	if l == nil {
		return f.Files.WriteRegion(target, region, from)
	}
	tiles.CopyOverlap(l.data(), l.region, from, region)
	return nil
}
