package actors_test

import (
	"slices"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func BenchmarkStartAndClose(b *testing.B) {
	for b.Loop() {
		rt, err := actors.Start(actors.Config{})
		check(b, err)
		glom(b, rt, normal(1, 8).Sum())
		check(b, rt.Close())
	}
}

func BenchmarkTinyJob(b *testing.B) {
	rt := start(b, actors.Config{})
	x := force(b, rt, normal(1, 64))
	b.ReportAllocs()
	for b.Loop() {
		glom(b, rt, x.Sum())
	}
}

func BenchmarkGlomSmallExpression(b *testing.B) {
	rt, x := start(b, actors.Config{}), expr.FromSlice([]float64{3, 1, 4, 1, 5, 9, 2, 6}, 8)
	b.ReportAllocs()
	step := 0.0
	for b.Loop() {
		step++ // so that no result is remembered
		glom(b, rt, x.Mul(x).Add(expr.Float(step)).Sqrt().Sum())
	}
}

func BenchmarkTinyTiles(b *testing.B) {
	const count = 50_000
	rt := start(b, actors.Config{Tile: 80})
	x := expr.Arange(tiles.Int64, 0, 10*count, 1).Add(expr.Int(1)).Sum()
	b.ReportAllocs()
	for b.Loop() {
		glom(b, rt, x)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(rt.Stats().TilesComputed), "ns/task")
}

// Each product waits for the last, as in a decoder's layers.
func BenchmarkDependentTasks(b *testing.B) {
	rt := start(b, actors.Config{})
	weights, x := force(b, rt, normal(1, 512, 512).Div(expr.Int(23))), normal(2, 512)
	for range 200 {
		x = weights.Dot(x)
	}
	b.ReportAllocs()
	for b.Loop() {
		glom(b, rt, x)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(rt.Stats().TilesComputed), "ns/task")
}

func BenchmarkSmallJobBesideALargeOne(b *testing.B) {
	rt := start(b, actors.Config{})
	x := force(b, rt, normal(1, 2048, 2048))
	product := x
	for range 1000 {
		product = product.Dot(x).Div(expr.Int(45))
	}
	large := rt.Submit(b.Context(), product.Sum())
	defer large.Cancel()
	for rt.Progress().Done == 0 {
		time.Sleep(time.Millisecond)
	}
	var latencies []time.Duration
	for b.Loop() {
		time.Sleep(5 * time.Millisecond)
		began := time.Now()
		glom(b, rt, standardized(normal(2, 200, 100)).Max())
		latencies = append(latencies, time.Since(began))
	}
	slices.Sort(latencies)
	b.ReportMetric(latencies[len(latencies)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(latencies[len(latencies)-1].Seconds()*1000, "worst-ms")
}

func BenchmarkCheckpointOverhead(b *testing.B) {
	product := func(checkpoint string) time.Duration {
		began := time.Now()
		rt := start(b, actors.Config{Checkpoint: checkpoint})
		x := force(b, rt, normal(1, 2048, 2048).Div(expr.Int(45)))
		y := x
		for range 80 {
			y = y.Dot(x)
		}
		glom(b, rt, y.Sum())
		check(b, rt.Close())
		return time.Since(began)
	}
	var without, with time.Duration
	for b.Loop() {
		without, with = without+product(""), with+product(b.TempDir())
	}
	b.ReportMetric(100*(with-without).Seconds()/without.Seconds(), "%slower")
}

// Every tile is read by its neighbours, so that the actors have the most to do.
func BenchmarkTinyStencilTiles(b *testing.B) {
	rt := start(b, actors.Config{Tile: 512, Without: []string{"all"}})
	x := normal(1, 64*1000)
	for range 10 {
		x = x.Roll(1, 0).Add(x)
	}
	b.ReportAllocs()
	for b.Loop() {
		glom(b, rt, x.Sum())
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(rt.Stats().TilesComputed), "ns/task")
}

// BenchmarkRequestBesideALargeJob reports how long a small job that calls a function takes, at the 99th percentile.
func BenchmarkRequestBesideALargeJob(b *testing.B) {
	rt := start(b, actors.Config{})
	defer rt.Submit(b.Context(), normal(1, 1<<20, 1<<20).Exp().Sum()).Cancel()
	request := hooked(normal(2, 100, 100), func() error { return nil }).Sum()
	var took []time.Duration
	for b.Loop() {
		time.Sleep(5 * time.Millisecond)
		began := time.Now()
		glom(b, rt, request)
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	b.ReportMetric(float64(took[len(took)*99/100])/1e6, "p99-ms")
}
