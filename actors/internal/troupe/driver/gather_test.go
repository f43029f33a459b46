package driver_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/host"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/dataflow"
	"github.com/troupe-array/troupe/actors/internal/troupe/driver"
	"github.com/troupe-array/troupe/actors/internal/troupe/worker"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// A greedy worker takes every slot for its own, as two workers do before and after a takeover.
type greedy struct {
	env.Process
	repaid func()
}

func (g greedy) Receive(e *messages.Envelope) {
	e = proto.CloneOf(e)
	for _, note := range e.Notes {
		if b := note.GetBegin(); b != nil {
			b.Slots = []uint32{e.To.Id}
		}
	}
	if e.Credit > 0 {
		g.repaid()
	}
	g.Process.Receive(e)
}

// oneTile is too large to be gathered in the driver's own turn.
func oneTile(t *testing.T) *dag.Graph {
	t.Helper()
	planner, err := plans.NewPlanner(struct{ plans.Executor }{}, plans.Options{Tile: 1 << 20, Memory: 1 << 30}) // it only plans
	if err != nil {
		t.Fatal(err)
	}
	plan, err := planner.Plan(t.Context(), expr.Arange(tiles.Float64, 0, troupe.BriefBytes/4, 1))
	if err != nil {
		t.Fatal(err)
	}
	kernels, err := tiles.Compile(plan.Program)
	if err != nil {
		t.Fatal(err)
	}
	graph, err := dag.New(plan.Program, kernels, []*messages.Result{{Ref: plan.Program.Results[0], Gather: true}})
	if err != nil || graph.Tasks() != 1 {
		t.Fatalf("got error %v, or more than one task", err)
	}
	return graph
}

// Two copies that were gathered at once would write to the same part of the result.
func TestOneCopyOfATileIsGatheredAtATime(t *testing.T) {
	world, err := host.New(host.Config{Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer world.Close()

	// The first copy is held up until the driver has gathered the second too, or has repaid it unread.
	secondHandled := make(chan struct{})
	release := sync.OnceFunc(func() { close(secondHandled) })
	var calls atomic.Int32
	gather := func(tiles.Tile, *tiles.Dense) error {
		if calls.Add(1) > 1 {
			release()
		}
		<-secondHandled
		return nil
	}

	graph, addresses := oneTile(t), []string{"first", "second"}
	load := func(*messages.Begin, *worker.Stream) (*worker.Loaded, error) {
		return &worker.Loaded{Program: dataflow.Program{Graph: graph}}, nil
	}
	for _, address := range addresses {
		world.Boot(address, func(e env.Env) env.Process {
			return greedy{worker.Start(e, worker.Config{Threads: 1, Memory: 1 << 30, Load: load}), release}
		})
	}
	outcome := make(chan driver.Outcome, 1)
	world.Boot("driver", func(e env.Env) env.Process {
		d := driver.Start(e, driver.Config{Address: "driver", Workers: addresses, Publish: func(*messages.Usage) {}})
		d.Submit(&driver.Job{ID: 1, Graph: graph, Gather: gather, Report: func(o driver.Outcome) { outcome <- o }})
		return d
	})
	if err := (<-outcome).Err; err != nil || calls.Load() != 1 {
		t.Errorf("got %d calls of Gather and error %v, want one call", calls.Load(), err)
	}
}
