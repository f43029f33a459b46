package generate

import (
	"context"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// A batch is one call of Generate. Shorter prompts are padded at the front, so
// that all its rows fill the same slot of the cache at each step.
type batch struct {
	*Generator
	options *rules
	rows    []*row
	// longest is the length of the longest prompt, and filled counts the slots in the cache.
	longest, filled int

	cache shard.Held
	// slots lists the cache's in order.
	slots []shard.Slot
}

func newBatch(g *Generator, prompts [][]int, options *rules) *batch {
	b := &batch{Generator: g, options: options, cache: shard.Held{}}
	for i, ids := range prompts {
		b.rows, b.longest = append(b.rows, newRow(g.model, options, i, ids)), max(b.longest, len(ids))
	}
	return b
}

func (b *batch) release() { b.runtime.Release(inOrder(b.cache)...) }

func (b *batch) unfinished() bool {
	return slices.ContainsFunc(b.rows, func(r *row) bool { return r.Stop == "" })
}

// readPrompts fills the cache a page at a time, and returns the logits that follow each prompt.
func (b *batch) readPrompts(ctx context.Context) (logits *tiles.Dense, err error) {
	first, vocabulary := b.rows[0], b.model.Vocabulary()
	if b.options.Logits {
		first.Logits = tiles.NewDense(tiles.Float32, first.prompt, vocabulary)
	}
	for b.filled < b.longest {
		start, count := b.filled, min(b.longest-b.filled, models.PageTokens)
		values, err := b.advance(ctx, wanted{start+count == b.longest, b.options.Logits}, count)
		if err != nil {
			return nil, err
		}
		if logits = values.last; b.options.Logits {
			position := start - (b.longest - first.prompt)
			at := tiles.Extent{Lo: []int{position, 0}, Hi: []int{position + count, vocabulary}}
			if at.Hi[0] > 0 {
				tiles.CopyOverlap(first.Logits, tiles.Whole(first.prompt, vocabulary), values.firstRow, at)
			}
		}
	}
	return logits, nil
}

// choose gives each unfinished row its next token.
func (b *batch) choose(logits *tiles.Dense) error {
	values, vocabulary := tiles.Values[float32](logits), b.model.Vocabulary()
	for i, r := range b.rows {
		if r.Stop != "" {
			continue
		}
		if err := r.extend(values[i*vocabulary:][:vocabulary]); err != nil {
			return err
		}
	}
	return nil
}

// decode feeds every row its newest token.
func (b *batch) decode(ctx context.Context) (*tiles.Dense, error) {
	values, err := b.advance(ctx, wanted{last: true}, 1)
	return values.last, err
}

// advance runs a step over the next slots.
func (b *batch) advance(ctx context.Context, want wanted, count int) (logits, error) {
	if b.filled > 0 && b.filled%models.PageTokens == 0 {
		turned, err := keep(ctx, b.runtime, models.TurnPage(b.plan, b.cache, b.filled))
		if err != nil {
			return logits{}, err
		}
		b.store(turned.Slots(), inOrder(turned))
	}
	state, size := make([]expr.Array, len(b.slots)), 0
	for i, slot := range b.slots {
		state[i] = b.cache[slot]
		elements, _ := state[i].Size()
		size += elements
	}
	s := b.borrowStep(kind{want, len(b.rows), count, size}, b.slots)
	defer b.returnStep(s)
	values, kept, err := s.job.Run(ctx, []*tiles.Dense{b.tokens(count)}, state)
	if err != nil {
		return logits{}, err
	}
	b.store(s.remembered, kept)
	b.filled += count
	return s.read(values)
}

// store puts arrays in the cache, and releases those that they replace.
func (b *batch) store(slots []shard.Slot, arrays []expr.Array) {
	var replaced []expr.Array
	for i, slot := range slots {
		if old, ok := b.cache[slot]; ok {
			replaced = append(replaced, old)
		}
		b.cache[slot] = arrays[i]
	}
	b.runtime.Release(replaced...)
	if len(b.cache) > len(b.slots) {
		b.slots = b.cache.Slots()
	}
}

// tokens is the next slots' ids and places, as [models.Inputs] takes them. Padding, and
// what a finished row is fed, has id 0.
func (b *batch) tokens(count int) *tiles.Dense {
	var values []int64
	for _, r := range b.rows {
		for slot := b.filled; slot < b.filled+count; slot++ {
			id, position := 0, slot-(b.longest-r.prompt)
			if 0 <= position && position < len(r.ids) {
				id = r.ids[position]
			}
			values = append(values, int64(id), int64(position), int64(slot))
		}
	}
	return tiles.Wrap(values, len(b.rows), count, 3)
}
