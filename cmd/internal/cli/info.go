package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/tiles/format"
	_ "github.com/troupe-array/troupe/tiles/format/stores" // every command takes URLs
)

func infoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "info [flags] FILE",
		Short:   "Describe an array file",
		Long:    "Show a file's format, and its array's shape, dtype, chunks and geometry. Of a file with\nseveral arrays, list them.",
		Example: "  troupe info scan.nii.gz\n  troupe info --key weights model.safetensors",
		Args:    arguments("FILE"),
	}
	key := cmd.Flags().String("key", "", "describe the array with this `NAME`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text, err := format.Describe(args[0], format.Options{Key: *key, Context: cmd.Context()})
		if err != nil {
			return err
		}
		_, err = io.WriteString(cmd.OutOrStdout(), strings.TrimSuffix(text, "\n")+"\n")
		return err
	}
	return cmd
}
