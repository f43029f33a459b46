package models

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/shard"
)

// llama describes Llama and its relatives.
type llama struct {
	hidden, inner, layers, heads, keyHeads, headDim int
	qkvBias, outBias, mlpBias                       bool
	norm                                            shard.Body
	activate                                        func(expr.Array) expr.Array
}

func buildLlama(c config, w *weights) *network {
	bias := setting(c, "attention_bias", false)
	l := &llama{qkvBias: bias, outBias: bias, mlpBias: setting(c, "mlp_bias", false)}
	positions := positive(c, "max_position_embeddings", 2048)
	refuseWindow(c, positions)
	return l.build(c, w, positions)
}

func buildQwen2(c config, w *weights) *network {
	const instead = "troupe's attention sees every earlier token"
	positions := positive(c, "max_position_embeddings", 32768)
	if setting(c, "use_sliding_window", false) && setting(c, "sliding_window", positions) < positions &&
		!c.has("layer_types") && setting(c, "max_window_layers", 28) < positive(c, "num_hidden_layers", 0) {
		c.unsupported("use_sliding_window", instead)
	}
	if slices.ContainsFunc(setting[[]string](c, "layer_types", nil), func(kind string) bool { return kind != "full_attention" }) {
		c.unsupported("layer_types", instead)
	}
	return (&llama{qkvBias: true}).build(c, w, positions)
}

func (l *llama) build(c config, w *weights, positions int) *network {
	n := &network{vocabulary: positive(c, "vocab_size", 0), positions: positions}
	l.hidden, l.inner = positive(c, "hidden_size", 0), positive(c, "intermediate_size", 0)
	l.layers, l.heads = positive(c, "num_hidden_layers", 0), positive(c, "num_attention_heads", 0)
	l.keyHeads, l.headDim = positive(c, "num_key_value_heads", l.heads), positive(c, "head_dim", l.hidden/l.heads)
	l.norm, l.activate = norm(positive(c, "rms_norm_eps", 1e-6), false), activation(c, "hidden_act", "silu")
	if l.heads%l.keyHeads != 0 {
		c.fail("num_key_value_heads", "is %d, which does not divide the %d attention heads", l.keyHeads, l.heads)
	}
	if l.headDim%2 != 0 {
		c.fail("head_dim", "is %d, but rotary embeddings need it to be even", l.headDim)
	}

	b := builder{weights: w}.below("model")
	embedding, head := n.ends(b, "embed_tokens", l.hidden, setting(c, "tie_word_embeddings", false))
	children := []*shard.Module{embedding, b.layers("layers", l.layers, l.layer), b.module("norm", l.norm, false, l.hidden)}
	if w.err != nil || *c.err != nil {
		return nil
	}
	rotary := readRotary(c, l.headDim, positions)
	n.root = causal(head, &shard.Module{
		Name: "model", Children: children, Inputs: stepInputs,
		Forward: func(s *shard.Scope, in ...expr.Array) []expr.Array {
			ids, positions, slots := in[0], in[1], in[2]
			cos, sin := rotary.angles(positions)
			return s.Call("norm", s.Call("layers", s.Call("embed_tokens", ids)[0], positions, slots, cos, sin)...)
		},
	})
	return n
}

func (l *llama) layer(b builder, _ int) *shard.Module {
	inputs := []string{"hidden_states", "positions", "slots", "cos", "sin"}
	attention, mlp := b.below("self_attn"), b.below("mlp")
	queries, keys := l.heads*l.headDim, l.keyHeads*l.headDim
	return &shard.Module{
		Inputs: inputs, Forward: residual("input_layernorm", "self_attn", "post_attention_layernorm", "mlp"),
		Children: []*shard.Module{
			b.module("input_layernorm", l.norm, false, l.hidden),
			{
				Name: "self_attn", Inputs: inputs, Forward: rotaryAttention,
				Attrs: map[string]int{
					"num_heads": l.heads, "num_key_value_heads": l.keyHeads,
					"num_key_value_groups": l.heads / l.keyHeads, "head_dim": l.headDim,
				},
				Children: []*shard.Module{
					attention.linear("q_proj", queries, l.hidden, l.qkvBias),
					attention.linear("k_proj", keys, l.hidden, l.qkvBias),
					attention.linear("v_proj", keys, l.hidden, l.qkvBias),
					attention.linear("o_proj", l.hidden, queries, l.outBias),
				},
			},
			b.module("post_attention_layernorm", l.norm, false, l.hidden),
			{
				Name: "mlp", Forward: l.gatedMLP, Attrs: map[string]int{"intermediate_size": l.inner},
				Children: []*shard.Module{
					mlp.linear("gate_proj", l.inner, l.hidden, l.mlpBias),
					mlp.linear("up_proj", l.inner, l.hidden, l.mlpBias),
					mlp.linear("down_proj", l.hidden, l.inner, l.mlpBias),
				},
			},
		},
	}
}

func (l *llama) gatedMLP(s *shard.Scope, in ...expr.Array) []expr.Array {
	return s.Call("down_proj", l.activate(s.Call("gate_proj", in...)[0]).Mul(s.Call("up_proj", in...)[0]))
}

func rotaryAttention(s *shard.Scope, in ...expr.Array) []expr.Array {
	x, cos, sin := in[0], in[3], in[4]
	a := attention{
		positions: in[1], slots: in[2], scale: 1 / math.Sqrt(float64(s.Attr("head_dim"))),
		heads: s.Attr("num_key_value_heads"), group: s.Attr("num_key_value_groups"), dim: s.Attr("head_dim"),
	}
	queries := rotate(s.Call("q_proj", x)[0], s.Attr("num_heads"), cos, sin)
	keys := rotate(s.Call("k_proj", x)[0], a.heads, cos, sin)
	return s.Call("o_proj", a.attend(s, queries, keys, s.Call("v_proj", x)[0]))
}
