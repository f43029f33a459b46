package generate

import (
	"context"
	"slices"

	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/tiles"
)

const (
	// These are about the most that a pass reads, over all its rows. A later one's pages are held beside the room that they
	// will move to, so it reads less.
	firstPassTokens, passTokens = 16 * models.PageTokens, 5 * models.PageTokens
	// logitTokens is the most for a pass that gives the logits of each.
	logitTokens = 2 * models.PageTokens
	// lookAhead is how many more tokens a cache makes room for at least, if they may come, since each new room must be planned.
	lookAhead = 256
)

// A batch is one call of Generate. Shorter prompts are padded at the front, so
// that all its rows fill the same slot of the cache at each step.
type batch struct {
	*cache
	options *rules
	rows    []*row
	// longest is the length of the longest prompt.
	longest int
}

func newBatch(c *cache, prompts [][]int, options *rules) *batch {
	b := &batch{cache: c, options: options}
	for i, ids := range prompts {
		b.rows, b.longest = append(b.rows, newRow(c.model, options, i, ids)), max(b.longest, len(ids))
	}
	if options.Logits {
		b.rows[0].Logits = tiles.NewDense(tiles.Float32, b.rows[0].prompt, c.model.Vocabulary())
	}
	return b
}

// run continues the prompts, of which the cache may have a part.
func (b *batch) run(ctx context.Context) error {
	for end := b.longest; ; end++ {
		logits, err := b.readUpTo(ctx, end)
		if err == nil {
			err = b.choose(logits)
			b.runtime.Recycle(logits)
		}
		if err != nil || !slices.ContainsFunc(b.rows, (*row).unfinished) {
			return err
		}
		if slices.ContainsFunc(b.rows, func(r *row) bool { return r.unfinished() && b.model.RereadsAt(len(r.ids)) }) {
			b.release()
		}
	}
}

// readUpTo fills the cache up to a slot, and returns the logits that follow each row.
func (b *batch) readUpTo(ctx context.Context, end int) (*tiles.Dense, error) {
	b.wanted = end + min(b.options.MaxTokens-(end-b.longest), max(lookAhead, end/4))
	everyToken := b.options.Logits && end == b.longest
	for {
		start, count := b.filled, min(end-b.filled, b.passLength(everyToken))
		wants := noLogits
		if everyToken {
			wants = allLogits
		} else if start+count == end {
			wants = lastLogits
		}
		values, err := b.advance(ctx, len(b.rows), b.tokens(count), wants)
		if err != nil {
			return nil, err
		}
		first, vocabulary := b.rows[0], b.model.Vocabulary()
		if position := start - (b.longest - first.prompt); everyToken && position+count > 0 {
			at := tiles.Extent{Lo: []int{position, 0}, Hi: []int{position + count, vocabulary}}
			tiles.CopyOverlap(first.Logits, tiles.Whole(first.prompt, vocabulary), values.firstRow, at)
		}
		if b.filled == end {
			return values.last, nil
		}
	}
}

// passLength is the most tokens of each row that the next pass reads.
func (b *batch) passLength(everyToken bool) int {
	tokens := passTokens
	if b.filled == 0 {
		tokens = firstPassTokens
	}
	length := max(wholePages(tokens/len(b.rows)), models.PageTokens)
	if everyToken {
		return min(length, logitTokens)
	}
	return length
}

// choose gives each unfinished row its next token.
func (b *batch) choose(logits *tiles.Dense) error {
	values, vocabulary := tiles.Values[float32](logits), b.model.Vocabulary()
	for i, r := range b.rows {
		if !r.unfinished() {
			continue
		}
		if err := r.extend(values[i*vocabulary:][:vocabulary]); err != nil {
			return err
		}
	}
	return nil
}

// tokens is those of the next slots. Padding, and what a finished row is fed, has id 0.
func (b *batch) tokens(count int) []models.Token {
	tokens := make([]models.Token, 0, count*len(b.rows))
	for _, r := range b.rows {
		for slot := b.filled; slot < b.filled+count; slot++ {
			t := models.Token{Position: slot - (b.longest - r.prompt), Slot: slot, Length: len(r.ids)}
			if 0 <= t.Position && t.Position < len(r.ids) {
				t.ID = r.ids[t.Position]
			}
			tokens = append(tokens, t)
		}
	}
	return tokens
}
