package generate_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/generate"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// BenchmarkGenerate times batches of prompts and of further tokens, with the model in $TROUPE_BENCH_MODEL.
// An untimed first round plans the steps, and first-ms is how long its first token took.
func BenchmarkGenerate(b *testing.B) {
	dir := os.Getenv("TROUPE_BENCH_MODEL")
	if dir == "" {
		b.Skip("set TROUPE_BENCH_MODEL to a model's folder")
	}
	for _, quantize := range []string{"", "int8"} {
		b.Run(cmp.Or(quantize, "stored"), func(b *testing.B) {
			g := load(b, dir, actors.Config{}, shard.Options{Quantize: quantize})
			for _, size := range [][3]int{{1, 16, 64}, {8, 16, 64}, {1, 512, 0}, {1, 2048, 0}} {
				rows, prompt, tokens := size[0], size[1], size[2]
				b.Run(fmt.Sprintf("%dx%d+%d", rows, prompt, tokens), func(b *testing.B) {
					cold, _ := timeRound(b, g, rows, prompt, tokens)
					var reading, decoding time.Duration
					for b.Loop() {
						first, rest := timeRound(b, g, rows, prompt, tokens)
						reading, decoding = reading+first, decoding+rest
					}
					b.ReportMetric(1e3*cold.Seconds(), "first-ms")
					if b.ReportMetric(1e3*reading.Seconds()/float64(b.N), "prompt-ms"); tokens > 0 {
						b.ReportMetric(float64(b.N*rows*tokens)/decoding.Seconds(), "tokens/s")
					}
				})
			}
		})
	}
}

// timeRound gives the time up to the first token of some prompts, and that of so many more.
func timeRound(b *testing.B, g loaded, rows, prompt, tokens int) (first, rest time.Duration) {
	prompts := make([][]int, rows)
	for i := range rows * prompt {
		prompts[i%rows] = append(prompts[i%rows], i*7919%g.model.Vocabulary())
	}
	began := time.Now()
	must(g.Generate(b.Context(), prompts, generate.Options{MaxTokens: 1 + tokens, IgnoreEnd: true, OnToken: func(int, int, string) error {
		first = cmp.Or(first, time.Since(began))
		return nil
	}}))
	return first, time.Since(began) - first
}

// BenchmarkPerplexity reports that of 16 stretches of 512 tokens of the text in $TROUPE_BENCH_TEXT.
func BenchmarkPerplexity(b *testing.B) {
	const stretches, length = 16, 512
	dir, path := os.Getenv("TROUPE_BENCH_MODEL"), os.Getenv("TROUPE_BENCH_TEXT")
	if dir == "" || path == "" {
		b.Skip("set TROUPE_BENCH_MODEL to a model's folder, and TROUPE_BENCH_TEXT to a long text")
	}
	for _, quantize := range []string{"", "int8"} {
		b.Run(cmp.Or(quantize, "stored"), func(b *testing.B) {
			g := load(b, dir, actors.Config{}, shard.Options{Quantize: quantize})
			text, surprise := must(g.model.Encode(string(must(os.ReadFile(path))))), 0.0
			for i := range b.N * stretches {
				ids := text[i%stretches*(len(text)-length)/stretches:][:length]
				logits := must(g.Generate(b.Context(), [][]int{ids[:length-1]}, generate.Options{Logits: true}))[0].Logits
				odds := expr.FromDense(logits).AsType(tiles.Float64).Exp().Reduce("sum", expr.ReduceOptions{Axes: []int{1}})
				totals := must(g.runtime.Glom(b.Context(), odds))
				for at, id := range ids[1:] {
					surprise += math.Log(totals.Float64(at)) - logits.Float64(at*g.model.Vocabulary()+id)
				}
			}
			b.ReportMetric(math.Exp(surprise/float64(b.N*stretches*(length-1))), "perplexity")
		})
	}
}
