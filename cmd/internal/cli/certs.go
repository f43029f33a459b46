package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/actors/cluster"
)

func certsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "certs [flags] DIR",
		Short: "Make a CA and certificates for --tls",
		Long: "Make the directory that --tls takes. Its certificate is good at any address for ten years.\n" +
			"Whoever has the directory can run jobs on the workers, and read their data roots. The CA's key\n" +
			"stays outside it, and makes directories for named users.",
		Example: "  troupe certs certs\n  scp -r certs node1:\n" +
			"  troupe certs alice --user alice --authority certs-authority.pem\n  troupe certs certs --revoke alice",
		Args: arguments("DIR"),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	authority := flags.String("authority", "", "the `FILE` that keeps the CA and its key (default: DIR-authority.pem, for a new CA)")
	user := flags.String("user", "", "make no CA, but a certificate of --authority for the user `NAME`")
	operator := flags.Bool("operator", false, "let that user cancel anybody's job")
	revoke := flags.String("revoke", "", "have the workers that use DIR turn away the user `NAME`")
	cmd.MarkFlagsMutuallyExclusive("revoke", "user")
	cmd.MarkFlagsMutuallyExclusive("revoke", "authority")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		dir := args[0]
		var advice string
		switch {
		case *operator && !flags.Changed("user"):
			return usagef("--operator needs --user")
		case flags.Changed("user") && *authority == "":
			return usagef("--user needs --authority, the file that troupe certs put beside the workers' directory")
		case flags.Changed("revoke"):
			err = cluster.Revoke(dir, *revoke)
			advice = fmt.Sprintf("Copy %s to every worker's --tls directory. It takes effect within a second.", filepath.Join(dir, "revoked.txt"))
		case flags.Changed("user"):
			err = cluster.IssueCertificate(dir, *authority, *user, *operator)
			advice = fmt.Sprintf("Give %s to %s alone, to pass to --tls.", dir, *user)
		default:
			if *authority == "" {
				whole, _ := filepath.Abs(dir) // else the name is relative
				*authority = whole + "-authority.pem"
			}
			err = cluster.WriteAuthority(dir, *authority)
			advice = fmt.Sprintf("Copy %s to every machine, and pass it to --tls there. Keep it secret.\n"+
				"%s makes certificates for users. Copy it nowhere.", dir, *authority)
		}
		if err != nil {
			return fmt.Errorf("cannot write the certificates: %w", err)
		}
		fmt.Fprintln(cmd.ErrOrStderr(), advice)
		return nil
	}
	return cmd
}
