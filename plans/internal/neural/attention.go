package neural

import (
	"cmp"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// PageAxis is that of the pages in a cache, which is [batch, heads, pages, length].
const PageAxis = 2

// Tokens say where some tokens stand.
type Tokens struct {
	// Places are int64 [batch, tokens, 3]: the position in the text, which is negative for
	// padding, the slot in the cache, and the slot with which the open pages begin.
	Places expr.Array
	// Turns, unless it is the zero Array, is [batch, tokens, 2*pairs]: the cosines and then the
	// sines of the angles by which the first elements of queries and keys turn.
	Turns expr.Array
}

// Attention is causal attention over a cache. Each key/value head serves a group of query heads.
type Attention struct {
	Heads, Group, Dim int
	// Window is the most tokens that one sees, itself included, or 0 for all.
	Window int
	Scale  float64
}

// check fails unless x is [batch, tokens, heads*dim] for the places and turns.
func (a Attention) check(x, places, turns *graph.Node, heads int) {
	if places.Rank() != 3 || !slices.Equal(x.Shape, calls.With(places.Shape, 2, heads*a.Dim)) ||
		turns != nil && (turns.Rank() != 3 || !slices.Equal(turns.Shape[:2], x.Shape[:2]) || turns.Shape[2] > a.Dim) {
		graph.Fail(tiles.ErrValue, "shape %s is not %d heads of %d for tokens of shape %s", graph.ShapeString(x.Shape), heads, a.Dim, graph.ShapeString(places.Shape))
	}
}

// Cache gives the open pages with the keys and values of more tokens. open is the one page that was
// open before, or the zero Array. The tokens begin a page, or end in the one that they begin in.
func (a Attention) Cache(open, keys, values expr.Array, t Tokens) expr.Array {
	return build(func(in []*graph.Node) *graph.Node {
		keys, values, places, turns, open := in[0], in[1], in[2], in[3], in[4]
		a.check(keys, places, turns, a.Heads)
		a.check(values, places, turns, a.Heads)
		shape := []int{keys.Shape[0], a.Heads, calls.CeilDiv(keys.Shape[1], tiles.PageSlots), tiles.PageLength(a.Dim)}
		if keys.Size() == 0 {
			return ops.Zeros(tiles.Float32, shape)
		}
		args := []graph.Arg{byRows(keys, 1), byRows(values, 1), byRows(places, 1), byRows(cmp.Or(turns, places), 1)}
		args[0].Spans[2], args[1].Spans[2] = graph.Window(1, a.Dim, 0, a.Dim), graph.Window(1, a.Dim, 0, a.Dim)
		if open != nil {
			if !slices.Equal(open.Shape, calls.With(shape, PageAxis, 1)) {
				graph.Fail(tiles.ErrValue, "shape %s is not that of one open page", graph.ShapeString(open.Shape))
			}
			args = append(args, byRows(open, 2))
		}
		hints := graph.Hints{Align: []int{1, 1, shape[2], shape[3]}, Stored: true, Helped: true}
		return graph.Call(calls.Builtin("cache", a.Dim), tiles.Float32, shape, hints, args...)
	}, 3, keys.AsType(tiles.Float32), values.AsType(tiles.Float32), t.Places, t.Turns, open)
}

// Attend gives what queries of [batch, tokens, heads*group*dim] find in the full pages, which may
// be the zero Array, and in the open ones. It works in blocks, and never makes the square of scores.
func (a Attention) Attend(full, open, queries expr.Array, t Tokens) expr.Array {
	return build(func(in []*graph.Node) *graph.Node {
		open, queries, places, turns, full := in[0], in[1], in[2], in[3], cmp.Or(in[4], in[0])
		a.check(queries, places, turns, a.Heads*a.Group)
		if queries.Size() == 0 {
			return ops.Zeros(tiles.Float32, queries.Shape)
		}
		ofHead := func(pages *graph.Node) graph.Arg {
			arg := byRows(pages, 1)
			arg.Spans[1] = every(a.Group*a.Dim, 2)
			return arg
		}
		window := cmp.Or(a.Window, math.MaxInt32)
		hints := graph.Hints{
			Align: []int{1, 1, a.Group * a.Dim}, Cost: 2 * productCost * float64(min(full.Shape[PageAxis]*tiles.PageSlots, window)),
			Stored: true, Piecewise: true, Helped: true,
		}
		call := calls.Builtin("attend", a.Dim, a.Group, window, int(math.Float32bits(float32(a.Scale))))
		return graph.Call(call, tiles.Float32, queries.Shape, hints,
			ofHead(full), ofHead(open), calls.Aligned(queries), byRows(places, 2), byRows(cmp.Or(turns, places), 2))
	}, 3, open, queries.AsType(tiles.Float32), t.Places, t.Turns, full)
}

// Settle gives room for so many pages, which begins with the first settled of the full
// pages and the first filled of the open ones. If none are settled, full may be the zero Array.
func Settle(full, open expr.Array, settled, filled, room int) expr.Array {
	return build(func(in []*graph.Node) *graph.Node {
		open, full := in[0], cmp.Or(in[1], in[0])
		shape := calls.With(open.Shape, PageAxis, room)
		if open.Size() == 0 {
			return ops.Zeros(tiles.Float32, shape)
		}
		hints := graph.Hints{Align: wholeRows(shape), Stored: true, Piecewise: true, Helped: true}
		return graph.Call(calls.Builtin("settle", settled, filled), tiles.Float32, shape, hints, byRows(full, PageAxis), byRows(open, PageAxis))
	}, 1, open, full)
}

// Paged has a cache stored in tiles of whole pages.
func Paged(pages expr.Array) expr.Array {
	return build(func(in []*graph.Node) *graph.Node {
		if in[0].Size() == 0 {
			return in[0]
		}
		return graph.Hinted("pages", in[0], graph.Hints{Align: wholeRows(in[0].Shape)})
	}, 1, pages)
}
