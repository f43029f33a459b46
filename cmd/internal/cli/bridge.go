package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/cmd/internal/bridge"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/report"
)

const bridgeUsage = "python -m troupe [flags] (JOB.py | -m MODULE) [ARG...]"

// bridgeCommand is the Python package's engine. It also reads the command line of python -m troupe, so that each flag is defined once.
func bridgeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "bridge", Hidden: true, Example: "  python -m troupe --memory 2GiB analysis.py",
		Long: "Run a Python program, with its large arrays in troupe. Each flag is also a variable of the\nenvironment, such as TROUPE_LAZY_FROM.",
	}
	cmd.SetUsageTemplate("Usage:\n  " + bridgeUsage + "\n\nExample:\n{{.Example}}\n\nFlags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}\n")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return misuseOfBridge(cmd, err) })
	flags, server := addRuntimeFlags(cmd).withCluster(cmd), &bridge.Server{Engine: bridge.Engine{LazyFrom: bridge.DefaultLazyFrom}}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().Var((*thresholdFlag)(&server.Engine.LazyFrom), "lazy-from", "smaller arrays are NumPy's own; 0 makes every array troupe's")
	cmd.Flags().BoolVar(&server.Greeting.NoFallback, "no-fallback", false, "what troupe lacks is an error, and is not handed to NumPy")
	cmd.Flags().BoolVarP(&server.Greeting.Module, "module", "m", false, "run a module, as python -m does")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := readEnvironment(cmd.Flags()); err != nil {
			return misuseOfBridge(cmd, err)
		}
		// Python shows the progress, since only it knows whether there is a notebook.
		server.Greeting.Args, server.Quiet, flags.quiet = args, flags.quiet, true
		server.Greeting.IsCluster = cmd.Flags().Changed("cluster") || cmd.Flags().Changed("etcd")
		server.Greeting.HasCheckpoint = flags.config.Checkpoint != ""
		s := newScript(cmd, append(args, "python")[0], "")
		s.options.Finish = func(th *python.Thread, _ python.Value) error { return server.Serve(th, cmd.InOrStdin(), os.Stdout) }
		flags.report.command = strings.Join(append([]string{"python -m troupe"}, args...), " ")
		code := func() []string {
			text, _ := os.ReadFile(s.options.Name) // a module or a notebook has none
			return []string{string(text)}
		}
		err := flags.runProgram(cmd, s.options.Name, code, func(ctx context.Context, rt *actors.Runtime) error {
			server.Engine.Runtime = rt
			if err := s.run(ctx, server.Engine); err != nil {
				return err
			}
			return flags.record(s.options.Name, server.Outcome)
		})
		// Python has said why its program failed.
		if failure, ok := errors.AsType[programFailure](err); ok && err.Error() == failure.Error() {
			return nil
		}
		return err
	}
	return cmd
}

type programFailure struct{ error }

// record adds Python's side of a run to its figures and its page.
func (f *runtimeFlags) record(script string, outcome bridge.Outcome) error {
	f.stats.Fallbacks, f.report.run.Script = map[string]int{}, script
	if path, err := filepath.Abs(script); err == nil { // as Python names it
		f.report.run.Script = path
	}
	for _, b := range outcome.Fallbacks {
		f.stats.Fallbacks[b.Function] += b.Calls
		f.report.run.Fallbacks = append(f.report.run.Fallbacks, report.Fallback(b))
		outcome.Places[b.Place] = true
	}
	f.report.run.Sources = map[string]string{}
	for place := range outcome.Places {
		if file := report.FileOf(place); f.report.path != "" && f.report.run.Sources[file] == "" {
			text, _ := os.ReadFile(file) // a notebook's cell is in no file
			f.report.run.Sources[file] = string(text)
		}
	}
	if outcome.Failure != "" {
		return programFailure{errors.New(outcome.Failure)}
	}
	return nil
}

func misuseOfBridge(cmd *cobra.Command, err error) error {
	fmt.Fprintf(cmd.ErrOrStderr(), "Usage: %s\nRun 'python -m troupe --help' for more.\ntroupe: %v\n", bridgeUsage, err)
	return &python.ExitError{Code: statusUsage}
}

// readEnvironment sets each flag that was not given from its variable.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := "TROUPE_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if text := os.Getenv(name); text != "" && !f.Changed && f.Name != "module" && f.Name != "help" {
			if wrong := flags.Set(f.Name, text); wrong != nil {
				err = fmt.Errorf("%s: %w", name, wrong)
			}
		}
	})
	return err
}

// A thresholdFlag is a [sizeFlag] that may be 0.
type thresholdFlag int

func (t *thresholdFlag) Type() string { return "SIZE" }

func (t *thresholdFlag) String() string { return bytesText(int64(*t)) }

func (t *thresholdFlag) Set(text string) (err error) {
	var size sizeFlag
	if strings.TrimSuffix(text, "B") != "0" {
		err = size.Set(text)
	}
	*t = thresholdFlag(size)
	return err
}
