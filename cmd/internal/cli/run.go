package cli

import (
	"github.com/spf13/cobra"
)

func runCommand() *cobra.Command {
	cmd := takesScript(&cobra.Command{
		Use:   "run [flags] JOB.py [ARG...]",
		Short: "Run a script",
		Long:  "Run a script that is written for Python and NumPy. The flags end at the script, whose\narguments are in sys.argv.",
		Example: "  troupe run examples/kmeans.py points.csv\n" +
			"  troupe run --memory 2GiB --checkpoint state job.py",
	})
	flags := addRuntimeFlags(cmd).withCluster(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := readScript(cmd, args)
		if err != nil {
			return err
		}
		return flags.run(cmd, s)
	}
	return cmd
}
