package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/sim"
)

var arrayExtensions = strings.Fields("npy npz safetensors nii hdr img nrrd nhdr csv tsv txt gz zarr")

// addCompletions teaches the shell about every command's flags and arguments, by the names that help gives them.
func addCompletions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, flagCompletion(flag)) // it fails if the command has its own
	})
	if cmd.ValidArgsFunction == nil && !cmd.HasSubCommands() {
		cmd.ValidArgsFunction = argumentCompletion(cmd.Use)
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

func flagCompletion(flag *pflag.Flag) cobra.CompletionFunc {
	switch flag.Name {
	case "without":
		return completeList(append(plans.PassNames(), "all"))
	case "faults":
		kinds := []string{"all", "none"}
		for _, kind := range sim.All() {
			kinds = append(kinds, string(kind))
		}
		return completeList(kinds)
	case "format":
		return completeWord("text", "dot", "json")
	case "pull":
		return completeWord("never", "missing")
	case "stats", "trace", "overrides", "config":
		return completeValue("FILE.json")
	}
	placeholder, _ := pflag.UnquoteUsage(flag)
	return completeValue(placeholder)
}

// argumentCompletion reads a usage line. Its first placeholder names the first argument, and any later ones may be files.
func argumentCompletion(use string) cobra.CompletionFunc {
	words := slices.DeleteFunc(strings.Fields(use)[1:], func(word string) bool { return word == "[flags]" })
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch {
		case cmd.ValidateArgs(append(slices.Clip(args), typed)) != nil || len(words) == 0:
			return nil, cobra.ShellCompDirectiveNoFileComp
		case len(args) > 0:
			return nil, cobra.ShellCompDirectiveDefault
		case words[0] == "FILE":
			return arrayExtensions, cobra.ShellCompDirectiveFilterFileExt
		}
		return completeValue(words[0])(cmd, args, typed)
	}
}

// completeValue completes a placeholder such as DIR, FILE or JOB.py.
func completeValue(placeholder string) cobra.CompletionFunc {
	switch _, extension, _ := strings.Cut(placeholder, "."); {
	case strings.HasSuffix(placeholder, "DIR"):
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case placeholder == "FILE" || placeholder == "PROGRAM":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case strings.Trim(extension, ".") != "":
		return cobra.FixedCompletions([]string{extension}, cobra.ShellCompDirectiveFilterFileExt)
	}
	return cobra.NoFileCompletions
}

func completeWord(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// completeList completes the last of some words that commas separate.
func completeList(words []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
		before := typed[:strings.LastIndexByte(typed, ',')+1]
		for _, word := range words {
			if strings.HasPrefix(before+word, typed) && !slices.Contains(strings.Split(before, ","), word) {
				choices = append(choices, before+word)
			}
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
}
