package dataflow

import (
	"context"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
	"github.com/troupe-array/troupe/actors/internal/troupe/scheduler"
	"github.com/troupe-array/troupe/actors/internal/troupe/snapshot"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// A Worker is all that a job may use of the worker that it runs on.
type Worker struct {
	Threads   int
	Logger    zerolog.Logger
	Actors    Actors
	Runner    troupe.Runner
	Memory    *memory.Pool
	Scheduler *scheduler.Scheduler
	Snapshots *snapshot.Writer
	// Checkpoint is what tiles are restored from, or nil.
	Checkpoint env.Store
	// SimulatedStore is nil unless every file is to be taken for one in a store.
	SimulatedStore env.Storefront
	// Divide and Expect are the Env's.
	Divide func(items, grain int, run func(lo, hi int))
	Expect func(memory []byte)
}

// Actors is a job's view of its machine's actor system.
type Actors interface {
	// Spawn starts a child of the worker's, whose panic comes to [Job.ActorFailed].
	Spawn(actor.Actor) *actor.PID
	Props(actor.Producer) *actor.Props
	Send(to *actor.PID, message any)
	Stop(*actor.PID)
}

// A Session is all that a job may use of what the worker holds for the job's driver.
type Session struct {
	Links *link.Endpoint
	Kept  *memory.Kept
	Usage *messages.Usage
	// Report tells the driver that an attempt has finished here, or has stopped.
	Report func(*messages.Progress)
	// TaskEnded is told of each task that is computed or restored. It may be nil.
	TaskEnded func(*dag.Graph, *messages.Timeline_Task)
}

// A Program is what a job runs, and where its data comes from and goes to.
type Program struct {
	Graph *dag.Graph
	Files tiles.Files
	// Gather, if set, takes gathered tiles in place of the link to the driver.
	// It is called beside the actors, and borrows the tile.
	Gather func(tiles.Tile, *tiles.Dense) error
	// Failed, if set, is shown an error whole before it is flattened for the driver.
	Failed func(error)
	// Run, if set, runs tasks in place of the graph's kernels.
	Run func(ctx context.Context, node int, task tiles.Task) error
}

// A Job is the tiles that a worker has for one job, which outlast its attempts, and the latest attempt.
type Job struct {
	id      uint64
	program Program
	graph   *dag.Graph
	worker  *Worker
	session *Session
	account *scheduler.Account
	// self is the member that the worker is.
	self uint32

	latest *attempt
	// tables has one for each node that has needed it, which most of a model's hundreds of kept arrays never do.
	tables []*table
	// consumersDone counts each node's consumers that have run every task in this attempt.
	consumersDone []int32
	// lingering has the tiles of small gathered results, for snapshots to find.
	lingering []*memory.Buffer
	// effort is all that the job has computed here.
	effort messages.Effort
}

// NewJob must be followed by [Job.Begin].
func NewJob(id uint64, program Program, w *Worker, s *Session, account *scheduler.Account) *Job {
	return &Job{
		id: id, program: program, graph: program.Graph, worker: w, session: s, account: account,
		self: s.Links.Self().Id, tables: make([]*table, len(program.Graph.Nodes)), consumersDone: make([]int32, len(program.Graph.Nodes)),
	}
}

// Begin stops the last attempt, and starts a new one with the tiles that are left.
func (j *Job) Begin(b *messages.Begin) {
	if j.latest != nil {
		j.latest.stop()
		j.forgetAttempt()
	}
	j.latest = newAttempt(j, b)
	j.latest.start()
}

// Want passes a peer's demands to their nodes. It ignores those of an attempt that is over.
func (j *Job) Want(from *link.Link, w *messages.Want) {
	if j.latest.number != w.Attempt || j.latest.stopped {
		return
	}
	for i := range min(len(w.Nodes), len(w.Outputs), len(w.Indices), len(w.Readers)) {
		if t := (tiles.Tile{Node: int(w.Nodes[i]), Output: int(w.Outputs[i]), Index: int(w.Indices[i])}); j.graph.Has(t) {
			j.latest.tell(t.Node, &demand{tile: t, peer: from, part: j.graph.WantedPart(w, i, t), node: int(w.Readers[i])})
		}
	}
}

// Abort stops the attempt, and reports the cause to the driver.
func (j *Job) Abort(cause error) { j.latest.abort(cause) }

// ActorFailed aborts the attempt if the actor is one of its own.
func (j *Job) ActorFailed(pid *actor.PID, cause error) {
	for _, n := range j.latest.nodes {
		if n != nil && n.pid.Equal(pid) {
			j.Abort(cause)
		}
	}
}

// Stop ends the attempt without a report. The tiles stay until [Job.Free].
func (j *Job) Stop() { j.latest.stop() }

// Interrupt only asks running tasks to return. It is for a worker whose own state cannot be trusted.
func (j *Job) Interrupt() { j.latest.cancel() }

// Free lets go of a stopped job's tiles.
func (j *Job) Free() {
	for _, b := range j.lingering {
		j.worker.Memory.Release(b)
	}
	for _, table := range j.tables {
		if table == nil {
			continue
		}
		for _, e := range troupe.InOrder(table.entries) {
			j.drop(e)
		}
	}
}
