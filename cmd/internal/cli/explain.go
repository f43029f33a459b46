package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/plans"
)

func explainCommand() *cobra.Command {
	cmd := takesScript(&cobra.Command{
		Use:   "explain [flags] JOB.py [ARG...]",
		Short: "Show the plan of each job that a script makes",
		Long: "Show each job's fused nodes and grids, and the traffic and memory to expect. The script\n" +
			"runs, since its values decide its later jobs; what it prints goes to standard error.",
		Example: "  troupe explain job.py\n" +
			"  troupe explain --format dot job.py | dot -Tsvg -O",
	})
	format := cmd.Flags().String("format", "text", "`text`, dot or json")
	flags := addRuntimeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := oneOf(*format, "text", "dot", "json"); err != nil {
			return usagef("--format: %w", err)
		}
		s, err := readScript(cmd, args)
		if err != nil {
			return err
		}
		s.options.Stdout = cmd.ErrOrStderr()
		var failure error
		jobs := 0
		flags.config.Observe = func(plan *plans.Plan) {
			if jobs++; *format == "text" {
				fmt.Fprintf(cmd.OutOrStdout(), "== job %d\n", jobs)
			}
			if failure == nil {
				failure = plan.Explain(cmd.OutOrStdout(), *format)
			}
		}
		err = flags.run(cmd, s)
		return errors.Join(err, failure)
	}
	return cmd
}
