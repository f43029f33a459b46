package actors_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
	"github.com/troupe-array/troupe/tiles/format/stores/storetest"
)

// published saves an array, and returns its path and its URL on a web server.
func published(t *testing.T, name string, x expr.Array, opts format.SaveOptions, meddle storetest.Meddler) (path, url string) {
	folder := t.TempDir()
	check(t, start(t, actors.Config{}).Save(t.Context(), filepath.Join(folder, name), x, opts))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { meddle(w, r, http.FileServer(http.Dir(folder))) }))
	t.Cleanup(server.Close)
	return filepath.Join(folder, name), server.URL + "/" + name
}

// crowd holds the requests that it picks until so many wait at once.
func crowd(t *testing.T, size int64, picks func(*http.Request) bool) storetest.Meddler {
	var waiting atomic.Int64
	gathered, release := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(func() {
		if release(); errors.Is(gathered.Err(), context.DeadlineExceeded) {
			t.Errorf("%d requests were never under way at once", size)
		}
	})
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if picks(r) {
			defer waiting.Add(-1)
			if waiting.Add(1) == size {
				release()
			}
			select {
			case <-gathered.Done():
			case <-r.Context().Done():
			}
		}
		server.ServeHTTP(w, r)
	}
}

func isChunk(r *http.Request) bool { return strings.Contains(r.URL.Path, "/c/") }

func TestOneThreadHasManyReadsInFlightInsideTheBudget(t *testing.T) {
	const budget = 2 << 20
	for name, picks := range map[string]func(*http.Request) bool{
		"x.zarr": isChunk,
		"x.npy":  func(r *http.Request) bool { return !strings.HasPrefix(r.Header.Get("Range"), "bytes=0-") },
	} {
		chunks := map[string][]int{"x.zarr": {4, 256}}[name]
		path, url := published(t, name, normal(1, 2048, 256), format.SaveOptions{Chunks: chunks}, crowd(t, 24, picks))
		rt := start(t, actors.Config{Threads: 1, Tile: 8 << 10, Memory: budget})
		sameBits(t, glom(t, rt, expr.Load(url).Abs().Sum()), glom(t, rt, expr.Load(path).Abs().Sum()))
		if peak := rt.Stats().PeakBytes; peak > budget {
			t.Errorf("%s: the worker held %d bytes", name, peak)
		}
	}
}

func TestOneThreadHasManyWritesInFlight(t *testing.T) {
	b, x := storetest.New(t), normal(1, 256, 256)
	b.Meddle(crowd(t, 24, isChunk))
	rt := start(t, actors.Config{Threads: 1, Tile: 8 << 10})
	check(t, rt.Save(t.Context(), b.URL("x.zarr"), x, format.SaveOptions{Chunks: []int{4, 256}}))
	sameBits(t, glom(t, rt, expr.Load(b.URL("x.zarr"))), glom(t, rt, x))
}

func TestAFlakyStoreChangesNoBit(t *testing.T) {
	for _, name := range []string{"x.zarr", "x.npy", "x.npz", "x.nii"} {
		chunks := map[string][]int{"x.zarr": {30, 50}}[name]
		path, url := published(t, name, normal(1, 300, 200), format.SaveOptions{Chunks: chunks}, storetest.Flaky(10))
		rt := start(t, actors.Config{Workers: 2, Tile: 16 << 10})
		sameBits(t, glom(t, rt, standardized(expr.Load(url))), glom(t, rt, standardized(expr.Load(path))))
	}
}

func TestAJobThatWaitsForAStoreCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, url := published(t, "x.zarr", normal(1, 300, 200), format.SaveOptions{}, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if isChunk(r) {
			cancel()
			<-r.Context().Done()
		}
		server.ServeHTTP(w, r)
	})
	_, err := start(t, actors.Config{Tile: 16 << 10}).Glom(ctx, expr.Load(url).Sum())
	wantError(t, err, context.Canceled)
}

func TestACheckpointKnowsAnInputByItsVersions(t *testing.T) {
	b, config := storetest.New(t), actors.Config{Tile: 256, Checkpoint: t.TempDir()}
	options := format.SaveOptions{Chunks: []int{32}, Uncompressed: true}
	check(t, start(t, actors.Config{}).Save(t.Context(), b.URL("x.zarr"), expr.Zeros(tiles.Float64, 256), options))
	var fetched atomic.Int64
	b.Meddle(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if isChunk(r) {
			fetched.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	for i, last := range []float64{1, 1, 2} {
		if chunk := make([]float64, 32); i != 1 {
			chunk[31] = last
			b.Put("x.zarr/c/7", tiles.Wrap(chunk, 32).Bytes())
		}
		fetched.Store(0)
		resumed(t, config, func(rt *actors.Runtime) {
			if got := glom(t, rt, expr.Load(b.URL("x.zarr")).Sum()).Float64(0); got != last || (fetched.Load() == 0) != (i == 1) {
				t.Errorf("run %d gave %v, and fetched %d chunks", i, got, fetched.Load())
			}
		})
	}
}

// BenchmarkStoreLatency takes the mean of 2 GiB in chunks of 1 MiB.
func BenchmarkStoreLatency(b *testing.B) {
	bucket, rt := storetest.New(b), start(b, actors.Config{})
	check(b, rt.Save(b.Context(), bucket.URL("x.zarr"), normal(1, 16384, 16384), format.SaveOptions{Chunks: []int{256, 512}}))
	for _, delay := range []time.Duration{0, 50 * time.Millisecond} {
		bucket.Meddle(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			time.Sleep(delay)
			server.ServeHTTP(w, r)
		})
		b.Run(delay.String(), func(b *testing.B) {
			for b.Loop() {
				glom(b, rt, expr.Load(bucket.URL("x.zarr")).Mean())
			}
		})
	}
}
