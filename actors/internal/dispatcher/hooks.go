package dispatcher

import (
	"context"
	"io"
	"time"

	"github.com/troupe-array/troupe/actors/env"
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
// In the simulator, a hook waits only in [Run.Sleep] and in the runtime's calls, and gives them its ctx.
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
	world    env.World
}

// Report tells the user how far the present step's operation has come, from 0 to 1. Any goroutine may call it.
func (r *Run) Report(done float64, text string) { r.reporter.operation(done, text) }

// Sleep waits on the runtime's clock, or returns the cause of ctx's end. In the simulator, that is how a model takes time.
func (r *Run) Sleep(ctx context.Context, d time.Duration) error { return r.world.Sleep(ctx, d) }
