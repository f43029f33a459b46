package checkpoint

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func anonymousBytes() int {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	var kib int
	_, _ = fmt.Sscan(rest, &kib)
	return kib << 10
}

// BenchmarkStream puts batches of tiles, syncs, and reads them back. It reports
// the process's peak anonymous memory, less the tile.
func BenchmarkStream(b *testing.B) {
	for _, size := range []int{16, 4 << 10, mib, 64 * mib} {
		b.Run(fmt.Sprint(size, "B"), func(b *testing.B) {
			// Tiles lie outside Go's heap, as the runtime's do.
			data, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
			must(b, err)
			defer func() { must(b, unix.Munmap(data)) }()
			clear(data)
			s := open(b, b.TempDir(), Options{})
			fingerprint, batch := make([]byte, 32), make([]Tile, min(1024, max(1, 4*mib/size)))
			var tiles int64
			peak, start := 0, time.Now()
			for b.Loop() {
				for i := range batch {
					batch[i], tiles = Tile{Key{fingerprint, tiles}, data}, tiles+1
				}
				must(b, s.Put(batch...))
				peak = max(peak, anonymousBytes()-size)
			}
			must(b, s.Sync())
			putTime, start := time.Since(start), time.Now()
			for tile := range tiles {
				if _, err := s.Get(Key{fingerprint, tile}, data); err != nil {
					b.Fatal(err)
				}
			}
			for name, took := range map[string]time.Duration{"put": putTime, "get": time.Since(start)} {
				b.ReportMetric(float64(tiles)*float64(size)/1e6/took.Seconds(), name+"-MB/s")
				b.ReportMetric(float64(tiles)/took.Seconds(), name+"s/s")
			}
			b.ReportMetric(float64(max(peak, anonymousBytes()-size))/mib, "anon-MiB")
		})
	}
}

func BenchmarkOpenAndClose(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		s, err := Open(dir, Options{})
		must(b, err)
		must(b, s.Close())
	}
}
