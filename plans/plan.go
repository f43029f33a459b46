package plans

import (
	"context"
	"errors"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// ErrMemoryLimit means that one task needs more memory than a worker's budget.
var ErrMemoryLimit = errors.New("memory limit exceeded")

// Handle names an array that an [Executor] keeps.
//
// Seam: for package actors.
type Handle uint64

// Delivery says what becomes of one of a plan's results.
//
// Seam: for package actors.
type Delivery int

// Seam: for package actors.
const (
	// Keep has the executor hold the tiles under a handle.
	Keep Delivery = iota
	// Gather joins the tiles into one array on the Go heap.
	Gather
	// Finish only runs the tasks, which write a file.
	Finish
)

// Plan is one job, ready to run. Only its executor changes it, to complete its fingerprints.
type Plan struct {
	Program *messages.Program // Seam: for package actors.
	// Deliveries has an entry for each of the program's results.
	Deliveries []Delivery // Seam: for package actors.
	// Kept, Sources and Targets are what the program's indices stand for.
	Kept    []Handle         // Seam: for package actors.
	Sources []*format.Source // Seam: for package actors.
	Targets []*format.Target // Seam: for package actors.
	// Kernels is the compiled program, if the planner has needed it.
	Kernels []*tiles.Kernel // Seam: for package actors.

	// estimates has an entry for each node, if the plan is observed.
	estimates []estimate
}

// Result is one result of a plan: a handle if it was kept, or a value if it was gathered.
//
// Seam: for package actors.
type Result struct {
	Handle Handle
	Value  *tiles.Dense
}

// Executor runs plans. It must be safe for concurrent use if the planner is used so.
//
// Seam: for package actors.
type Executor interface {
	// Execute returns a result for each of the plan's deliveries.
	Execute(ctx context.Context, plan *Plan) ([]Result, error)
	// Release frees kept arrays, once the jobs that read them have ended.
	Release(handles ...Handle)
}
