package actors_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// BenchmarkSumFile compares the sum of a 1 GiB .npy file with reading it into a buffer, each on one thread.
func BenchmarkSumFile(b *testing.B) {
	rt, path := start(b, actors.Config{Threads: 1}), filepath.Join(b.TempDir(), "x.npy")
	check(b, rt.Save(b.Context(), path, expr.Arange(tiles.Float64, 0, 1<<27, 1), format.SaveOptions{}))
	buffer := make([]byte, 256<<10)
	reading, summing := time.Hour, time.Hour
	for b.Loop() {
		began := time.Now()
		f, err := os.Open(path)
		for err == nil {
			_, err = f.Read(buffer)
		}
		if check(b, f.Close()); !errors.Is(err, io.EOF) {
			b.Fatal(err)
		}
		reading, began = min(reading, time.Since(began)), time.Now()
		glom(b, rt, expr.Load(path).Sum())
		summing = min(summing, time.Since(began))
	}
	b.ReportMetric(1/summing.Seconds(), "GiB/s")
	b.ReportMetric(100*reading.Seconds()/summing.Seconds(), "%-of-reading")
}

// BenchmarkRechunk turns 2 GiB of images into time series, in which every chunk needs a part of every other.
func BenchmarkRechunk(b *testing.B) {
	from, to := filepath.Join(b.TempDir(), "from.zarr"), filepath.Join(b.TempDir(), "to.zarr")
	images := normal(1, 8192, 256, 256).AsType(tiles.Float32)
	check(b, start(b, actors.Config{}).Save(b.Context(), from, images, format.SaveOptions{Chunks: []int{8, 256, 256}}))
	rt := start(b, actors.Config{Memory: 256 << 20})
	for b.Loop() {
		check(b, rt.Save(b.Context(), to, expr.Load(from), format.SaveOptions{Chunks: []int{8192, 8, 8}}))
	}
	b.ReportMetric(float64(rt.Stats().PeakBytes>>20), "peak-MiB")
	b.ReportMetric(float64(rt.Stats().BytesSpilled>>20)/float64(b.N), "spilled-MiB/op")
}
