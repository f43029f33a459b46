// Package models reads Hugging Face folders of language models: GPT-2, Llama, Mistral,
// Mixtral, Qwen2, Qwen3, Qwen3-MoE, Gemma 3, Phi-3 and 4, and SmolLM3.
//
// A folder has config.json, safetensors in one file or several, and perhaps tokenizer.json.
// Matrices are held as narrow as they are stored, and all arithmetic is in float32. An
// architecture, option or tensor that does not fit is refused by name, and never ignored.
//
// A model is a tree of package shard's modules, whose bodies are expressions. Package
// actors/generate runs one, through seams that other programs do not need.
package models

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/plans/models/internal/jinja"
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
	decoding  Decoding
	tokenizer func() (*tokenizer.Tokenizer, error)
	template  func() (*jinja.Template, error)
}

// network is what a family makes of a folder.
type network struct {
	root                  *shard.Module
	roles                 map[string]shard.Role
	tied                  [][2]string
	rotaries              []*rotary
	vocabulary, positions int
}

// Open checks a folder's config and the headers of its weights.
func Open(dir string) (*Model, error) {
	m := &Model{}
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
	a := familyOf(c)
	if *c.err != nil {
		return *c.err
	}
	if _, err := os.Stat(filepath.Join(dir, adapterFile)); err == nil {
		return fmt.Errorf("%s is %w; merge the adapter into the weights", adapterFile, ErrUnsupported)
	}
	m.tokenizer = sync.OnceValues(func() (*tokenizer.Tokenizer, error) { return readTokenizer(dir, c, a.tokenizer) })
	m.template = sync.OnceValues(func() (*jinja.Template, error) { return readTemplate(dir) })
	if m.weights, err = listWeights(dir); err != nil {
		return err
	}
	m.weights.base = a.base + "."
	if m.network = a.build(c.withDefaults(a.defaults), m.weights); *c.err != nil {
		return *c.err
	}
	if err := m.weights.finish(); err != nil {
		return err
	}
	m.decoding, err = readDecoding(dir, m.vocabulary)
	return err
}

func familyOf(c config) family {
	a, known := families[setting(c, "model_type", "")]
	switch classes := setting[[]string](c, "architectures", nil); {
	case !known:
		c.unsupported("model_type", fmt.Sprintf("troupe runs %v", slices.Sorted(maps.Keys(families))))
	case len(classes) > 0 && !slices.Contains(classes, a.class):
		c.unsupported("architectures", "troupe runs "+a.class)
	case c.has("quantization_config"):
		c.unsupported("quantization_config", "use weights in float32, float16 or bfloat16")
	case c.has("per_layer_config"):
		c.unsupported("per_layer_config", "troupe's layers all have one shape")
	case c.has("transformers_weights"):
		c.unsupported("transformers_weights", "name the file "+weightsFile)
	case c.has("attention_chunk_size"):
		c.unsupported("attention_chunk_size", "troupe's attention has no chunks")
	case !setting(c, "is_causal", true):
		c.unsupported("is_causal", "troupe's attention is causal")
	}
	return a
}

// Close releases the model's files. Its arrays and plans cannot be evaluated afterwards.
func (m *Model) Close() error { return m.weights.close() }

// Vocabulary is the number of token ids.
func (m *Model) Vocabulary() int { return m.vocabulary }

// Positions is the most tokens that the model reads in one text.
func (m *Model) Positions() int { return m.positions }

// EndTokens are the ids that end a text, from generation_config.json or, without that file, config.json.
func (m *Model) EndTokens() []int { return slices.Clone(m.decoding.EndTokens) }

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
