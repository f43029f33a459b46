package format_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
	"github.com/troupe-array/troupe/tiles/format/stores/storetest"
)

// serve puts a folder on the web, and returns its URL.
func serve(t *testing.T, folder string, meddle storetest.Meddler) string {
	files := http.FileServer(http.Dir(folder))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if meddle == nil {
			files.ServeHTTP(w, r)
		} else {
			meddle(w, r, files)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func ignoreRanges(w http.ResponseWriter, r *http.Request, server http.Handler) {
	r.Header.Del("Range")
	server.ServeHTTP(w, r)
}

// eachReference visits the arrays that other libraries have written.
func eachReference(t *testing.T, visit func(name, key string, want *tiles.Dense)) {
	const folder = "testdata/reference"
	for _, entry := range must(os.ReadDir(folder)) {
		keys, err := format.Keys(filepath.Join(folder, entry.Name()))
		if keys == nil {
			keys = []string{""}
		}
		for _, key := range keys {
			if want, failed := load(filepath.Join(folder, entry.Name()), format.Options{Key: key}); err == nil && failed == nil {
				visit(entry.Name(), key, want)
			}
		}
	}
}

func wantArrayAt(t *testing.T, path string, opts format.Options, want *tiles.Dense) {
	t.Helper()
	s, err := format.Open(path, opts)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	tile := want.Shape()
	for axis := range tile {
		tile[axis] = (tile[axis] + 1) / 2
	}
	wantSame(t, readTiles(t, s, tile), want)
	wantSame(t, must(s.ReadAll()), want)
}

func TestWebServersGiveEveryFormat(t *testing.T) {
	for name, meddle := range map[string]storetest.Meddler{"ranges": nil, "no ranges": ignoreRanges, "flaky": storetest.Flaky(25)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, count := serve(t, "testdata/reference", meddle), 0
			eachReference(t, func(name, key string, want *tiles.Dense) {
				wantArrayAt(t, site+"/"+name, format.Options{Key: key}, want)
				count++
			})
			if count < 25 {
				t.Errorf("only %d arrays were read", count)
			}
		})
	}
}

func TestNeighbouringRangesAreMerged(t *testing.T) {
	folder, want := t.TempDir(), ramp(tiles.Float64, 0, 600, 1000)
	save(t, filepath.Join(folder, "a.npy"), want, format.SaveOptions{})
	check(os.CopyFS(filepath.Join(folder, "shards.zarr"), os.DirFS("testdata/reference/v3.zarr/shards")))
	var requests atomic.Int64
	site := serve(t, folder, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !strings.HasSuffix(r.URL.Path, ".json") {
			if requests.Add(1); strings.Contains(r.URL.Path, "/c/") && r.Header.Get("Range") == "" {
				t.Errorf("all of the shard %s was asked for", r.URL.Path)
			}
		}
		server.ServeHTTP(w, r)
	})
	s := must(format.Open(site+"/a.npy", format.Options{}))
	defer s.Close()
	column := tiles.NewDense(tiles.Float64, 600, 1)
	check(s.ReadRegion(tiles.Extent{Lo: []int{0, 7}, Hi: []int{600, 8}}, column))
	if n := requests.Load(); n > 3 || column.Float64(599) != 599_007 {
		t.Errorf("a column took %d requests, and ends in %v", n, column.Float64(599))
	}
	shards := must(format.Open(site+"/shards.zarr", format.Options{}))
	defer shards.Close()
	requests.Store(0)
	must(shards.ReadAll())
	if n := requests.Load(); n > 2 {
		t.Errorf("one shard took %d requests", n)
	}
}

func TestMembersThatAreReadAtOnceTakeFewRequests(t *testing.T) {
	path, want := filepath.Join(t.TempDir(), "a.npz"), ramp(tiles.Float64, 0, 250_000)
	members := slices.Repeat([]format.Member{{DType: want.DType(), Shape: want.Shape()}}, 2)
	archive := must(format.CreateArchive(path, members, format.SaveOptions{}))
	for _, target := range archive.Targets() {
		writeTiles(t, target, want, want.Shape())
	}
	check(archive.Commit())
	var requests atomic.Int64
	c := must(format.OpenCollection(serve(t, filepath.Dir(path), func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		requests.Add(1)
		server.ServeHTTP(w, r)
	})+"/a.npz", format.Options{}))
	defer c.Close()
	var reading sync.WaitGroup
	for _, key := range c.Keys() {
		reading.Go(func() { wantSame(t, must(must(c.Open(key)).ReadAll()), want) })
	}
	if reading.Wait(); requests.Load() > 20 {
		t.Errorf("it took %d requests", requests.Load())
	}
}

func TestOnlyNotFoundIsAMissingChunk(t *testing.T) {
	folder := t.TempDir()
	save(t, filepath.Join(folder, "a.zarr"), ramp(tiles.Int32, 1, 4), format.SaveOptions{Chunks: []int{2}})
	for status, wanted := range map[int]string{404: "", 403: "403 Forbidden", 401: "401", 400: "400", 410: "410"} {
		site := serve(t, folder, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/c/1") {
				w.WriteHeader(status)
			} else {
				server.ServeHTTP(w, r)
			}
		})
		if got, err := load(site+"/a.zarr", format.Options{}); wanted == "" {
			wantSame(t, must(got, err), tiles.Wrap([]int32{1, 2, 0, 0}, 4))
		} else {
			wantError(t, err, "chunk c/1", wanted)
		}
	}
}

func TestAChangeOnTheWebIsAnError(t *testing.T) {
	for _, name := range []string{"a.npy", "a.zarr"} {
		path := save(t, filepath.Join(t.TempDir(), name), ramp(tiles.Int64, 0, 10_000), format.SaveOptions{})
		s := must(format.Open(serve(t, filepath.Dir(path), nil)+"/"+name, format.Options{}))
		defer s.Close()
		must(s.ReadAll())
		if name == "a.zarr" {
			path = filepath.Join(path, "c", "0")
		}
		check(os.Chtimes(path, time.Time{}, time.Now().Add(time.Minute)))
		if _, err := s.ReadAll(); !errors.Is(err, format.ErrChanged) {
			t.Errorf("%s: got %v, want ErrChanged", name, err)
		}
	}
}

func TestSecretsStayOutOfMessages(t *testing.T) {
	folder := t.TempDir()
	save(t, filepath.Join(folder, "a.zarr"), ramp(tiles.Int32, 1, 4), format.SaveOptions{})
	site := serve(t, folder, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch _, password, _ := r.BasicAuth(); {
		case password != "hush" || r.URL.Query().Get("sig") != "hush":
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/loop.npy":
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
		case r.URL.Path == "/astray.npy":
			w.Header().Set("Location", "http://[?sig=hush")
			w.WriteHeader(http.StatusFound)
		default:
			server.ServeHTTP(w, r)
		}
	})
	signed := func(name string) string {
		return strings.Replace(site, "//", "//me:hush@", 1) + "/" + name + "?sig=hush"
	}
	s := must(format.Open(signed("a.zarr"), format.Options{}))
	defer s.Close()
	if must(s.ReadAll()); s.Path() != site+"/a.zarr" || s.Recipe() != nil {
		t.Errorf("the path is %s, and the recipe has %d bytes", s.Path(), len(s.Recipe()))
	}
	for _, path := range []string{signed("absent.npy"), signed("loop.npy"), signed("astray.npy"), signed("b.zarr"), "s3://me:hu/hush@bucket/a.npy", "ftp://me:hush@host/a.npy"} {
		_, opening := format.Open(path, format.Options{})
		_, saving := format.Create(path, tiles.Int8, nil, format.SaveOptions{})
		_, parsing := format.LoadText(path, format.TextOptions{})
		for _, err := range []error{opening, saving, parsing} {
			if err == nil || strings.Contains(err.Error(), "hush") {
				t.Errorf("got the error %v", err)
			}
		}
	}
	if got := format.Redact(`load("https://u:p@h/a.npy?s=1&t=2"), s3://b/k@2.npy: why?`); got != `load("https://h/a.npy"), s3://b/k@2.npy: why?` {
		t.Error(got)
	}
}

func TestAStalledReadEndsWithItsContext(t *testing.T) {
	folder := t.TempDir()
	save(t, filepath.Join(folder, "a.zarr"), ramp(tiles.Int32, 1, 4), format.SaveOptions{})
	ctx, cancel := context.WithCancel(t.Context())
	s := must(format.Open(serve(t, folder, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/c/0") && ctx.Err() == nil {
			cancel()
			<-r.Context().Done()
		}
		server.ServeHTTP(w, r)
	})+"/a.zarr", format.Options{Context: ctx}))
	defer s.Close()
	if err := s.Fetch(ctx, tiles.Whole(4), tiles.NewDense(tiles.Int32, 4), 1<<20); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantSame(t, must(s.ReadAll()), ramp(tiles.Int32, 1, 4))
}

func TestAStallIsRetried(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for five seconds")
	}
	t.Parallel()
	want, folder := ramp(tiles.Int64, 0, 10_000), t.TempDir()
	save(t, filepath.Join(folder, "a.npy"), want, format.SaveOptions{})
	var requests atomic.Int64
	wantArrayAt(t, serve(t, folder, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if requests.Add(1) == 2 {
			<-r.Context().Done()
		}
		server.ServeHTTP(w, r)
	})+"/a.npy", format.Options{}, want)
}

func TestAWorkerReadsOnlyUnderItsURLs(t *testing.T) {
	folder := t.TempDir()
	check(os.Mkdir(filepath.Join(folder, "open"), 0o777))
	for _, name := range []string{"open/a.npy", "opened.npy"} {
		save(t, filepath.Join(folder, name), ramp(tiles.Int32, 1, 4), format.SaveOptions{})
	}
	var watching atomic.Bool
	site := serve(t, folder, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Path == "/open/moved.npy" {
			http.Redirect(w, r, "/opened.npy", http.StatusFound)
			return
		}
		if watching.Load() && !strings.HasPrefix(r.URL.Path, "/open/") {
			t.Errorf("the worker asked for %s", r.URL.Path)
		}
		server.ServeHTTP(w, r)
	})
	for _, name := range []string{"open/a.npy", "opened.npy", "open/../opened.npy", "open/%2e%2e/opened.npy", "open/moved.npy"} {
		watching.Store(false)
		s := must(format.Open(site+"/"+name, format.Options{}))
		watching.Store(true)
		opened, err := format.OpenRecipe(t.Context(), s.Recipe(), format.Reach{URLs: []string{site + "/open"}})
		if name == "open/a.npy" && !bytes.Equal(must(opened, err).Stamp(), s.Stamp()) || name != "open/a.npy" && !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s: got the error %v", name, err)
		}
		if _, err := format.OpenRecipe(t.Context(), s.Recipe(), format.Reach{}); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s: with no URLs, got the error %v", name, err)
		}
	}
}

// zipped packs a folder, under a prefix.
func zipped(t *testing.T, folder, prefix string, method uint16) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	check(fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			member := must(archive.CreateHeader(&zip.FileHeader{Name: prefix + name, Method: method}))
			_, err = member.Write(must(os.ReadFile(filepath.Join(folder, name))))
		}
		return err
	}))
	check(archive.Close())
	return writeFiles(t, "store.zip", packed.String())
}

func TestZippedStores(t *testing.T) {
	for _, name := range []string{"v2.zarr", "v3.zarr"} {
		folder := filepath.Join("testdata/reference", name)
		for prefix, method := range map[string]uint16{"": zip.Store, name + "/": zip.Deflate} {
			path := zipped(t, folder, prefix, method)
			keys, site := must(format.Keys(path)), serve(t, filepath.Dir(path), nil)
			if want := must(format.Keys(folder)); !slices.Equal(keys, want) {
				t.Fatalf("the keys are %v, want %v", keys, want)
			}
			for _, key := range keys {
				want := must(load(folder, format.Options{Key: key}))
				wantArrayAt(t, path, format.Options{Key: key}, want)
				wantArrayAt(t, site+"/store.zip", format.Options{Key: key}, want)
			}
		}
	}
	plain := save(t, filepath.Join(t.TempDir(), "a.zarr"), tiles.Wrap([]byte("a chunk"), 7), format.SaveOptions{Uncompressed: true})
	damaged := strings.Replace(string(must(os.ReadFile(zipped(t, plain, "", zip.Store)))), "a chunk", "a chonk", 1)
	_, err := load(writeFiles(t, "damaged.zip", damaged), format.Options{})
	wantError(t, err, "chunk c/0", "damaged")
}
