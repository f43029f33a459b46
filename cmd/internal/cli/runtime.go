package cli

import (
	"errors"
	"io"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/actors"
)

// runtimeFlags are the flags of every command that evaluates arrays.
type runtimeFlags struct {
	config  actors.Config
	stats   statsFile
	verbose bool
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
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "log what the runtime does, and not only warnings")
	return f
}

func (f *runtimeFlags) logger(stderr io.Writer) zerolog.Logger {
	level := zerolog.WarnLevel
	if f.verbose {
		level = zerolog.DebugLevel
	}
	console := zerolog.ConsoleWriter{Out: zerolog.SyncWriter(stderr), NoColor: true, PartsExclude: []string{zerolog.TimestampFieldName}}
	return zerolog.New(console).Level(level)
}

// use starts a runtime for some work, closes it, and writes its figures however the work has ended.
func (f *runtimeFlags) use(cmd *cobra.Command, work func(rt *actors.Runtime) error) error {
	if err := f.stats.begin(); err != nil {
		return err
	}
	f.config.Logger = f.logger(cmd.ErrOrStderr())
	rt, err := actors.Start(f.config)
	if err != nil {
		return err
	}
	defer rt.Close() // in case of a panic
	defer showProgress(cmd.ErrOrStderr(), rt.Progress)()
	err = work(rt)
	return errors.Join(err, rt.Close(), f.stats.write(rt.Stats()))
}
