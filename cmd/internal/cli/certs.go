package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/actors/cluster"
)

func certsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "certs DIR",
		Short: "Make a CA and certificates for --tls",
		Long: "Make the directory that --tls takes. Its certificate is good at any address for ten years.\n" +
			"Whoever has the directory can run jobs on the workers, and read their data roots.",
		Example: "  troupe certs certs\n  scp -r certs node1:",
		Args:    arguments("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cluster.WriteCertificates(args[0]); err != nil {
				return fmt.Errorf("cannot write the certificates: %w", err)
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Copy %s to every machine, and pass it to --tls there. Keep it secret.\n", args[0])
			return nil
		},
	}
}
