package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/checkpoint"
	"github.com/troupe-array/troupe/cmd/internal/scriptfs"
)

func checkpointCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "checkpoint list|verify|prune DIR",
		Short:   "Look after a --checkpoint directory",
		Example: "  troupe checkpoint list state\n  troupe checkpoint prune --all state",
		Args:    cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			return usageError{oneOf(append(args, "")[0], "list", "verify", "prune")}
		},
	}
	cmd.AddCommand(listCommand(), verifyCommand(), pruneCommand())
	return cmd
}

// onStore makes a command work on the store that its argument names.
func onStore(cmd *cobra.Command, work func(store *checkpoint.Store, out io.Writer) error) *cobra.Command {
	cmd.Args = arguments("DIR")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		store, err := checkpoint.Open(args[0], checkpoint.Options{MustExist: true})
		if err != nil {
			return err
		}
		err = work(store, cmd.OutOrStdout())
		return errors.Join(err, store.Close())
	}
	return cmd
}

func bytesText(n int64) string { return humanize.IBytes(uint64(n)) }

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list DIR", Short: "List what is stored, oldest first", Example: "  troupe checkpoint list state"}
	return onStore(cmd, func(store *checkpoint.Store, out io.Writer) error {
		records, err := store.List()
		if err != nil {
			return err
		}
		slices.SortStableFunc(records, func(a, b checkpoint.Record) int { return a.LastUsed.Compare(b.LastUsed) })
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "FINGERPRINT\tKIND\tTILES\tSIZE\tLAST USED\tLABEL")
		var tiles int64
		for _, r := range records {
			kind := "intermediate"
			if r.Result {
				kind = "result"
			}
			fmt.Fprintf(table, "%.6x\t%s\t%d\t%s\t%s\t%q\n", r.Fingerprint, kind, r.Tiles, bytesText(r.Bytes), r.LastUsed.Local().Format(time.DateTime), r.Label)
			tiles += r.Tiles
		}
		fmt.Fprintf(table, "%d arrays, %d tiles, %s on disk\n", len(records), tiles, bytesText(store.DiskBytes()))
		return table.Flush()
	})
}

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "verify [flags] DIR",
		Short:   "Check every tile against its checksum",
		Example: "  troupe checkpoint verify state\n  troupe checkpoint verify --remove state",
	}
	remove := cmd.Flags().Bool("remove", false, "remove the damaged tiles")
	return onStore(cmd, func(store *checkpoint.Store, out io.Writer) error {
		report, err := store.Verify(cmd.Context())
		if err != nil {
			return err
		}
		for _, key := range report.Damaged {
			fmt.Fprintln(out, "damaged:", key)
		}
		fmt.Fprintf(out, "%d tiles (%s) are intact\n", report.Tiles, bytesText(report.Bytes))
		switch {
		case len(report.Damaged) == 0:
			return nil
		case *remove:
			return store.Delete(report.Damaged...)
		}
		return fmt.Errorf("%d tiles are damaged; a run computes again those that it needs, and --remove deletes them", len(report.Damaged))
	})
}

func pruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "prune [flags] DIR",
		Short:   "Drop stored arrays, and free their disk",
		Long:    "Drop the arrays that any flag selects or, with no flag, the intermediates. A run computes\nagain whatever it misses.",
		Example: "  troupe checkpoint prune state\n  troupe checkpoint prune --older-than 72h --max-size 10GB state",
	}
	var policy checkpoint.PrunePolicy
	cmd.Flags().BoolVar(&policy.All, "all", false, "drop everything")
	cmd.Flags().BoolVar(&policy.Intermediates, "intermediates", false, "drop all but results")
	cmd.Flags().DurationVar(&policy.OlderThan, "older-than", 0, "drop what has been unused for this `TIME`, such as 72h")
	cmd.Flags().Var((*sizeFlag)(&policy.MaxBytes), "max-size", "drop the least recently used until this much is left")
	return onStore(cmd, func(store *checkpoint.Store, out io.Writer) error {
		if cmd.Flags().Changed("older-than") && policy.OlderThan <= 0 {
			return usagef("--older-than must be positive; --all drops everything")
		}
		report, err := store.Prune(cmp.Or(policy, checkpoint.PrunePolicy{Intermediates: true}))
		if err != nil {
			return err
		}
		if policy.All || policy.OlderThan > 0 {
			if policy.All {
				policy.OlderThan = -time.Hour
			}
			if err := scriptfs.ForgetRuns(store.Dir(), time.Now().Add(-policy.OlderThan)); err != nil {
				return err
			}
		}
		_, err = fmt.Fprintf(out, "dropped %d arrays and freed %s; %s left\n", len(report.Dropped), bytesText(report.FreedBytes), bytesText(store.DiskBytes()))
		return err
	})
}
