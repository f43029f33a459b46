package generate_test

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/generate"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// BenchmarkDecode decodes 128 tokens after a prompt of 16, as testdata/peers.py does, with the model
// that the script has made in $TROUPE_BENCH_MODEL. It reports the best round; only the first plans its steps.
func BenchmarkDecode(b *testing.B) {
	const prompt, tokens = 16, 128
	dir := os.Getenv("TROUPE_BENCH_MODEL")
	if dir == "" {
		b.Skip("set TROUPE_BENCH_MODEL to the folder that testdata/peers.py fills")
	}
	weights := must(os.Stat(dir + "/model.safetensors")).Size()
	peak := bandwidth(b, int(weights))
	debug.FreeOSMemory()
	for _, options := range []shard.Options{{}, {Mesh: shard.Mesh{TP: 2}}, {Mesh: shard.Mesh{TP: 2}, NoSequenceParallel: true}} {
		b.Run(fmt.Sprintf("tp=%d,sp=%t", max(options.Mesh.TP, 1), !options.NoSequenceParallel), func(b *testing.B) {
			g := load(b, dir, actors.Config{}, options)
			best := time.Hour
			for b.Loop() {
				var first time.Time
				must(g.Generate(b.Context(), [][]int{make([]int, prompt)}, generate.Options{
					MaxTokens: 1 + tokens, IgnoreEnd: true,
					OnToken: func(int, int, string) error {
						if first.IsZero() {
							first = time.Now()
						}
						return nil
					},
				}))
				best = min(best, time.Since(first))
			}
			streamed := tokens * float64(weights) / best.Seconds()
			b.ReportMetric(tokens/best.Seconds(), "tokens/s")
			b.ReportMetric(streamed/1e9, "GB/s")
			b.ReportMetric(100*streamed/peak, "%bandwidth")
		})
	}
}

// bandwidth is the most bytes a second that all threads can scan, of an array as large as the
// weights: by the engine's own reduction, or by plain Go, whichever is faster.
func bandwidth(b *testing.B, size int) float64 {
	rt := must(actors.Start(actors.Config{}))
	defer rt.Close()
	array := must(rt.Force(b.Context(), expr.NewRandom(1).Uniform(tiles.Float32, size/4)))
	buffer, threads := bytes.Repeat([]byte{1}, size), runtime.GOMAXPROCS(0)
	best := time.Hour
	for range 10 {
		began := time.Now()
		must(rt.Glom(b.Context(), array.Sum()))
		best, began = min(best, time.Since(began)), time.Now()
		var scans sync.WaitGroup
		for i := range threads {
			scans.Go(func() { _ = bytes.IndexByte(buffer[i*size/threads:(i+1)*size/threads], 0) })
		}
		scans.Wait()
		best = min(best, time.Since(began))
	}
	return float64(size) / best.Seconds()
}
