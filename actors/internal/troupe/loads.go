package troupe

import (
	"context"
	"slices"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/queue"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// No thread that computes waits for a store. What a task reads from one is fetched into cells before it starts, and
// what it writes to one is sent from cells after it has ended. Many tasks are at either stage at once, which hides the latency.

const (
	// mostRequests bounds a worker's fetches and sends, and the tasks that a node has under way to keep them going.
	mostRequests = 128
	// aheadBytes in flight fill a link of 20 Gbit/s that has a latency of 50 ms.
	aheadBytes = 128 << 20
)

// A Fetcher is a [tiles.Files] whose reads may wait for a store.
type Fetcher interface {
	// Fetch is ReadRegion that ends with its context, and takes about room bytes of its own.
	Fetch(ctx context.Context, source int, region tiles.Extent, into *tiles.Dense, room int64) error
}

// Fetch reads a region in the best way that the files have.
func Fetch(ctx context.Context, files tiles.Files, source int, region tiles.Extent, into *tiles.Dense, room int64) error {
	if fetcher, ok := files.(Fetcher); ok {
		return fetcher.Fetch(ctx, source, region, into, room)
	}
	return files.ReadRegion(source, region, into)
}

// A load is a region of a file on its way between a store and a task.
type load struct {
	file   int
	step   *messages.Step
	region tiles.Extent
	cell   *cell
	// room is the memory that the store's client may take for it.
	room int64
}

func (l *load) dtype() tiles.DType { return tiles.DType(l.step.Dtype) }
func (l *load) size() int64        { return int64(l.region.Size() * l.dtype().Size()) }

func (l *load) data() *tiles.Dense {
	return tiles.WrapBytes(l.dtype(), l.cell.data, l.region.Shape()...)
}

// simulatedStore is nil unless every file is to be taken for one in a store.
func (w *worker) simulatedStore() env.Storefront {
	if store, ok := w.env.(env.Storefront); ok && store.HasEveryFile() {
		return store
	}
	return nil
}

// request is the work of one fetch or send.
func (t *tile) request(label string, l *load, write bool, run func() error) *operation {
	store := t.share.worker.simulatedStore()
	return &operation{
		share: t.share, remote: true, reserved: l.room, work: env.Work{Label: label + t.node.Label, Awaits: true, Bytes: l.size()},
		run: func() (err error) {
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
	n, budget, everyFile := t.node, t.share.ledger.budget, t.share.worker.simulatedStore() != nil
	if t.fetches, t.sends = nil, nil; !n.usesStore && (!everyFile || !n.usesFiles) {
		return
	}
	var total int64
	n.kernel.FileReads(t.index, func(step int, region tiles.Extent) {
		if read := n.Steps[step].GetOp().GetFileRead(); read.Remote || everyFile {
			l := &load{file: int(read.Source), step: n.Steps[step], region: region}
			l.room = min(transit(region, read.Chunk)*int64(l.dtype().Size()), aheadBytes, budget/8)
			t.fetches, total = append(t.fetches, l), total+l.size()
		}
	})
	for i := range n.outputs {
		if o := &n.outputs[i]; o.write != nil && (o.write.Remote || everyFile) {
			l := &load{file: int(o.write.Target), step: n.Steps[n.Outputs[i].Step], region: o.region(t.index)}
			l.room = min(2*l.size(), aheadBytes, budget/8)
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

// A lobby lets tasks fetch, in turn, while what has been fetched ahead leaves most of the budget to computing.
// Those that are in it wait for nothing but the store and a thread.
type lobby struct {
	waiting queue.Queue[*tile]
	bytes   int64
}

func (t *tile) fetchBytes() (bytes int64) {
	for _, l := range t.fetches {
		bytes += l.size() + l.room
	}
	return bytes
}

func (b *lobby) admit(w *worker) {
	for b.waiting.Len() > 0 {
		t := b.waiting.Peek()
		need := t.fetchBytes()
		limit := min(w.ledger.budget/3, max(2*aheadBytes, need*int64(t.node.window())))
		if !t.share.stopped && b.bytes > 0 && b.bytes+need > limit {
			return
		}
		if b.waiting.Pop(); !t.share.stopped {
			b.bytes += need
			t.fetch()
		}
	}
}

// fetch runs in the worker's turn, and ends by submitting the task.
func (t *tile) fetch() {
	s, left := t.share, len(t.fetches)
	for _, l := range t.fetches {
		var op *operation
		op = t.request("fetch ", l, false, func() error {
			return Fetch(s.ctx, s.Files, l.file, l.region, tiles.WrapBytes(l.dtype(), op.outputs[0].data, l.region.Shape()...), l.room)
		})
		op.sizes = []int64{l.size()}
		op.done = func() {
			if op.err == nil {
				l.cell, t.op.inputs = op.outputs[0], append(t.op.inputs, op.outputs[0])
				s.ledger.retain(l.cell)
			} else if t.op.err == nil {
				t.op.err = op.err
			}
			s.worker.admission.lobby.bytes, l.room = s.worker.admission.lobby.bytes-l.room, 0
			if left--; left == 0 && t.op.err == nil && !s.stopped {
				t.submit()
			} else if left == 0 {
				t.computed()
			}
		}
		s.worker.admission.submit(op)
	}
}

// computed follows the task's own operation in the worker's turn, whatever became of that.
func (t *tile) computed() {
	s, left := t.share, len(t.sends)
	s.worker.admission.lobby.bytes -= t.fetchBytes()
	for _, l := range t.fetches {
		if l.cell != nil {
			s.ledger.release(l.cell)
		}
	}
	if t.fetches = nil; left == 0 || t.op.err != nil || s.stopped {
		t.shelve()
		return
	}
	// The outputs stand for what is in the file, so they are shelved only once it is there.
	outputs := t.op.outputs[:len(t.node.outputs)]
	for _, c := range outputs {
		s.ledger.retain(c)
	}
	for _, l := range t.sends {
		op := t.request("send ", l, true, func() error { return s.Files.WriteRegion(l.file, l.region, l.data()) })
		s.ledger.retain(l.cell)
		op.inputs = []*cell{l.cell}
		op.done = func() {
			if s.ledger.release(l.cell); t.op.err == nil {
				t.op.err = op.err
			}
			if left--; left == 0 {
				t.shelve()
				for _, c := range outputs {
					s.ledger.release(c)
				}
			}
		}
		s.worker.admission.submit(op)
	}
}

// loadedFiles are a task's files, with cells in the place of stores.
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
