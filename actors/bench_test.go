package actors_test

import (
	"testing"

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

func BenchmarkTinyTiles(b *testing.B) {
	const count = 50_000
	rt := start(b, actors.Config{Tile: 64})
	x := expr.Arange(tiles.Float64, 0, 8*count, 1).Sqrt()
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
