package actors

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/troupe-array/troupe/plans/dispatch"
)

// A Backend runs models somewhere. Package backend has three.
type Backend interface {
	// Hooks is called once for each run. They must at least do [dispatch.RunCommand].
	Hooks() Hooks
}

// Hooks take the place of some of a run's steps. They are themselves a [Backend].
type Hooks map[dispatch.Step]Hook

// Hooks implements [Backend].
func (h Hooks) Hooks() Hooks { return h }

// A Hook does a step. To add to the step rather than replace it, it calls next.
//
// A hook must return soon after ctx ends. That of [dispatch.Cleanup] has a context of
// its own, is called whichever steps were, and cannot keep next from being called.
type Hook func(ctx context.Context, run *Run, next func() error) error

// A Run is what the steps of one run share.
type Run struct {
	Spec   *dispatch.Spec
	Config dispatch.Config

	// Plan is set by ValidateModelConfig.
	Plan *dispatch.Plan
	// Dir is set after that step. It is a temporary folder, in which each file has the name that the
	// model knows it by. The inputs are there before SaveInput, and the outputs must be after LoadOutput.
	Dir string
	// FileMap is set by MakeFileMap, Flags by MakeFlags, and Command by MakeCommand.
	FileMap        map[string]string
	Flags, Command []string

	// Identity stands for the model's code. If a backend sets it before SaveInput, a checkpoint
	// answers for the model whenever it has seen the same identity, command and inputs.
	Identity string
	// Stdout and Stderr take what the model prints, and report each line.
	Stdout, Stderr io.Writer
	// Failure is set for Cleanup if an earlier step has failed.
	Failure error

	reporter *reporter
}

// Report tells the user how far the present step's operation has come, from 0 to 1. Any goroutine may call it.
func (r *Run) Report(done float64, text string) { r.reporter.operation(done, text) }

// DispatchOptions say where and how a model runs.
type DispatchOptions struct {
	Backend Backend
	// Overrides come before the backend's hooks, which are their next.
	Overrides Hooks
	// Window is the largest part of a volume that the model is given, along its first axes. Each window's
	// outer Halo voxels are taken from its neighbours. One length stands for three axes, and no window for all.
	Window, Halo []int
	// Timeout bounds the steps before the clean-up, unless it is 0.
	Timeout time.Duration
	// Progress is given one report at a time, and the run waits for it.
	Progress func(dispatch.Report)
}

// A RunError is the failure of a run.
type RunError struct {
	Step dispatch.Step
	// Stderr is the end of what the model wrote to its standard error, the last time that it ran.
	Stderr string
	Err    error
}

// Error is one line, which ends with the model's last words if it is the model that has failed.
func (e *RunError) Error() string {
	text, lines := fmt.Sprintf("%v: %v", e.Step, e.Err), strings.TrimSpace(e.Stderr)
	stopped := errors.Is(e.Err, context.Canceled) || errors.Is(e.Err, context.DeadlineExceeded)
	if lines == "" || stopped || e.Step != dispatch.RunCommand && e.Step != dispatch.LoadOutput {
		return text
	}
	return text + "; it last printed: " + strings.TrimSpace(lines[strings.LastIndexAny(lines, "\r\n")+1:])
}

func (e *RunError) Unwrap() error { return e.Err }

// Dispatch runs a model on files, through the eleven steps of [dispatch.Step]. The inputs
// never change. The outputs appear by rename once every step has succeeded, and after a
// failure, which is a [*RunError], the files that had their names are as they were.
func (r *Runtime) Dispatch(ctx context.Context, spec *dispatch.Spec, config dispatch.Config, options DispatchOptions) error {
	switch {
	case spec == nil || options.Backend == nil:
		return errors.New("a run needs a specification and a backend; see dispatch.LoadSpec and package backend")
	case options.Timeout < 0:
		return fmt.Errorf("the timeout is %v; give a positive one, or 0 for none", options.Timeout)
	}
	return r.do(ctx, func() error {
		ctx, interrupt := context.WithCancelCause(ctx)
		defer interrupt(nil)
		defer context.AfterFunc(r.open, func() { interrupt(ErrClosed) })()
		return newPerformer(r, spec, config, options).serve(ctx, interrupt)
	})
}
