package models

import (
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/neural"
	"github.com/troupe-array/troupe/plans/shard"
)

// blockInputs are those of an attention block. Where nothing turns, there are no turns.
var blockInputs = []string{"hidden_states", "places", "turns"}

// attend adds the keys and values to the rank's cache, and gives what the queries find there.
// All are [batch, tokens, heads*dim]. in is the block's inputs.
func attend(s *shard.Scope, a neural.Attention, in []expr.Array, queries, keys, values expr.Array) expr.Array {
	own := neural.Tokens{Places: in[1]}
	all := neural.Tokens{Places: s.AllPositions("places", own.Places)}
	if len(in) > 2 {
		own.Turns, all.Turns = in[2], s.AllPositions("turns", in[2])
	}
	var open expr.Array
	if shapeOf(all.Places, 3)[1] == 1 {
		open = s.Recall(openPages)
	}
	open = s.Remember(openPages, a.Cache(open, s.AllPositions("keys", keys), s.AllPositions("values", values), all))
	return a.Attend(s.Recall(fullPages), open, queries, own)
}

// refuseWindow is for a family that has none. transformers would cut its cache to one, though not its prompts.
func refuseWindow(c config, positions int) {
	if setting(c, "sliding_window", positions) < positions {
		c.unsupported("sliding_window", "this model_type's attention sees every earlier token")
	}
}
