package actors

import (
	"context"
	"slices"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// A Job is an evaluation that runs while its caller does something else.
type Job struct {
	world  env.World
	cancel context.CancelFunc
	done   chan struct{}
	values []*tiles.Dense
	err    error
}

// Submit starts [Runtime.GlomAll] and returns at once. The job stops if ctx ends.
// Unlike goroutines, submitted jobs replay from a seed in the simulator.
func (r *Runtime) Submit(ctx context.Context, arrays ...expr.Array) *Job {
	j := &Job{world: r.executor.world, done: make(chan struct{}), cancel: func() {}}
	if ctx == nil {
		j.err = troupe.ErrNilContext
		j.end()
		return j
	}
	ctx, j.cancel = context.WithCancel(ctx)
	if j.err = r.calls.enter(); j.err != nil {
		j.end()
		return j
	}
	arrays = slices.Clone(arrays)
	j.world.Go(ctx, func(ctx context.Context) {
		defer j.end()
		defer r.calls.leave()
		j.err = troupe.Safely(func() (err error) {
			j.values, err = r.planner.Glom(ctx, arrays...)
			return err
		})
	})
	return j
}

func (j *Job) end() {
	j.cancel()
	close(j.done)
}

// Wait returns the job's arrays. If ctx ends first, the job goes on.
func (j *Job) Wait(ctx context.Context) ([]*tiles.Dense, error) {
	if ctx == nil {
		return nil, troupe.ErrNilContext
	}
	if err := j.world.Wait(ctx, j.done, 0); err != nil {
		return nil, err
	}
	return j.values, j.err
}

// Cancel stops the job, unless it has ended.
func (j *Job) Cancel() { j.cancel() }
