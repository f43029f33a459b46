package snapshot

import (
	"cmp"
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/queue"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
	"github.com/troupe-array/troupe/actors/internal/troupe/scheduler"
)

const (
	// These count ticks: between snapshots, and until one is worth a greater overhead.
	snapshotEvery = 10
	overdueAfter  = 20
	// An overdue snapshot may take one part in overdueShare of the time that it protects.
	overdueShare = 3
	// Writing may take one part in overheadShare of the time spent computing,
	// after a head start, and rescueTime more when a job is interrupted.
	overheadShare = 12
	headStart     = 50 * time.Millisecond
	rescueTime    = 600 * time.Millisecond
	// What a write is taken to cost.
	timePerRecord = 10 * time.Microsecond
	timePerByte   = 2 * time.Nanosecond
	// backlogLimit is how far writes may fall behind before snapshots are skipped.
	backlogLimit = time.Second
	// smallBytes is the size of the tiles that are saved when not all can be.
	smallBytes = 64 << 10
)

// Config describes a writer.
type Config struct {
	// Store is nil if there is no checkpoint. The writer then does nothing.
	Store     env.Store
	Memory    *memory.Pool
	Scheduler *scheduler.Scheduler
	Runner    troupe.Runner
	// Before, if set, is called beside the actors before any tile is written.
	Before func() error
	// StoreFailed is told of each write or deletion that has failed.
	StoreFailed func(env.Store, error)
}

// A Tile says how a buffer would be stored.
type Tile struct {
	Key   env.Key
	Label string
	// A Lasting tile stays in the store after its buffer is freed. A Required one is stored at any cost.
	Lasting, Required bool
	// Saved is set once the tile is stored, or queued to be.
	Saved bool
}

// A Writer takes a worker's snapshots.
type Writer struct {
	config Config
	tiles  map[*memory.Buffer]*Tile
	// allowance is the time that writes have earned and not spent.
	allowance time.Duration
	// Since the last whole snapshot, so many ticks have passed, and tasks have taken so long.
	ticks  int
	atRisk time.Duration

	queue   queue.Queue[*memory.Buffer]
	writing bool
	// backlog is the time that the queue should take.
	backlog time.Duration
	// Stored tiles whose buffers are freed are obsolete. They are superseded by the next
	// whole snapshot, and deleted after the one that follows, by when the peers
	// should have saved their successors too.
	obsolete, superseded, deletions []env.Key
	// waiting is called when the queue is empty.
	waiting []func()
}

func NewWriter(config Config) *Writer {
	return &Writer{config: config, tiles: map[*memory.Buffer]*Tile{}, allowance: headStart}
}

func writeTime(buffers ...*memory.Buffer) (d time.Duration) {
	for _, b := range buffers {
		d += timePerRecord + time.Duration(b.Size())*timePerByte
	}
	return d
}

// Earn takes the time of a task that has been computed.
func (w *Writer) Earn(computed time.Duration) {
	w.allowance += computed / overheadShare
	w.atRisk += computed
}

// Add takes a buffer that has just been computed or restored, unless it has it already.
func (w *Writer) Add(b *memory.Buffer, t Tile) {
	if w.config.Store == nil || w.tiles[b] != nil || b.Size() == 0 {
		return
	}
	switch w.tiles[b] = &t; {
	case t.Saved:
	case t.Required:
		w.save(b)
	case t.Lasting:
		w.saveIfAffordable(b)
	}
}

// OnlyWhileLive reports whether nothing but a snapshot would store the buffer.
func (w *Writer) OnlyWhileLive(b *memory.Buffer) bool {
	t := w.tiles[b]
	return t != nil && !t.Lasting
}

// Forget takes a buffer that has been freed.
func (w *Writer) Forget(b *memory.Buffer) {
	if t := w.tiles[b]; t != nil {
		if delete(w.tiles, b); t.Saved && !t.Lasting {
			w.obsolete = append(w.obsolete, t.Key)
		}
	}
}

// Tick takes a snapshot if one is due.
func (w *Writer) Tick() {
	if w.ticks++; w.config.Store == nil || w.ticks%snapshotEvery != 0 {
		return
	}
	if w.snapshot() {
		w.ticks, w.atRisk = 0, 0
		w.deletions, w.superseded, w.obsolete = append(w.deletions, w.superseded...), w.obsolete, nil
		w.write()
	}
}

// snapshot saves the live tiles, or else the small ones. It reports whether
// it has saved anything, and left nothing out.
func (w *Writer) snapshot() bool {
	unsaved := w.unsaved()
	if len(unsaved) == 0 || w.backlog > backlogLimit {
		return false
	}
	if cost := writeTime(unsaved...); w.ticks >= overdueAfter && cost <= w.atRisk/overdueShare {
		w.allowance = max(w.allowance, cost)
	}
	if w.saveIfAffordable(unsaved...) {
		return true
	}
	w.saveIfAffordable(slices.DeleteFunc(unsaved, func(b *memory.Buffer) bool { return b.Size() > smallBytes })...)
	return false
}

func (w *Writer) unsaved() (buffers []*memory.Buffer) {
	for b := range w.config.Memory.Live() {
		if t := w.tiles[b]; t != nil && !t.Saved {
			buffers = append(buffers, b)
		}
	}
	return buffers
}

// Rescue saves what it can of an interrupted job, smallest first.
func (w *Writer) Rescue() {
	if w.config.Store == nil {
		return
	}
	unsaved, left := w.unsaved(), rescueTime-w.backlog
	slices.SortStableFunc(unsaved, func(x, y *memory.Buffer) int { return cmp.Compare(x.Size(), y.Size()) })
	for _, b := range unsaved {
		if left -= writeTime(b); left < 0 {
			break
		}
		w.save(b)
	}
}

// Flush takes a last snapshot, and calls done when all is written.
func (w *Writer) Flush(done func()) {
	if w.config.Store != nil {
		w.ticks, w.allowance = 0, min(w.allowance, rescueTime-w.backlog)
		w.snapshot()
	}
	w.waiting = append(w.waiting, done)
	w.write()
}

func (w *Writer) saveIfAffordable(buffers ...*memory.Buffer) bool {
	cost := writeTime(buffers...)
	if cost > w.allowance {
		return false
	}
	w.allowance -= cost
	w.save(buffers...)
	return true
}

func (w *Writer) save(buffers ...*memory.Buffer) {
	for _, b := range buffers {
		w.tiles[b].Saved = true
		w.config.Memory.Retain(b)
		w.queue.Push(b)
		w.backlog += writeTime(b)
	}
	w.write()
}
