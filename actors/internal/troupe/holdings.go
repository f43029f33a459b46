package troupe

import (
	"slices"
	"time"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// countLimit is the most readers of one tile that are counted one by one.
const countLimit = 1024

// holdings are the tiles that a worker has for one job. They outlast its attempts.
type holdings struct {
	*Loaded
	id      uint64
	session *session
	stream  *Stream
	ledger  *ledger
	share   *share
	shelves []shelf
	// checkpointed is set if the worker has a checkpoint.
	checkpointed bool
	// lingering has the tiles of small gathered results, for snapshots to find.
	lingering []*cell
	// recent is the time that the job has lately had threads for, and effort all that it has computed.
	recent time.Duration
	effort *messages.Effort
}

// A shelf is one node's part of the holdings.
type shelf struct {
	// entries are keyed by Plan.number.
	entries map[int]*entry
	// delivered has the tasks whose results have been kept or sent.
	delivered bitset
	// made has the tasks of a sweep that have run in any attempt.
	made bitset
	// begun has the tasks that have had a thread in any attempt, and taskTime is how long one has lately taken.
	begun    bitset
	taskTime time.Duration
	// done has the tasks that have run in this attempt, and doneCount counts them.
	done      bitset
	doneCount int
	// consumersDone counts the consumers that have run every task.
	consumersDone int
}

// An entry is a job's hold on a tile.
type entry struct {
	tile tiles.Tile
	cell *cell
	// claims counts the tasks that wait with the tile in hand. They keep it from
	// being dropped, but not from being spilled.
	claims int
	// uses counts the readers still to come. It is a hint: too high, and the tile
	// lingers; too low, and it is made again.
	uses int
	// uncounted tiles stay until their node's consumers are done.
	uncounted bool
	// borrowed tiles belong to a kept array, and are on no shelf.
	borrowed bool
	// partial copies of a peer's tile have only what this attempt reads here.
	partial bool
}

func newHoldings(stream *Stream, loaded *Loaded) *holdings {
	s := stream.session
	return &holdings{
		Loaded: loaded, id: stream.job, session: s, stream: stream, ledger: s.worker.ledger, shelves: make([]shelf, len(loaded.Plan.nodes)),
		checkpointed: s.worker.archivist.store != nil, effort: &messages.Effort{},
	}
}

// claim returns nil if the tile is not on the worker.
func (h *holdings) claim(t tiles.Tile) *entry {
	if kept := h.share.keptArray(t.Node); kept != nil {
		if c := h.session.keptCell(kept.Handle, t.Index); c != nil {
			return &entry{tile: t, cell: c, borrowed: true}
		}
	}
	e := h.shelves[t.Node].entries[h.Plan.number(t)]
	if e == nil {
		return nil
	}
	if e.cell.lost {
		if e.claims > 0 { // tasks wait with it in hand
			h.share.abortAt(t.Node, errDamaged)
		}
		h.drop(e)
		return nil
	}
	e.claims++
	h.ledger.setExpendable(e.cell, false)
	return e
}

// hold shelves a new tile, unless it is there already, and claims it.
func (h *holdings) hold(t tiles.Tile, c *cell, original bool) *entry {
	if e := h.claim(t); e != nil {
		return e
	}
	e := &entry{tile: t, cell: c, claims: 1}
	h.ledger.retain(c)
	h.countUses(e, original && !h.shelves[t.Node].done.has(t.Index))
	shelf := &h.shelves[t.Node]
	if shelf.entries == nil {
		shelf.entries = map[int]*entry{}
	}
	shelf.entries[h.Plan.number(t)] = e
	return e
}

// countUses counts the tasks here that have yet to read a tile, and the peers
// that will ask for it.
func (h *holdings) countUses(e *entry, withPeers bool) {
	if e.uncounted = h.share.relays(e.tile.Node); e.uncounted {
		return
	}
	var peers []uint32
	for _, consumer := range h.Plan.nodes[e.tile.Node].consumers {
		n, readers := &h.Plan.nodes[consumer], 0
		if n.kernel.Fetches(e.tile.Node) {
			e.uncounted = true
			return
		}
		for task := range n.kernel.Readers(e.tile) {
			if readers++; readers > countLimit {
				e.uncounted = true
				return
			}
			if owner := h.share.slots.at(n.Site).owner(task, n.tasks); owner == h.session.self.Id {
				if !h.shelves[consumer].done.has(task) {
					e.uses++
				}
			} else if withPeers && !slices.Contains(peers, owner) {
				peers = append(peers, owner)
				e.uses++
			}
		}
	}
}

// unclaim lets go of a tile, which the claimant may have used up.
func (h *holdings) unclaim(e *entry, used bool) {
	if e.borrowed {
		return
	}
	if e.claims--; used {
		e.uses--
	}
	h.settle(e)
}

// settle frees a tile that nobody needs, and offers one that is cheap to make.
func (h *holdings) settle(e *entry) {
	switch {
	case e.cell == nil || e.claims > 0:
	case e.uses <= 0 && !e.uncounted && h.share.isSummary(e.tile.Node):
		h.ledger.setExpendable(e.cell, true)
	case e.uses <= 0 && !e.uncounted:
		h.drop(e)
	default:
		n := &h.Plan.nodes[e.tile.Node]
		h.ledger.setExpendable(e.cell, n.Cheap && n.Kept == nil)
	}
}

func (h *holdings) drop(e *entry) {
	delete(h.shelves[e.tile.Node].entries, h.Plan.number(e.tile))
	h.ledger.setExpendable(e.cell, false)
	h.ledger.release(e.cell)
	e.cell = nil
}

// markDone notes that a task has run, and reports whether for the first time.
func (h *holdings) markDone(node, task int) bool {
	shelf := &h.shelves[node]
	if !shelf.done.add(task) {
		return false
	}
	if h.Plan.nodes[node].Sweep {
		shelf.made.add(task)
	}
	if shelf.doneCount++; shelf.doneCount == h.Plan.nodes[node].tasks {
		for _, input := range h.Plan.nodes[node].inputs {
			h.consumerDone(input)
		}
	}
	return true
}

func (h *holdings) consumerDone(node int) {
	shelf := &h.shelves[node]
	if shelf.consumersDone++; shelf.consumersDone == len(h.Plan.nodes[node].consumers) {
		for _, e := range inOrder(shelf.entries) {
			e.uses, e.uncounted = 0, false
			h.settle(e)
		}
	}
}

// forgetAttempt takes back every claim. It also forgets which tasks have run:
// a recovery may run them again, and each would free too soon what its
// neighbours need, at a cost that doubles with every node.
func (h *holdings) forgetAttempt() {
	for i := range h.shelves {
		shelf := &h.shelves[i]
		shelf.done, shelf.doneCount, shelf.consumersDone = nil, 0, 0
		for _, e := range inOrder(shelf.entries) {
			if e.uses, e.claims = max(e.uses, e.claims), 0; e.partial {
				h.drop(e)
			}
			h.settle(e)
		}
	}
}

// linger holds a gathered tile until the job ends, if a checkpoint has no other way to it.
func (h *holdings) linger(c *cell) {
	if c.record != nil && !c.record.lasting {
		h.ledger.retain(c)
		h.lingering = append(h.lingering, c)
	}
}

func (h *holdings) dropAll() {
	for _, c := range h.lingering {
		h.ledger.release(c)
	}
	for i := range h.shelves {
		for _, e := range inOrder(h.shelves[i].entries) {
			h.drop(e)
		}
	}
}
