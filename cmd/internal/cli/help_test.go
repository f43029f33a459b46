package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/tiles/format"
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	word := regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	var check func(cmd *cobra.Command)
	check = func(cmd *cobra.Command) {
		if !cmd.Hidden && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(strings.ReplaceAll(cmd.Example, "\\\n", "")) {
			example, _, _ := strings.Cut(line, " | ")
			words := word.FindAllString(example, -1)
			if len(words) == 0 || words[0] != "troupe" {
				continue
			}
			if err := parseCommandLine(words[1:]); err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(Root())
}

func parseCommandLine(words []string) error {
	cmd, rest, err := Root().Find(words)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

func TestCompletionKnowsEveryFormat(t *testing.T) {
	_, err := format.Describe("help_test.go", format.Options{})
	if err == nil || !strings.Contains(err.Error(), "use one of") {
		t.Fatalf("got %v, want a list of the extensions", err)
	}
	_, listed, _ := strings.Cut(err.Error(), "use one of")
	for _, match := range regexp.MustCompile(`\.(\w+)`).FindAllStringSubmatch(listed, -1) {
		if err := oneOf(match[1], arrayExtensions...); err != nil {
			t.Error(err)
		}
	}
}
