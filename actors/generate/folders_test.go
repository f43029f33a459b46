package generate_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/generate"
	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/plans/shard"
)

// edits are new fields for a folder's JSON files.
type edits map[string]map[string]json.RawMessage

func (e edits) String() string { return string(must(json.Marshal(e))) }

func parseEdits(text string) (e edits) {
	must(0, json.Unmarshal([]byte(text), &e))
	return e
}

// on is an edited copy of a model.
func (e edits) on(t *testing.T, model string) string {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(fixtures+model)))
	for name, changes := range e {
		path, fields := filepath.Join(dir, name+".json"), map[string]json.RawMessage{}
		if text, err := os.ReadFile(path); err == nil {
			must(0, json.Unmarshal(text, &fields))
		}
		maps.Copy(fields, changes)
		must(0, os.WriteFile(path, must(json.Marshal(fields)), 0o644))
	}
	return dir
}

func TestFoldersSettingsGiveTransformersIDs(t *testing.T) {
	var recorded struct {
		Tokenizers edits
		Texts      []string
		Encodings  []struct {
			Model, Tokenizer string
			Edits            edits
			IDs              [][]int
			Decoded          []string
		}
		Continuations []struct {
			Model       string
			Edits       edits
			Prompt, IDs []int
		}
	}
	must(0, json.Unmarshal(must(os.ReadFile(fixtures+"folders.json")), &recorded))
	for _, c := range recorded.Encodings {
		name := fmt.Sprint(c.Model, " ", c.Edits)
		c.Edits["tokenizer"] = recorded.Tokenizers[c.Tokenizer]
		model := must(models.Open(c.Edits.on(t, c.Model)))
		for i, text := range recorded.Texts {
			if got := must(model.Encode(text)); !slices.Equal(got, c.IDs[i]) {
				t.Errorf("%s: %q gives %v, want %v", name, text, got, c.IDs[i])
			}
			if got := must(model.Decode(c.IDs[i])); got != c.Decoded[i] {
				t.Errorf("%s: %v gives %q, want %q", name, c.IDs[i], got, c.Decoded[i])
			}
		}
		model.Close()
	}
	for _, c := range recorded.Continuations {
		g := load(t, c.Edits.on(t, c.Model), actors.Config{}, shard.Options{})
		if got := must(g.Generate(t.Context(), [][]int{c.Prompt}, generate.Options{MaxTokens: 12}))[0].IDs; !slices.Equal(got, c.IDs) {
			t.Errorf("%s %v: got %v, want %v", c.Model, c.Edits, got, c.IDs)
		}
	}
}

func TestSettingsThatTroupeLacksAreRefusedByName(t *testing.T) {
	runtime := must(actors.Start(actors.Config{}))
	defer runtime.Close()
	try := func(dir string) error {
		model, err := models.Open(dir)
		if err != nil {
			return err
		}
		defer model.Close()
		if _, err := model.Encode("a"); err != nil && !errors.Is(err, models.ErrNoTokenizer) {
			return err
		}
		g := must(generate.Load(t.Context(), runtime, model, must(model.Plan(shard.Options{}))))
		_, err = g.Generate(t.Context(), [][]int{{1}}, generate.Options{Sample: true})
		return err
	}
	for _, tc := range []struct{ model, file, key, value string }{
		{"gpt2", "generation_config", "num_beams", "3"},
		{"gpt2", "config", "num_beams", "3"},
		{"gpt2", "generation_config", "typical_p", "0.9"},
		{"gpt2", "generation_config", "guidance_scale", "1.5"},
		{"gpt2", "generation_config", "cache_implementation", `"quantized"`},
		{"gpt2", "generation_config", "bad_words_ids", "[[37]]"},
		{"gpt2", "generation_config", "stop_strings", `["a"]`},
		{"gpt2", "generation_config", "top_p", "2"},
		{"gpt2", "config", "sliding_window", "8"},
		{"llama", "config", "sliding_window", "8"},
		{"llama", "config", "attention_chunk_size", "8"},
		{"qwen2", "tokenizer_config", "fix_mistral_regex", "true"},
	} {
		dir := parseEdits(fmt.Sprintf(`{%q: {%q: %s}}`, tc.file, tc.key, tc.value)).on(t, tc.model)
		if err := try(dir); err == nil || !strings.Contains(err.Error(), tc.key) {
			t.Errorf("%v: %v", tc, err)
		}
	}
	if err := try(parseEdits(`{"adapter_config": {}}`).on(t, "gpt2")); !errors.Is(err, models.ErrUnsupported) {
		t.Errorf("with an adapter: %v", err)
	}
}

func TestTheFoldersValuesAreTheDefaultsOfDraws(t *testing.T) {
	run := func(settings string, options generate.Options) []int {
		g := load(t, parseEdits(`{"generation_config": {`+settings+`}}`).on(t, "qwen2"), actors.Config{}, shard.Options{})
		options.MaxTokens = 10
		return must(g.Generate(t.Context(), [][]int{{1, 2}}, options))[0].IDs
	}
	greedy, hot := run("", generate.Options{}), run("", generate.Options{Temperature: 9})
	for _, tc := range []struct {
		settings string
		options  generate.Options
		want     []int
	}{
		{`"do_sample": true, "temperature": 9`, generate.Options{}, greedy},
		{`"temperature": 9`, generate.Options{Sample: true}, hot},
		{`"top_k": 1`, generate.Options{Temperature: 9}, greedy},
		{`"top_p": 0`, generate.Options{Temperature: 9}, greedy},
		{`"min_p": 1`, generate.Options{Temperature: 9}, greedy},
		{`"top_p": 0, "temperature": 2`, generate.Options{Temperature: 9, TopP: 1}, hot},
		{`"repetition_penalty": 0.1`, generate.Options{RepetitionPenalty: 1}, greedy},
	} {
		if got := run(tc.settings, tc.options); !slices.Equal(got, tc.want) || slices.Equal(greedy, hot) {
			t.Errorf("%s with %+v: got %v, want %v", tc.settings, tc.options, got, tc.want)
		}
	}
}
