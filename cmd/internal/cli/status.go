package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/actors/cluster"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status --cluster ADDR,... [flags]",
		Short:   "Show a cluster's workers and jobs",
		Example: "  troupe status --cluster 127.0.0.1:7001,127.0.0.1:7002\n  troupe status --etcd http://10.0.0.2:2379 --tls certs --json",
		Args:    arguments(),
	}
	var config cluster.Config
	addWorkersFlags(cmd, &config, "ask the workers at `ADDR,...`")
	asJSON := cmd.Flags().Bool("json", false, "write JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := checkWorkersFlags(config); err != nil {
			return err
		}
		overview, err := cluster.Survey(cmd.Context(), config)
		if err != nil {
			return err
		}
		if !*asJSON {
			return writeOverview(cmd.OutOrStdout(), overview)
		}
		out := json.NewEncoder(cmd.OutOrStdout())
		out.SetIndent("", "  ")
		return out.Encode(overview)
	}
	return cmd
}

func cancelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cancel --cluster ADDR,... [flags] JOB",
		Short:   "Stop a job on a cluster",
		Long:    "Stop a job, by the id that troupe status shows. Only its owner or an operator may.",
		Example: "  troupe cancel --cluster 127.0.0.1:7001,127.0.0.1:7002 5f3a09c1",
		Args:    arguments("JOB"),
	}
	var config cluster.Config
	addWorkersFlags(cmd, &config, "tell the workers at `ADDR,...`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkWorkersFlags(config); err != nil {
			return err
		}
		return cluster.Cancel(cmd.Context(), config, args[0])
	}
	return cmd
}

func writeOverview(out io.Writer, o *cluster.Overview) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WORKER\tSTATE\tTHREADS\tQUEUED\tMEMORY\tCHECKPOINT\tSPILL")
	for _, w := range o.Workers {
		if w.Threads == 0 {
			fmt.Fprintf(table, "%s\t%s\t-\t-\t-\t-\t-\n", plainText(w.Address), w.State)
			continue
		}
		fmt.Fprintf(table, "%s\t%s\t%d/%d\t%d\t%s\t%s\t%s\n", plainText(w.Address), w.State, w.RunningTasks, w.Threads, w.QueuedTasks,
			fillText(w.HeldBytes, w.Budget), fillText(w.CheckpointBytes, w.CheckpointLimit), fillText(w.SpillBytes, w.SpillLimit))
	}
	for _, w := range o.Workers {
		if w.Cause != "" {
			fmt.Fprintf(table, "%s: %s\n", plainText(w.Address), plainText(w.Cause))
		}
	}
	if len(o.Jobs) == 0 {
		fmt.Fprintln(table, "\nNo jobs.")
		return table.Flush()
	}
	fmt.Fprintln(table, "\nJOB\tOWNER\tSCRIPT\tTASKS\tELAPSED\tTIME USED\tMEMORY")
	for _, j := range o.Jobs {
		tasks := "-"
		if j.TasksPlanned > 0 {
			tasks = fmt.Sprintf("%d/%d", j.TasksDone, j.TasksPlanned)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%v\t%v\t%s\n", plainText(j.ID), plainText(j.Owner), plainText(j.Script), tasks,
			wholeSeconds(j.ElapsedSeconds), wholeSeconds(j.BusySeconds), bytesText(j.HeldBytes))
	}
	return table.Flush()
}

func fillText(used, limit int64) string {
	if limit == 0 {
		return "-"
	}
	return bytesText(used) + "/" + bytesText(limit)
}

func wholeSeconds(s float64) time.Duration { return time.Duration(s+0.5) * time.Second }

// plainText quotes another user's text if it could command the terminal.
func plainText(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
