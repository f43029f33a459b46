package models

import (
	"fmt"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/neural"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// experts describes a mixture of gated MLPs, of which a router chooses a few for each token.
type experts struct {
	// block is the files' name of the mixture, and gate, up and down those of an expert's matrices.
	block, gate, up, down string
	count, chosen, inner  int
	// normalized has the weights of those chosen add up to 1.
	normalized bool
	inLayer    func(layer int) bool
}

func (e *experts) module(b builder, hidden int, activate func(expr.Array) expr.Array) *shard.Module {
	b = b.below(e.block)
	return &shard.Module{
		Name: e.block,
		Children: []*shard.Module{
			b.linear("gate", e.count, hidden, false),
			{Name: "experts", Children: []*shard.Module{
				e.stack(b, e.gate, e.inner, hidden), e.stack(b, e.up, e.inner, hidden), e.stack(b, e.down, hidden, e.inner),
			}},
		},
		Forward: func(s *shard.Scope, in ...expr.Array) []expr.Array {
			stack := func(name string) string { return "experts." + name + ".weight" }
			choices, weights := e.route(s.Call("gate", in[0])[0])
			tokens := map[string]expr.Array{"hidden_states": in[0], "choices": choices, "weights": weights}
			return []expr.Array{s.AtExperts(stack(e.gate), tokens, func(first int, tokens map[string]expr.Array) expr.Array {
				through := func(name string, x expr.Array) expr.Array {
					return neural.Experts(x, tokens["choices"], s.Param(stack(name)), first)
				}
				x := tokens["hidden_states"].ExpandDims(2)
				y := through(e.down, activate(through(e.gate, x)).Mul(through(e.up, x)))
				return y.Mul(tokens["weights"].ExpandDims(3)).Reduce("sum", expr.ReduceOptions{Axes: []int{2}})
			})}
		},
	}
}

// stack has one matrix of every expert, as a weight of [experts, out, in].
func (e *experts) stack(b builder, name string, out, in int) *shard.Module {
	m := &shard.Module{Name: name}
	var matrices []expr.Array
	for i := 0; i < e.count && b.err == nil; i++ {
		own := b.below(fmt.Sprint("experts.", i)).linear(name, out, in, false)
		if matrices = append(matrices, own.Params["weight"]); i == 0 {
			m.Panels = own.Panels
		} else if own.Panels != m.Panels {
			m.Panels = tiles.Float32
		}
	}
	m.Params = map[string]expr.Array{"weight": expr.Stack(0, matrices...)}
	return m
}

// route gives the numbers of each token's likeliest experts, and their shares of the softmax.
func (e *experts) route(logits expr.Array) (choices, weights expr.Array) {
	first := func(x expr.Array, count int) expr.Array { return x.Index(expr.Ellipsis(), expr.Range(0, count)) }
	costs := logits.Neg()
	ranked := costs.Sort(-1, expr.SortOptions{})
	odds := first(ranked, 1).Sub(ranked).Exp()
	if e.normalized {
		odds = first(odds, e.chosen)
	}
	return first(costs.ArgSort(-1, expr.SortOptions{}), e.chosen), first(odds, e.chosen).Div(odds.Reduce("sum", lastAxis))
}
