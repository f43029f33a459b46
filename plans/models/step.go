package models

import (
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// Token is what a pass is told of one. Shorter texts are padded at the front, with negative positions.
//
// Seam: for package generate.
type Token struct {
	ID, Position int
	// Slot is its place in the cache, and Settled counts the slots of the full pages. Both are the same in every row.
	Slot, Settled int
	// Length is that of its whole text so far, on which some rotary embeddings depend.
	Length int
}

// The columns of the tokens that [Inputs] takes.
const (
	idColumn = iota
	positionColumn
	slotColumn
	settledColumn
	lengthColumn
	tokenColumns
)

// Tokens is the array for [Inputs] of some rows of tokens, which lie end to end.
//
// Seam: for package generate.
func Tokens(rows int, tokens []Token) *tiles.Dense {
	values := make([]int64, 0, tokenColumns*len(tokens))
	for _, t := range tokens {
		values = append(values, int64(t.ID), int64(t.Position), int64(t.Slot), int64(t.Settled), int64(t.Length))
	}
	return tiles.Wrap(values, rows, len(tokens)/rows, tokenColumns)
}

// Inputs are the arguments of [shard.Plan.Forward] for a plan of a model. A pass takes one of the [Tokens]
// for each row, or any number from the start of a page. Its one output is the logits, [batch, tokens,
// vocabulary]; unless allLogits is set, it may have only the last token's.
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
	return Inputs(expr.Zeros(tiles.Int64, batch, tokens, tokenColumns), true)
}

func column(tokens expr.Array, index int) expr.Array {
	return tokens.Index(expr.Ellipsis(), expr.Int(index))
}

// placesOf is the columns that attention reads.
func placesOf(tokens expr.Array) expr.Array {
	return tokens.Index(expr.Ellipsis(), expr.Range(positionColumn, settledColumn+1))
}

// causal is the root of a language model, whose base takes the same inputs.
func causal(head, base *shard.Module) *shard.Module {
	base.Inputs = []string{"tokens", "wanted"}
	return &shard.Module{
		Children: []*shard.Module{base, head}, Inputs: base.Inputs,
		Forward: func(s *shard.Scope, in ...expr.Array) []expr.Array {
			return s.Call(head.Name, s.Call(base.Name, in...)[0], in[1])
		},
	}
}
