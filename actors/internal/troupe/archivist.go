package troupe

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/queue"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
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

// A record is a cell's standing in the checkpoint.
type record struct {
	key   env.Key
	label string
	// saved is set once the cell is stored, or queued to be.
	saved bool
	// lasting records stay in the store after their cells are freed.
	lasting bool
}

// An archivist decides what goes into the checkpoint, and what may leave it.
//
// The live tiles sum up all the work done so far, so a snapshot of them every
// few seconds is all that a later run needs. Tiles that leave the runtime, for
// the caller or a file, have no successors, and are saved as they are made.
type archivist struct {
	worker *worker
	store  env.Store
	// allowance is the time that writes have earned and not spent.
	allowance time.Duration
	// Since the last whole snapshot, so many ticks have passed, and tasks have taken so long.
	ticks  int
	atRisk time.Duration

	queue   queue.Queue[*cell]
	writing bool
	// backlog is the time that the queue should take.
	backlog time.Duration
	// Stored tiles whose cells are freed are obsolete. They are doomed by the next
	// whole snapshot, and deleted after the one that follows, by when the peers
	// should have saved their successors too.
	obsolete, doomed, deletions []env.Key
	// waiting is called when the queue is empty.
	waiting []func()
}

func newArchivist(w *worker) *archivist {
	return &archivist{worker: w, store: w.env.Checkpoint(), allowance: headStart}
}

// storable reports whether the node's tiles belong in a checkpoint.
func (n *planNode) storable() bool {
	return len(n.Fingerprint) > 0 && n.Kept == nil && (!n.Cheap || n.Checkpoint)
}

func (n *planNode) key(t tiles.Tile) env.Key {
	return env.Key{Name: StoredName(n.Node, t.Output), Index: t.Index}
}

// StoredName is the name of a node's output in a checkpoint.
func StoredName(n *messages.Node, output int) string {
	return string(binary.AppendUvarint(slices.Clip(n.Fingerprint), uint64(output)))
}

// leaves reports whether a tile goes to a file or to the caller. The driver
// stores small gathered arrays itself.
func (p *Plan) leaves(t tiles.Tile) bool {
	n, o := &p.nodes[t.Node], p.output(t)
	large := int64(n.tasks)*o.typicalBytes > SmallResultBytes
	gathers := func(i int) bool { return p.results[i].Gather && int(p.results[i].Ref.Output) == t.Output }
	return o.write != nil || large && slices.ContainsFunc(n.results, gathers)
}

// SmallResultBytes is the size up to which a gathered array is always stored.
const SmallResultBytes = 1 << 20

func writeTime(cells ...*cell) (d time.Duration) {
	for _, c := range cells {
		d += timePerRecord + time.Duration(c.size)*timePerByte
	}
	return d
}

// note takes a task that has just been computed or restored.
func (a *archivist) note(t *tile) {
	if a.store == nil {
		return
	}
	restored := t.restoring != nil
	if !restored {
		a.allowance += t.op.span.Elapsed() / overheadShare
		a.atRisk += t.op.span.Elapsed()
	}
	for _, e := range t.outputs {
		if e == nil || e.cell.record != nil || e.cell.size == 0 || !t.node.storable() {
			continue
		}
		r := &record{
			key: t.node.key(e.tile), label: t.node.Label,
			saved: restored, lasting: t.node.Checkpoint || t.share.Plan.leaves(e.tile),
		}
		e.cell.record = r
		switch {
		case restored:
		case t.node.Checkpoint:
			a.save(e.cell)
		case r.lasting:
			a.saveIfAffordable(e.cell)
		}
	}
}

func (a *archivist) outlived(r *record) {
	if r.saved && !r.lasting {
		a.obsolete = append(a.obsolete, r.key)
	}
}

func (a *archivist) tick() {
	if a.ticks++; a.store == nil || a.ticks%snapshotEvery != 0 {
		return
	}
	if a.snapshot() {
		a.ticks, a.atRisk = 0, 0
		a.deletions, a.doomed, a.obsolete = append(a.deletions, a.doomed...), a.obsolete, nil
		a.write()
	}
}

// snapshot saves the live tiles, or else the small ones. It reports whether
// it has saved anything, and left nothing out.
func (a *archivist) snapshot() bool {
	unsaved := a.unsaved()
	if len(unsaved) == 0 || a.backlog > backlogLimit {
		return false
	}
	if cost := writeTime(unsaved...); a.ticks >= overdueAfter && cost <= a.atRisk/overdueShare {
		a.allowance = max(a.allowance, cost)
	}
	if a.saveIfAffordable(unsaved...) {
		return true
	}
	a.saveIfAffordable(slices.DeleteFunc(unsaved, func(c *cell) bool { return c.size > smallBytes })...)
	return false
}

func (a *archivist) unsaved() (cells []*cell) {
	for _, c := range a.worker.ledger.cells {
		if c.record != nil && !c.record.saved && !c.lost && c.refs > 0 {
			cells = append(cells, c)
		}
	}
	return cells
}

// rescue saves what it can of an interrupted job, smallest first.
func (a *archivist) rescue() {
	if a.store == nil {
		return
	}
	unsaved, left := a.unsaved(), rescueTime-a.backlog
	slices.SortStableFunc(unsaved, func(x, y *cell) int { return cmp.Compare(x.size, y.size) })
	for _, c := range unsaved {
		if left -= writeTime(c); left < 0 {
			break
		}
		a.save(c)
	}
}

// flush takes a last snapshot, and calls done when all is written.
func (a *archivist) flush(done func()) {
	if a.store != nil {
		a.ticks, a.allowance = 0, min(a.allowance, rescueTime-a.backlog)
		a.snapshot()
	}
	a.waiting = append(a.waiting, done)
	a.write()
}

func (a *archivist) saveIfAffordable(cells ...*cell) bool {
	cost := writeTime(cells...)
	if cost > a.allowance {
		return false
	}
	a.allowance -= cost
	a.save(cells...)
	return true
}

func (a *archivist) save(cells ...*cell) {
	for _, c := range cells {
		c.record.saved = true
		a.worker.ledger.retain(c)
		a.queue.Push(c)
		a.backlog += writeTime(c)
	}
	a.write()
}
