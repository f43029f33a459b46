package promises

import (
	"fmt"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/troupe-array/troupe/cmd/internal/cli"
)

func TestRecordedCommands(t *testing.T) {
	root := cli.Root()
	root.InitDefaultVersionFlag()
	root.InitDefaultCompletionCmd()
	checkRecord(t, "testdata/commands.txt", commandsOf(root), nil)
}

func commandsOf(cmd *cobra.Command) []string {
	lines := []string{cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		line := fmt.Sprintf("%s --%s %s", cmd.CommandPath(), flag.Name, flag.Value.Type())
		if flag.DefValue != "" {
			line += " = " + flag.DefValue
		}
		if lines = append(lines, line); flag.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s -%s is --%s", cmd.CommandPath(), flag.Shorthand, flag.Name))
		}
	})
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			lines = append(lines, commandsOf(sub)...)
		}
	}
	return lines
}
