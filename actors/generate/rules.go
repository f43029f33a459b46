package generate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/models"
)

// rules are a call's options, with the folder's settings where they are silent.
type rules struct {
	Options
	folder models.Decoding
}

func rulesFor(model *models.Model, o Options) (*rules, error) {
	random := o.Sample || o.Temperature > 0
	folder, err := model.Decoding(random)
	if err != nil {
		return nil, err
	}
	if random {
		o.Temperature, o.TopK, o.TopP = cmp.Or(o.Temperature, folder.Temperature), cmp.Or(o.TopK, folder.TopK), cmp.Or(o.TopP, folder.TopP)
	}
	if o.TopP == 1 {
		o.TopP = 0 // It limits nothing, and so needs no sort.
	}
	folder.RepetitionPenalty = cmp.Or(o.RepetitionPenalty, folder.RepetitionPenalty)
	if !o.IgnoreEnd {
		o.StopStrings = slices.Concat(o.StopStrings, folder.StopStrings)
	}
	if len(o.StopStrings) > 0 {
		if _, err := model.Spell(nil); err != nil {
			return nil, fmt.Errorf("stop_strings need a tokenizer: %w", err)
		}
	}
	return &rules{o, folder}, nil
}
