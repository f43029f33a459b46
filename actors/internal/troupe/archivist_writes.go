package troupe

import (
	"fmt"

	"github.com/troupe-array/troupe/actors/env"
)

// write starts the next batch, unless one is under way.
func (a *archivist) write() {
	switch {
	case a.writing:
	case a.queue.Len() > 0:
		a.writeBatch(a.nextBatch())
	case len(a.deletions) > 0:
		keys := a.deletions
		a.deletions, a.writing = nil, true
		a.worker.do(env.Work{Label: "delete"}, func() error { return a.store.Delete(keys...) },
			func(err error, _ env.Span) { a.wrote(err) })
	default:
		for _, done := range a.waiting {
			done()
		}
		a.waiting = nil
	}
}

func (a *archivist) nextBatch() []*cell {
	batch := []*cell{a.queue.Pop()}
	room := min(spillBatch, a.worker.ledger.budget/8) - batch[0].size
	for a.queue.Len() > 0 && a.queue.Peek().size <= room {
		room -= a.queue.Peek().size
		batch = append(batch, a.queue.Pop())
	}
	return batch
}

func (a *archivist) writeBatch(batch []*cell) {
	a.writing = true
	var failure error
	op := &operation{work: env.Work{Label: "checkpoint"}, inputs: batch}
	op.run = func() error {
		records := make([]env.Record, len(batch))
		for i, c := range batch {
			records[i] = env.Record{Key: c.record.key, Data: c.data, Label: c.record.label, Lasting: c.record.lasting}
		}
		if before := a.worker.config.BeforeCheckpoint; before != nil {
			if failure = before(); failure != nil {
				return failure
			}
		}
		failure = Persistently(func() error { return a.store.Put(records...) })
		return failure
	}
	op.done = func() {
		for _, c := range batch {
			c.record.saved = op.err == nil
			a.backlog -= writeTime(c)
			a.worker.ledger.release(c)
		}
		if op.err != nil {
			a.deletions = nil // their successors are not all stored
		}
		a.wrote(failure)
	}
	a.worker.admission.submit(op)
}

// wrote fails the jobs if their own process's store does: their user counts on being able to resume.
// A worker that many share goes on without storing, and tells them so.
func (a *archivist) wrote(err error) {
	a.writing = false
	if err != nil {
		err = fmt.Errorf("cannot write the checkpoint: %w", err)
		if a.worker.config.Terms != nil {
			a.worker.health.fail(a.store, err)
		} else {
			a.worker.log.Error().Err(err).Send()
			a.worker.eachShare(func(s *share) { s.abort(err) })
		}
	}
	a.write()
}
