package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
	"github.com/troupe-array/troupe/cmd/internal/scriptfs"
	"github.com/troupe-array/troupe/sim"
)

func simCommand() *cobra.Command {
	cmd := takesScript(&cobra.Command{
		Use:   "sim [flags] JOB.py [ARG...]",
		Short: "Run a script in the simulator, under faults",
		Long: "Run a script on simulated workers (3 by default), once without faults and then under each\n" +
			"seed's, and check that it gives the same bits, ends, and leaks nothing. These runs see a\n" +
			"throw-away view of the files. What it prints and writes is left once, as by troupe run.",
		Example: "  troupe sim --seeds 100 --tile 4KiB job.py\n" +
			"  troupe sim --seed 7 --faults crash,loss --trace trace.json job.py",
	})
	var config sim.Config
	cmd.Flags().Uint64Var(&config.Seed, "seed", 0, "the first seed, a whole number `N`")
	cmd.Flags().Var((*countFlag)(&config.Seeds), "seeds", "how many seeds to run (default: 1)")
	faults := cmd.Flags().String("faults", "all", fmt.Sprintf("`KIND,...` of %v, or none or all", sim.All()))
	trace := cmd.Flags().String("trace", "", "write the last or the failed seed's events to `FILE`, for Perfetto")
	flags := addRuntimeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if config.Faults, err = sim.ParseKinds(*faults); err != nil {
			return usagef("--faults: %w", err)
		}
		s, err := readScript(cmd, args)
		if err != nil {
			return err
		}
		if err := flags.begin(); err != nil {
			return err
		}
		if *trace != "" {
			if err := checkWritable("--trace", *trace); err != nil {
				return err
			}
			file, createErr := os.Create(*trace)
			if createErr != nil {
				return fmt.Errorf("--trace cannot be written: %w", createErr)
			}
			defer func() { err = errors.Join(err, file.Close()) }()
			config.Trace = file
		}
		if config.Runtime = flags.config; flags.verbose {
			config.Runtime.Logger = flags.logger(cmd.ErrOrStderr())
		}
		report, err := simulate(cmd, config, s, &flags.report)
		if failure, ok := errors.AsType[*sim.Failure](err); ok {
			fmt.Fprintln(cmd.ErrOrStderr(), "To repeat this failure:", replayCommand(cmd, failure.Seed, args))
		}
		if err != nil {
			return err
		}
		flags.stats.TraceHash, flags.stats.Faults = report.TraceHash, report.Faults
		fmt.Fprintf(cmd.ErrOrStderr(), "troupe: %s\n", simSummary(max(config.Seeds, 1), report))
		if report.Stats.Jobs == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "troupe: the arrays were too small for any job, so faults had nothing to strike; try --tile 4KiB")
		}
		return flags.stats.write(report.Stats)
	}
	return cmd
}

// simulate gives the script the same entropy and clock in each run, and shows the output and the page of the last.
// Those runs change no file. Unless a seed fails, a script that would have done so then runs for real.
func simulate(cmd *cobra.Command, config sim.Config, s *script, page *reportFile) (*sim.Report, error) {
	var stdout, stderr bytes.Buffer
	s.entropy, s.options.Stdout, s.options.Stderr = 0, &stdout, &stderr
	s.options.Modules = append(s.options.Modules, stdlib.SteadyTime())
	var stats actors.Stats
	var changesFiles bool
	report, err := sim.Run(cmd.Context(), config, func(ctx context.Context, rt *actors.Runtime) error {
		stdout.Reset()
		stderr.Reset()
		page.stale = true
		defer func() {
			if !page.stale {
				stats = rt.Stats()
			}
		}()
		view, err := scriptfs.NewThrowaway()
		if err != nil {
			return err
		}
		view.Repeated = true
		err = s.run(scriptfs.With(ctx, view), rt)
		changesFiles = view.Changed()
		return errors.Join(err, view.Close())
	})
	if _, failed := errors.AsType[*sim.Failure](err); changesFiles && !failed && cmd.Context().Err() == nil {
		stdout.Reset()
		stderr.Reset()
		s.options.Stdout, s.options.Stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
		err = cmp.Or(runForReal(cmd.Context(), config.Runtime, s), err)
	}
	page.quote(s)
	page.run.Simulated = true
	_, outErr := stdout.WriteTo(cmd.OutOrStdout())
	_, errErr := stderr.WriteTo(cmd.ErrOrStderr())
	return report, errors.Join(err, outErr, errErr, page.write(cmd, stats, err))
}

func runForReal(ctx context.Context, config actors.Config, s *script) error {
	config.Checkpoint, config.Observe, config.OnTask = "", nil, nil
	rt, err := actors.Start(config)
	if err != nil {
		return err
	}
	return errors.Join(s.run(ctx, rt), rt.Close())
}

func simSummary(seeds int, report *sim.Report) string {
	faults := 0
	for _, count := range report.Faults {
		faults += count
	}
	return fmt.Sprintf("passed: %d seeds, %d faults, trace hash %s", seeds, faults, report.TraceHash)
}

// replayCommand is the command line that runs only one seed, for a POSIX shell.
func replayCommand(cmd *cobra.Command, seed uint64, args []string) string {
	words := []string{"troupe", "sim", "--seed", fmt.Sprint(seed)}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if f.Name != "seed" && f.Name != "seeds" {
			words = append(words, "--"+f.Name+"="+f.Value.String())
		}
	})
	words = append(words, args...)
	for i, word := range words {
		const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@"
		if word == "" || strings.Trim(word, plain) != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
