// Package generate continues texts with a language model that is split over a mesh.
//
//	model, err := models.Open("stories260k")
//	plan, err := model.Plan(shard.Options{Mesh: shard.Mesh{TP: 2}})
//	g, err := generate.Load(ctx, rt, model, plan)
//	ids, err := model.Encode("Once upon a time")
//	results, err := g.Generate(ctx, [][]int{ids}, generate.Options{MaxTokens: 64})
//
// Each step is a job of the runtime, and the weights and the key/value cache are kept
// arrays. So generation keeps to the budget and survives crashes as any job does, and
// gives the same tokens embedded, on a cluster and in the simulator. Another mesh or
// batch changes the logits by rounding only.
package generate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// Options say how to generate. By default the likeliest token is taken each time, after the
// penalties and bans of the folder's generation_config.json.
type Options struct {
	// MaxTokens bounds each continuation. At 0 the prompts are only read.
	MaxTokens int
	// IgnoreEnd goes on past the model's end tokens and its own stop strings.
	IgnoreEnd bool
	// StopStrings end a continuation with the token that completes one of them.
	StopStrings []string
	// RepetitionPenalty, if set, replaces the folder's. 1 is none.
	RepetitionPenalty float64

	// Temperature, if above 0, has tokens drawn at random. Higher is more even.
	Temperature float64
	// Sample has them drawn at the folder's temperature, unless Temperature is set.
	Sample bool
	// TopK draws from only so many of the likeliest tokens, and TopP from the fewest
	// of those that have this share of the probability. At 0 they are the folder's, if it has any.
	TopK int
	TopP float64
	// Seed and a prompt's index decide its draws.
	Seed uint64

	// Logits asks for [Result.Logits] of the first prompt.
	Logits bool
	// OnToken is told of each token at once, with the text that it completes, which
	// may be empty. An error ends the generation.
	OnToken func(prompt, id int, text string) error
}

// Stop says why a continuation ended.
type Stop string

const (
	// EndToken means that its last id is one of the model's end tokens.
	EndToken Stop = "end_token"
	// StopString means that its last id completes one of the folder's stop strings, or of [Options.StopStrings].
	StopString Stop = "stop_string"
	// MaxTokens means that it has [Options.MaxTokens].
	MaxTokens Stop = "max_tokens"
	// MaxPositions means that the model can read no more.
	MaxPositions Stop = "max_positions"
)

// Result is one prompt's continuation.
type Result struct {
	IDs []int
	// Text is what the ids add to the prompt's text. It is empty if the model has no usable tokenizer.
	Text string
	Stop Stop
	// Logits, if asked for, is float32 [prompt's length, vocabulary]. Row i predicts token i+1.
	Logits *tiles.Dense
}

// Generator is a model whose shards a runtime holds. It is safe for concurrent use.
type Generator struct {
	runtime *actors.Runtime
	model   *models.Model
	plan    *shard.Plan
	weights shard.Held

	mutex sync.Mutex
	// idle has the steps that ran last, the latest first.
	idle []*step
}

// Load has each rank read its shards. The plan must be the model's, and the model must stay
// open, since a lost shard is read again.
func Load(ctx context.Context, runtime *actors.Runtime, model *models.Model, plan *shard.Plan) (*Generator, error) {
	if runtime == nil || model == nil || plan == nil {
		return nil, errors.New("a generator needs a runtime, a model and its plan; see actors.Start and models.Open")
	}
	weights, err := keep(ctx, runtime, plan.Shards())
	if err != nil {
		return nil, err
	}
	return &Generator{runtime: runtime, model: model, plan: plan, weights: weights}, nil
}

// Close releases the shards.
func (g *Generator) Close() { g.runtime.Release(inOrder(g.weights)...) }

// Generate continues prompts of any lengths, as one batch.
func (g *Generator) Generate(ctx context.Context, prompts [][]int, options Options) ([]Result, error) {
	c := &cache{Generator: g}
	defer c.release()
	return c.generate(ctx, prompts, options)
}

func (c *cache) generate(ctx context.Context, prompts [][]int, options Options) ([]Result, error) {
	if err := errors.Join(options.Check(), c.check(prompts)); err != nil || len(prompts) == 0 {
		return nil, err
	}
	rules, err := rulesFor(c.model, options)
	if err != nil {
		return nil, err
	}
	b := newBatch(c, prompts, rules)
	if err := b.run(ctx); err != nil {
		return nil, err
	}
	results := make([]Result, len(prompts))
	for i, r := range b.rows {
		results[i] = r.Result
	}
	return results, nil
}

// Check reports options that make no sense, as Generate does.
func (o Options) Check() error {
	switch {
	case o.MaxTokens < 0 || o.TopK < 0:
		return fmt.Errorf("%w: max tokens (%d) and top-k (%d) cannot be negative", tiles.ErrValue, o.MaxTokens, o.TopK)
	case !(o.Temperature >= 0) || math.IsInf(o.Temperature, 0):
		return fmt.Errorf("%w: the temperature is %v; give 0 for greedy decoding, or a number above it", tiles.ErrValue, o.Temperature)
	case !(o.TopP >= 0 && o.TopP <= 1):
		return fmt.Errorf("%w: top-p is %v; give a probability, from 0 to 1", tiles.ErrValue, o.TopP)
	case !(o.RepetitionPenalty >= 0) || math.IsInf(o.RepetitionPenalty, 0):
		return fmt.Errorf("%w: the repetition penalty is %v; give 1 for none, or another number above 0", tiles.ErrValue, o.RepetitionPenalty)
	case slices.Contains(o.StopStrings, ""):
		return fmt.Errorf("%w: a stop string is empty", tiles.ErrValue)
	case o.Temperature == 0 && !o.Sample && (o.TopK > 0 || o.TopP > 0):
		return fmt.Errorf("%w: top-k and top-p limit random draws, which need a temperature above 0", tiles.ErrValue)
	}
	return nil
}

func (g *Generator) check(prompts [][]int) error {
	unknown := func(id int) bool { return id < 0 || id >= g.model.Vocabulary() }
	for i, ids := range prompts {
		if len(ids) == 0 || len(ids) > g.model.Positions() {
			return fmt.Errorf("%w: prompt %d has %d tokens, and the model reads from 1 to %d", tiles.ErrValue, i+1, len(ids), g.model.Positions())
		}
		if at := slices.IndexFunc(ids, unknown); at >= 0 {
			return fmt.Errorf("%w: prompt %d has id %d, but the model's ids run from 0 to %d", tiles.ErrValue, i+1, ids[at], g.model.Vocabulary()-1)
		}
	}
	return nil
}

func keep(ctx context.Context, runtime *actors.Runtime, held shard.Held) (shard.Held, error) {
	kept, err := runtime.ForceAll(ctx, inOrder(held)...)
	if err != nil {
		return nil, err
	}
	return heldIn(held.Slots(), kept), nil
}

func inOrder(held shard.Held) []expr.Array {
	arrays := make([]expr.Array, 0, len(held))
	for _, slot := range held.Slots() {
		arrays = append(arrays, held[slot])
	}
	return arrays
}

func heldIn(slots []shard.Slot, arrays []expr.Array) shard.Held {
	held := make(shard.Held, len(slots))
	for i, slot := range slots {
		held[slot] = arrays[i]
	}
	return held
}
