package models_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

var update = flag.Bool("update", false, "rewrite the recorded report")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, dir string) *models.Model {
	t.Helper()
	model, err := models.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { model.Close() })
	return model
}

func TestLogitsMatchTransformers(t *testing.T) {
	for _, name := range []string{"llama", "qwen2", "gpt2", "mistral", "mixtral", "qwen3", "qwen3_moe", "gemma3_text", "gemma3", "phi3", "smollm3"} {
		dir := filepath.Join("testdata", name)
		var expected struct {
			Prompts []struct {
				IDs []int `json:"input_ids"`
			}
		}
		if err := json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "expected.json"))), &expected); err != nil {
			t.Fatal(err)
		}
		var tokens []models.Token
		for position, id := range expected.Prompts[0].IDs {
			tokens = append(tokens, models.Token{ID: id, Position: position, Slot: position, Length: len(expected.Prompts[0].IDs)})
		}
		for _, options := range []shard.Options{
			{},
			{Mesh: shard.Mesh{TP: 2}, NoSequenceParallel: true},
			{Mesh: shard.Mesh{TP: 5}, LossParallel: true},
			{Mesh: shard.Mesh{CP: 2, EP: 2}},
		} {
			t.Run(fmt.Sprint(name, " ", options.Mesh), func(t *testing.T) {
				plan := must(open(t, dir).Plan(options))
				pass := must(plan.Forward(plan.Shards(), models.Inputs(expr.FromDense(models.Tokens(1, tokens)), true)...))
				worst := pass.Outputs[0].Sub(expr.Load(filepath.Join(dir, "logits.npy"))).Abs().Max()
				if got := must(plantest.Glom(t, plans.Options{}, worst)).Float64(0); !(got < 5e-5) {
					t.Errorf("a logit is off by %g", got)
				}
			})
		}
	}
}

func TestEachRankReadsOnlyItsShards(t *testing.T) {
	for _, name := range []string{"llama", "gpt2"} {
		for slot, array := range must(open(t, filepath.Join("testdata", name)).Plan(shard.Options{Mesh: shard.Mesh{TP: 2}})).Shards() {
			planner, executor := plantest.New(t, plans.Options{})
			must(planner.Force(t.Context(), array))
			if most := must(array.Size()) * tiles.Float32.Size(); executor.BytesRead > most {
				t.Errorf("%s %v: read %d bytes for a shard of %d", name, slot, executor.BytesRead, most)
			}
		}
	}
}

func TestMatricesThatReadOneInputMakeOneProduct(t *testing.T) {
	tokens := models.Inputs(expr.FromDense(models.Tokens(1, []models.Token{{ID: 5, Length: 2}, {ID: 9, Position: 1, Slot: 1, Length: 2}})), true)
	run := func(ranks int, overrides string) (logits []float32, products int) {
		oneByOne := func(s *shard.Scope, in ...expr.Array) []expr.Array {
			through := func(layer string) expr.Array {
				return in[0].MatMul(s.Param(layer + ".weight").T()).Add(s.Param(layer + ".bias"))
			}
			gate, up := through("gate_proj"), through("up_proj")
			return s.Call("down_proj", gate.Div(gate.Neg().Exp().Add(expr.Float(1))).Mul(up))
		}
		plan := must(open(t, "testdata/llama").Plan(shard.Options{
			Mesh: shard.Mesh{TP: ranks}, Overrides: must(shard.ParseOverrides([]byte(overrides))),
			Bodies: map[string]func(shard.Mesh) shard.Body{"one_by_one": func(shard.Mesh) shard.Body { return oneByOne }},
		}))
		count := func(p *plans.Plan) {
			for _, node := range p.Program.GetNodes() {
				for _, step := range node.GetSteps() {
					if step.GetOp().GetCall().GetName() == "linear" {
						products++
					}
				}
			}
		}
		values := must(plantest.Glom(t, plans.Options{Observe: count}, must(plan.Forward(plan.Shards(), tokens...)).Outputs[0]))
		return tiles.Values[float32](values), products
	}
	const layers = 2
	want, products := run(1, `{}`)
	if products != 4*layers+1 {
		t.Errorf("got %d products, want four for each of %d layers, and the head's", products, layers)
	}
	for _, overrides := range []string{
		`{"*.mlp": {"local_compute_fn": "one_by_one", "region_dispatch": true}}`,
		`{"*.self_attn": {"inner_wrapper": "float64", "inner_target": "k_proj", "inner_out_src": "shard(2)", "region_dispatch": true}}`,
	} {
		for _, ranks := range []int{1, 3} {
			if got, _ := run(ranks, overrides); !cmp.Equal(got, want, cmpopts.EquateApprox(0, 5e-5)) {
				t.Errorf("%d ranks with %s give other logits", ranks, overrides)
			}
		}
	}
}

func TestReport(t *testing.T) {
	const path = "testdata/report.txt"
	plan := must(open(t, "testdata/gpt2").Plan(shard.Options{Mesh: shard.Mesh{DP: 2, TP: 2}, Overrides: must(shard.ParseOverrides([]byte(
		`{"*.1.mlp": {"inner_wrapper": "float64", "region_dispatch": true, "tp_divide_attrs": ["intermediate_size"]}}`)))}))
	got := plan.Explain("") + plan.Explain("lm_head") + plan.Explain("transformer.h")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(must(os.ReadFile(path))), got); diff != "" {
		t.Errorf("the report has changed; review it, and run with -update:\n%s", diff)
	}
}

func TestPlansWithExperts(t *testing.T) {
	model, mesh := open(t, "testdata/mixtral"), shard.Mesh{CP: 2, EP: 2}
	report := must(model.Plan(shard.Options{Mesh: mesh})).Explain("")
	for _, want := range []string{
		"keys: {cp: shard(1), ep: shard(1)} -> {cp: replicate, ep: replicate} [all_gather]",
		"{ep: shard(0)}  experts 3 -> [2 1]",
		"output: {ep: partial} -> {ep: shard(1)} [reduce_scatter]",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
	const others = `"experts.w3.weight": {"tp": "shard(1)"}, "experts.w2.weight": {"tp": "shard(2)"}`
	for params, want := range map[string]string{
		`"gate.weight": {}, "experts.w1.weight": {"tp": "shard(1)", "ep": "shard(0)"}`: "must have one placement along ep",
		`"gate.weight": {}, "experts.w1.weight": {"tp": "shard(0)"}`:                   "only ep, splits a stack of experts",
		`"gate.weight": {"tp": "shard(0)"}, "experts.w1.weight": {"tp": "shard(1)"}`:   "is a router's",
	} {
		overrides := must(shard.ParseOverrides([]byte(`{"*.block_sparse_moe": {"params": {` + params + `, ` + others + `}}}`)))
		if _, err := model.Plan(shard.Options{Mesh: mesh, Overrides: overrides}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\n got %v\nwant %s", params, err, want)
		}
	}
}

// edited is a copy of a model with other settings, given as JSON.
func edited(t *testing.T, name, settings string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name))); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "config.json")
	var config, changes map[string]json.RawMessage
	if json.Unmarshal(must(os.ReadFile(path)), &config) != nil || json.Unmarshal([]byte("{"+settings+"}"), &changes) != nil {
		t.Fatalf("bad settings %s", settings)
	}
	maps.Copy(config, changes)
	if err := os.WriteFile(path, must(json.Marshal(config)), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestRefusesByName(t *testing.T) {
	for _, tc := range []struct{ model, settings, want string }{
		{"llama", `"model_type": "bert"`, `model_type is "bert", which is not supported`},
		{"llama", `"architectures": ["LlamaForSequenceClassification"]`, "architectures is"},
		{"llama", `"quantization_config": {"bits": 4}`, "quantization_config is"},
		{"llama", `"hidden_act": "mish"`, `hidden_act is "mish"`},
		{"llama", `"rope_scaling": {"type": "longrope"}`, `rope_scaling.type is "longrope"`},
		{"llama", `"rope_parameters": {"rope_type": "linear"}`, "rope_parameters.factor is missing"},
		{"llama", `"partial_rotary_factor": 0.5`, "partial_rotary_factor is 0.5"},
		{"llama", `"hidden_size": "wide"`, `hidden_size is "wide", which is not of type int`},
		{"llama", `"num_attention_heads": 0`, "num_attention_heads is 0"},
		{"llama", `"num_key_value_heads": 4`, "does not divide the 6 attention heads"},
		{"llama", `"vocab_size": 38`, "model.embed_tokens.weight has shape [37 24], but config.json calls for [38 24]"},
		{"llama", `"num_hidden_layers": 2000000000`, "model.layers.2.input_layernorm.weight is missing"},
		{"llama", `"mlp_bias": false`, "model.layers.0.mlp.down_proj.bias has no place"},
		{"qwen2", `"tie_word_embeddings": false`, "lm_head.weight is missing"},
		{"qwen2", `"layer_types": ["full_attention", "sliding_attention"]`, "layer_types is"},
		{"qwen3", `"layer_types": ["full_attention"]`, "layer_types has 1 values for 2 layers"},
		{"mistral", `"sliding_window": 0`, "sliding_window is 0"},
		{"mixtral", `"num_experts_per_tok": 4`, "num_experts_per_tok is 4, but there are 3 experts"},
		{"mixtral", `"num_local_experts": 2000000000`, "block_sparse_moe.gate.weight has shape [3 24]"},
		{"phi3", `"rope_scaling": {"type": "longrope", "short_factor": [1]}`, "short_factor has 1 numbers"},
		{"gemma3_text", `"use_bidirectional_attention": true`, "use_bidirectional_attention is true"},
		{"gemma3", `"text_config": {"head_dim": 3}`, "text_config.head_dim is 3"},
		{"gpt2", `"add_cross_attention": true`, "add_cross_attention is true"},
		{"gpt2", `"n_head": 5`, "n_head is 5"},
	} {
		if _, err := models.Open(edited(t, tc.model, tc.settings)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s with %s:\n got %v\nwant %s", tc.model, tc.settings, err, tc.want)
		}
	}
}

func TestMissingFiles(t *testing.T) {
	for file, want := range map[string]string{
		"config.json":                      "a model is a folder with config.json",
		"model.safetensors.index.json":     "there is no model.safetensors",
		"model-00002-of-00003.safetensors": "model-00002-of-00003.safetensors",
	} {
		dir := edited(t, "llama", "")
		os.Remove(filepath.Join(dir, file))
		if _, err := models.Open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("without %s: %v, want %q", file, err, want)
		}
	}
}

func TestAStoredHeadThatDiffersIsNotTied(t *testing.T) {
	plan := must(open(t, edited(t, "llama", `"tie_word_embeddings": true`)).Plan(shard.Options{}))
	if report := plan.Explain("lm_head"); !strings.Contains(report, "tied_pairs: none") {
		t.Error(report)
	}
}

func TestGenerationConfigHasTheLastWordOnEndTokens(t *testing.T) {
	dir := edited(t, "gpt2", `"eos_token_id": 3`)
	first := open(t, dir).EndTokens()
	if err := os.WriteFile(filepath.Join(dir, "generation_config.json"), []byte(`{"eos_token_id": [4, 5]}`), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := slices.Concat(first, open(t, dir).EndTokens()); !slices.Equal(got, []int{3, 4, 5}) {
		t.Errorf("the end tokens are %v", got)
	}
}

func TestAChatHasOneStartToken(t *testing.T) {
	dir := edited(t, "gpt2", "")
	for name, text := range map[string]string{
		"tokenizer.json": `{"model": {"type": "BPE", "vocab": {"<s>": 0, "a": 1, "b": 2}, "merges": []}, "post_processor": {
			"type": "TemplateProcessing", "single": [{"SpecialToken": {"id": "<s>"}}, {"Sequence": {"id": "A"}}], "special_tokens": {"<s>": {"ids": [0]}}}}`,
		"tokenizer_config.json": `{"tokenizer_class": "PreTrainedTokenizerFast", "bos_token": {"content": "<s>"}, "chat_template": [
			{"name": "tool_use", "template": "a"}, {"name": "default", "template": "{{ bos_token + messages[0].content }}b"}]}`,
	} {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	model := open(t, dir)
	if text, chat := must(model.Encode("ab")), must(model.EncodeChat([]models.Message{{Role: "user", Content: "a"}})); !slices.Equal(chat, text) || len(chat) != 3 {
		t.Errorf("the text gives %v, and the chat %v", text, chat)
	}
}
