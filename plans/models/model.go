// Package models reads Hugging Face folders of Llama, Qwen2 and GPT-2 language models.
//
// A folder has config.json, safetensors in one file or several, and perhaps tokenizer.json.
// Weights in float16 or bfloat16 are widened, and all arithmetic is in float32. An
// architecture, option or tensor that does not fit is refused by name, and never ignored.
//
// A model is a tree of package shard's modules, whose bodies are ordinary expressions.
// Package actors/generate runs one, through the seam of [Inputs], [TurnPage] and
// [PageTokens], which other programs do not need.
package models

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/plans/models/internal/tokenizer"
	"github.com/troupe-array/troupe/plans/shard"
)

var (
	// ErrUnsupported is wrapped by the error for an architecture or option that this package lacks.
	ErrUnsupported = errors.New("not supported")
	// ErrNoTokenizer means that the folder has no tokenizer.json, so that the model takes and gives only ids.
	ErrNoTokenizer = errors.New("the model has no tokenizer.json")
)

// exampleTokens is the length of the pass by which a plan is checked and its traffic is reported.
const exampleTokens = 16

// Model is a language model whose files are open. It is safe for concurrent use.
type Model struct {
	*network
	weights   *weights
	endTokens []int
	tokenizer func() (*tokenizer.Tokenizer, error)
}

// network is what an architecture makes of a folder.
type network struct {
	root                  *shard.Module
	roles                 map[string]shard.Role
	tied                  [][2]string
	vocabulary, positions int
}

type architecture struct {
	class string
	// base is the name of the model without its head.
	base  string
	build func(config, *weights) *network
}

var architectures = map[string]architecture{
	"llama": {"LlamaForCausalLM", "model", buildLlama},
	"qwen2": {"Qwen2ForCausalLM", "model", buildQwen2},
	"gpt2":  {"GPT2LMHeadModel", "transformer", buildGPT2},
}

// Open checks a folder's config and the headers of its weights.
func Open(dir string) (*Model, error) {
	m := &Model{tokenizer: sync.OnceValues(func() (*tokenizer.Tokenizer, error) { return readTokenizer(dir) })}
	if err := m.open(dir); err != nil {
		if m.weights != nil {
			err = errors.Join(err, m.Close())
		}
		return nil, fmt.Errorf("model %s: %w", dir, err)
	}
	return m, nil
}

func (m *Model) open(dir string) error {
	c, err := readConfig(dir, "config.json", false)
	if err != nil {
		return err
	}
	generation, err := readConfig(dir, "generation_config.json", true)
	if err != nil {
		return err
	}
	a := architectureOf(c)
	if m.endTokens = generation.ids("eos_token_id"); m.endTokens == nil {
		m.endTokens = c.ids("eos_token_id")
	}
	if err := errors.Join(*c.err, *generation.err); err != nil {
		return err
	}
	if m.weights, err = listWeights(dir); err != nil {
		return err
	}
	m.weights.base = a.base + "."
	if m.network = a.build(c, m.weights); *c.err != nil {
		return *c.err
	}
	return m.weights.finish()
}

func architectureOf(c config) architecture {
	a, known := architectures[setting(c, "model_type", "")]
	switch classes := setting[[]string](c, "architectures", nil); {
	case !known:
		c.unsupported("model_type", fmt.Sprintf("troupe runs %v", slices.Sorted(maps.Keys(architectures))))
	case len(classes) > 0 && !slices.Contains(classes, a.class):
		c.unsupported("architectures", "troupe runs "+a.class)
	case c.has("quantization_config"):
		c.unsupported("quantization_config", "use weights in float32, float16 or bfloat16")
	case !setting(c, "is_causal", true):
		c.unsupported("is_causal", "troupe's attention is causal")
	}
	return a
}

func readTokenizer(dir string) (*tokenizer.Tokenizer, error) {
	path := filepath.Join(dir, "tokenizer.json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; give token ids in place of text", dir, ErrNoTokenizer)
	} else if err != nil {
		return nil, err
	}
	t, err := tokenizer.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// Close releases the model's files. Its arrays and plans cannot be evaluated afterwards.
func (m *Model) Close() error { return m.weights.close() }

// Vocabulary is the number of token ids.
func (m *Model) Vocabulary() int { return m.vocabulary }

// Positions is the most tokens that the model reads in one text.
func (m *Model) Positions() int { return m.positions }

// EndTokens are the ids that end a text, from generation_config.json or else config.json.
func (m *Model) EndTokens() []int { return slices.Clone(m.endTokens) }

// Encode gives a text's ids, with any that the tokenizer puts around every text.
func (m *Model) Encode(text string) ([]int, error) {
	t, err := m.tokenizer()
	if err != nil {
		return nil, err
	}
	return t.Encode(text)
}

// Decode gives the text of ids, without special tokens.
func (m *Model) Decode(ids []int) (string, error) {
	t, err := m.tokenizer()
	if err != nil {
		return "", err
	}
	return t.Decode(ids), nil
}

// Plan splits the model. It adds the family's roles, the tied embeddings and an example to the options.
// Every weight is [out, in], including GPT-2's, which its files store transposed.
func (m *Model) Plan(options shard.Options) (*shard.Plan, error) {
	roles := map[string]shard.Role{}
	maps.Copy(roles, m.roles)
	maps.Copy(roles, options.Roles)
	options.Roles, options.Tied = roles, slices.Concat(m.tied, options.Tied)
	if options.Example == nil {
		options.Example = example(min(max(options.Mesh.DP, 1), 1<<10), min(exampleTokens, m.positions))
	}
	return shard.Derive(m.root, options)
}
