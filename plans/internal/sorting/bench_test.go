package sorting_test

import (
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// benchmarkFile times a function of a file of uniform float64s, under a budget of 128 MiB.
func benchmarkFile(b *testing.B, bytes int, function func(x expr.Array) expr.Array) {
	rt, err := actors.Start(actors.Config{Memory: 128 << 20})
	if err != nil {
		b.Fatal(err)
	}
	defer rt.Close()
	path := b.TempDir() + "/x.npy"
	if err := rt.Save(b.Context(), path, expr.NewRandom(1).Uniform(tiles.Float64, bytes/8), format.SaveOptions{}); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(bytes))
	for b.Loop() {
		if _, err := rt.Glom(b.Context(), function(expr.Load(path))); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkMedianOf2GiB(b *testing.B) {
	benchmarkFile(b, 2<<30, func(x expr.Array) expr.Array { return x.Median(expr.QuantileOptions{}) })
}

func BenchmarkSortOf512MiB(b *testing.B) {
	benchmarkFile(b, 512<<20, func(x expr.Array) expr.Array { return x.Sort(0, expr.SortOptions{}).Diff(1, 0).Min() })
}
