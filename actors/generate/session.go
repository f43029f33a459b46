package generate

import (
	"context"
	"slices"
)

// Session continues one prompt after another, and keeps the cache between them. It reads only what
// a prompt adds to the last text, as the turns of a chat need. It is not safe for concurrent use.
type Session struct {
	cache cache
	// text is the last prompt and what was read of its continuation.
	text []int
	// prompt is the length of the first of those.
	prompt int
}

// NewSession starts one with an empty cache.
func (g *Generator) NewSession() *Session { return &Session{cache: cache{Generator: g}} }

// Close releases the cache.
func (s *Session) Close() { s.cache.release() }

// Generate is [Generator.Generate] for one prompt, and gives the same result.
func (s *Session) Generate(ctx context.Context, prompt []int, options Options) (Result, error) {
	c := &s.cache
	if err := c.check([][]int{prompt}); err != nil {
		return Result{}, err
	}
	// The last token is always read, for its logits.
	same, reusable := 0, !options.Logits && c.model.TurnsAlike(s.prompt, len(prompt)) && c.model.TurnsAlike(len(s.text), len(prompt))
	for reusable && same < min(c.filled, len(prompt)-1) && s.text[same] == prompt[same] {
		same++
	}
	var results []Result
	err := c.rewind(ctx, same)
	if err == nil {
		results, err = c.generate(ctx, [][]int{prompt}, options)
	}
	if err != nil {
		c.release()
		return Result{}, err
	}
	s.text, s.prompt = slices.Concat(prompt, results[0].IDs)[:c.filled], len(prompt)
	return results[0], nil
}
