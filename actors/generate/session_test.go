package generate_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/generate"
	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/plans/shard"
)

// Each prompt keeps a part of the last text, and adds to it. Mistral's and Phi's frequencies change on the way.
func TestASessionGivesWhatAFreshCacheDoes(t *testing.T) {
	for _, name := range []string{"qwen3", "mistral", "phi3"} {
		g := load(t, fixtures+name, actors.Config{}, shard.Options{})
		session, options := g.NewSession(), generate.Options{MaxTokens: 6}
		var text []int
		for _, turn := range [][2]int{{0, 50}, {56, 5}, {67, 70}, {143, 1}, {129, 0}, {65, 0}, {70, 9}, {3, 80}} {
			text = text[:turn[0]]
			for i := range turn[1] {
				text = append(text, (i*i+turn[0])%37)
			}
			got, want := must(session.Generate(t.Context(), text, options)).IDs, must(g.Generate(t.Context(), [][]int{text}, options))[0].IDs
			if text = append(text, got...); !slices.Equal(got, want) {
				t.Errorf("%s, turn %v: got %v, want %v", name, turn, got, want)
			}
		}
		session.Close()
	}
}

func TestASessionReadsOnlyWhatIsNew(t *testing.T) {
	g := load(t, fixtures+"llama", actors.Config{Workers: 2}, shard.Options{Mesh: shard.Mesh{TP: 2}})
	session := g.NewSession()
	defer session.Close()
	must(session.Generate(t.Context(), make([]int, 140), generate.Options{}))
	first := g.runtime.Stats().BytesSent
	must(session.Generate(t.Context(), make([]int, 145), generate.Options{}))
	if second := g.runtime.Stats().BytesSent - first; second > first/2 {
		t.Errorf("the ranks exchanged %d bytes for 140 tokens, and %d for 5 more", first, second)
	}
}

func TestAChatWithSmolLM2(t *testing.T) {
	dir := os.Getenv("TROUPE_SMOLLM2")
	if dir == "" {
		t.Skip("set TROUPE_SMOLLM2 to a folder of HuggingFaceTB/SmolLM2-135M-Instruct")
	}
	var turns []struct {
		Message string
		Prompt  []int `json:"input_ids"`
		Reply   []int `json:"continuation_ids"`
	}
	must(0, json.Unmarshal(must(os.ReadFile("testdata/chat.json")), &turns))
	g := load(t, dir, actors.Config{}, shard.Options{})
	session := g.NewSession()
	defer session.Close()
	var messages []models.Message
	for _, want := range turns {
		messages = append(messages, models.Message{Role: "user", Content: want.Message})
		prompt := must(g.model.EncodeChat(messages))
		reply := must(session.Generate(t.Context(), prompt, generate.Options{MaxTokens: 80}))
		if !slices.Equal(prompt, want.Prompt) || !slices.Equal(reply.IDs, want.Reply) {
			t.Fatalf("got %v and %v, want %+v", prompt, reply.IDs, want)
		}
		messages = append(messages, models.Message{Role: "assistant", Content: reply.Text})
	}
}
