package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/cmd/internal/numpy"
	"github.com/troupe-array/troupe/cmd/internal/scriptfs"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
)

func explainCommand() *cobra.Command {
	cmd := takesScript(&cobra.Command{
		Use:   "explain [flags] JOB.py [ARG...]",
		Short: "Show the plan of each job that a script makes",
		Long: "Show each job's fused nodes and grids, and the traffic and memory to expect. What the\n" +
			"script prints or saves is only planned. A job runs if the script needs its values to go on.\n" +
			"The script sees a throw-away view of the files, so none changes.",
		Example: "  troupe explain job.py\n" +
			"  troupe explain --format dot job.py | dot -Tsvg -O",
	})
	style := cmd.Flags().String("format", "text", "`text`, dot or json")
	flags := addRuntimeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := oneOf(*style, "text", "dot", "json"); err != nil {
			return usagef("--format: %w", err)
		}
		s, err := readScript(cmd, args)
		if err != nil {
			return err
		}
		s.options.Stdout = cmd.ErrOrStderr()
		e := &explainer{out: cmd.OutOrStdout(), format: *style}
		flags.config.Observe = e.observe
		flags.report.quote(s)
		return flags.use(cmd, func(rt *actors.Runtime) error {
			view, err := scriptfs.NewThrowaway()
			if err != nil {
				return err
			}
			e.runtime, e.Engine, e.view = rt, rt, view
			return errors.Join(s.run(scriptfs.With(cmd.Context(), view), e), e.failure, view.Close())
		})
	}
	return cmd
}

// explainer is an engine that shows every plan, and runs only those whose values the script needs.
type explainer struct {
	numpy.Engine
	runtime *actors.Runtime
	view    *scriptfs.Throwaway
	out     io.Writer
	format  string
	jobs    int
	failure error
	// skipSave stops the save that is being planned.
	skipSave context.CancelCauseFunc
}

var errSkipped = errors.New("the job was only planned")

func (e *explainer) observe(plan *plans.Plan) {
	if e.jobs++; e.format == "text" {
		fmt.Fprintf(e.out, "== job %d\n", e.jobs)
	}
	if e.failure == nil {
		e.failure = plan.Explain(e.out, e.format)
	}
	if len(plan.Targets) > 0 && e.skipSave != nil {
		e.skipSave(errSkipped)
	}
}

// Direct implements [numpy.Engine]. All but the smallest arrays stay lazy, so that there is a plan to show.
func (e *explainer) Direct() direct.Terms {
	const planned = 2 << 10
	return e.Engine.Direct().UpTo(planned)
}

// Rehearse implements [numpy.Rehearser].
func (e *explainer) Rehearse(ctx context.Context, arrays ...expr.Array) error {
	_, err := e.runtime.Plan(ctx, arrays...)
	return err
}

// RehearseSave implements [numpy.Rehearser]. The plan has the file's real chunks.
func (e *explainer) RehearseSave(ctx context.Context, save func(context.Context) error) error {
	ctx, e.skipSave = context.WithCancelCause(ctx)
	defer func() { e.skipSave(nil); e.skipSave = nil }()
	if err := save(ctx); !errors.Is(err, errSkipped) {
		return err
	}
	return nil
}

// View implements [numpy.Rehearser].
func (e *explainer) View() *scriptfs.Throwaway { return e.view }
