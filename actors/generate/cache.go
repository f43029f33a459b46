package generate

import (
	"context"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// growth divides a cache's room, so that texts of nearly one length share their plans.
const growth = 2 * models.PageTokens

// A cache has the keys and values of the tokens that a batch has read. Its numbers count slots.
type cache struct {
	*Generator
	held shard.Held
	// slots lists held's in order.
	slots []shard.Slot
	// Of those that are filled, the settled are in the full pages, which have room for more.
	filled, settled, room int
	// wanted is the room that the text will probably need.
	wanted int
}

func (c *cache) release() {
	c.runtime.Release(inOrder(c.held)...)
	*c = cache{Generator: c.Generator}
}

// advance runs a step over some more tokens of each row.
func (c *cache) advance(ctx context.Context, rows int, tokens []models.Token, wants extent) (logits, error) {
	if err := c.settle(ctx); err != nil {
		return logits{}, err
	}
	for i := range tokens {
		tokens[i].Settled = c.settled
	}
	state := make([]expr.Array, len(c.slots))
	for i, slot := range c.slots {
		state[i] = c.held[slot]
	}
	s := c.borrowStep(kind{wants, rows, len(tokens) / rows, c.room, len(state)}, c.slots)
	defer c.returnStep(s)
	values, kept, err := s.job.Run(ctx, []*tiles.Dense{models.Tokens(rows, tokens)}, state)
	if err != nil {
		return logits{}, err
	}
	c.store(s.remembered, kept)
	c.filled += s.tokens
	return s.read(values)
}

// settle moves the pages that have been filled to the full ones. It makes room for
// them from the first, so that one plan serves the steps before and after that.
func (c *cache) settle(ctx context.Context) error {
	full := wholePages(c.filled)
	if full == c.settled && (c.room > 0 || c.filled == 0 || wholePages(c.wanted) == 0) {
		return nil
	}
	if full > c.room || c.room == 0 {
		c.room = (max(wholePages(c.wanted), full) + growth - 1) / growth * growth
	}
	turn := models.Turn{Settled: c.settled, Filled: c.filled, Room: c.room}
	var block shard.Held
	job := c.runtime.Prepare(func(_, state []expr.Array) (gather, keep []expr.Array, err error) {
		return nil, inOrder(turn.Of(c.plan, heldIn(block.Slots(), state))), nil
	})
	for _, block = range models.Blocks(c.held) {
		_, kept, err := job.Run(ctx, nil, inOrder(block))
		if err != nil {
			return err
		}
		c.store(models.TurnedSlots(block), kept)
	}
	c.settled = full
	return nil
}

// rewind forgets all but the whole pages of the first slots.
func (c *cache) rewind(ctx context.Context, slots int) error {
	if wholePages(slots) == 0 {
		c.release()
		return nil
	}
	err := c.settle(ctx)
	c.filled, c.settled = wholePages(slots), wholePages(slots)
	return err
}

func wholePages(slots int) int { return slots - slots%models.PageTokens }

// store puts arrays in the cache, and releases those that they replace.
func (c *cache) store(slots []shard.Slot, arrays []expr.Array) {
	if c.held == nil {
		c.held = shard.Held{}
	}
	var replaced []expr.Array
	for i, slot := range slots {
		if old, ok := c.held[slot]; ok {
			replaced = append(replaced, old)
		}
		c.held[slot] = arrays[i]
	}
	c.runtime.Release(replaced...)
	if len(c.held) > len(c.slots) {
		c.slots = c.held.Slots()
	}
}
