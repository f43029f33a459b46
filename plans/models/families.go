package models

import (
	"math"
	"slices"
	"strings"
)

// A family is one of transformers' architectures.
type family struct {
	class string
	// base is the name of the model without its head.
	base string
	// defaults is a JSON object of the settings that config.json may leave out.
	defaults  string
	tokenizer tokenizerChoice
	build     func(config, *weights) *network
}

var (
	qwenTokenizer = tokenizerChoice{class: "Qwen2Tokenizer"}
	ownTokenizer  = tokenizerChoice{always: true}
	gemmaClass    = tokenizerChoice{class: "GemmaTokenizer"}
)

// families are by model_type.
var families = map[string]family{
	"gpt2":  {"GPT2LMHeadModel", "transformer", `{}`, tokenizerChoice{class: "GPT2Tokenizer"}, buildGPT2},
	"llama": {"LlamaForCausalLM", "model", `{"max_position_embeddings": 2048}`, tokenizerChoice{}, described(llama)},
	"mistral": {"MistralForCausalLM", "model", `{"max_position_embeddings": 131072, "num_key_value_heads": 8, "sliding_window": 4096}`,
		ownTokenizer, described(mistral)},
	"mixtral": {"MixtralForCausalLM", "model", `{"max_position_embeddings": 131072, "num_key_value_heads": 8, "rms_norm_eps": 1e-5, "rope_theta": 1e6}`,
		ownTokenizer, described(mixtral)},
	"qwen2":     {"Qwen2ForCausalLM", "model", `{"sliding_window": 4096}`, tokenizerChoice{class: "Qwen2Tokenizer", always: true}, described(qwen2)},
	"qwen3":     {"Qwen3ForCausalLM", "model", `{"sliding_window": 4096, "head_dim": 128}`, qwenTokenizer, described(qwen3)},
	"qwen3_moe": {"Qwen3MoeForCausalLM", "model", `{"sliding_window": 4096, "num_key_value_heads": 4}`, qwenTokenizer, described(qwen3MoE)},
	"phi3":      {"Phi3ForCausalLM", "model", `{"max_position_embeddings": 4096, "rms_norm_eps": 1e-5}`, ownTokenizer, described(phi3)},
	"smollm3": {"SmolLM3ForCausalLM", "model", `{"num_key_value_heads": 4, "rope_theta": 2e6, "tie_word_embeddings": true}`,
		tokenizerChoice{}, described(smolLM3)},
	"gemma3_text": {"Gemma3ForCausalLM", "model", gemma3Defaults, gemmaClass, described(gemma3)},
	"gemma3":      {"Gemma3ForConditionalGeneration", "model", `{}`, gemmaClass, buildGemma3WithoutVision},
}

func llama(c config, d *decoder) {
	d.readBiases(c)
	d.mlpBias = setting(c, "mlp_bias", false)
	refuseWindow(c, d.positions)
}

func mistral(c config, d *decoder) { d.slide(c, everyLayer) }

func mixtral(c config, d *decoder) {
	c.alias("num_experts", "num_local_experts")
	d.slide(c, everyLayer)
	d.experts = &experts{
		block: "block_sparse_moe", gate: "w1", up: "w3", down: "w2", inner: d.inner, normalized: true, inLayer: everyLayer,
		count: positive(c, "num_local_experts", 8), chosen: positive(c, "num_experts_per_tok", 2),
	}
}

func qwen2(c config, d *decoder) {
	d.qkvBias = true
	first := setting(c, "max_window_layers", 28)
	d.slideIfUsed(c, func(layer int) bool { return layer >= first })
}

func qwen3(c config, d *decoder) {
	qwen2(c, d)
	d.readBiases(c)
	d.normsHeads = true
}

func qwen3MoE(c config, d *decoder) {
	c.alias("num_local_experts", "num_experts")
	qwen3(c, d)
	d.slideIfUsed(c, everyLayer)
	dense, step := setting[[]int](c, "mlp_only_layers", nil), positive(c, "decoder_sparse_step", 1)
	d.experts = &experts{
		block: "mlp", gate: "gate_proj", up: "up_proj", down: "down_proj",
		inner: positive(c, "moe_intermediate_size", 768), normalized: setting(c, "norm_topk_prob", false),
		count: positive(c, "num_experts", 128), chosen: positive(c, "num_experts_per_tok", 8),
		inLayer: func(layer int) bool { return (layer+1)%step == 0 && !slices.Contains(dense, layer) },
	}
}

func phi3(c config, d *decoder) {
	d.slide(c, everyLayer)
	d.fused = true
	d.readRotaries = func() []*rotary {
		return []*rotary{readLongRope(c, ropeOf(c), positive(c, "rope_theta", 1e4), d.headDim, d.positions)}
	}
}

func smolLM3(c config, d *decoder) {
	d.readBiases(c)
	d.mlpBias = setting(c, "mlp_bias", false)
	turning, interval := perLayer[int](c, "no_rope_layers", d.layers), positive(c, "no_rope_layer_interval", 4)
	still := func(layer int) bool {
		return turning == nil && (layer+1)%interval == 0 || turning != nil && turning[layer] == 0
	}
	d.slide(c, func(layer int) bool { return setting(c, "use_sliding_window", false) && still(layer) })
	d.rotaryOf = func(layer int) (index int, turns bool) { return 0, !still(layer) }
}

const gemma3Defaults = `{
	"vocab_size": 262208, "hidden_size": 2304, "intermediate_size": 9216, "num_hidden_layers": 26, "num_attention_heads": 8,
	"num_key_value_heads": 4, "head_dim": 256, "max_position_embeddings": 131072, "sliding_window": 4096, "tie_word_embeddings": true
}`

func gemma3(c config, d *decoder) {
	if c.has("attn_logit_softcapping") {
		c.unsupported("attn_logit_softcapping", "troupe does not cap attention's scores")
	}
	if setting(c, "use_bidirectional_attention", false) {
		c.unsupported("use_bidirectional_attention", "troupe's attention is causal")
	}
	d.readBiases(c)
	d.normsHeads, d.normsOutputs, d.norm.plusOne = true, true, true
	d.activate = activation(c, "hidden_activation", "gelu_pytorch_tanh")
	d.embeddingScale, d.scale = math.Sqrt(float64(d.hidden)), 1/math.Sqrt(positive(c, "query_pre_attn_scalar", 256.0))
	d.logitCap = within(c, "final_logit_softcapping", 0, math.MaxFloat32)
	pattern := positive(c, "sliding_window_pattern", 6)
	d.slide(c, func(layer int) bool { return (layer+1)%pattern != 0 })
	d.readRotaries = func() []*rotary {
		byKind := c.object("rope_parameters")
		return []*rotary{
			readRotary(c, c.object("rope_scaling").over(byKind.object(fullAttention)), positive(c, "rope_theta", 1e6), d.headDim, d.positions),
			readRotary(c, byKind.object(slidingAttention), positive(c, "rope_local_base_freq", 1e4), d.headDim, d.positions),
		}
	}
	d.rotaryOf = func(layer int) (index int, turns bool) {
		if d.slides(layer) {
			return 1, true
		}
		return 0, true
	}
}

// buildGemma3WithoutVision takes the language model from a folder that also has one for images.
func buildGemma3WithoutVision(c config, w *weights) *network {
	w.rename(func(name string) string {
		if strings.Contains(name, "vision_tower.") || strings.Contains(name, "multi_modal_projector.") {
			return ""
		}
		return strings.Replace(name, "language_model.", "", 1)
	})
	return described(gemma3)(c.object("text_config").withDefaults(gemma3Defaults), w)
}
