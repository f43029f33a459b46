package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/plans/shard"
)

func planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [flags] MODEL_DIR",
		Short: "Show how a language model is split over a mesh",
		Long: "Check a Hugging Face folder of a language model, and report its sharding plan:\n" +
			"each rank's memory and traffic, and each boundary's parameters and collectives.",
		Example: "  troupe plan stories260k --mesh tp=2 --boundary model.layers.0.self_attn",
		Args:    arguments("MODEL_DIR"),
	}
	flags := addPlanFlags(cmd)
	boundary := cmd.Flags().String("boundary", "", "report only the module `NAME`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return flags.use(cmd, args[0], func(_ *models.Model, plan *shard.Plan) error {
			_, err := fmt.Fprint(cmd.OutOrStdout(), plan.Explain(*boundary))
			return err
		})
	}
	return cmd
}

// planFlags are the flags that decide a sharding plan.
type planFlags struct {
	options          shard.Options
	mesh, overrides  string
	sequenceParallel bool
}

func addPlanFlags(cmd *cobra.Command) *planFlags {
	f, flags := &planFlags{}, cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.mesh, "mesh", "tp=1", "`AXES` such as dp=2,tp=4: dp ranks share the prompts, tp the weights, cp the positions, and ep the experts")
	flags.StringVar(&f.options.Quantize, "quantize", "", "hold the weights as `int8`, which halves those of 16 bits and changes the results a little")
	flags.BoolVar(&f.sequenceParallel, "sequence-parallel", true, "split the activations between blocks by position")
	flags.BoolVar(&f.options.NoSequenceParallel, "no-sequence-parallel", false, "replicate them")
	flags.BoolVar(&f.options.LossParallel, "loss-parallel", false, "leave the logits split by vocabulary")
	flags.StringVar(&f.overrides, "overrides", "", "change modules' specs as the JSON in `FILE` says")
	flags.BoolVar(&f.options.NoDerive, "no-derive", false, "use no templates, only the overrides")
	flags.BoolVar(&f.options.AllowUnclaimed, "allow-unclaimed", false, "replicate parameters that no spec claims")
	cmd.MarkFlagsMutuallyExclusive("sequence-parallel", "no-sequence-parallel")
	return f
}

// use opens and plans a model for some work.
func (f *planFlags) use(cmd *cobra.Command, dir string, work func(*models.Model, *shard.Plan) error) (err error) {
	if f.options.Mesh, err = shard.ParseMesh(f.mesh); err != nil {
		return usagef("--%w", err)
	}
	f.options.NoSequenceParallel = f.options.NoSequenceParallel || !f.sequenceParallel
	if f.overrides != "" {
		text, err := os.ReadFile(f.overrides)
		if err != nil {
			return fmt.Errorf("--overrides cannot be read: %w", err)
		}
		if f.options.Overrides, err = shard.ParseOverrides(text); err != nil {
			return fmt.Errorf("%s: %w", f.overrides, err)
		}
	}
	collectSooner()
	model, err := models.Open(dir)
	if err != nil {
		return err
	}
	defer model.Close()
	plan, err := model.Plan(f.options)
	if err != nil {
		return err
	}
	for _, warning := range plan.Warnings() {
		warn(cmd, warning)
	}
	return work(model, plan)
}

func warn(cmd *cobra.Command, text string) { fmt.Fprintln(cmd.ErrOrStderr(), "troupe: warning:", text) }
