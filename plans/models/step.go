package models

import (
	"strings"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// PageTokens is the length of a page of the key/value cache.
//
// Seam: for package generate.
const PageTokens = 64

var stepInputs = []string{"input_ids", "positions", "slots"}

// Inputs are the arguments of [shard.Plan.Forward] for a plan of a model. The pass's one output
// is the logits, [batch, tokens, vocabulary]; unless allLogits is set, it may have only the last token's.
//
// The tokens are int64, [batch, tokens, 3]: each one's id, its position in its text, and its
// slot in the cache, which is the same in every row. Shorter texts are padded at the front, with
// negative positions. A pass takes one token, or up to [PageTokens] from the start of a page.
//
// Seam: for package generate.
func Inputs(tokens expr.Array, allLogits bool) []expr.Array {
	shape := shapeOf(tokens, 3)
	if shape[2] = 0; allLogits {
		shape[2] = 1
	}
	// Only this array's shape is read, which makes the choice part of the graph and not of the data.
	return []expr.Array{tokens, expr.Zeros(tiles.Bool, shape...)}
}

func example(batch, tokens int) []expr.Array {
	return Inputs(expr.Zeros(tiles.Int64, batch, tokens, 3), true)
}

// causal is the root of a language model.
func causal(head, base *shard.Module) *shard.Module {
	return &shard.Module{
		Children: []*shard.Module{base, head}, Inputs: []string{"tokens", "wanted"},
		Forward: func(s *shard.Scope, in ...expr.Array) []expr.Array {
			columns := make([]expr.Array, len(stepInputs))
			for i := range columns {
				columns[i] = in[0].Index(expr.Ellipsis(), expr.Int(i))
			}
			return s.Call(head.Name, s.Call(base.Name, columns...)[0], in[1])
		},
	}
}

// TurnPage gives the arrays that replace some of those held, once a whole number of pages of slots
// is filled. The open page joins the full ones. It also stays open, to be written over.
//
// Seam: for package generate.
func TurnPage(plan *shard.Plan, held shard.Held, filled int) shard.Held {
	// Room grows by several pages at once, since each new shape must be planned.
	const growth = 4 * PageTokens
	spare := (growth - filled%growth) % growth
	turned := shard.Held{}
	for slot, pages := range held {
		module, isOpen := strings.CutSuffix(slot.Name, openPage)
		if !isOpen {
			continue
		}
		slot.Name = module + fullPages
		if full, ok := held[slot]; ok {
			pages = expr.Concatenate(slotAxis, full.Index(expr.Ellipsis(), expr.Range(0, filled-PageTokens), expr.Whole()), pages)
		}
		turned[slot] = plan.On(slot.Rank, padded(pages, spare))
	}
	return turned
}
