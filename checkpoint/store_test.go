package checkpoint

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func open(tb testing.TB, dir string, options Options) *Store {
	tb.Helper()
	s, err := Open(dir, options)
	must(tb, err)
	tb.Cleanup(func() { must(tb, s.Close()) })
	return s
}

// drop removes one array, as pruning does.
func drop(s *Store, fingerprint []byte) error {
	return s.remove(func(b *batch) error { return b.drop(fingerprint) })
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error, words string) {
	t.Helper()
	if !errors.Is(err, want) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want %q with %q", err, want, words)
	}
}

// tileOf returns a tile whose bytes follow from its key and size.
func tileOf(fingerprint string, number int64, size int) Tile {
	key := Key{[]byte(fingerprint), number}
	var seed [32]byte
	copy(seed[:], key.String())
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(seed).Read(data)
	return Tile{key, data}
}

func tilesOf(fingerprint string, count, size int) []Tile {
	tiles := make([]Tile, count)
	for i := range tiles {
		tiles[i] = tileOf(fingerprint, int64(i), size)
	}
	return tiles
}

func wantTiles(t *testing.T, s *Store, tiles ...Tile) {
	t.Helper()
	var buf []byte
	for _, tile := range tiles {
		var err error
		if buf, err = s.Get(tile.Key, buf); err != nil || !bytes.Equal(buf, tile.Data) {
			t.Fatalf("tile %v: got %d bytes and error %v, want the %d that were put", tile.Key, len(buf), err, len(tile.Data))
		}
	}
}

// wantConsistent checks that nothing is damaged and the records count the tiles.
func wantConsistent(t *testing.T, s *Store) VerifyReport {
	t.Helper()
	report, err := s.Verify(t.Context())
	must(t, err)
	records, err := s.List()
	must(t, err)
	var tiles, size int64
	for _, r := range records {
		tiles, size = tiles+r.Tiles, size+r.Bytes
	}
	if len(report.Damaged) > 0 || report.Tiles != tiles || report.Bytes != size {
		t.Fatalf("Verify found %+v, and the records count %d tiles of %d bytes", report, tiles, size)
	}
	return report
}

func TestTilesOfEverySizeSurviveReopening(t *testing.T) {
	var tiles []Tile
	for i, size := range []int{
		0, 1, 16, inlineBytes, inlineBytes + 1, indexedBytes, chunkBytes, chunkBytes + 1, valueLogBytes/batchesPerLog + chunkBytes,
	} {
		tiles = append(tiles, tileOf("sizes", int64(i), size))
	}
	tiles = append(tiles, tilesOf(strings.Repeat("long", 63), 3000, inlineBytes)...)
	s := open(t, t.TempDir(), Options{})
	must(t, s.Put(tiles...))
	must(t, s.Sync())
	wantTiles(t, s, tiles...)
	must(t, s.Close())

	s = open(t, s.Dir(), Options{MustExist: true})
	wantTiles(t, s, tiles...)
	if got := wantConsistent(t, s).Tiles; got != int64(len(tiles)) {
		t.Errorf("%d tiles are stored, want %d", got, len(tiles))
	}
}

func TestGetUsesTheCallersBuffer(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	tile := tileOf("a", 0, 1000)
	must(t, s.Put(tile))
	buf := make([]byte, 1001)
	if got, err := s.Get(tile.Key, buf); err != nil || len(got) != 1000 || &got[0] != &buf[0] {
		t.Errorf("a long buffer: got %d bytes elsewhere, error %v", len(got), err)
	}
	clear(buf)
	if got, err := s.Get(tile.Key, buf[:999]); err != nil || !bytes.Equal(got, tile.Data) || buf[999] != 0 {
		t.Errorf("a short buffer: got %d bytes, error %v, and byte %d past its end", len(got), err, buf[999])
	}
}

// The fingerprints are prefixes of each other, and the sizes cross every layout.
func TestStoreBehavesLikeAMap(t *testing.T) {
	const seed, numbers = 1, 12
	rng := rand.New(rand.NewPCG(seed, 0))
	s := open(t, t.TempDir(), Options{})
	model := map[string]map[int64]Tile{"a": {}, "ab": {}, "a\x00": {}}
	for step := range 400 {
		name := []string{"a", "ab", "a\x00"}[rng.IntN(3)]
		tile := tileOf(name, rng.Int64N(numbers), []int{0, 9, 600, chunkBytes + 9}[rng.IntN(4)])
		switch n := rng.IntN(20); {
		case n == 0:
			must(t, drop(s, []byte(name)))
			clear(model[name])
		case n < 6:
			must(t, s.Delete(tile.Key, tile.Key))
			delete(model[name], tile.Key.Tile)
			_, err := s.Get(tile.Key, nil)
			wantError(t, err, ErrMissing, tile.Key.String())
		default:
			must(t, s.Put(tile, tile))
			model[name][tile.Key.Tile] = tile
			wantTiles(t, s, tile)
		}
		set, err := s.Stored([]byte(name))
		must(t, err)
		listed := slices.Collect(set.All())
		for number := range int64(numbers + 1) {
			_, want := model[name][number]
			if set.Contains(number) != want || slices.Contains(listed, number) != want || int(set.Len()) != len(listed) {
				t.Fatalf("step %d: %q has tiles %v; want tile %d there: %v", step, name, listed, number, want)
			}
		}
	}
	wantConsistent(t, s)
}

func TestBadKeysAreRefused(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	for _, key := range []Key{{nil, 0}, {make([]byte, 256), 0}, {[]byte("a"), -1}} {
		_, err := s.Get(key, nil)
		if err == nil || errors.Is(err, ErrMissing) || s.Put(Tile{Key: key}) == nil || s.Delete(key) == nil {
			t.Errorf("key %v was accepted", key)
		}
	}
	if _, err := s.Stored(nil); err == nil || s.Describe(nil, Description{}) == nil {
		t.Error("an empty fingerprint was accepted")
	}
}

func TestClosedStore(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	must(t, s.Close())
	tile := tileOf("a", 0, 1)
	_, getErr := s.Get(tile.Key, nil)
	_, pruneErr := s.Prune(PrunePolicy{All: true})
	for _, err := range []error{getErr, pruneErr, s.Put(tile), s.Sync(), s.Delete(tile.Key)} {
		wantError(t, err, ErrClosed, s.Dir())
	}
}
