package dataflow

import (
	"fmt"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/queue"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/tiles"
)

// A demand asks a node for a tile, on behalf of a task here or of a peer.
type demand struct {
	tile tiles.Tile
	// node is the reader's.
	node int
	// A task here is told which of its inputs has come.
	reader *actor.PID
	input  int
	// A peer may want only a part.
	peer *link.Link
	part dag.Part
}

type (
	// made hands a task's outputs, claimed, to their node. A restored task may lack some.
	made struct{ *tile }
	// fetched hands over a peer's tile, claimed.
	fetched struct{ *entry }
	// shipped says that a gathered tile of a task is on its way to the driver.
	shipped struct{ task int }
	// listed has the node's tiles in the checkpoint, by Graph.Number.
	listed struct{ stored bitset }
)

// A wantedTask is a task that somebody waits for.
type wantedTask struct {
	demands []*demand
	started bool
}

// A fetch is a tile, or a part of one, on its way from a peer.
type fetch struct {
	part    dag.Part
	demands []*demand
}

// node is the actor that decides which of a node's tiles start next on a worker.
type node struct {
	*dag.Node
	attempt *attempt
	index   int
	pid     *actor.PID

	// wanted has each task that is queued or under way.
	wanted map[int]*wantedTask
	queue  queue.Queue[int]
	// fetching has the tiles that peers were asked for, by Graph.Number.
	fetching map[int]*fetch
	// active counts the tasks under way, and activeBytes what they read and write.
	active      int
	activeBytes int64

	// delivering is set until every task that is owned here has delivered its results.
	delivering bool
	nextResult int
	// shipping counts each task's gathered tiles that have yet to leave.
	shipping map[int]int

	// A sweeping node runs its tasks in order, whichever are demanded.
	sweeping  bool
	nextSwept int
	// slow is set once a task has taken too long to be called brief.
	slow bool

	// stored has the tiles in the checkpoint, by Graph.Number.
	stored  bitset
	listing bool

	tileProps *actor.Props
	spawning  *tile
}

func newNode(a *attempt, index int) *node {
	n := &node{Node: &a.graph.Nodes[index], attempt: a, index: index, wanted: map[int]*wantedTask{}}
	n.slow = n.Unbounded
	return n
}

// tell sends a message to the node's actor, which for a collective is its boundary.
func (n *node) tell(message any) {
	if n.IsCollective() {
		message = forCollective{n, message}
	}
	n.attempt.worker.Actors.Send(n.pid, message)
}

func (n *node) Receive(ctx actor.Context) { n.handle(ctx, ctx.Message()) }

func (n *node) handle(ctx actor.Context, message any) {
	if n.attempt.stopped {
		return
	}
	switch m := message.(type) {
	case *actor.Started:
		n.listStored()
	case listed:
		n.stored, n.listing = m.stored, false
	case *demand:
		n.demand(m)
	case made:
		ctx.Stop(m.pid)
		n.collect(m.tile)
	case inputsReady:
		n.startEarly(ctx, m.task)
	case fetched:
		n.serveFetched(m.entry)
	case shipped:
		n.shipped(m.task)
	default:
		return
	}
	n.advance(ctx)
}

// HandleFailure supervises the tiles. Whoever waits for one would wait for ever,
// so its panic ends the attempt.
func (n *node) HandleFailure(_ *actor.ActorSystem, _ actor.Supervisor, _ *actor.PID,
	_ *actor.RestartStatistics, reason, _ any,
) {
	n.attempt.abortAt(n.index, fmt.Errorf("%w: %v", troupe.ErrPanic, reason))
}

// listStored holds the node back until it knows what an earlier run has stored.
func (n *node) listStored() {
	w := n.attempt.worker
	store := w.Checkpoint
	if n.listing = store != nil && n.Storable(); !n.listing {
		return
	}
	var stored bitset
	w.Runner.Do(env.Work{Label: "list"}, func() error {
		for output := range n.Outputs {
			tasks, err := store.List(n.Key(tiles.Tile{Node: n.index, Output: output}).Name)
			if err != nil {
				return err
			}
			for _, task := range tasks {
				stored.add(task*len(n.Outputs) + output)
			}
		}
		return nil
	}, func(err error, _ env.Span) {
		if err != nil {
			w.Logger.Warn().Err(err).Msg("cannot list the checkpoint's tiles; computing them again")
		}
		n.attempt.tell(n.index, listed{stored})
	})
}

func (n *node) demand(d *demand) {
	a := n.attempt
	if e := a.claim(d.tile); e != nil {
		n.serve(d, e)
		return
	}
	if owner := a.remoteOwner(d.tile); owner != nil {
		number := a.graph.Number(d.tile)
		if n.fetching == nil {
			n.fetching = map[int]*fetch{}
		}
		f := n.fetching[number]
		if f == nil {
			supplier, of := a.route(owner, d.tile)
			f = &fetch{part: of}
			n.fetching[number] = f
			a.want(supplier, d.tile, of, d.node)
		}
		f.demands = append(f.demands, d)
		return
	}
	if kept := a.keptArray(n.index); kept != nil {
		a.miss(kept)
		return
	}
	e := n.wanted[d.tile.Index]
	if e == nil {
		e = &wantedTask{}
		n.wanted[d.tile.Index] = e
		n.queue.Push(d.tile.Index)
	}
	e.demands = append(e.demands, d)
}

// serve passes a claim to a task here, or the tile itself to a peer.
func (n *node) serve(d *demand, e *entry) {
	if d.peer == nil {
		n.attempt.worker.Actors.Send(d.reader, supply{d.input, e})
		return
	}
	n.attempt.ship(&shipment{attempt: n.attempt, to: d.peer, tile: e.tile, part: d.part, buffer: e.buffer, reader: d.node})
	n.attempt.unclaim(e, true)
}

func (n *node) serveFetched(e *entry) {
	number := n.attempt.graph.Number(e.tile)
	if f := n.fetching[number]; f != nil {
		delete(n.fetching, number)
		for _, d := range f.demands {
			n.demand(d)
		}
	}
	n.attempt.unclaim(e, false)
}

// collect serves those who waited for a task. Any that want an output which was
// not restored queue the task again.
func (n *node) collect(t *tile) {
	n.active--
	n.activeBytes -= t.weight
	demands := n.wanted[t.index].demands
	delete(n.wanted, t.index)
	for _, d := range demands {
		n.demand(d)
	}
	if !n.attempt.stopped && n.undelivered(t.index) {
		n.deliver(t.index, t.outputs)
	}
	for _, e := range t.outputs {
		if e != nil {
			n.attempt.offer(e.tile)
			n.attempt.unclaim(e, false)
		}
	}
}
