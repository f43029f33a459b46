package actors

import (
	"context"

	"github.com/troupe-array/troupe/actors/internal/dispatcher"
	"github.com/troupe-array/troupe/plans/dispatch"
)

type (
	// DispatchOptions say where and how a model runs.
	DispatchOptions = dispatcher.Options
	// A Backend runs models somewhere. Package backend has three.
	Backend = dispatcher.Backend
	// Hooks take the place of some of a run's steps. They are themselves a [Backend].
	Hooks = dispatcher.Hooks
	// A Hook does a step. To add to the step rather than replace it, it calls next.
	Hook = dispatcher.Hook
	// A Run is what the steps of one run share.
	Run = dispatcher.Run
	// A RunError is the failure of a run.
	RunError = dispatcher.RunError
)

// Dispatch runs a model on files, through the eleven steps of [dispatch.Step]. The inputs
// never change. The outputs appear by rename once every step has succeeded, and after a
// failure, which is a [*RunError], the files that had their names are as they were.
func (r *Runtime) Dispatch(ctx context.Context, spec *dispatch.Spec, config dispatch.Config, options DispatchOptions) error {
	return r.do(ctx, func() error {
		ctx, interrupt := context.WithCancelCause(ctx)
		defer interrupt(nil)
		defer context.AfterFunc(r.open, func() { interrupt(ErrClosed) })()
		x := r.executor
		parts := dispatcher.Runtime{World: x.world, Driver: x.driver, Tell: x.tell, Planner: r.planner, Checkpoint: x.checkpoint, Log: x.log}
		return dispatcher.Dispatch(ctx, parts, spec, config, options)
	})
}
