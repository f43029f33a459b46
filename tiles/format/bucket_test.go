package format_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
	"github.com/troupe-array/troupe/tiles/format/stores/storetest"
)

func trySave(path string, d *tiles.Dense, opts format.SaveOptions) error {
	target, err := format.Create(path, d.DType(), d.Shape(), opts)
	if err != nil {
		return err
	}
	defer target.Abort()
	if err := target.WriteRegion(tiles.Whole(d.Shape()...), d); err != nil {
		return err
	}
	return target.Commit()
}

func TestBucketsGiveWhatOthersWrote(t *testing.T) {
	b := storetest.New(t)
	check(fs.WalkDir(os.DirFS("testdata/reference"), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			b.Put("a b+c%/"+name, must(os.ReadFile(filepath.Join("testdata/reference", name))))
		}
		return err
	}))
	eachReference(t, func(name, key string, want *tiles.Dense) {
		wantArrayAt(t, b.URL("a b+c%/"+name), format.Options{Key: key}, want)
	})
	if got, want := must(format.Describe(b.URL("a b+c%/v2.zarr"), format.Options{})), must(format.Describe("testdata/reference/v2.zarr", format.Options{})); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	for _, name := range []string{"absent.npy", "absent.zarr", "absent"} {
		if _, err := format.Open(b.URL(name), format.Options{}); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	_, err := format.Open("s3://no-such-bucket/a.zarr", format.Options{})
	wantError(t, err, `no bucket "no-such-bucket"`)
}

func TestSavesSurviveAFlakyStore(t *testing.T) {
	b := storetest.New(t)
	b.Meddle(storetest.Flaky(10))
	small, large := ramp(tiles.Float64, 0, 30, 20), ramp(tiles.Float64, 5, 1100, 1000)
	for _, name := range []string{"a.zarr", "a.npy", "a.npz", "a.nii.gz", "a.safetensors", "a.csv"} {
		for _, want := range []*tiles.Dense{ramp(tiles.Float64, 9, 50, 3), small} {
			opts := format.SaveOptions{}
			if name == "a.zarr" {
				opts.Chunks = []int{8, 8}
			}
			target := must(format.Create(b.URL(name), want.DType(), want.Shape(), opts))
			writeTiles(t, target, want, []int{11, 7})
			check(target.Commit())
			wantArrayAt(t, b.URL(name), format.Options{}, want)
		}
	}
	if keys := b.Keys("a.zarr/"); len(keys) != 4*3+1 {
		t.Errorf("the array has the objects %v", keys)
	}
	if !testing.Short() {
		wantArrayAt(t, save(t, b.URL("parts.npy"), large, format.SaveOptions{}), format.Options{}, large)
	}
}

// A store that refuses everything from some request on is left as a kill at that moment leaves it.
func TestASaveThatIsCutShortLeavesNoMixture(t *testing.T) {
	old, next, last := ramp(tiles.Int16, 100, 6), ramp(tiles.Int16, 200, 4), ramp(tiles.Int16, 300, 2)
	for _, tc := range []struct {
		name   string
		opts   format.SaveOptions
		exists bool
	}{
		{"a new array", format.SaveOptions{Chunks: []int{2}}, false},
		{"over an array", format.SaveOptions{Chunks: []int{2}}, true},
		{"over a member", format.SaveOptions{Chunks: []int{2}, Key: "v", ZarrVersion: 2, Dims: []string{"x"}}, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := storetest.New(t)
			stride := int64(1)
			if testing.Short() {
				stride = 5
			}
			for cut, finished := int64(0), false; !finished; cut += stride {
				name := fmt.Sprint(cut, ".zarr")
				path, folder := b.URL(name), strings.TrimSuffix(name+"/"+tc.opts.Key, "/")+"/"
				if tc.exists {
					save(t, path, old, tc.opts)
					b.Put(folder+"notes.txt", []byte("mine"))
				}
				if tc.opts.Key != "" {
					b.Put(name+"/.zmetadata", []byte(`{"metadata": {}, "zarr_consolidated_format": 1}`))
				}
				var writes atomic.Int64
				b.Meddle(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
					if writes.Load() > cut || r.Method != http.MethodGet && writes.Add(1) > cut {
						storetest.Refuse(w, http.StatusForbidden, "AccessDenied")
					} else {
						server.ServeHTTP(w, r)
					}
				})
				err := trySave(path, next, tc.opts)
				finished = writes.Load() <= cut
				b.Meddle(nil)

				got, failed := load(path, format.Options{Key: tc.opts.Key, Strict: true})
				switch {
				case failed != nil && (tc.exists || err == nil):
					t.Fatalf("after %d writes: %v", cut, failed)
				case failed != nil:
				case got.Size() == old.Size() && err != nil:
					wantSame(t, got, old)
				default:
					wantSame(t, got, next)
				}
				wantArrayAt(t, save(t, path, last, tc.opts), format.Options{Key: tc.opts.Key}, last)
				want := []string{folder + "c/0", folder + "notes.txt", folder + "zarr.json"}
				if tc.opts.Key != "" {
					want = []string{folder + ".zarray", folder + ".zattrs", folder + "0", folder + "notes.txt"}
				} else if !tc.exists {
					want = slices.Delete(want, 1, 2)
				}
				if keys := b.Keys(folder); !slices.Equal(keys, want) {
					t.Fatalf("after %d writes and another save, the objects are %v", cut, keys)
				}
			}
		})
	}
}

func TestSavesDoNotTouchWhatIsNotTheirs(t *testing.T) {
	b, x := storetest.New(t), ramp(tiles.Int8, 0, 4)
	b.Put("photos.zarr/0", []byte("mine"))
	wantError(t, trySave(b.URL("photos.zarr"), x, format.SaveOptions{}), "is not a Zarr array")
	wantError(t, trySave(b.URL("photos.zarr"), x, format.SaveOptions{Key: "v"}), "is not a Zarr group")
	b.Put("later.zarr/.troupe-draft/claim.json", []byte(`{"format": 2}`))
	wantError(t, trySave(b.URL("later.zarr"), x, format.SaveOptions{}), "format 2")
	target := must(format.Create(b.URL("aborted.zarr"), x.DType(), x.Shape(), format.SaveOptions{}))
	writeTiles(t, target, x, x.Shape())
	if !testing.Short() {
		wantError(t, trySave(b.URL("aborted.zarr"), x, format.SaveOptions{}), "another program is saving")
	}
	target.Abort()
	if keys := b.Keys(""); !slices.Equal(keys, []string{"later.zarr/.troupe-draft/claim.json", "photos.zarr/0"}) {
		t.Errorf("the bucket has %v", keys)
	}
}

func TestMembersThatAreSavedAtOnceAreAllConsolidated(t *testing.T) {
	b, keys := storetest.New(t), []string{"a", "b", "c", "d/e"}
	b.Put("g.zarr/zarr.json", []byte(`{"zarr_format": 3, "node_type": "group", "consolidated_metadata": {"kind": "inline", "metadata": {}}}`))
	var saving sync.WaitGroup
	for _, key := range keys {
		saving.Go(func() { check(trySave(b.URL("g.zarr"), ramp(tiles.Int8, 0, 4), format.SaveOptions{Key: key})) })
	}
	saving.Wait()
	// The web has no listing, so these keys can only come from the consolidated metadata.
	metadata := must(b.Client.GetObject(t.Context(), b.Name, "g.zarr/zarr.json", minio.GetObjectOptions{}))
	site := serve(t, filepath.Dir(writeFiles(t, "zarr.json", string(must(io.ReadAll(metadata))))), nil)
	if got := must(format.Keys(site)); !slices.Equal(got, keys) {
		t.Errorf("the keys are %v", got)
	}
}

func TestAChangeInABucketIsAnError(t *testing.T) {
	b, opts := storetest.New(t), format.SaveOptions{Chunks: []int{5000}, Uncompressed: true}
	old, next := ramp(tiles.Int64, 0, 10_000), ramp(tiles.Int64, 1, 10_000)
	for _, tc := range []struct {
		name     string
		unlisted bool
		change   func(name string)
	}{
		{"a.npy", false, func(name string) { save(t, b.URL(name), next, format.SaveOptions{}) }},
		{"saved.zarr", false, func(name string) { save(t, b.URL(name), next, opts) }},
		{"unlisted.zarr", true, func(name string) { save(t, b.URL(name), next, opts) }},
		{"written.zarr", false, func(name string) { b.Put(name+"/c/1", next.Bytes()[:40_000]) }},
		{"removed.zarr", false, func(name string) { b.Remove(name + "/c/1") }},
	} {
		if path := b.URL(tc.name); tc.name == "a.npy" {
			save(t, path, old, format.SaveOptions{})
		} else {
			save(t, path, old, opts)
		}
		b.Meddle(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if tc.unlisted && r.URL.Query().Has("list-type") {
				storetest.Refuse(w, http.StatusForbidden, "AccessDenied")
			} else {
				server.ServeHTTP(w, r)
			}
		})
		s, again := must(format.Open(b.URL(tc.name), format.Options{})), must(format.Open(b.URL(tc.name), format.Options{}))
		if !bytes.Equal(s.Identity(), again.Identity()) || s.IsVersioned() == tc.unlisted {
			t.Errorf("%s: the identity is not the same twice, or IsVersioned is %t", tc.name, s.IsVersioned())
		}
		b.Meddle(nil)
		tc.change(tc.name)
		if _, err := s.ReadAll(); !errors.Is(err, format.ErrChanged) {
			t.Errorf("%s: got %v, want ErrChanged", tc.name, err)
		}
		if bytes.Equal(s.Identity(), must(format.Open(b.URL(tc.name), format.Options{})).Identity()) {
			t.Errorf("%s: the identity has not changed", tc.name)
		}
	}
}

func TestOnlyNoSuchKeyIsAMissingChunk(t *testing.T) {
	b := storetest.New(t)
	path := save(t, b.URL("a.zarr"), ramp(tiles.Int32, 1, 4), format.SaveOptions{Chunks: []int{2}})
	b.Remove("a.zarr/c/1")
	wantArrayAt(t, path, format.Options{}, tiles.Wrap([]int32{1, 2, 0, 0}, 4))
	for wanted, answer := range map[string]func(http.ResponseWriter){
		"AccessDenied": func(w http.ResponseWriter) { storetest.Refuse(w, http.StatusForbidden, "AccessDenied") },
		"no bucket":    func(w http.ResponseWriter) { storetest.Refuse(w, http.StatusNotFound, "NoSuchBucket") },
		"404":          func(w http.ResponseWriter) { http.Error(w, "a proxy has no route", http.StatusNotFound) },
	} {
		b.Meddle(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if r.URL.Query().Has("list-type") || strings.HasSuffix(r.URL.Path, "/c/1") {
				answer(w)
			} else {
				server.ServeHTTP(w, r)
			}
		})
		_, err := load(path, format.Options{})
		wantError(t, err, "chunk c/1", wanted)
	}
}
