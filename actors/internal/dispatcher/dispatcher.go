// Package dispatcher runs a model on files, for the Dispatch method of package actors, which gives these types their public names.
//
// The actor of package lifecycle owns each run. This package does the steps that it orders, through
// a backend's hooks and the files of package workspace, and reports their progress.
package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/dispatcher/lifecycle"
	"github.com/troupe-array/troupe/actors/internal/dispatcher/workspace"
	"github.com/troupe-array/troupe/actors/internal/troupe/driver"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/dispatch"
)

// Runtime is all that a run may touch of the one that it is in.
type Runtime struct {
	World  env.World
	Driver *driver.Process
	// Tell calls f on the driver's machine.
	Tell    func(f func())
	Planner *plans.Planner
	// Checkpoint may be nil.
	Checkpoint env.Store
	Log        zerolog.Logger
}

// Options say where and how a model runs.
type Options struct {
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

// Dispatch hands a run to its actor, and waits until it has been cleaned up.
func Dispatch(ctx context.Context, rt Runtime, spec *dispatch.Spec, config dispatch.Config, options Options) error {
	switch {
	case spec == nil || options.Backend == nil:
		return errors.New("a run needs a specification and a backend; see dispatch.LoadSpec and package backend")
	case options.Timeout < 0:
		return fmt.Errorf("the timeout is %v; give a positive one, or 0 for none", options.Timeout)
	}
	reporter := &reporter{progress: options.Progress}
	defer reporter.silence()
	p := &performer{
		Runtime: rt, options: options, backend: options.Backend.Hooks(), ended: make(chan struct{}),
		files:  workspace.New(rt.Planner, rt.Checkpoint, reporter.report),
		stdout: &lines{reporter: reporter}, stderr: &lines{reporter: reporter},
	}
	p.run = &Run{Spec: spec, Config: config, Stdout: p.stdout, Stderr: p.stderr, reporter: reporter, world: rt.World}
	detached := context.WithoutCancel(ctx)
	p.steps, p.interrupt = context.WithCancelCause(ctx)
	defer p.interrupt(nil)
	p.cleanup, p.interruptCleanup = context.WithCancelCause(detached)
	defer p.interruptCleanup(nil)

	rt.Tell(func() { lifecycle.Start(rt.Driver, p, options.Timeout) })
	// The actor ends even a cancelled run. Only the end of a simulated world cuts this wait short.
	halted := rt.World.Wait(detached, p.ended, 0)
	if cause := cmp.Or(halted, p.abandoned); cause != nil {
		p.standIn(cause)
	}
	return p.outcome
}

// A performer implements [lifecycle.Performer]. One step runs at a time.
type performer struct {
	Runtime
	options        Options
	backend        Hooks
	run            *Run
	files          *workspace.Workspace
	stdout, stderr *lines

	steps, cleanup              context.Context
	interrupt, interruptCleanup context.CancelCauseFunc

	// stepEnded is the latest step's, which was the clean-up if cleaning is set.
	stepEnded, ended   chan struct{}
	cleaning           bool
	outcome, abandoned error
}

func (p *performer) Start(o lifecycle.Order, done func(lifecycle.Receipt)) {
	ctx, ended := p.steps, make(chan struct{})
	if p.stepEnded, p.cleaning = ended, o.Step == dispatch.Cleanup; p.cleaning {
		ctx = p.cleanup
	}
	p.World.Go(ctx, func(ctx context.Context) {
		// This stands if a hook ends its goroutine, as a test's Fatal does.
		receipt := lifecycle.Receipt{Err: p.failure(o.Step, errors.New("its hook never returned"))}
		defer func() {
			p.outcome = receipt.Err
			close(ended)
			p.Tell(func() { done(receipt) })
		}()
		if o.Step == dispatch.Cleanup {
			receipt.Err = p.cleanUp(ctx, o.Failure)
		} else {
			receipt = p.perform(ctx, o)
		}
	})
}

func (p *performer) Interrupt(cause error)        { p.interrupt(cause) }
func (p *performer) InterruptCleanup(cause error) { p.interruptCleanup(cause) }

func (p *performer) End(cause error) {
	p.abandoned = cause
	close(p.ended)
}

// standIn leaves nothing behind of a run whose actor is gone.
func (p *performer) standIn(cause error) {
	p.interrupt(cause)
	defer time.AfterFunc(lifecycle.CleanupLimit, func() { p.interruptCleanup(context.DeadlineExceeded) }).Stop()
	if p.stepEnded != nil {
		_ = p.World.Wait(context.WithoutCancel(p.steps), p.stepEnded, 0) // In a world that has ended, so has every step.
	}
	if !p.cleaning {
		p.outcome = p.cleanUp(p.cleanup, cause)
	}
}
