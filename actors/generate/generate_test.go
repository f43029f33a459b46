package generate_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/generate"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

const fixtures = "../../plans/models/testdata/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type loaded struct {
	*generate.Generator
	model   *models.Model
	runtime *actors.Runtime
}

func load(tb testing.TB, dir string, config actors.Config, options shard.Options) loaded {
	tb.Helper()
	runtime := must(actors.Start(config))
	tb.Cleanup(func() { runtime.Close() })
	return loadOn(tb, runtime, dir, options)
}

func loadOn(tb testing.TB, runtime *actors.Runtime, dir string, options shard.Options) loaded {
	tb.Helper()
	model := must(models.Open(dir))
	tb.Cleanup(func() { model.Close() })
	return loaded{must(generate.Load(tb.Context(), runtime, model, must(model.Plan(options)))), model, runtime}
}

// recorded is a model's prompts, and how transformers continues them.
func recorded(dir string) (prompts, continuations [][]int) {
	var expected struct {
		Prompts []struct {
			Input        []int `json:"input_ids"`
			Continuation []int `json:"continuation_ids"`
		}
	}
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "expected.json"))), &expected))
	for _, p := range expected.Prompts {
		prompts, continuations = append(prompts, p.Input), append(continuations, p.Continuation)
	}
	return prompts, continuations
}

// checkTokens continues a model's first few recorded prompts.
func checkTokens(t *testing.T, g loaded, dir string, count int) {
	t.Helper()
	prompts, want := recorded(dir)
	results, err := g.Generate(t.Context(), prompts[:count], generate.Options{MaxTokens: len(want[0]), Logits: true})
	if err != nil {
		t.Fatal(err)
	}
	for i, r := range results {
		if !slices.Equal(r.IDs, want[i]) || r.Stop != generate.MaxTokens {
			t.Errorf("prompt %d: got %v (%s), want %v", i, r.IDs, r.Stop, want[i])
		}
	}
	// Without the logits of every position, a pass is longer and computes less.
	if r := must(g.Generate(t.Context(), prompts[:1], generate.Options{MaxTokens: 1}))[0]; r.IDs[0] != want[0][0] {
		t.Errorf("alone, the first prompt gives %v, want %v", r.IDs, want[0][:1])
	}
	if err := compareLogits(results[0].Logits, dir); err != nil {
		t.Fatal(err)
	}
}

// compareLogits holds those of a model's first recorded prompt against transformers'.
func compareLogits(got *tiles.Dense, dir string) error {
	want := must(must(format.Open(filepath.Join(dir, "logits.npy"), format.Options{})).ReadAll())
	for i := range want.Size() {
		if !(math.Abs(got.Float64(i)-want.Float64(i)) < 1e-4) {
			return fmt.Errorf("logit %d is %v, want %v", i, got.Float64(i), want.Float64(i))
		}
	}
	return nil
}

func TestTokensMatchTransformers(t *testing.T) {
	for i, tc := range []struct {
		model   string
		prompts int
		config  actors.Config
		options shard.Options
	}{
		{"llama", 3, actors.Config{Workers: 2}, shard.Options{Mesh: shard.Mesh{TP: 2}}},
		{"gpt2", 4, actors.Config{}, shard.Options{}},
		{"llama", 4, actors.Config{Workers: 3}, shard.Options{Mesh: shard.Mesh{TP: 4}, LossParallel: true}},
		{"qwen2", 3, actors.Config{Workers: 2}, shard.Options{Mesh: shard.Mesh{DP: 2, TP: 2}, NoSequenceParallel: true}},
		{"gpt2", 3, actors.Config{}, shard.Options{Mesh: shard.Mesh{TP: 2}, Validate: true}},
		{"llama", 2, actors.Config{Tile: 512}, shard.Options{Mesh: shard.Mesh{TP: 2}}},
		{"qwen2", 2, actors.Config{Without: []string{"all"}}, shard.Options{Mesh: shard.Mesh{TP: 2}}},
		{"qwen2", 3, actors.Config{Memory: 256 << 10}, shard.Options{}},
	} {
		if i > 1 && testing.Short() {
			break
		}
		t.Run(fmt.Sprint(i, " ", tc.model, " ", tc.options.Mesh), func(t *testing.T) {
			checkTokens(t, load(t, fixtures+tc.model, tc.config, tc.options), fixtures+tc.model, tc.prompts)
		})
	}
}

func TestFamiliesMatchTransformers(t *testing.T) {
	meshes := []shard.Mesh{{TP: 2, EP: 2}, {CP: 3}, {DP: 2, TP: 4}, {CP: 2, TP: 2}}
	for i, name := range []string{"mixtral", "mistral", "qwen3", "gemma3_text", "qwen3_moe", "phi3", "smollm3", "gemma3"} {
		t.Run(name, func(t *testing.T) {
			checkTokens(t, load(t, fixtures+name, actors.Config{}, shard.Options{}), fixtures+name, 4)
			if !testing.Short() {
				options := shard.Options{Mesh: meshes[i%len(meshes)], Validate: i < 2}
				checkTokens(t, load(t, fixtures+name, actors.Config{Workers: 3}, options), fixtures+name, 3)
			}
		})
	}
}

func TestQuantizedLogitsAreClose(t *testing.T) {
	for _, name := range []string{"qwen2", "gpt2"} {
		prompts, _ := recorded(fixtures + name)
		g := load(t, fixtures+name, actors.Config{}, shard.Options{Mesh: shard.Mesh{TP: 2}, Quantize: "int8"})
		got := must(g.Generate(t.Context(), prompts[:1], generate.Options{Logits: true}))[0].Logits
		off := expr.FromDense(got).Sub(expr.Load(filepath.Join(fixtures, name, "logits.npy"))).Abs().Mean()
		if mean := must(g.runtime.Glom(t.Context(), off)).Float64(0); !(1e-4 < mean && mean < 0.05) {
			t.Errorf("%s: the logits are off by %g", name, mean)
		}
	}
}

// So many prompts make products of several blocks of rows, and steps that threads share.
func TestALargeBatch(t *testing.T) {
	prompts, want := recorded(fixtures + "llama")
	g := load(t, fixtures+"llama", actors.Config{Threads: 3}, shard.Options{})
	for i, r := range must(g.Generate(t.Context(), slices.Repeat(prompts, 8), generate.Options{MaxTokens: 2})) {
		if !slices.Equal(r.IDs, want[i%len(want)][:2]) {
			t.Errorf("prompt %d: got %v, want %v", i, r.IDs, want[i%len(want)][:2])
		}
	}
}

// The prompt takes several passes, and the cache outgrows its room. Its last token must be what the tokens before it predict.
func TestALongTextGivesTheSameHoweverItIsRead(t *testing.T) {
	g := load(t, parseEdits(`{"config": {"max_position_embeddings": 1000}}`).on(t, "llama"), actors.Config{}, shard.Options{})
	text := []int{1}
	text = append(text, must(g.Generate(t.Context(), [][]int{text}, generate.Options{MaxTokens: 400, Temperature: 9}))[0].IDs...)
	text = append(text, must(g.Generate(t.Context(), [][]int{text}, generate.Options{MaxTokens: 380}))[0].IDs...)
	for _, length := range []int{513, 640, 771} {
		if got := must(g.Generate(t.Context(), [][]int{text[:length]}, generate.Options{MaxTokens: 10}))[0].IDs; !slices.Equal(got, text[length:][:10]) {
			t.Errorf("after %d tokens come %v, want %v", length, got, text[length:][:10])
		}
	}
}

// Two generations whose pages differ only in their data must not share stored tiles.
func TestACheckpointChangesNoToken(t *testing.T) {
	const dir = fixtures + "llama"
	g := load(t, dir, actors.Config{Checkpoint: t.TempDir()}, shard.Options{})
	prompts, want := recorded(dir)
	reversed := slices.Clone(prompts[3])
	slices.Reverse(reversed)
	must(g.Generate(t.Context(), [][]int{reversed}, generate.Options{MaxTokens: 8}))
	if got := must(g.Generate(t.Context(), prompts[3:], generate.Options{MaxTokens: 8}))[0].IDs; !slices.Equal(got, want[3]) {
		t.Errorf("got %v, want %v", got, want[3])
	}
}

// PyTorch's DTensor takes two all-reduces for each block, one for the embedding, and an all-gather for the head.
func TestCollectivesOfOnePass(t *testing.T) {
	for _, tc := range []struct {
		options shard.Options
		want    map[string]int64
	}{
		{shard.Options{}, map[string]int64{}},
		{shard.Options{Mesh: shard.Mesh{TP: 2}, NoSequenceParallel: true}, map[string]int64{"all_reduce": 5, "all_gather": 1}},
		{shard.Options{Mesh: shard.Mesh{TP: 3}, LossParallel: true}, map[string]int64{"reduce_scatter": 5, "all_gather": 5}},
	} {
		g := load(t, fixtures+"llama", actors.Config{Workers: 2}, tc.options)
		must(g.Generate(t.Context(), [][]int{{1, 2, 3, 4}}, generate.Options{MaxTokens: 1}))
		if got := g.runtime.Stats().Collectives; !maps.Equal(got, tc.want) {
			t.Errorf("%v: got %v, want %v", tc.options.Mesh, got, tc.want)
		}
	}
}

func TestTrainedModel(t *testing.T) {
	const dir = "../../../shared/models/stories260k"
	if _, err := os.Stat(dir); err != nil && os.Getenv("CI") == "" {
		t.Skip("the shared models are absent")
	}
	g := load(t, dir, actors.Config{}, shard.Options{Mesh: shard.Mesh{TP: 2}, NoSequenceParallel: true})
	result := must(g.Generate(t.Context(), [][]int{must(g.model.Encode("Once upon a"))}, generate.Options{MaxTokens: 1}))[0]
	if got := g.runtime.Stats().Collectives; result.Text != " time" || !maps.Equal(got, map[string]int64{"all_reduce": 11, "all_gather": 1}) {
		t.Errorf("got %q with %v", result.Text, got)
	}
}

func TestShardsAreReadWhereTheyAreKept(t *testing.T) {
	if stats := load(t, fixtures+"llama", actors.Config{Workers: 3}, shard.Options{Mesh: shard.Mesh{TP: 6}}).runtime.Stats(); stats.BytesSent > 0 {
		t.Errorf("loading sent %d bytes between workers", stats.BytesSent)
	}
}

func TestAFrameHasARowForEachPrompt(t *testing.T) {
	count := func(prompts int) actors.Stats {
		g := load(t, fixtures+"llama", actors.Config{Workers: 2}, shard.Options{Mesh: shard.Mesh{TP: 2}, NoSequenceParallel: true})
		must(g.Generate(t.Context(), slices.Repeat([][]int{{1}}, prompts), generate.Options{MaxTokens: 1}))
		return g.runtime.Stats()
	}
	// Each all-reduce sends both ways, and the all-gather only to the rank whose logits are read.
	const sends = 5*2 + 1
	if one, eight := count(1), count(8); eight.FrameRows-one.FrameRows != 7*sends || eight.Frames > sends+1 {
		t.Errorf("one prompt took %d rows in %d frames, and eight %d in %d", one.FrameRows, one.Frames, eight.FrameRows, eight.Frames)
	}
}

func TestDecodingIsPlannedOnlyWhenTheCacheGrows(t *testing.T) {
	planned := 0
	g := load(t, fixtures+"gpt2", actors.Config{Observe: func(*plans.Plan) { planned++ }}, shard.Options{})
	must(g.Generate(t.Context(), [][]int{{1}}, generate.Options{MaxTokens: 2*models.PageTokens + 2}))
	must(g.Generate(t.Context(), [][]int{{2}}, generate.Options{MaxTokens: 9}))
	// The weights, the prompt, room for full pages, two turns of a page, and steps with and without that room.
	if planned != 7 {
		t.Errorf("%d jobs were planned, want 7", planned)
	}
}

func TestStops(t *testing.T) {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(fixtures+"llama")))
	prompts, want := recorded(dir)
	end := want[0][2]
	must(0, os.WriteFile(filepath.Join(dir, "generation_config.json"), fmt.Appendf(nil, `{"eos_token_id": %d}`, end), 0o644))
	g := load(t, dir, actors.Config{}, shard.Options{})
	if r := must(g.Generate(t.Context(), prompts[:2], generate.Options{MaxTokens: 8}))[0]; r.Stop != generate.EndToken ||
		!slices.Equal(r.IDs, want[0][:slices.Index(want[0], end)+1]) {
		t.Errorf("got %+v, want %v up to %d", r, want[0], end)
	}
	long := make([]int, g.model.Positions()-1)
	results := must(g.Generate(t.Context(), [][]int{long, prompts[0]}, generate.Options{MaxTokens: 8, IgnoreEnd: true}))
	if len(results[0].IDs) != 2 || results[0].Stop != generate.MaxPositions || !slices.Equal(results[1].IDs, want[0]) {
		t.Errorf("got %+v", results)
	}
}

// The model's tokens are single bytes, drawn nearly evenly, so that characters span tokens and many are broken.
func TestSeededTextStreamsInWholeCharacters(t *testing.T) {
	g := load(t, fixtures+"qwen2", actors.Config{}, shard.Options{})
	prompt := must(g.model.Encode("né"))
	sample := func(seed uint64) string {
		var streamed strings.Builder
		r := must(g.Generate(t.Context(), [][]int{prompt}, generate.Options{
			MaxTokens: 60, Temperature: 5, Seed: seed,
			OnToken: func(_, _ int, text string) error {
				if streamed.WriteString(text); !utf8.ValidString(text) {
					t.Errorf("%q was streamed", text)
				}
				return nil
			},
		}))[0]
		if want := must(g.model.Decode(r.IDs)); r.Text != want || streamed.String() != want {
			t.Errorf("the text is %q, streamed as %q, want %q", r.Text, streamed.String(), want)
		}
		return r.Text
	}
	if first := sample(1); first != sample(1) || first == sample(2) {
		t.Error("the seed does not decide the text")
	}
}

func TestBadRequests(t *testing.T) {
	g := load(t, fixtures+"gpt2", actors.Config{}, shard.Options{})
	for _, prompt := range [][]int{{}, {-1}, {g.model.Vocabulary()}, make([]int, g.model.Positions()+1)} {
		if _, err := g.Generate(t.Context(), [][]int{{1}, prompt}, generate.Options{}); !errors.Is(err, tiles.ErrValue) {
			t.Errorf("prompt %v: %v", prompt, err)
		}
	}
	for _, options := range []generate.Options{{MaxTokens: -1}, {Temperature: math.NaN()}, {Temperature: 1, TopP: 2}, {TopK: 3}} {
		if _, err := g.Generate(t.Context(), [][]int{{1}}, options); !errors.Is(err, tiles.ErrValue) {
			t.Errorf("%+v: %v", options, err)
		}
	}
	g.Close()
	if _, err := g.Generate(t.Context(), [][]int{{1}}, generate.Options{}); err == nil {
		t.Error("a closed generator ran")
	}
}
