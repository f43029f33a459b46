package actors

import (
	"errors"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/plans"
)

// The errors of a [Runtime] wrap one of these where it applies. A job that cannot
// fit its budget wraps [plans.ErrMemoryLimit].
var (
	// ErrClosed means that the runtime was closed before the job could end.
	ErrClosed = errors.New("the runtime is closed")
	// ErrBusy means that [Config.MaxJobs] jobs were under way already.
	ErrBusy = errors.New("too many jobs")
	// ErrLost means that a forced array was lost with its worker, and cannot be computed again.
	ErrLost = errors.New("a kept array is lost")
	// ErrPanic means that an actor panicked in every attempt at the job, or that a call did,
	// perhaps in a pass or hook of the user's. The runtime can still be used.
	ErrPanic = troupe.ErrPanic
	// ErrNoWorkers means that no worker was left to run the job.
	ErrNoWorkers = troupe.ErrNoWorkers
)

const (
	defaultMaxJobs = 1024
	maxWorkers     = 4096
	maxThreads     = 4096
)

// Config describes a [Runtime]. The zero value suits one job that has the machine to itself.
type Config struct {
	// Threads bounds the tasks that run at once. The default is the CPUs that the process may use.
	Threads int
	// Workers is the number of workers in this process. The default is 1.
	Workers int
	// Memory is each worker's budget for tiles, in bytes. By default the workers
	// share half of what the machine or cgroup allows.
	Memory int64
	// Tile is the size of the largest tile, in bytes. By default the planner chooses.
	Tile int64
	// Checkpoint is a directory to keep state in, and to resume from.
	Checkpoint string
	// MaxJobs bounds the jobs that are running or waiting. The default is 1,024.
	MaxJobs int

	// Without names optimizer passes to turn off, and Passes adds others.
	Without []string
	Passes  []plans.Pass

	// Logger receives warnings about faults that were survived. The zero value is silent.
	Logger zerolog.Logger
	// Observe is shown each plan before it runs.
	Observe func(*plans.Plan)
	// OnTask is told of each finished task, one at a time. The actors wait while it runs.
	OnTask func(Task)

	// World takes the place of this process's threads, clock and disk.
	// Seam: for packages sim and cluster.
	World env.World
}

func (c *Config) check() error {
	for _, field := range []struct {
		name         string
		value, limit int64
	}{
		{"threads", int64(c.Threads), maxThreads},
		{"workers", int64(c.Workers), maxWorkers},
		{"memory", c.Memory, 1 << 50},
		{"tile", c.Tile, 1 << 50},
		{"max jobs", int64(c.MaxJobs), 1 << 30},
	} {
		if field.value < 0 || field.value > field.limit {
			return fmt.Errorf("%s is %d; give a number from 1 to %d, or 0 for the default", field.name, field.value, field.limit)
		}
	}
	return nil
}
