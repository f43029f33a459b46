package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/troupe-array/troupe/actors/internal/dispatcher/lifecycle"
	"github.com/troupe-array/troupe/actors/internal/dispatcher/workspace"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/plans/dispatch"
)

func (p *performer) perform(ctx context.Context, o lifecycle.Order) (receipt lifecycle.Receipt) {
	err := troupe.Safely(func() (err error) {
		if ctx.Err() == nil {
			p.run.reporter.begin(o, p.files.Windows())
			receipt.Recalled, err = p.step(ctx, o)
		}
		return err
	})
	if err != nil && p.files.Windows() > 1 && o.Step >= dispatch.SaveInput && o.Step <= dispatch.LoadOutput {
		err = fmt.Errorf("window %d of %d: %w", o.Window+1, p.files.Windows(), err)
	}
	receipt.Err, receipt.Windows = p.failure(o.Step, cmp.Or(context.Cause(ctx), err)), p.files.Windows()
	return receipt
}

// step surrounds the hooks with the work on [Run.Dir] that they rely on.
func (p *performer) step(ctx context.Context, o lifecycle.Order) (recalled bool, err error) {
	if o.Step == dispatch.SaveInput {
		p.stderr.forget()
		if recalled, err = p.files.Stage(ctx, o.Window, p.signature()); recalled || err != nil {
			return recalled, err
		}
	}
	err = p.hooked(ctx, p.options.Overrides, o.Step, func() error {
		return p.hooked(ctx, p.backend, o.Step, func() error { return p.byDefault(ctx, o.Step) })
	})
	p.stdout.flush()
	p.stderr.flush()
	switch {
	case err != nil:
	case o.Step == dispatch.ValidateModelConfig && p.run.Plan == nil:
		err = errors.New("the step has made no plan; its hook must set Run.Plan, or call next")
	case o.Step == dispatch.ValidateModelConfig:
		p.run.Dir, err = p.files.Open(p.run.Plan, p.options.Window, p.options.Halo)
	case o.Step == dispatch.Preprocess:
		err = p.files.Cut()
	case o.Step == dispatch.LoadOutput:
		err = p.files.Collect(o.Window)
	case o.Step == dispatch.Postprocess:
		err = p.files.Draft(ctx)
	}
	if err == nil {
		p.run.reporter.end()
	}
	return false, err
}

func (p *performer) hooked(ctx context.Context, hooks Hooks, step dispatch.Step, next func() error) error {
	if hook := hooks[step]; hook != nil {
		return hook(ctx, p.run, next)
	}
	return next()
}

func (p *performer) byDefault(ctx context.Context, step dispatch.Step) (err error) {
	switch run := p.run; step {
	case dispatch.ValidateModelConfig:
		if run.Plan, err = run.Spec.Plan(run.Config); err != nil {
			return err
		}
		for _, warning := range run.Plan.Warnings {
			run.Report(0, "warning: "+warning)
		}
		return workspace.Check(run.Plan, len(p.options.Window) > 0)
	case dispatch.MakeFileMap:
		run.FileMap = run.Plan.FileMap(run.Spec.DataPath)
	case dispatch.MakeFlags:
		run.Flags = run.Plan.Flags(run.FileMap)
	case dispatch.MakeCommand:
		run.Command = slices.Clone(run.Flags)
	case dispatch.Preprocess:
		return p.files.Preprocess(ctx)
	case dispatch.RunCommand:
		return errors.New("the backend has no hook that runs the model")
	case dispatch.Postprocess:
		return p.files.Postprocess(ctx)
	}
	return nil
}

// signature stands for all but the inputs that decides a model's outputs. It is empty if that is not known.
func (p *performer) signature() string {
	if p.run.Identity == "" {
		return ""
	}
	words := []string{p.run.Identity, p.run.Spec.ID, p.run.Spec.Version}
	for _, word := range p.run.Command {
		words = append(words, strings.ReplaceAll(word, p.run.Dir, ""))
	}
	return fmt.Sprintf("%q", words)
}

// cleanUp is the last step, and publishes the outputs unless anything has failed.
func (p *performer) cleanUp(ctx context.Context, failure error) error {
	p.run.Failure = failure
	byBackend := sync.OnceValue(func() error {
		return troupe.Safely(func() error { return p.hooked(ctx, p.backend, dispatch.Cleanup, func() error { return nil }) })
	})
	err := troupe.Safely(func() error { return p.hooked(ctx, p.options.Overrides, dispatch.Cleanup, byBackend) })
	if err = cmp.Or(err, byBackend()); failure == nil && err == nil {
		if err = context.Cause(p.steps); err == nil {
			err = p.files.Publish()
		}
	}
	if closeErr := p.files.Close(); closeErr != nil {
		p.Log.Warn().Err(closeErr).Msg("a run's temporary files cannot be removed")
	}
	if failure != nil && err != nil {
		return fmt.Errorf("%v: %v\n%w", dispatch.Cleanup, err, failure)
	}
	return cmp.Or(failure, p.failure(dispatch.Cleanup, err))
}

func (p *performer) failure(step dispatch.Step, err error) error {
	if err == nil {
		return nil
	}
	return &RunError{Step: step, Stderr: p.stderr.tail(), Err: err}
}
