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
	options *rules
	index   int
	random  *rand.Rand

	// ids begins with the prompt, whose length is prompt.
	ids    []int
	prompt int
	// shown is the text of the ids from recent on, as far as it is the prompt's or has been added to Text.
	shown  string
	recent int
}

func newRow(model *models.Model, options *rules, index int, prompt []int) *row {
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

func (r *row) unfinished() bool { return r.Stop == "" }

// extend adds the token that the logits choose.
func (r *row) extend(logits []float32) error {
	r.options.folder.Adjust(logits, r.ids, r.prompt, len(r.IDs)+1 == r.options.MaxTokens)
	id := likeliest(logits)
	if id < 0 || math.IsInf(float64(logits[id]), 0) {
		return fmt.Errorf("%w: the logits after token %d of prompt %d are not finite; check the model's weights, and that its settings leave some token", tiles.ErrValue, len(r.ids), r.index+1)
	}
	if r.options.Temperature > 0 {
		id = draw(logits, logits[id], r.options, r.random.Float64())
	}
	r.ids = append(r.ids, id)
	switch r.IDs = r.ids[r.prompt:]; {
	case !r.options.IgnoreEnd && slices.Contains(r.options.folder.EndTokens, id):
		r.Stop = EndToken
	case r.completesStopString():
		r.Stop = StopString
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

// completesStopString reports whether one ends within the last token. It may begin in the prompt, or span special tokens.
func (r *row) completesStopString() bool {
	return slices.ContainsFunc(r.options.StopStrings, func(stop string) bool {
		// A token has at least one byte, and the first may lose a space or a part of a character.
		tail := r.ids[max(len(r.ids)-len(stop)-utf8.UTFMax, 0):]
		before, _ := r.model.Spell(tail[:len(tail)-1])
		after, _ := r.model.Spell(tail)
		return strings.Contains(after[max(sharedPrefix(before, after)+1-len(stop), 0):], stop)
	})
}

// sharedPrefix is the length of the whole characters with which both texts begin.
func sharedPrefix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(b) && !utf8.RuneStart(b[n]) {
		n--
	}
	return n
}

// newText is what the ids say beyond what is shown. It holds back a character whose bytes may still be coming.
func (r *row) newText() string {
	text, _ := r.model.Decode(r.ids[r.recent:])
	if r.Stop == "" && strings.HasSuffix(text, string(utf8.RuneError)) {
		return ""
	}
	same := sharedPrefix(r.shown, text)
	r.shown = text
	// Text does not depend on what comes before a token that is whole characters.
	if last, _ := r.model.Decode(r.ids[len(r.ids)-1:]); last != "" && !strings.ContainsRune(last, utf8.RuneError) {
		r.shown, r.recent = last, len(r.ids)-1
	}
	return text[same:]
}
