package snapshot

import (
	"fmt"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
	"github.com/troupe-array/troupe/actors/internal/troupe/scheduler"
)

// write starts the next batch, unless one is under way.
func (w *Writer) write() {
	switch {
	case w.writing:
	case w.queue.Len() > 0:
		w.writeBatch(w.nextBatch())
	case len(w.deletions) > 0:
		keys := w.deletions
		w.deletions, w.writing = nil, true
		w.config.Runner.Do(env.Work{Label: "delete"}, func() error { return w.config.Store.Delete(keys...) },
			func(err error, _ env.Span) { w.wrote(err) })
	default:
		for _, done := range w.waiting {
			done()
		}
		w.waiting = nil
	}
}

func (w *Writer) nextBatch() []*memory.Buffer {
	batch := []*memory.Buffer{w.queue.Pop()}
	room := min(memory.BatchBytes, w.config.Memory.Budget()/8) - batch[0].Size()
	for w.queue.Len() > 0 && w.queue.Peek().Size() <= room {
		room -= w.queue.Peek().Size()
		batch = append(batch, w.queue.Pop())
	}
	return batch
}

func (w *Writer) writeBatch(batch []*memory.Buffer) {
	w.writing = true
	records := make([]env.Record, len(batch))
	for i, b := range batch {
		t := w.tiles[b]
		records[i] = env.Record{Key: t.Key, Label: t.Label, Lasting: t.Lasting}
	}
	var failure error
	op := &scheduler.Op{Work: env.Work{Label: "checkpoint"}, Inputs: batch}
	op.Run = func() error {
		for i, b := range batch {
			records[i].Data = b.Bytes()
		}
		if w.config.Before != nil {
			if failure = w.config.Before(); failure != nil {
				return failure
			}
		}
		failure = troupe.Retry(func() error { return w.config.Store.Put(records...) })
		return failure
	}
	op.Done = func() {
		for _, b := range batch {
			w.tiles[b].Saved = op.Err == nil
			w.backlog -= writeTime(b)
			w.config.Memory.Release(b)
		}
		if op.Err != nil {
			w.deletions = nil // their successors are not all stored
		}
		w.wrote(failure)
	}
	w.config.Scheduler.Submit(op)
}

func (w *Writer) wrote(err error) {
	if w.writing = false; err != nil {
		w.config.StoreFailed(w.config.Store, fmt.Errorf("cannot write the checkpoint: %w", err))
	}
	w.write()
}
