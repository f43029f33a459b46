package models

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/neural"
	"github.com/troupe-array/troupe/plans/shard"
)

const fullAttention, slidingAttention = "full_attention", "sliding_attention"

// decoder describes a relative of Llama. A family says how it differs from the plainest.
type decoder struct {
	hidden, inner, layers, heads, keyHeads, headDim, positions int

	qkvBias, outBias, mlpBias bool
	// fused has one matrix for the queries, keys and values, and one for the gate and what it lets through.
	fused    bool
	activate func(expr.Array) expr.Array
	experts  *experts

	norm norm
	// normsHeads has a norm on each query and key, and normsOutputs one after each block.
	normsHeads, normsOutputs bool
	// scale multiplies attention's scores. Logits stay within logitCap, unless it is 0.
	scale, embeddingScale, logitCap float64

	// A layer that slides sees only the last window tokens, unless that is 0.
	window int
	slides func(layer int) bool
	// readRotaries is called once the tensors have borne out the sizes. rotaryOf picks a layer's.
	readRotaries func() []*rotary
	rotaryOf     func(layer int) (index int, turns bool)
}

func everyLayer(int) bool { return true }

// described builds the decoders of a family.
func described(describe func(config, *decoder)) func(config, *weights) *network {
	return func(c config, w *weights) *network {
		d := readDecoder(c)
		describe(c, d)
		if e := d.experts; e != nil && e.chosen > e.count {
			c.fail("num_experts_per_tok", "is %d, but there are %d experts", e.chosen, e.count)
		}
		return d.build(c, w)
	}
}

func readDecoder(c config) *decoder {
	d := &decoder{
		hidden: positive(c, "hidden_size", 0), inner: positive(c, "intermediate_size", 0), layers: positive(c, "num_hidden_layers", 0),
		heads: positive(c, "num_attention_heads", 0), positions: positive(c, "max_position_embeddings", 32768),
		norm: norm{epsilon: positive(c, "rms_norm_eps", 1e-6)}, activate: activation(c, "hidden_act", "silu"),
		slides: everyLayer, rotaryOf: func(int) (int, bool) { return 0, true },
	}
	d.keyHeads, d.headDim = positive(c, "num_key_value_heads", d.heads), positive(c, "head_dim", d.hidden/d.heads)
	d.scale = 1 / math.Sqrt(float64(d.headDim))
	d.readRotaries = func() []*rotary {
		return []*rotary{readRotary(c, ropeOf(c), positive(c, "rope_theta", 1e4), d.headDim, d.positions)}
	}
	if d.heads%d.keyHeads != 0 {
		c.fail("num_key_value_heads", "is %d, which does not divide the %d attention heads", d.keyHeads, d.heads)
	}
	if d.headDim%2 != 0 {
		c.fail("head_dim", "is %d, but rotary embeddings need it to be even", d.headDim)
	}
	return d
}

func (d *decoder) readBiases(c config) {
	d.qkvBias = setting(c, "attention_bias", false)
	d.outBias = d.qkvBias
}

// slide gives the config's window to the layers that its layer_types name, or else to the usual ones.
func (d *decoder) slide(c config, usual func(layer int) bool) {
	if d.slides = usual; c.has("sliding_window") {
		d.window = positive(c, "sliding_window", 0)
	}
	kinds := perLayer[string](c, "layer_types", d.layers)
	if kinds == nil {
		return
	}
	d.slides = func(layer int) bool { return kinds[layer] == slidingAttention }
	if slices.ContainsFunc(kinds, func(kind string) bool { return kind != fullAttention && (kind != slidingAttention || d.window == 0) }) {
		c.unsupported("layer_types", "troupe has "+fullAttention+", and with a sliding_window in use, "+slidingAttention)
	}
}

func (d *decoder) slideIfUsed(c config, usual func(layer int) bool) {
	if !setting(c, "use_sliding_window", false) {
		delete(c.fields, "sliding_window")
	}
	d.slide(c, usual)
}

// perLayer is a list with a value for each layer, or nil.
func perLayer[T any](c config, key string, layers int) []T {
	values := setting[[]T](c, key, nil)
	if values != nil && len(values) < layers {
		c.fail(key, "has %d values for %d layers", len(values), layers)
		return nil
	}
	return values
}

func (d *decoder) build(c config, w *weights) *network {
	n, b := &network{vocabulary: positive(c, "vocab_size", 0)}, builder{weights: w}.below("model")
	if *c.err != nil {
		return nil
	}
	embedding, head := n.ends(b, "embed_tokens", d.hidden, setting(c, "tie_word_embeddings", false))
	children := []*shard.Module{embedding, b.layers("layers", d.layers, d.layer), b.norm("norm", d.norm, d.hidden)}
	if w.err != nil {
		return nil
	}
	if d.logitCap > 0 {
		head.Forward = capped(head.Forward, expr.Float(d.logitCap))
	}
	n.rotaries = d.readRotaries()
	n.positions = n.rotaries[0].positions
	n.root = causal(head, &shard.Module{
		Name: "model", Children: children,
		Forward: func(s *shard.Scope, in ...expr.Array) []expr.Array {
			x := s.Call("embed_tokens", column(in[0], idColumn))[0]
			if d.embeddingScale != 0 {
				x = x.Mul(expr.Float(d.embeddingScale))
			}
			inputs := []expr.Array{x, in[1], placesOf(in[0])}
			for _, r := range n.rotaries {
				inputs = append(inputs, r.turns(in[0]))
			}
			return s.Call("norm", s.Call("layers", inputs...)...)
		},
	})
	return n
}

func capped(body shard.Body, limit expr.Array) shard.Body {
	return func(s *shard.Scope, in ...expr.Array) []expr.Array {
		return []expr.Array{expr.Apply("tanh", body(s, in...)[0].Div(limit)).Mul(limit)}
	}
}

// layer takes the turns of every rotary embedding, and passes on its own.
func (d *decoder) layer(b builder, index int) *shard.Module {
	norm := func(name string) *shard.Module { return b.norm(name, d.norm, d.hidden) }
	first := []*shard.Module{norm("input_layernorm"), d.attention(b, index)}
	second := []*shard.Module{norm("post_attention_layernorm"), d.mlp(b, index)}
	if d.normsOutputs {
		first = append(first, second[0])
		second = []*shard.Module{norm("pre_feedforward_layernorm"), second[1], norm("post_feedforward_layernorm")}
	}
	return &shard.Module{
		Inputs: []string{"hidden_states", "wanted", "places", "turns"}, Children: slices.Concat(first, second),
		Forward: func(s *shard.Scope, in ...expr.Array) []expr.Array {
			tokens := []expr.Array{in[2]}
			if own, turns := d.rotaryOf(index); turns {
				tokens = append(tokens, in[3+own])
			}
			x := branch(s, first, in[0], tokens...)
			if index == d.layers-1 {
				x = onlyWanted(x, in[1])
			}
			return []expr.Array{branch(s, second, x)}
		},
	}
}

func (d *decoder) attention(b builder, layer int) *shard.Module {
	b = b.below("self_attn")
	group, queries, keys := d.heads/d.keyHeads, d.heads*d.headDim, d.keyHeads*d.headDim
	m := &shard.Module{
		Name: "self_attn", Inputs: blockInputs,
		Attrs: map[string]int{"num_heads": d.heads, "num_key_value_heads": d.keyHeads, "num_key_value_groups": group, "head_dim": d.headDim},
	}
	if d.fused {
		m.Children = []*shard.Module{b.linear("qkv_proj", queries+2*keys, d.hidden, d.qkvBias)}
	} else {
		m.Children = []*shard.Module{
			b.linear("q_proj", queries, d.hidden, d.qkvBias), b.linear("k_proj", keys, d.hidden, d.qkvBias), b.linear("v_proj", keys, d.hidden, d.qkvBias),
		}
	}
	if m.Children = append(m.Children, b.linear("o_proj", d.hidden, queries, d.outBias)); d.normsHeads {
		m.Children = append(m.Children, b.norm("q_norm", d.norm, d.headDim), b.norm("k_norm", d.norm, d.headDim))
	}
	m.Forward = func(s *shard.Scope, in ...expr.Array) []expr.Array {
		a := neural.Attention{Heads: s.Attr("num_key_value_heads"), Group: group, Dim: d.headDim, Scale: d.scale}
		if d.slides(layer) {
			a.Window = d.window
		}
		var qkv []expr.Array
		if d.fused {
			qkv = sections(s.Call("qkv_proj", in[0])[0], group, 1, 1)
		} else {
			qkv = slices.Concat(s.Call("q_proj", in[0]), s.Call("k_proj", in[0]), s.Call("v_proj", in[0]))
		}
		if d.normsHeads {
			qkv[0], qkv[1] = d.byHead(s, "q_norm", qkv[0]), d.byHead(s, "k_norm", qkv[1])
		}
		return s.Call("o_proj", attend(s, a, in, qkv[0], qkv[1], qkv[2]))
	}
	return m
}

func (d *decoder) byHead(s *shard.Scope, module string, x expr.Array) expr.Array {
	shape := shapeOf(x, 3)
	return s.Call(module, x.Reshape(shape[0], shape[1], shape[2]/d.headDim, d.headDim))[0].Reshape(shape...)
}

func (d *decoder) mlp(b builder, layer int) *shard.Module {
	if d.experts != nil && d.experts.inLayer(layer) {
		return d.experts.module(b, d.hidden, d.activate)
	}
	b = b.below("mlp")
	m := &shard.Module{Name: "mlp", Attrs: map[string]int{"intermediate_size": d.inner}}
	if d.fused {
		m.Children = []*shard.Module{b.linear("gate_up_proj", 2*d.inner, d.hidden, d.mlpBias)}
	} else {
		m.Children = []*shard.Module{b.linear("gate_proj", d.inner, d.hidden, d.mlpBias), b.linear("up_proj", d.inner, d.hidden, d.mlpBias)}
	}
	m.Children = append(m.Children, b.linear("down_proj", d.hidden, d.inner, d.mlpBias))
	m.Forward = func(s *shard.Scope, in ...expr.Array) []expr.Array {
		var halves []expr.Array
		if d.fused {
			halves = sections(s.Call("gate_up_proj", in...)[0], 1, 1)
		} else {
			halves = slices.Concat(s.Call("gate_proj", in...), s.Call("up_proj", in...))
		}
		return s.Call("down_proj", d.activate(halves[0]).Mul(halves[1]))
	}
	return m
}
