package generate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/tiles"
)

// A row is one prompt and its continuation so far.
type row struct {
	Result
	model   *models.Model
	options *Options
	index   int
	random  *rand.Rand

	// ids begins with the prompt, whose length is prompt.
	ids    []int
	prompt int
	// shown is the text of the prompt, and all that has been added to Text.
	shown string
}

func newRow(model *models.Model, options *Options, index int, prompt []int) *row {
	r := &row{
		model: model, options: options, index: index, random: rand.New(rand.NewPCG(options.Seed, uint64(index))),
		ids: slices.Clone(prompt), prompt: len(prompt), Result: Result{IDs: []int{}},
	}
	r.shown, _ = model.Decode(prompt) // Without a tokenizer there is no text, which is no error here.
	if options.MaxTokens == 0 {
		r.Stop = MaxTokens
	}
	return r
}

// extend adds the token that the logits choose.
func (r *row) extend(logits []float32) error {
	id := likeliest(logits)
	if id < 0 || math.IsInf(float64(logits[id]), 0) {
		return fmt.Errorf("%w: the logits after token %d of prompt %d are not finite; check the model's weights", tiles.ErrValue, len(r.ids), r.index+1)
	}
	if r.options.Temperature > 0 {
		id = draw(logits, logits[id], r.options, r.random.Float64())
	}
	r.ids = append(r.ids, id)
	switch r.IDs = r.ids[r.prompt:]; {
	case !r.options.IgnoreEnd && slices.Contains(r.model.EndTokens(), id):
		r.Stop = EndToken
	case len(r.IDs) == r.options.MaxTokens:
		r.Stop = MaxTokens
	case len(r.ids) > r.model.Positions():
		r.Stop = MaxPositions
	}
	text := r.newText()
	if r.Text += text; r.options.OnToken == nil {
		return nil
	}
	return r.options.OnToken(r.index, id, text)
}

// newText is what the ids say beyond what is shown. It holds back a character whose bytes may still be coming.
func (r *row) newText() string {
	text, _ := r.model.Decode(r.ids)
	if r.Stop == "" && strings.HasSuffix(text, string(utf8.RuneError)) {
		return ""
	}
	same := 0
	for same < min(len(text), len(r.shown)) && text[same] == r.shown[same] {
		same++
	}
	for same > 0 && same < len(text) && !utf8.RuneStart(text[same]) {
		same--
	}
	r.shown = text
	return text[same:]
}
