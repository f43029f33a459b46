package cli

import (
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval [flags] EXPR [NAME=FILE...] [-o FILE]",
		Short: "Evaluate one expression",
		Long: "Print the value of one expression, or save it in the format that the output's extension\n" +
			"names. np and troupe are imported, and each NAME is the array in its FILE. Put -- before\n" +
			"an expression that starts with a minus.",
		Example: "  troupe eval 'x.mean(0)' x=points.csv\n" +
			"  troupe eval 'a * (mask > 0)' a=scan.nii.gz mask=mask.nrrd -o masked.nii.gz",
		Args: arguments("EXPR", "NAME=FILE..."),
	}
	output := cmd.Flags().StringP("output", "o", "", "save the value to `FILE`")
	flags := addRuntimeFlags(cmd).withCluster(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inputs, err := parseAssignments(args[1:], "NAME=FILE")
		if err != nil {
			return err
		}
		s := newScript(cmd, "<eval>", strings.TrimSpace(args[0]))
		s.start = python.Eval
		s.options.Start = func(th *python.Thread) error { return defineInputs(th, inputs) }
		s.options.Finish = func(th *python.Thread, result python.Value) error { return deliver(th, result, *output) }
		return flags.run(cmd, s)
	}
	return cmd
}

type assignment struct{ name, value string }

// parseAssignments reads arguments of a form such as NAME=FILE.
func parseAssignments(args []string, form string) ([]assignment, error) {
	parsed, seen := make([]assignment, len(args)), map[string]bool{}
	for i, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		switch {
		case value == "" || !isName(name):
			return nil, usagef("%q is not %s; put quotes round an argument that has spaces", arg, form)
		case seen[name]:
			return nil, usagef("%s is given twice", name)
		}
		parsed[i], seen[name] = assignment{name, value}, true
	}
	return parsed, nil
}

func isName(text string) bool {
	for i, r := range text {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return text != ""
}

func defineInputs(th *python.Thread, inputs []assignment) error {
	for name, module := range map[string]string{"np": "numpy", "troupe": "troupe", "scipy": "scipy", "math": "math"} {
		m, err := th.Import(module)
		if err != nil {
			return err
		}
		th.SetGlobal(name, m)
	}
	for _, input := range inputs {
		x, err := callTroupe(th, "load", python.Str(input.value))
		if err != nil {
			return err
		}
		th.SetGlobal(input.name, x)
	}
	return nil
}

func deliver(th *python.Thread, result python.Value, output string) error {
	if output != "" {
		_, err := callTroupe(th, "save", python.Str(output), result)
		return err
	}
	if result == python.None {
		return nil
	}
	text, err := th.Str(result)
	if err != nil {
		return err
	}
	return th.Stdout().WriteString(text + "\n")
}

func callTroupe(th *python.Thread, name string, args ...python.Value) (python.Value, error) {
	module, err := th.Import("troupe")
	if err != nil {
		return nil, err
	}
	f, err := th.Attr(module, name)
	if err != nil {
		return nil, err
	}
	return th.Call(f, args...)
}
