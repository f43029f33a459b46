package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/cmd/internal/runs"
	"github.com/troupe-array/troupe/plans/dispatch"
)

// modelFlags say where and how a model runs.
type modelFlags struct {
	place   runs.Place
	options actors.DispatchOptions
}

func addModelFlags(cmd *cobra.Command) *modelFlags {
	f, flags := &modelFlags{}, cmd.Flags()
	flags.StringVar(&f.place.Exec, "exec", "", "run `PROGRAM` in place of the image's entry point, without Docker")
	flags.StringVar(&f.place.Pull, "pull", "missing", "`WHEN` to pull the image: never or missing")
	flags.StringVar(&f.place.GPUs, "gpus", "", "the container's `GPUS`: all, a count, or device=0,1 (default: none)")
	flags.StringVar(&f.place.Network, "network", "", "join the container to the Docker network `NAME` (default: none)")
	flags.Var((*lengthsFlag)(&f.options.Window), "window", "give the model parts of at most this size, such as 64,64,64")
	flags.Var((*lengthsFlag)(&f.options.Halo), "halo", "voxels at each window's edge that are taken from its neighbours (default: 0)")
	flags.DurationVar(&f.options.Timeout, "timeout", 0, "stop a run after a `DURATION`, such as 30m (default: none)")
	return f
}

func (f *modelFlags) chosen() (options actors.DispatchOptions, err error) {
	options = f.options
	switch {
	case options.Timeout < 0:
		err = errors.New("--timeout is negative; give a duration such as 30m")
	case options.Halo != nil && options.Window == nil:
		err = errors.New("--halo needs --window")
	default:
		options.Backend, err = f.place.Backend()
	}
	if err != nil {
		return options, usageError{err}
	}
	return options, nil
}

func dispatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dispatch [flags] SPEC.json [NAME=VALUE...]",
		Short: "Run a model on volumes",
		Long: "Run the model that an ABLInfer or DeepInfer specification describes: in Docker, as a program,\n" +
			"or on a server. Each NAME is one of its inputs, outputs or parameters, which\n" +
			"'troupe dispatch SPEC.json --help' lists. Volumes are converted to and from the model's formats.",
		Example: "  troupe dispatch model.json scan=head.nii.gz mask=mask.nrrd level=70\n" +
			"  troupe dispatch model.json scan=big.nrrd mask=mask.nii.gz --window 128 --halo 16 --checkpoint state",
	}
	configPath := cmd.Flags().String("config", "", "read a run configuration from `FILE`; NAME=VALUE overrides it")
	dryRun := cmd.Flags().Bool("dry-run", false, "print the model's arguments as a JSON list, and do nothing")
	model := addModelFlags(cmd)
	cmd.Flags().StringVar(&model.place.Server, "server", "", "run on the server at `URL`, as the USER:PASSWORD in $"+runs.CredentialsVariable)
	cmd.Flags().StringVar(&model.place.ServerCA, "server-ca", "", "trust the server by the certificates in `FILE`")
	flags := addRuntimeFlags(cmd)
	var help helpFlag
	cmd.Flags().VarPF(&help, "help", "h", "describe this command or, after SPEC.json, that model").NoOptDefVal = "true"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if help.asked {
			return describeModel(cmd, args)
		} else if len(args) == 0 {
			return usagef("SPEC.json is missing")
		}
		options, err := model.chosen()
		if err != nil {
			return err
		}
		spec, err := dispatch.LoadSpec(args[0])
		if err != nil {
			return err
		}
		config, err := configure(spec, *configPath, args[1:])
		if err != nil {
			return err
		}
		plan, err := spec.Plan(config)
		if err != nil {
			return err
		}
		if *dryRun {
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetEscapeHTML(false)
			return encoder.Encode(plan.Flags(plan.FileMap(spec.DataPath)))
		}
		options.Progress = runs.Show(cmd.ErrOrStderr())
		return flags.use(cmd, func(rt *actors.Runtime) error {
			defer runs.Hold()()
			return rt.Dispatch(cmd.Context(), spec, config, options)
		})
	}
	return cmd
}

// A helpFlag always reads as false to cobra, whose own help could not report a specification's mistake.
type helpFlag struct{ asked bool }

func (*helpFlag) Type() string { return "bool" }

func (*helpFlag) String() string { return "false" }

func (h *helpFlag) Set(text string) (err error) {
	h.asked, err = strconv.ParseBool(text)
	return err
}

func describeModel(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	spec, err := dispatch.LoadSpec(args[0])
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\nRun 'troupe dispatch --help' for the flags.\n", spec.Usage())
	return err
}

func configure(spec *dispatch.Spec, path string, assignments []string) (dispatch.Config, error) {
	config, err := runs.LoadConfig(path)
	if err != nil {
		return config, err
	}
	seen := map[string]bool{}
	for _, arg := range assignments {
		name, value, ok := strings.Cut(arg, "=")
		switch {
		case !ok:
			return config, usagef("%q is not NAME=VALUE; 'troupe dispatch SPEC.json --help' lists the names", arg)
		case seen[name]:
			return config, usagef("%s is given twice", name)
		}
		if err := config.Set(spec, name, value); err != nil {
			return config, usageError{err}
		}
		seen[name] = true
	}
	return config, nil
}

// A lengthsFlag is whole numbers between commas.
type lengthsFlag []int

func (l *lengthsFlag) Type() string { return "N,..." }

func (l *lengthsFlag) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(*l)), "[]"), " ", ",")
}

func (l *lengthsFlag) Set(text string) error {
	*l = nil
	for part := range strings.SplitSeq(text, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(part))
		if err != nil || n < 0 {
			return errors.New("give one whole number, or one for each axis, such as 64,64,32")
		}
		*l = append(*l, n)
	}
	return nil
}
