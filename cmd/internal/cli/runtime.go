package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/cluster"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/scriptfs"
)

// runtimeFlags are the flags of every command that evaluates arrays.
type runtimeFlags struct {
	config  actors.Config
	cluster cluster.Config
	stats   statsFile
	report  reportFile
	verbose bool
	quiet   bool
	// loop is set if the work is a script.
	loop func() python.LoopProgress
}

func addRuntimeFlags(cmd *cobra.Command) *runtimeFlags {
	f, flags := &runtimeFlags{}, cmd.Flags()
	flags.SortFlags = false
	flags.Var((*countFlag)(&f.config.Threads), "threads", "compute threads (default: the CPUs that the process may use)")
	flags.Var((*sizeFlag)(&f.config.Memory), "memory", "budget of each worker (default: they share half of the machine's memory)")
	flags.Var((*sizeFlag)(&f.config.Tile), "tile", "size of the largest tile (default: the planner chooses)")
	flags.Var((*countFlag)(&f.config.Workers), "workers", "workers inside this process (default: 1)")
	flags.StringVar(&f.config.Checkpoint, "checkpoint", "", "keep state in `DIR`, and resume from it")
	flags.Var((*passesFlag)(&f.config.Without), "without", "turn optimizer passes off: all, or names such as auto-tiling")
	flags.StringVar(&f.stats.path, "stats", "", "write the run's figures to `FILE`, as JSON")
	flags.Var(&f.report, "report", "write a page that shows where the time and memory went")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "show no progress")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "log what the runtime does, and not only warnings")
	return f
}

func (f *runtimeFlags) logger(stderr io.Writer) zerolog.Logger {
	level := zerolog.WarnLevel
	if f.verbose {
		level = zerolog.DebugLevel
	}
	console := zerolog.ConsoleWriter{Out: zerolog.SyncWriter(stderr), NoColor: !hasColour(stderr), PartsExclude: []string{zerolog.TimestampFieldName}}
	return zerolog.New(console).Level(level)
}

// begin readies the files that describe the run.
func (f *runtimeFlags) begin() error { return cmp.Or(f.stats.begin(), f.report.begin(&f.config)) }

// run is use for a script.
func (f *runtimeFlags) run(cmd *cobra.Command, s *script) error {
	f.report.quote(s)
	s.options.Progress = &python.Progress{}
	f.loop = s.options.Progress.Loop
	code := func() []string { return slices.Sorted(maps.Values(s.sources())) }
	return f.runProgram(cmd, s.options.Name, code, func(ctx context.Context, rt *actors.Runtime) error { return s.run(ctx, rt) })
}

// runProgram is use for a user's program, whose saves are journalled under --checkpoint.
func (f *runtimeFlags) runProgram(cmd *cobra.Command, name string, code func() []string, work func(context.Context, *actors.Runtime) error) error {
	f.cluster.Script = filepath.Base(name)
	return f.use(cmd, func(rt *actors.Runtime) error {
		if f.config.Checkpoint == "" {
			return work(cmd.Context(), rt)
		}
		journal, err := f.openJournal(cmd, name, code())
		if err != nil {
			return err
		}
		err = work(scriptfs.With(cmd.Context(), journal), rt)
		_, exited := errors.AsType[*python.ExitError](err)
		return errors.Join(err, journal.Close(err == nil || exited))
	})
}

// openJournal finds what earlier attempts at the same command did to files. Flags are no part of a run's name.
func (f *runtimeFlags) openJournal(cmd *cobra.Command, name string, code []string) (*scriptfs.Journal, error) {
	here, err := scriptfs.Resolve(".")
	if err != nil {
		return nil, err
	}
	run := slices.Concat([]string{here, cmd.Name()}, cmd.Flags().Args())
	if path, err := scriptfs.Resolve(name); err == nil && cmd.Name() == "run" {
		run[2] = path
	}
	return scriptfs.OpenJournal(f.config.Checkpoint, fmt.Sprintf("%q", run), fmt.Sprintf("%q", code), func(text string) { f.config.Logger.Warn().Msg(text) })
}

// use starts a runtime for some work, closes it, and writes its figures however the work has ended.
func (f *runtimeFlags) use(cmd *cobra.Command, work func(rt *actors.Runtime) error) error {
	if err := f.begin(); err != nil {
		return err
	}
	f.config.Logger = f.logger(cmd.ErrOrStderr())
	rt, done, err := f.start(cmd)
	if err != nil {
		return err
	}
	defer rt.Close() // in case of a panic
	if !f.quiet {
		defer showProgress(cmd.ErrOrStderr(), rt.Progress, rt.Stats, f.loop)()
	}
	started, stopWatching := time.Now(), f.report.watch(rt)
	err = work(rt)
	stopWatching()
	// The page comes before Close, which an interrupted process may not outlive.
	f.report.run.Elapsed = time.Since(started)
	return errors.Join(err, f.report.write(cmd, rt.Stats(), err), rt.Close(), f.stats.write(rt.Stats()), done())
}
