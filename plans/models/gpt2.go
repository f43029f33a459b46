package models

import (
	"math"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/neural"
	"github.com/troupe-array/troupe/plans/shard"
)

type gpt2 struct {
	hidden, inner, heads      int
	scaleByHead, scaleByLayer bool
	norm                      norm
	activate                  func(expr.Array) expr.Array
}

func buildGPT2(c config, w *weights) *network {
	c.alias("hidden_size", "n_embd")
	c.alias("max_position_embeddings", "n_positions")
	c.alias("num_attention_heads", "n_head")
	c.alias("num_hidden_layers", "n_layer")
	n := &network{
		vocabulary: positive(c, "vocab_size", 50257), positions: positive(c, "n_positions", 1024),
		roles: map[string]shard.Role{
			"wte": shard.Embedding, "wpe": shard.Positions, "ln_1": shard.Norm, "ln_2": shard.Norm, "ln_f": shard.Norm,
			"c_attn": shard.FusedQKV, "c_fc": shard.Column, "c_proj": shard.Row,
		},
	}
	g := &gpt2{
		hidden: positive(c, "n_embd", 768), heads: positive(c, "n_head", 12),
		scaleByHead: setting(c, "scale_attn_weights", true), scaleByLayer: setting(c, "scale_attn_by_inverse_layer_idx", false),
		norm: norm{epsilon: positive(c, "layer_norm_epsilon", 1e-5), centres: true}, activate: activation(c, "activation_function", "gelu_new"),
	}
	refuseWindow(c, n.positions)
	g.inner = positive(c, "n_inner", 4*g.hidden)
	if g.hidden%g.heads != 0 {
		c.fail("n_head", "is %d, which does not divide n_embd, %d", g.heads, g.hidden)
	}
	if setting(c, "add_cross_attention", false) {
		c.unsupported("add_cross_attention", "troupe runs decoders alone")
	}

	b := builder{weights: w}.below("transformer")
	embedding, head := n.ends(b, "wte", g.hidden, setting(c, "tie_word_embeddings", true))
	n.root = causal(head, &shard.Module{
		Name: "transformer",
		Children: []*shard.Module{
			embedding, b.embedding("wpe", "positions", n.positions, g.hidden),
			b.layers("h", positive(c, "n_layer", 12), g.layer), b.norm("ln_f", g.norm, g.hidden),
		},
		Forward: func(s *shard.Scope, in ...expr.Array) []expr.Array {
			x := s.Call("wte", column(in[0], idColumn))[0].Add(s.Call("wpe", column(in[0], positionColumn))[0])
			return s.Call("ln_f", s.Call("h", x, placesOf(in[0]))...)
		},
	})
	return n
}

func (g *gpt2) layer(b builder, index int) *shard.Module {
	b.transposed = true
	attention, mlp := b.below("attn"), b.below("mlp")
	scale := 1.0
	if g.scaleByHead {
		scale /= math.Sqrt(float64(g.hidden / g.heads))
	}
	if g.scaleByLayer {
		scale /= float64(index + 1)
	}
	children := []*shard.Module{
		b.norm("ln_1", g.norm, g.hidden),
		{
			Name: "attn", Inputs: blockInputs[:2], Forward: fusedAttention(scale),
			Attrs: map[string]int{"num_heads": g.heads, "head_dim": g.hidden / g.heads},
			Children: []*shard.Module{
				attention.linear("c_attn", 3*g.hidden, g.hidden, true), attention.linear("c_proj", g.hidden, g.hidden, true),
			},
		},
		b.norm("ln_2", g.norm, g.hidden),
		{
			Name: "mlp", Forward: g.mlp, Attrs: map[string]int{"intermediate_size": g.inner},
			Children: []*shard.Module{mlp.linear("c_fc", g.inner, g.hidden, true), mlp.linear("c_proj", g.hidden, g.inner, true)},
		},
	}
	return &shard.Module{Inputs: blockInputs[:2], Children: children, Forward: func(s *shard.Scope, in ...expr.Array) []expr.Array {
		return []expr.Array{branch(s, children[2:], branch(s, children[:2], in[0], in[1]))}
	}}
}

func (g *gpt2) mlp(s *shard.Scope, in ...expr.Array) []expr.Array {
	return s.Call("c_proj", g.activate(s.Call("c_fc", in...)[0]))
}

func fusedAttention(scale float64) shard.Body {
	return func(s *shard.Scope, in ...expr.Array) []expr.Array {
		a := neural.Attention{Heads: s.Attr("num_heads"), Group: 1, Dim: s.Attr("head_dim"), Scale: scale}
		qkv := sections(s.Call("c_attn", in[0])[0], 1, 1, 1)
		return s.Call("c_proj", attend(s, a, in, qkv[0], qkv[1], qkv[2]))
	}
}
