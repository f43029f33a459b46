package troupe_test

import (
	"errors"
	"testing"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/host"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
)

// The simulator spares the driver, so its own panic is tested here.
func TestADriversPanicFailsItsJobsAndNotTheNext(t *testing.T) {
	world, err := host.New(host.Config{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer world.Close()
	plan, err := troupe.NewPlan(&messages.Program{}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	world.Boot("worker", func(e env.Env) env.Process {
		load := func(*messages.Begin, *troupe.Stream) (*troupe.Loaded, error) {
			return &troupe.Loaded{Plan: plan}, nil
		}
		return troupe.StartWorker(e, troupe.WorkerConfig{Threads: 1, Memory: 1, Load: load})
	})
	var driver *troupe.Driver
	armed, outcomes := false, make(chan troupe.Outcome, 1)
	world.Boot("driver", func(e env.Env) env.Process {
		// With no worker seated, the first job waits for a tick.
		driver = troupe.StartDriver(e, troupe.DriverConfig{Address: "driver", Publish: func(*messages.Usage) {
			if armed {
				armed = false
				panic("once")
			}
		}})
		return driver
	})
	run := func(id uint64, first func()) error {
		world.Call("driver", func() {
			first()
			driver.Submit(&troupe.Job{ID: id, Plan: plan, Report: func(o troupe.Outcome) { outcomes <- o }})
		})
		return (<-outcomes).Err
	}
	if err := run(1, func() { armed = true }); !errors.Is(err, troupe.ErrPanic) {
		t.Errorf("got error %v, want the panic", err)
	}
	if err := run(2, func() { driver.Seat([]string{"worker"}) }); err != nil {
		t.Errorf("the next job failed: %v", err)
	}
}
