package cli

import (
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/troupe-array/troupe/actors/generate"
)

// decodingFlags say how a language model's tokens are chosen.
type decodingFlags struct {
	flags   *pflag.FlagSet
	options *generate.Options
}

func addDecodingFlags(cmd *cobra.Command, o *generate.Options, maxTokens int) decodingFlags {
	flags := cmd.Flags()
	flags.IntVar(&o.MaxTokens, "max-tokens", maxTokens, "add at most `N` tokens to each prompt")
	flags.BoolVar(&o.IgnoreEnd, "ignore-end", false, "go on past the model's end tokens")
	flags.StringArrayVar(&o.StopStrings, "stop", nil, "end with the token that completes `TEXT`; may be repeated")
	flags.Float64Var(&o.RepetitionPenalty, "repetition-penalty", 0, "lower the logits of tokens in the text by the factor `R` (default the folder's)")
	flags.BoolVar(&o.Sample, "sample", false, "draw tokens at random, as the folder's settings say")
	flags.Float64Var(&o.Temperature, "temperature", 0, "draw tokens at random; a higher `T` is more even")
	flags.IntVar(&o.TopK, "top-k", 0, "draw from only the `K` likeliest; 0 is all (default the folder's)")
	flags.Float64Var(&o.TopP, "top-p", 0, "draw from only the likeliest that together have probability `P` (default the folder's)")
	flags.Uint64Var(&o.Seed, "seed", 0, "the whole number `N` that decides the draws")
	return decodingFlags{flags, o}
}

// settle checks the flags. A 0 that was given is a value, whereas the options take it for the folder's.
func (d decodingFlags) settle() error {
	o := d.options
	if err := o.Check(); err != nil {
		return usageError{err}
	}
	if d.flags.Changed("repetition-penalty") && o.RepetitionPenalty == 0 {
		return usagef("--repetition-penalty must be above 0; 1 is none")
	}
	if d.flags.Changed("temperature") && o.Temperature == 0 && o.Sample {
		return usagef("--sample needs a temperature above 0")
	}
	if !o.Sample && o.Temperature == 0 {
		return nil
	}
	if d.flags.Changed("top-k") && o.TopK == 0 {
		o.TopK = math.MaxInt
	}
	if d.flags.Changed("top-p") && o.TopP == 0 {
		o.TopP = math.SmallestNonzeroFloat64
	}
	return nil
}
