package troupe

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/messages"
)

// spillBatch bounds the bytes of one write to a store.
const spillBatch = 16 << 20

var errNoRoom = errors.New("cannot spill tiles to make room")

// A cell is one buffer of a worker: in memory, spilled, or both. Once written
// it never changes.
type cell struct {
	// shared is set if another process is to use the memory.
	shared bool
	size   int64
	// data is nil while the cell is spilled, or if it is empty.
	data []byte
	// refs keep the cell's contents, and pins keep them in memory. Running
	// operations and writes to a store hold the pins.
	refs, pins int
	// expendable lets the ledger drop the cell, if it has a single ref, instead of spilling it.
	expendable bool
	// lost is set once the contents are gone for good.
	lost bool
	// spilled is the cell's number in the scratch store, or 0.
	spilled int
	// loading lists who waits for the cell to come back from there.
	loading []*operation
	// record is set if the cell belongs in the checkpoint.
	record *record

	// owner is the usage of the session that it counts for.
	owner *messages.Usage

	// at is its place in ledger.cells.
	at int
	// list is the eviction list that it is in, between older and newer.
	list         *cellList
	older, newer *cell
}

func (c *cell) resident() bool { return c.data != nil || c.size == 0 }

// A cellList runs from the least to the most recently used.
type cellList struct {
	oldest, newest *cell
	bytes          int64
}

func (l *cellList) push(c *cell) {
	c.list, c.older = l, l.newest
	if l.newest != nil {
		l.newest.newer = c
	} else {
		l.oldest = c
	}
	l.newest = c
	l.bytes += c.size
}

func (l *cellList) remove(c *cell) {
	if c.older != nil {
		c.older.newer = c.newer
	} else {
		l.oldest = c.newer
	}
	if c.newer != nil {
		c.newer.older = c.older
	} else {
		l.newest = c.older
	}
	c.list, c.older, c.newer = nil, nil, nil
	l.bytes -= c.size
}

// A ledger keeps a worker's cells inside its budget.
type ledger struct {
	worker             *worker
	budget, used, peak int64
	// room is the part of the budget that is not crowded out. It is at least a quarter.
	room  int64
	cells []*cell
	// Unpinned cells in memory are spare if they can be dropped, and else cold.
	spare, cold cellList

	// spilling is the bytes that writes under way will free.
	spilling int64
	spills   int
	spillErr error
	// litter has the keys of spilled cells that have since been freed.
	litter  []env.Key
	tidying bool
}

func newLedger(w *worker) *ledger {
	return &ledger{worker: w, budget: w.config.Memory, room: w.config.Memory}
}

// allocate returns a pinned cell. The caller has made room.
func (l *ledger) allocate(size int64, s *session, shared bool) *cell {
	c := &cell{size: size, shared: shared, pins: 1, owner: s.usage, at: len(l.cells)}
	l.cells = append(l.cells, c)
	l.back(c)
	return c
}

func (l *ledger) back(c *cell) {
	if c.size > 0 {
		if lender, lends := l.worker.env.(env.Lender); lends && c.shared {
			c.data = lender.AllocateShared(int(c.size))
		} else {
			c.data = l.worker.env.Allocate(int(c.size))
		}
		l.used += c.size
		l.peak = max(l.peak, l.used)
		c.owner.HeldBytes += c.size
		c.owner.PeakBytes = max(c.owner.PeakBytes, c.owner.HeldBytes)
	}
}

func (l *ledger) unback(c *cell) {
	if c.data != nil {
		l.worker.env.Free(c.data)
		c.data = nil
		l.used -= c.size
		c.owner.HeldBytes -= c.size
	}
}

// reserve counts memory that is not in a cell, or with a negative size, ends that.
func (l *ledger) reserve(size int64) {
	l.used += size
	l.peak = max(l.peak, l.used)
}

func (l *ledger) retain(c *cell)  { c.refs++; l.file(c) }
func (l *ledger) release(c *cell) { c.refs--; l.file(c) }
func (l *ledger) pin(c *cell)     { c.pins++; l.file(c) }
func (l *ledger) unpin(c *cell)   { c.pins--; l.file(c) }

func (l *ledger) setExpendable(c *cell, expendable bool) {
	if c.expendable != expendable {
		c.expendable = expendable
		l.file(c)
	}
}

// file puts a cell where its counts say that it belongs.
func (l *ledger) file(c *cell) {
	if c.list != nil {
		c.list.remove(c)
	}
	switch {
	case c.pins < 0 || c.refs < 0:
		panic(fmt.Sprintf("a tile has %d pins and %d refs", c.pins, c.refs))
	case c.pins > 0:
	case c.refs == 0:
		l.free(c)
	case c.data == nil:
	case c.expendable && c.refs == 1:
		l.spare.push(c)
	default:
		l.cold.push(c)
	}
}

func (l *ledger) free(c *cell) {
	l.lose(c)
	last := l.cells[len(l.cells)-1]
	l.cells[c.at], last.at = last, c.at
	l.cells[len(l.cells)-1] = nil
	l.cells = l.cells[:len(l.cells)-1]
	if c.record != nil {
		l.worker.archivist.outlived(c.record)
	}
	l.worker.endStepSoon()
}

// lose discards a cell's contents.
func (l *ledger) lose(c *cell) {
	l.unback(c)
	if c.spilled != 0 {
		l.litter = append(l.litter, l.key(c))
	}
	c.lost, c.spilled = true, 0
}

func (l *ledger) key(c *cell) env.Key {
	return env.Key{Name: "spill " + strconv.FormatUint(l.worker.incarnation, 16), Index: c.spilled}
}

// survey finds how much of the budget is the ledger's now. An operation of so many bytes gets them in any case.
func (l *ledger) survey(least int64) {
	l.room = l.budget
	if crowded, ok := l.worker.env.(env.Crowded); ok {
		l.room = max(l.budget-int64(crowded.Crowding()*float64(l.budget)), least)
	}
}

// giveWay evicts what the rest of the process has crowded out, unless an operation is finding room and will do so.
func (l *ledger) giveWay() {
	if l.worker.admission.next == nil && l.spillErr == nil {
		l.survey(0)
		l.makeRoom(0)
	}
}

// fits reports whether need more bytes are within the budget as it stands.
func (l *ledger) fits(need int64) bool { return l.used+need <= l.room }

// makeRoom evicts until need more bytes fit, or will once the spills have ended.
// It evicts nothing if that could not be enough. It returns the bytes that it spills.
func (l *ledger) makeRoom(need int64) (spilled int64) {
	if l.used-l.spilling-l.spare.bytes-l.cold.bytes+need > l.room {
		return 0
	}
	for l.spare.oldest != nil && l.used-l.spilling+need > l.room {
		c := l.spare.oldest
		l.spare.remove(c)
		l.lose(c)
	}
	if l.used-l.spilling+need <= l.room {
		return 0
	}
	// Some slack lets the next tasks start while later spills are written.
	need += l.budget / 16
	var batch []*cell
	var batchBytes int64
	for l.cold.oldest != nil && l.used-l.spilling+need > l.room {
		c := l.cold.oldest
		if c.spilled != 0 {
			l.cold.remove(c)
			l.unback(c)
			continue
		}
		l.pin(c)
		l.spilling, spilled = l.spilling+c.size, spilled+c.size
		if batch, batchBytes = append(batch, c), batchBytes+c.size; batchBytes >= spillBatch {
			l.spill(batch, batchBytes)
			batch, batchBytes = nil, 0
		}
	}
	if batch != nil {
		l.spill(batch, batchBytes)
	}
	return spilled
}

func (l *ledger) spill(batch []*cell, bytes int64) {
	records, store := make([]env.Record, len(batch)), l.worker.env.Scratch()
	for i, c := range batch {
		l.spills++
		c.spilled = l.spills
		records[i] = env.Record{Key: l.key(c), Data: c.data}
	}
	l.worker.do(env.Work{Label: "spill", Bytes: bytes}, func() error {
		return Persistently(func() error { return store.Put(records...) })
	}, func(err error, _ env.Span) {
		l.spilling -= bytes
		if err != nil {
			l.spillErr = fmt.Errorf("%w in a budget of %d bytes: %w", errNoRoom, l.budget, err)
			l.worker.health.fail(store, fmt.Errorf("cannot spill tiles: %w", err))
		}
		for _, c := range batch {
			if err != nil {
				l.litter, c.spilled = append(l.litter, l.key(c)), 0
			} else if c.pins == 1 {
				l.unback(c)
			}
			l.unpin(c)
		}
	})
}

// load brings a pinned cell back from the scratch store. The caller has made room.
func (l *ledger) load(c *cell, then func(err error)) {
	l.back(c)
	key, data, store := l.key(c), c.data, l.worker.env.Scratch()
	l.worker.do(env.Work{Label: "load", Bytes: c.size}, func() error {
		return store.Get(key, data)
	}, func(err error, _ env.Span) {
		if err != nil {
			l.worker.log.Warn().Err(err).Msg("a spilled tile cannot be read; computing it again")
			l.lose(c)
			err = fmt.Errorf("%w: %w", errDamaged, err)
		}
		then(err)
	})
}

// tidy deletes the litter, one batch at a time.
func (l *ledger) tidy() {
	if len(l.litter) == 0 || l.tidying {
		return
	}
	keys, store := l.litter, l.worker.env.Scratch()
	l.litter, l.tidying = nil, true
	l.worker.do(env.Work{Label: "delete"}, func() error {
		return store.Delete(keys...)
	}, func(err error, _ env.Span) {
		if l.tidying = false; err != nil {
			l.worker.log.Warn().Err(err).Msg("cannot delete spilled tiles")
		}
	})
}

// abandon frees all the memory, whatever the counts say. Spilled cells go with the scratch store.
func (l *ledger) abandon() {
	for _, c := range l.cells {
		l.unback(c)
	}
	l.cells = nil
}

func (l *ledger) audit() error {
	pins := 0
	for _, c := range l.cells {
		pins += c.pins
	}
	if len(l.cells) > 0 || l.used != 0 {
		return fmt.Errorf("%d tiles are still held, with %d bytes and %d pins", len(l.cells), l.used, pins)
	}
	return nil
}
