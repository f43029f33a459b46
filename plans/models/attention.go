package models

import (
	"math"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// A rank's cache for one attention block is two arrays of [batch, heads, 2, slots, dim],
// with the keys before the values: its full pages, with room for more, and the page that is being filled.
const (
	fullPages = "full pages"
	openPage  = "open page"
	slotAxis  = 3
)

// attention is causal attention over one rank's heads.
type attention struct {
	// positions and slots are [batch, tokens]: each token's place in its text, and in the cache.
	positions, slots expr.Array
	// Each of the key/value heads serves a group of query heads. All have dim elements.
	heads, group, dim int
	scale             float64
}

// refuseWindow is for a family that has none. transformers would cut its cache to one, though not its prompts.
func refuseWindow(c config, positions int) {
	if setting(c, "sliding_window", positions) < positions {
		c.unsupported("sliding_window", "this model_type's attention sees every earlier token")
	}
}

// attend adds the keys and values to the cache, and gives [batch, tokens, heads*group*dim].
// Its arguments begin with the same two axes, and have their heads' elements in order after them.
func (a attention) attend(s *shard.Scope, queries, keys, values expr.Array) expr.Array {
	shape := shapeOf(a.slots, 2)
	batch, tokens := shape[0], shape[1]
	byHead := func(x expr.Array) expr.Array { return x.Reshape(batch, tokens, a.heads, a.dim).SwapAxes(1, 2) }
	cache := a.extendCache(s, expr.Stack(2, byHead(keys), byHead(values)))
	queries = queries.Reshape(batch, tokens, a.heads, a.group, a.dim).Transpose(0, 2, 3, 1, 4).Reshape(batch, a.heads, a.group*tokens, a.dim)

	half := func(pages expr.Array, which int) expr.Array {
		return pages.Index(expr.Whole(), expr.Whole(), expr.Int(which))
	}
	var products []expr.Array
	for _, pages := range cache {
		products = append(products, queries.MatMul(half(pages, 0).SwapAxes(2, 3)))
	}
	scores := expr.Concatenate(-1, products...)
	length := shapeOf(scores, 4)[3]
	scores = scores.Reshape(batch, a.heads, a.group, tokens, length).Mul(expr.Float(a.scale)).Add(a.mask(length-shapeOf(cache[len(cache)-1], 5)[slotAxis], length))
	weights := scores.Sub(scores.Reduce("max", lastAxis)).Exp().Reshape(batch, a.heads, a.group*tokens, length)

	var mixed expr.Array
	start := 0
	for i, pages := range cache {
		end := start + shapeOf(pages, 5)[slotAxis]
		part := weights.Index(expr.Ellipsis(), expr.Range(start, end)).MatMul(half(pages, 1))
		if start = end; i > 0 {
			part = mixed.Add(part)
		}
		mixed = part
	}
	return mixed.Div(weights.Reduce("sum", lastAxis)).Reshape(batch, a.heads, a.group, tokens, a.dim).
		Transpose(0, 3, 1, 2, 4).Reshape(batch, tokens, a.heads*a.group*a.dim)
}

// extendCache remembers the open page with the new tokens in it, and gives the arrays that they attend to.
func (a attention) extendCache(s *shard.Scope, added expr.Array) []expr.Array {
	open, tokens := s.Recall(openPage), shapeOf(added, 5)[slotAxis]
	if open != (expr.Array{}) && tokens == 1 {
		// The slot is data, so that one program serves every token of a page.
		isNew := expr.Arange(tiles.Int64, 0, PageTokens, 1).Eq(a.slots.Mod(expr.Int(PageTokens)))
		added = s.Remember(openPage, expr.Where(isNew.ExpandDims(1, 2, 4), added, open))
	} else {
		s.Remember(openPage, padded(added, PageTokens-tokens))
	}
	if full := s.Recall(fullPages); full != (expr.Array{}) {
		return []expr.Array{full, added}
	}
	return []expr.Array{added}
}

// padded is pages with empty slots after them.
func padded(pages expr.Array, slots int) expr.Array {
	return pages.Pad([][2]int{slotAxis: {0, slots}, slotAxis + 1: {}}, "constant", expr.Array{})
}

// mask is 0 where a token may see a column of the scores, and -inf elsewhere. The open page's columns
// follow those of the room for full pages. A token sees its text up to itself, and padding only itself.
func (a attention) mask(room, length int) expr.Array {
	zero, columns, slots := expr.Int(0), expr.Arange(tiles.Int64, 0, length, 1), a.slots.ExpandDims(2)
	filled, isOpen := slots.Sub(slots.Mod(expr.Int(PageTokens))), columns.Ge(expr.Int(room))
	back := slots.Sub(expr.Where(isOpen, columns.Sub(expr.Int(room)).Add(filled), columns))
	visible := isOpen.Or(columns.Lt(filled)).And(back.Ge(zero)).And(back.Le(a.positions.Maximum(zero).ExpandDims(2)))
	return expr.Where(visible, expr.Scalar[float32](0), expr.Float(math.Inf(-1))).ExpandDims(1, 2)
}
