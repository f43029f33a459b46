package checkpoint

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dgraph-io/badger/v4"
	"github.com/rs/zerolog"
)

// closedStore returns the directory of a store that holds the tiles.
func closedStore(t *testing.T, tiles ...Tile) string {
	t.Helper()
	s := open(t, t.TempDir(), Options{})
	must(t, errors.Join(s.Put(tiles...), s.Close()))
	return s.Dir()
}

func editFile(t *testing.T, dir, pattern string, edit func([]byte) []byte) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, databaseDir, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	data, err := os.ReadFile(paths[0])
	must(t, err)
	must(t, os.WriteFile(paths[0], edit(data), 0o600))
}

func TestFlippedBitIsNoticedAndRepairedByPut(t *testing.T) {
	tiles := tilesOf("a", 3, 2*chunkBytes)
	dir := closedStore(t, tiles...)
	editFile(t, dir, "*.vlog", func(data []byte) []byte {
		data[bytes.Index(data, tiles[1].Data[chunkBytes:][:32])] ^= 1
		return data
	})
	s := open(t, dir, Options{})
	_, err := s.Get(tiles[1].Key, nil)
	wantError(t, err, ErrDamaged, "tile 61/1")
	report, err := s.Verify(t.Context())
	if err != nil || report.Tiles != 2 || len(report.Damaged) != 1 || report.Damaged[0].Tile != 1 {
		t.Errorf("Verify = %+v, %v; want only tile 1 damaged", report, err)
	}
	must(t, s.Put(tiles[1]))
	wantTiles(t, s, tiles...)
	wantConsistent(t, s)
}

// These values pass Badger's own checksums.
func TestValueUnderTheWrongKeyIsNoticed(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	tiny, large := tilesOf("tiny", 2, 16), tilesOf("large", 2, 1000)
	must(t, s.Put(slices.Concat(tiny, large)...))
	must(t, s.db.Update(func(txn *badger.Txn) error {
		return errors.Join(
			txn.Set(tiny[1].Key.headKey(), headOf(tiny[0].Data).encode(tiny[0].Key.headKey())),
			txn.Set(large[1].Key.chunkKey(0), large[0].Data))
	}))
	for _, tile := range []Tile{tiny[1], large[1]} {
		_, err := s.Get(tile.Key, nil)
		wantError(t, err, ErrDamaged, "fails its checksum")
		must(t, s.Put(tile))
		wantTiles(t, s, tile)
	}
}

func TestDamagedIndexLosesOnlyItsTiles(t *testing.T) {
	lost, kept := tileOf("a", 0, 1000), tileOf("a", 1, 1000)
	s := open(t, closedStore(t, lost), Options{})
	must(t, errors.Join(s.Put(kept), s.Close()))
	editFile(t, s.Dir(), "*.sst", func(data []byte) []byte { return data[:len(data)-1] })

	var log strings.Builder
	s = open(t, s.Dir(), Options{Logger: zerolog.New(&log).Level(zerolog.WarnLevel)})
	_, err := s.Get(lost.Key, nil)
	wantError(t, err, ErrMissing, "tile 61/0")
	wantTiles(t, s, kept)
	wantConsistent(t, s)
	if !strings.Contains(log.String(), "index is damaged") {
		t.Errorf("the log has no warning: %q", log.String())
	}
}

// Whatever happens to a file, there is no panic, no hang and no wrong tile.
func TestDamageToAnyFile(t *testing.T) {
	tiles := slices.Concat(tilesOf("tiny", 2, 16), tilesOf("large", 2, 600))
	original := closedStore(t, tiles...)
	flip := func(at int) func([]byte) []byte {
		return func(data []byte) []byte {
			data[(at+len(data))%len(data)] ^= 0x7f
			return data
		}
	}
	for _, file := range namesIn(t, filepath.Join(original, databaseDir)) {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			for i, damage := range []func([]byte) []byte{
				flip(0), flip(8), flip(22), flip(24), flip(-1), flip(-4), flip(-20),
				func(data []byte) []byte { return data[:len(data)/2] },
				func([]byte) []byte { return nil },
			} {
				dir := t.TempDir()
				must(t, os.CopyFS(dir, os.DirFS(original)))
				editFile(t, dir, file, damage)
				s, err := Open(dir, Options{})
				if err != nil && file == badger.ManifestFilename {
					wantError(t, err, ErrDamaged, "delete the directory")
					continue
				}
				must(t, err)
				for _, tile := range tiles {
					data, err := s.Get(tile.Key, nil)
					if !bytes.Equal(data, tile.Data) && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrMissing) {
						t.Errorf("damage %d: tile %v has wrong bytes, and error %v", i, tile.Key, err)
					}
				}
				must(t, s.Put(tiles...))
				wantTiles(t, s, tiles...)
				must(t, s.Close())
			}
		})
	}
}

func TestFilesThatAKillLeavesEmpty(t *testing.T) {
	tile := tileOf("a", 0, 1000)
	dir := closedStore(t, tile)
	for _, name := range []string{"../" + storeMarker, "00007.mem", "000007.vlog", "000007.sst", "DISCARD"} {
		must(t, os.WriteFile(filepath.Join(dir, databaseDir, name), nil, 0o600))
	}
	wantTiles(t, open(t, dir, Options{}), tile)
}
