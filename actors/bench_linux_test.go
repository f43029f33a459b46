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
