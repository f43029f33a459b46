package dataflow

import (
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
	"github.com/troupe-array/troupe/tiles"
)

// countLimit is the most readers of one tile that are counted one by one.
const countLimit = 1024

// A table has a job's tiles of one node, and says which of the node's tasks have run here.
type table struct {
	// entries are keyed by Graph.Number.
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
}

func (j *Job) table(node int) *table {
	if j.tables[node] == nil {
		j.tables[node] = &table{}
	}
	return j.tables[node]
}

// An entry is a job's hold on a tile.
type entry struct {
	tile   tiles.Tile
	buffer *memory.Buffer
	// claims counts the tasks that wait with the tile in hand. They keep it from
	// being dropped, but not from being spilled.
	claims int
	// uses counts the readers still to come. It is a hint: too high, and the tile
	// lingers; too low, and it is made again.
	uses int
	// uncounted tiles stay until their node's consumers are done.
	uncounted bool
	// borrowed tiles belong to a kept array, and are in no table.
	borrowed bool
	// partial copies of a peer's tile have only what this attempt reads here.
	partial bool
}

// claim returns nil if the tile is not on the worker.
func (j *Job) claim(t tiles.Tile) *entry {
	if kept := j.latest.keptArray(t.Node); kept != nil {
		if b := j.session.Kept.Get(kept.Handle, t.Index); b != nil {
			return &entry{tile: t, buffer: b, borrowed: true}
		}
	}
	e := j.table(t.Node).entries[j.graph.Number(t)]
	if e == nil {
		return nil
	}
	if e.buffer.Lost() {
		if e.claims > 0 { // tasks wait with it in hand
			j.latest.abortAt(t.Node, memory.ErrDamaged)
		}
		j.drop(e)
		return nil
	}
	e.claims++
	j.worker.Memory.SetRank(e.buffer, memory.Awaited)
	return e
}

// hold adds a new tile to its table, unless it is there already, and claims it.
func (j *Job) hold(t tiles.Tile, b *memory.Buffer, original bool) *entry {
	if e := j.claim(t); e != nil {
		return e
	}
	e := &entry{tile: t, buffer: b, claims: 1}
	j.worker.Memory.Retain(b)
	j.countUses(e, original && !j.table(t.Node).done.has(t.Index))
	table := j.table(t.Node)
	if table.entries == nil {
		table.entries = map[int]*entry{}
	}
	table.entries[j.graph.Number(t)] = e
	return e
}

// countUses counts the tasks here that have yet to read a tile, and the peers
// that will ask for it.
func (j *Job) countUses(e *entry, withPeers bool) {
	if e.uncounted = j.latest.relays(e.tile.Node); e.uncounted {
		return
	}
	var peers []uint32
	for _, consumer := range j.graph.Nodes[e.tile.Node].Consumers {
		n, readers := &j.graph.Nodes[consumer], 0
		if n.Kernel.Fetches(e.tile.Node) {
			e.uncounted = true
			return
		}
		for task := range n.Kernel.Readers(e.tile) {
			if readers++; readers > countLimit {
				e.uncounted = true
				return
			}
			if owner := j.latest.slots.At(n.Site).Owner(task, n.Tasks); owner == j.self {
				if !j.table(consumer).done.has(task) {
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
func (j *Job) unclaim(e *entry, used bool) {
	if e.borrowed {
		return
	}
	if e.claims--; used {
		e.uses--
	}
	j.settle(e)
}

// settle frees a tile that nobody needs, and offers one that is cheap to make.
func (j *Job) settle(e *entry) {
	switch {
	case e.buffer == nil || e.claims > 0:
	case e.uses <= 0 && !e.uncounted && j.latest.isSummary(e.tile.Node):
		j.worker.Memory.SetRank(e.buffer, memory.Expendable)
	case e.uses <= 0 && !e.uncounted:
		j.drop(e)
	case j.graph.Nodes[e.tile.Node].Cheap && j.graph.Nodes[e.tile.Node].Kept == nil:
		j.worker.Memory.SetRank(e.buffer, memory.Expendable)
	default:
		j.worker.Memory.SetRank(e.buffer, memory.Idle)
	}
}

func (j *Job) drop(e *entry) {
	delete(j.table(e.tile.Node).entries, j.graph.Number(e.tile))
	j.worker.Memory.SetRank(e.buffer, memory.Idle)
	j.worker.Memory.Release(e.buffer)
	e.buffer = nil
}

// markDone notes that a task has run, and reports whether for the first time.
func (j *Job) markDone(node, task int) bool {
	table := j.table(node)
	if !table.done.add(task) {
		return false
	}
	if j.graph.Nodes[node].Sweep {
		table.made.add(task)
	}
	if table.doneCount++; table.doneCount == j.graph.Nodes[node].Tasks {
		for _, input := range j.graph.Nodes[node].Inputs {
			j.consumerDone(input)
		}
	}
	return true
}

func (j *Job) consumerDone(node int) {
	j.consumersDone[node]++
	if table := j.tables[node]; table != nil && int(j.consumersDone[node]) == len(j.graph.Nodes[node].Consumers) {
		for _, e := range troupe.InOrder(table.entries) {
			e.uses, e.uncounted = 0, false
			j.settle(e)
		}
	}
}

// forgetAttempt takes back every claim. It also forgets which tasks have run:
// a recovery may run them again, and each would free too soon what its
// neighbours need, at a cost that doubles with every node.
func (j *Job) forgetAttempt() {
	clear(j.consumersDone)
	for _, table := range j.tables {
		if table == nil {
			continue
		}
		table.done, table.doneCount = nil, 0
		for _, e := range troupe.InOrder(table.entries) {
			if e.uses, e.claims = max(e.uses, e.claims), 0; e.partial {
				j.drop(e)
			}
			j.settle(e)
		}
	}
}

// linger holds a gathered tile until the job ends, if a checkpoint has no other way to it.
func (j *Job) linger(b *memory.Buffer) {
	if j.worker.Snapshots.OnlyWhileLive(b) {
		j.worker.Memory.Retain(b)
		j.lingering = append(j.lingering, b)
	}
}

// isSummary reports whether a node is a few small tiles that many tasks read, such as a mean. A worker that has
// done with them keeps them while it has room, or else taking over those tasks would compute all behind them again.
func (a *attempt) isSummary(node int) bool {
	n := &a.graph.Nodes[node]
	if len(a.members) == 1 || n.Tasks > len(a.members) || n.Cheap || n.Kept != nil || n.Site != nil {
		return false
	}
	large := func(o dag.Output) bool { return o.TypicalBytes > relayBytes }
	wider := func(consumer int) bool { return a.graph.Nodes[consumer].Tasks > n.Tasks }
	return !slices.ContainsFunc(n.Outputs, large) && slices.ContainsFunc(n.Consumers, wider)
}
