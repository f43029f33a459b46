package actors

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/host"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
	"github.com/troupe-array/troupe/tiles/resident"
)

// A Runtime evaluates arrays. It is safe for concurrent use. When a call's
// context ends, its job stops and the call returns the context's cause.
type Runtime struct {
	planner  *plans.Planner
	executor *executor
	calls    calls
	close    func() error
	// open ends when the runtime closes, for calls that wait on something other than a job.
	open      context.Context
	interrupt context.CancelFunc
}

// Start starts a runtime, which the caller must close.
func Start(config Config) (*Runtime, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	config.Workers = cmp.Or(config.Workers, 1)
	x := &executor{}
	if cluster, ok := config.World.(env.Cluster); ok {
		x.capabilities = cluster.Capabilities()
	}
	planner, err := plans.NewPlanner(x, plans.Options{
		Tile: config.Tile, Memory: config.Memory, Without: config.Without, Passes: config.Passes, Observe: config.Observe,
		Fingerprints: config.Checkpoint != "" || x.capabilities.GetCheckpoint(),
		Collect:      config.World == nil || !config.World.Traits().Replayable,
	})
	if err != nil {
		return nil, err
	}
	if config.World == nil {
		config.World, err = host.New(host.Config{
			Threads: config.Threads, Memory: config.Memory * int64(config.Workers),
			Checkpoint: config.Checkpoint, Logger: config.Logger,
		})
		if err != nil {
			return nil, err
		}
	}
	x.boot(config)
	r := &Runtime{planner: planner, executor: x}
	r.calls.limit, r.calls.drained = cmp.Or(config.MaxJobs, defaultMaxJobs), make(chan struct{})
	r.close = sync.OnceValue(r.stop)
	r.open, r.interrupt = context.WithCancel(context.Background())
	return r, nil
}

// Glom evaluates an array, and copies it to the Go heap.
func (r *Runtime) Glom(ctx context.Context, a expr.Array) (*tiles.Dense, error) {
	return first(r.GlomAll(ctx, a))
}

// GlomAll is Glom for several arrays, which share one job and whatever they have in common.
func (r *Runtime) GlomAll(ctx context.Context, arrays ...expr.Array) ([]*tiles.Dense, error) {
	return call(ctx, r, func() ([]*tiles.Dense, error) { return r.planner.Glom(ctx, arrays...) })
}

// Force evaluates an array, and returns one that reads the kept result.
func (r *Runtime) Force(ctx context.Context, a expr.Array) (expr.Array, error) {
	return first(r.ForceAll(ctx, a))
}

// ForceAll is Force for several arrays, which share one job.
func (r *Runtime) ForceAll(ctx context.Context, arrays ...expr.Array) ([]expr.Array, error) {
	return call(ctx, r, func() ([]expr.Array, error) { return r.planner.Force(ctx, arrays...) })
}

// Settle is GlomAll for an interpreter, which knows the arrays that its variables still
// name. See [plans.Planner.Settle], which changes some of those in place.
//
// Seam: for interpreters.
func (r *Runtime) Settle(ctx context.Context, named []expr.Array, wanted ...expr.Array) ([]*tiles.Dense, error) {
	return call(ctx, r, func() ([]*tiles.Dense, error) { return r.planner.Settle(ctx, named, wanted...) })
}

// Anticipate keeps the named arrays that [Runtime.Settle] would keep, for arrays that an
// interpreter is about to resolve, force or save.
//
// Seam: for interpreters.
func (r *Runtime) Anticipate(ctx context.Context, named []expr.Array, coming ...expr.Array) error {
	return r.do(ctx, func() error { return r.planner.Anticipate(ctx, named, coming...) })
}

// Direct says what an interpreter may compute by itself, and lends it the idle threads.
// From then on the Go heap, where it keeps its arrays, counts against the budget.
//
// Seam: for interpreters.
func (r *Runtime) Direct() direct.Terms {
	terms, x := r.planner.Direct(), r.executor
	terms.Memory = max(int(x.budget/4), 2*terms.Resident)
	if world, ok := x.world.(env.Divider); ok {
		terms.Team = resident.Team{Threads: x.traits.Threads, Divide: world.Divide}
	}
	if world, ok := x.world.(env.Sharer); ok && x.workers != nil {
		world.ShareWithHeap()
		terms.Grown = func() {
			x.tell(func() {
				for _, w := range x.workers {
					w.GiveWay()
				}
			})
		}
	}
	return terms
}

// GiveBack returns up to so many bytes of free buffers to the system, without waiting for the workers to fall idle.
//
// Seam: for the Python package.
func (r *Runtime) GiveBack(bytes int64) {
	if world, ok := r.executor.world.(env.Sharer); ok {
		world.GiveBack(bytes)
	}
}

// Resolve returns an equal array whose shape is known. If the shape depends on
// data, as that of a selection by a mask does, it evaluates what it must.
func (r *Runtime) Resolve(ctx context.Context, a expr.Array) (expr.Array, error) {
	return call(ctx, r, func() (expr.Array, error) { return r.planner.Resolve(ctx, a) })
}

// Plan is the job that [Runtime.GlomAll] would run, for [plans.Plan.Explain]. It
// evaluates only what a shape or a choice of algorithm depends on.
func (r *Runtime) Plan(ctx context.Context, arrays ...expr.Array) (*plans.Plan, error) {
	return call(ctx, r, func() (*plans.Plan, error) { return r.planner.Plan(ctx, arrays...) })
}

// Save streams an array to a file, which appears complete or not at all.
func (r *Runtime) Save(ctx context.Context, path string, a expr.Array, options format.SaveOptions) error {
	return r.do(ctx, func() error { return r.planner.Save(ctx, path, a, options) })
}

// Write streams each array to its target, in one job. The caller commits or aborts the targets.
func (r *Runtime) Write(ctx context.Context, targets []*format.Target, arrays []expr.Array) error {
	return r.do(ctx, func() error { return r.planner.Write(ctx, targets, arrays) })
}

// Release frees forced arrays, once the jobs that are reading them have ended. Using one
// afterwards is an error. Other arrays are ignored, and other results of Force are unharmed.
func (r *Runtime) Release(arrays ...expr.Array) { r.planner.Release(arrays...) }

// Shutdown refuses new jobs, lets the others end, and closes the runtime. If ctx
// ends first, it closes the runtime then and returns the context's cause.
func (r *Runtime) Shutdown(ctx context.Context) error {
	if ctx == nil {
		return troupe.ErrNilContext
	}
	r.calls.refuse()
	return errors.Join(r.executor.world.Wait(ctx, r.calls.drained, 0), r.Close())
}

// Close stops the jobs under way, saves their work if there is a checkpoint, and frees
// all memory, threads and temporary files. Closing again does nothing.
func (r *Runtime) Close() error { return r.close() }

func (r *Runtime) stop() error {
	r.calls.refuse()
	r.interrupt()
	r.executor.interrupt()
	err := r.executor.world.Wait(context.Background(), r.calls.drained, 0)
	return errors.Join(err, r.executor.close())
}

// do admits a call, and runs it.
func (r *Runtime) do(ctx context.Context, f func() error) error {
	if ctx == nil {
		return troupe.ErrNilContext
	}
	if err := r.calls.enter(); err != nil {
		return err
	}
	defer r.calls.leave()
	return troupe.Safely(f)
}

// call is do for a function with a result.
func call[T any](ctx context.Context, r *Runtime, f func() (T, error)) (result T, err error) {
	err = r.do(ctx, func() (err error) {
		result, err = f()
		return err
	})
	return result, err
}

func first[T any](results []T, err error) (result T, _ error) {
	if err != nil {
		return result, err
	}
	return results[0], nil
}
