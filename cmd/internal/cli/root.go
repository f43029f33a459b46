// Package cli is the troupe command. Each of its commands has a file.
//
// Results go to standard output, and progress and logs to standard error.
// The last line of an error states its cause.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles/format"
)

// The exit statuses.
const (
	statusFailure     = 1
	statusUsage       = 2
	statusInterrupted = 130
)

// A script's heap is small and its garbage plentiful, so the collector would hardly
// ever pause. Memory that is never touched spaces the collections out.
var ballast atomic.Pointer[[16 << 20]byte]

// collectSooner is for a language model, whose heap is large enough already. More garbage would only add to its peak.
func collectSooner() {
	ballast.Store(nil)
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
}

// Main runs the process's command line, and returns its exit status.
func Main() int {
	ballast.Store(new([16 << 20]byte))
	ctx, stop := interruptible()
	defer stop()
	defer format.CloseReplaced()
	stdout, stderr := withConsole(os.Stdout, os.Stderr)
	return execute(ctx, os.Args[1:], stdout, stderr)
}

// Root returns the command, with all its subcommands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "troupe",
		Short: "Run NumPy-style jobs on tile actors",
		Long: "troupe runs NumPy-style scripts lazily, tile by tile. A job stays inside a memory\n" +
			"budget, resumes after a crash, and gives the same bits every time.",
		Example: "  troupe run job.py data.npy\n" +
			"  troupe eval '(x - x.mean(0)) / x.std(0)' x=data.csv -o scaled.npy",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("troupe {{.Version}}\n")
	root.AddCommand(
		runCommand(),
		evalCommand(),
		explainCommand(),
		infoCommand(),
		simCommand(),
		checkpointCommand(),
		workerCommand(),
		slurmWorkerCommand(),
		bridgeCommand(),
		statusCommand(),
		cancelCommand(),
		certsCommand(),
		dispatchCommand(),
		serveCommand(),
		planCommand(),
		generateCommand(),
		chatCommand(),
	)
	return root
}

// A usageError is a mistake in the command line that only the running command can see.
type usageError struct{ error }

func usagef(format string, a ...any) error { return usageError{fmt.Errorf(format, a...)} }

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	defer func() {
		if r := recover(); r != nil {
			fmt.Fprintf(stderr, "troupe: a fault in troupe, which is worth reporting: %v\n", r)
			status = statusFailure
		}
	}()
	root, started := Root(), false
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		addCompletions(root)
	}
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	// Whatever cobra refuses before this hook is a mistake in the command line.
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "troupe: interrupted")
		return statusInterrupted
	case (misused || !started) && !errors.As(err, new(*python.ExitError)):
		fmt.Fprintf(stderr, "Usage: %s\nRun '%s --help' for more.\ntroupe: %v\n", cmd.UseLine(), cmd.CommandPath(), oneLine(err))
		return statusUsage
	}
	return complain(stderr, err)
}

// oneLine joins the lines of cobra's suggestions, so that the cause is on the last line.
func oneLine(err error) string { return strings.Join(strings.Fields(format.Redact(err.Error())), " ") }

// complain writes a failure, and returns its exit status.
func complain(stderr io.Writer, err error) int {
	if exit, ok := errors.AsType[*python.ExitError](err); ok {
		return exit.Code
	}
	if e, ok := errors.AsType[*python.Exception](err); ok {
		fmt.Fprintln(stderr, format.Redact(e.Traceback()+err.Error()))
	} else {
		fmt.Fprintln(stderr, "troupe:", format.Redact(err.Error()))
	}
	return statusFailure
}

// arguments checks that a command has an argument for each name, and more only if the last ends in "...".
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		required := names
		if len(names) > 0 && strings.HasSuffix(names[len(names)-1], "...") {
			required = names[:len(names)-1]
		} else if len(args) > len(names) {
			return fmt.Errorf("the argument %q is one too many", args[len(names)])
		}
		if len(args) < len(required) {
			return fmt.Errorf("%s is missing", required[len(args)])
		}
		return nil
	}
}
