package actors_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// peakAnonymousMiB samples the process's resident memory, less that of files, while f runs.
func peakAnonymousMiB(f func()) float64 {
	debug.FreeOSMemory()
	done, peak := make(chan struct{}), 0
	go func() {
		defer close(done)
		f()
	}()
	for {
		var size, resident, shared int
		text, _ := os.ReadFile("/proc/self/statm")
		_, _ = fmt.Sscan(string(text), &size, &resident, &shared)
		peak = max(peak, (resident-shared)*os.Getpagesize())
		select {
		case <-done:
			return float64(peak) / (1 << 20)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func BenchmarkLargerThanMemory(b *testing.B) {
	for _, side := range []int{5181, 16384} { // a tenth of 2 GiB, and 2 GiB
		dir := b.TempDir()
		input, output := filepath.Join(dir, "x.npy"), filepath.Join(dir, "y.npy")
		for _, job := range []struct {
			name string
			of   func(x expr.Array) expr.Array
		}{
			{"standardize", standardized},
			{"transpose", func(x expr.Array) expr.Array { return x.Div(x.Sum(0)).T().Add(x) }},
			{"groups", func(x expr.Array) expr.Array {
				day, usual := expr.Count(tiles.Int64, side).Mod(expr.Int(365)), make([]expr.Array, 365)
				for d := range usual {
					usual[d] = x.Index(day.Eq(expr.Int(d))).Mean(0)
				}
				return x.Sub(expr.Stack(0, usual...).Take(day, 0))
			}},
			{"updates", func(x expr.Array) expr.Array {
				for row := range 200 {
					x = x.Set(x.Index(expr.Int(row)).Div(x.Index(expr.Int(row)).Max()), expr.Int(row))
				}
				return x
			}},
			{"unique", func(x expr.Array) expr.Array {
				_, _, _, counts := x.Mul(expr.Int(30)).AsType(tiles.Int32).Unique(expr.UniqueOptions{})
				return counts
			}},
			{"window", func(x expr.Array) expr.Array {
				return x.Reshape(-1).UniformFilter([]int{100_001}, expr.FilterOptions{})
			}},
		} {
			b.Run(fmt.Sprintf("%s/%dMiB", job.name, side*side*8>>20), func(b *testing.B) {
				rt := start(b, actors.Config{Memory: 128 << 20})
				if _, err := os.Stat(input); err != nil {
					check(b, rt.Save(b.Context(), input, normal(1, side, side), format.SaveOptions{}))
				}
				var err error
				for b.Loop() {
					b.ReportMetric(peakAnonymousMiB(func() {
						err = rt.Save(b.Context(), output, job.of(expr.Load(input)), format.SaveOptions{})
					}), "resident-MiB")
					check(b, err)
				}
				b.ReportMetric(float64(rt.Stats().BytesRead>>20)/float64(b.N), "read-MiB")
				b.ReportMetric(float64(rt.Stats().BytesSpilled>>20)/float64(b.N), "spilled-MiB")
			})
		}
	}
}
