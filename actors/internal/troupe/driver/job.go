package driver

import (
	"fmt"
	"slices"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/membership"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

const (
	// panicLimit is how many panics fail a job.
	panicLimit = 10
	// damageLimit is how many damaged tiles do. On a cluster, each after the first promptDamages
	// waits for a tick, so that a disk which is bad for half a minute does not use them all up.
	damageLimit, promptDamages = 200, 20
)

// A Job is one evaluation. Once submitted, it belongs to the driver.
type Job struct {
	ID    uint64
	Graph *dag.Graph
	// Kept is indexed by Node.kept.
	Kept []*messages.Kept
	// Slots may say where some tiles of the results already are.
	Slots []uint32
	// Near may say where the bulk of its input is. The job runs there, unless other members have come.
	Near []uint32
	// Gather borrows each tile of the gathered results, at least once, beside the actors.
	Gather func(tiles.Tile, *tiles.Dense) error
	// Report takes the outcome. One with a lost array is not the last.
	Report func(Outcome)
	// Workers in other processes are given the manifest. Files serves the members' streams.
	Manifest *messages.Manifest
	Files    tiles.Files

	// What outlives a restart of the job's actor.
	pid             *actor.PID
	suspended       bool
	panics, damages int
	takeovers       int
	first           *firstAttempt
	// failures has the errors of the members that are too small or too full for the job.
	failures map[uint32]error
	// gathering has the tiles of the calls of Gather under way, which the outcome waits for.
	gathering map[tiles.Tile]bool
}

// needs reports whether the member has a share of the job, or of an array that it reads.
func (j *Job) needs(member uint32) bool {
	for _, kept := range j.Kept {
		if slices.Contains(kept.Slots, member) {
			return true
		}
	}
	return slices.Contains(j.Slots, member)
}

// An Outcome ends or suspends a job.
type Outcome struct {
	Err error
	// Lost, unless 0, is a kept array that the job needs. The job waits for
	// [Process.Resume] or [Process.Cancel].
	Lost uint64
	// Slots says where the kept results are.
	Slots []uint32
}

type (
	// review has a job look at the members and at itself.
	review  struct{}
	jobTick struct{}
	report  struct {
		from     uint32
		progress *messages.Progress
	}
)

// A supervisor is all that a job actor may ask of its driver.
type supervisor interface {
	has(*Job) bool
	nextAttempt(*messages.Begin) *messages.Begin
	reviewJobs()
	countPanic(j *Job, cause error) (goOn bool)
	fail(*Job, error)
	remove(*Job) bool
}

// job is the actor that sees a Job through its attempts.
type job struct {
	*Job
	driver   supervisor
	list     *membership.List
	fallible bool
	log      *zerolog.Logger

	// attempt is 0 while none is under way.
	attempt uint64
	members []*messages.Member
	// awaited has the members that have yet to reach the stage.
	awaited map[uint32]bool
	stage   messages.Progress_Stage
	// These count ticks: of the attempt, and for which each member has had nothing to do.
	age  int
	idle map[uint32]int
	// efforts has those of the members that have ended.
	efforts map[uint32]*messages.Effort
}

func (j *job) Receive(ctx actor.Context) {
	if !j.driver.has(j.Job) || j.suspended {
		return
	}
	switch m := ctx.Message().(type) {
	case *actor.Started, review:
		j.review()
	case jobTick:
		if j.attempt == 0 && j.damages > promptDamages {
			j.begin()
		}
		j.rebalance()
	case report:
		if j.attempt != 0 && m.progress.GetAttempt() == j.attempt {
			j.hear(m.from, m.progress)
		}
	}
}

func (j *job) review() {
	if j.attempt != 0 && len(j.awaited) == 0 {
		j.advance()
		return
	}
	gone := func(m *messages.Member) bool { return !j.list.Has(m.Id) }
	if j.attempt == 0 || slices.ContainsFunc(j.members, gone) || j.returnSlots() {
		j.begin()
	}
}

// begin starts an attempt, if there are members to make one.
func (j *job) begin() {
	j.attempt, j.members = 0, j.list.Settled()
	if len(j.members) == 0 {
		return
	}
	if handle := j.lostResult(); handle != 0 {
		j.suspend(handle)
		return
	}
	if err := j.assignSlots(); err != nil {
		j.driver.fail(j.Job, err)
		return
	}
	b := j.driver.nextAttempt(&messages.Begin{
		Job: j.ID, Program: j.Graph.Program, Results: j.Graph.Results, Members: j.members, Slots: j.Slots, Kept: j.Kept, Manifest: j.Manifest,
	})
	j.attempt, j.age, j.idle, j.efforts = b.Attempt, 0, map[uint32]int{}, map[uint32]*messages.Effort{}
	j.announce(messages.Progress_STAGE_FINISHED, &messages.Note{Kind: &messages.Note_Begin{Begin: b}})
}

// lostResult finds a result that is a kept array with tiles that no member
// owns, which none would therefore miss.
func (j *job) lostResult() (handle uint64) {
	gone := func(id uint32) bool { return !j.list.Has(id) }
	for _, r := range j.Graph.Results {
		if n := &j.Graph.Nodes[r.Ref.Node]; n.Kept != nil {
			if kept := j.Kept[*n.Kept]; len(kept.Slots) == 0 || slices.ContainsFunc(kept.Slots, gone) {
				return kept.Handle
			}
		}
	}
	return 0
}

// announce sends a note to the attempt's members, and awaits a stage from each.
func (j *job) announce(stage messages.Progress_Stage, note *messages.Note) {
	j.stage, j.awaited = stage, map[uint32]bool{}
	for _, m := range j.members {
		j.awaited[m.Id] = true
		j.list.Tell(m.Id, note)
	}
}

func (j *job) hear(from uint32, p *messages.Progress) {
	switch {
	case p.Stage == messages.Progress_STAGE_ENDED && p.Failure != nil:
		j.driver.fail(j.Job, troupe.DecodeFailure(p.Failure))
	case p.Stage == j.stage:
		if p.Effort != nil {
			j.efforts[from] = p.Effort
		}
		if delete(j.awaited, from); len(j.awaited) == 0 {
			j.advance()
		}
	case j.stage == messages.Progress_STAGE_ENDED: // the results are whole, whatever else went wrong
	case p.Stage == messages.Progress_STAGE_FAILED:
		if err := troupe.DecodeFailure(p.Failure); j.passOver(from, err) {
			j.begin()
		} else {
			j.driver.fail(j.Job, err)
		}
	case p.Stage == messages.Progress_STAGE_REFUSED:
		if err := troupe.DecodeFailure(p.Failure); !j.list.BanUnlessLast(from, err) {
			j.driver.fail(j.Job, err)
		}
		j.driver.reviewJobs()
	case p.Stage == messages.Progress_STAGE_LOST:
		j.suspend(p.Handle)
	case p.Stage == messages.Progress_STAGE_PANICKED:
		if j.driver.countPanic(j.Job, troupe.DecodeFailure(p.Failure)) {
			j.begin()
		}
	case p.Stage == messages.Progress_STAGE_DAMAGED:
		switch j.damages++; {
		case j.damages >= damageLimit:
			j.driver.fail(j.Job, fmt.Errorf("%w; that makes %d, so check the disk", troupe.DecodeFailure(p.Failure), j.damages))
		case j.damages > promptDamages && j.fallible:
			j.attempt = 0
		default:
			j.begin()
		}
	}
}

// advance moves on from a stage that every member has reached.
func (j *job) advance() {
	if j.stage == messages.Progress_STAGE_FINISHED {
		end := &messages.End{Job: j.ID, Attempt: j.attempt}
		j.announce(messages.Progress_STAGE_ENDED, &messages.Note{Kind: &messages.Note_End{End: end}})
		return
	}
	if len(j.gathering) == 0 {
		if j.fallible {
			j.list.CompareSpeeds(j.efforts)
		}
		j.driver.remove(j.Job)
		j.Report(Outcome{Slots: j.Slots})
	}
}

func (j *job) suspend(lost uint64) {
	j.attempt, j.suspended = 0, true
	j.Report(Outcome{Lost: lost})
}
