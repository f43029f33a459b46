package generate_test

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"slices"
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
// that the script has made in $TROUPE_BENCH_MODEL. An untimed first round plans the steps.
//
// A shared machine's bandwidth changes from second to second, so it is measured between the tokens:
// %bandwidth compares mean with mean, and %best the fastest token with the fastest scan.
func BenchmarkDecode(b *testing.B) {
	const prompt, tokens, scanEvery = 16, 128, 4
	dir := os.Getenv("TROUPE_BENCH_MODEL")
	if dir == "" {
		b.Skip("set TROUPE_BENCH_MODEL to the folder that testdata/peers.py fills")
	}
	weights := int(must(os.Stat(dir + "/model.safetensors")).Size())
	scans := scanners(b, weights)
	for _, options := range []shard.Options{{}, {Mesh: shard.Mesh{TP: 2}}, {Mesh: shard.Mesh{TP: 2}, NoSequenceParallel: true}} {
		b.Run(fmt.Sprintf("tp=%d,sp=%t", max(options.Mesh.TP, 1), !options.NoSequenceParallel), func(b *testing.B) {
			g := load(b, dir, actors.Config{}, options)
			decode := func(onToken func(int, int, string) error) {
				must(g.Generate(b.Context(), [][]int{make([]int, prompt)}, generate.Options{MaxTokens: 1 + tokens, IgnoreEnd: true, OnToken: onToken}))
			}
			decode(nil)
			var decoding timings
			scanning := make([]timings, len(scans))
			for b.Loop() {
				var began time.Time
				decode(func(int, int, string) error {
					if !began.IsZero() {
						decoding.add(began)
					}
					for i := 0; i < len(scans) && len(decoding)%scanEvery == 0; i++ {
						began = time.Now()
						scans[i]()
						scanning[i].add(began)
					}
					began = time.Now()
					return nil
				})
			}
			scan := min(scanning[0].mean(), scanning[1].mean(), scanning[2].mean())
			b.ReportMetric(1/decoding.mean(), "tokens/s")
			b.ReportMetric(float64(weights)/decoding.mean()/1e9, "GB/s")
			b.ReportMetric(100*scan/decoding.mean(), "%bandwidth")
			b.ReportMetric(100*slices.Min(slices.Concat(scanning...))/slices.Min(decoding), "%best")
		})
	}
}

// timings are in seconds.
type timings []float64

func (t *timings) add(since time.Time) { *t = append(*t, time.Since(since).Seconds()) }

func (t timings) mean() (mean float64) {
	for _, seconds := range t {
		mean += seconds / float64(len(t))
	}
	return mean
}

// scanners read size bytes on all threads: by the engine in one stream a thread and in several, and in plain Go.
func scanners(b *testing.B, size int) [3]func() {
	rt := must(actors.Start(actors.Config{}))
	b.Cleanup(func() { rt.Close() })
	array := must(rt.Force(b.Context(), expr.NewRandom(1).Uniform(tiles.Float64, size/8)))
	buffer, threads := bytes.Repeat([]byte{1}, size), runtime.GOMAXPROCS(0)
	return [...]func(){
		func() { must(rt.Glom(b.Context(), array.Sum())) },
		func() { must(rt.Glom(b.Context(), array.Mul(array).Sum())) },
		func() {
			var scans sync.WaitGroup
			for i := range threads {
				scans.Go(func() { _ = bytes.IndexByte(buffer[i*size/threads:(i+1)*size/threads], 0) })
			}
			scans.Wait()
		},
	}
}
