package driver_test

import (
	"errors"
	"testing"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/host"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/dataflow"
	"github.com/troupe-array/troupe/actors/internal/troupe/driver"
	"github.com/troupe-array/troupe/actors/internal/troupe/worker"
	"github.com/troupe-array/troupe/messages"
)

// The simulator spares the driver, so its own panic is tested here.
func TestADriversPanicFailsItsJobsAndNotTheNext(t *testing.T) {
	world, err := host.New(host.Config{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer world.Close()
	graph, err := dag.New(&messages.Program{}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	world.Boot("worker", func(e env.Env) env.Process {
		load := func(*messages.Begin, *worker.Stream) (*worker.Loaded, error) {
			return &worker.Loaded{Program: dataflow.Program{Graph: graph}}, nil
		}
		return worker.Start(e, worker.Config{Threads: 1, Memory: 1, Load: load})
	})
	var d *driver.Process
	armed, outcomes := false, make(chan driver.Outcome, 1)
	world.Boot("driver", func(e env.Env) env.Process {
		// With no worker listed, the first job waits for a tick.
		d = driver.Start(e, driver.Config{Address: "driver", Publish: func(*messages.Usage) {
			if armed {
				armed = false
				panic("once")
			}
		}})
		return d
	})
	run := func(id uint64, first func()) error {
		world.Call("driver", func() {
			first()
			d.Submit(&driver.Job{ID: id, Graph: graph, Report: func(o driver.Outcome) { outcomes <- o }})
		})
		return (<-outcomes).Err
	}
	if err := run(1, func() { armed = true }); !errors.Is(err, troupe.ErrPanic) {
		t.Errorf("got error %v, want the panic", err)
	}
	if err := run(2, func() { d.SetWorkers([]string{"worker"}) }); err != nil {
		t.Errorf("the next job failed: %v", err)
	}
}
