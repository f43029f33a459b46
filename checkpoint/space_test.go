package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const mib = 1 << 20

// small scales a store down, so that a few megabytes fill many value logs.
var small = Options{logBytes: mib}

func TestLongJobsStoreStaysBounded(t *testing.T) {
	for _, tc := range []struct {
		name        string
		count, size int
		singly      bool
	}{
		{"large tiles dropped", 4, mib / 4, false},
		{"tiles deleted singly", 16, mib / 16, true},
		{"tiles held in the index", 2000, 400, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			s := open(t, t.TempDir(), small)
			var kept []Tile
			for round := range 24 {
				tiles := tilesOf(fmt.Sprint("round", round), tc.count, tc.size)
				kept = append(kept, tileOf("result", int64(round), 10_000))
				must(t, s.Put(append(tiles, kept[round])...))
				if !tc.singly {
					must(t, drop(s, tiles[0].Key.Fingerprint))
				}
				for i := 0; tc.singly && i < len(tiles); i++ {
					must(t, s.Delete(tiles[i].Key))
				}
				if disk := s.DiskBytes(); disk > 8*mib {
					t.Fatalf("after round %d the store takes %d bytes, want at most 8 MiB", round, disk)
				}
			}
			wantTiles(t, s, kept...)
			wantConsistent(t, s)
		})
	}
}

func TestWasteOfEarlierRunsIsCollected(t *testing.T) {
	dir := t.TempDir()
	for run := range 8 {
		s := open(t, dir, Options{logBytes: 4 * mib})
		must(t, s.Put(tileOf("a", 0, 2*mib)))
		must(t, drop(s, []byte("a")))
		must(t, s.Close())
		if disk := s.DiskBytes(); disk > 8*mib {
			t.Fatalf("after run %d the store takes %d bytes, want at most 8 MiB", run, disk)
		}
	}
}

// Badger fails writes while it drops a prefix, and reads that meet its collector.
func TestReadsAndWritesGoOnDuringCollection(t *testing.T) {
	s := open(t, t.TempDir(), small)
	kept := tilesOf("kept", 20, 20_000)
	must(t, s.Put(kept...))
	var done atomic.Bool
	var others sync.WaitGroup
	for _, use := range []func(Tile) error{
		func(tile Tile) error { return s.Put(tile) },
		func(tile Tile) error {
			data, err := s.Get(tile.Key, nil)
			if err == nil && !bytes.Equal(data, tile.Data) {
				err = errors.New("wrong bytes")
			}
			return err
		},
	} {
		others.Go(func() {
			for i := 0; !done.Load(); i++ {
				if err := use(kept[i%len(kept)]); err != nil {
					t.Error(err)
					return
				}
				time.Sleep(100 * time.Microsecond)
			}
		})
	}
	for range 8 {
		if err := errors.Join(s.Put(tilesOf("waste", 2, mib)...), drop(s, []byte("waste"))); err != nil {
			t.Error(err)
		}
	}
	_, err := s.Prune(PrunePolicy{})
	done.Store(true)
	others.Wait()
	must(t, err)
	wantConsistent(t, s)
}

func TestPrune(t *testing.T) {
	const day = 24 * time.Hour
	for _, tc := range []struct {
		name   string
		policy PrunePolicy
		want   []string
	}{
		{"nothing", PrunePolicy{}, []string{"new result", "old result", "old, reread", "scratch"}},
		{"all", PrunePolicy{All: true}, nil},
		{"intermediates", PrunePolicy{Intermediates: true}, []string{"new result", "old result", "old, reread"}},
		{"by age", PrunePolicy{OlderThan: 5 * day}, []string{"new result", "old, reread", "scratch"}},
		{"by size", PrunePolicy{MaxBytes: 5 * mib}, []string{"new result", "old, reread"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			now := time.Unix(1e9, 0)
			s := open(t, t.TempDir(), Options{now: func() time.Time { return now }})
			for _, name := range []string{"old, reread", "old result", "new result", "scratch"} {
				must(t, s.Put(tilesOf(name, 2, mib)...))
				must(t, s.Describe([]byte(name), Description{Label: name, Result: name != "scratch"}))
				now = now.Add(2 * day)
			}
			wantTiles(t, s, tileOf("old, reread", 0, mib))

			report, err := s.Prune(tc.policy)
			must(t, err)
			records, err := s.List()
			must(t, err)
			var labels []string
			for _, r := range records {
				labels = append(labels, r.Label)
				wantTiles(t, s, tilesOf(r.Label, 2, mib)...)
			}
			if slices.Sort(labels); !slices.Equal(labels, tc.want) || len(report.Dropped) != 4-len(tc.want) {
				t.Errorf("kept %q and dropped %d, want %q kept", labels, len(report.Dropped), tc.want)
			}
			must(t, s.Put(tileOf("later", 0, 1000)))
			must(t, s.Close())
			if disk, most := s.DiskBytes(), int64(2*len(tc.want)+1)*mib+mib/2; disk > most {
				t.Errorf("the store takes %d bytes after freeing %d, want at most %d", disk, report.FreedBytes, most)
			}
			wantConsistent(t, open(t, s.Dir(), Options{}))
		})
	}
}

func TestFullDiskRefusesTilesAndLosesNone(t *testing.T) {
	var s *Store
	capacity := int64(upkeepReserve)
	options := small
	options.freeSpace = func(string) (int64, error) {
		if s == nil {
			return capacity, nil
		}
		return capacity - s.DiskBytes(), nil
	}
	dir := t.TempDir()
	_, err := Open(dir, options)
	wantError(t, err, ErrDiskFull, "16 MiB is free and 20 MiB is needed")

	capacity = writeReserve + 8*mib
	s = open(t, dir, options)
	stored := fillDisk(t, s)
	wantTiles(t, s, stored...)
	must(t, s.Delete(stored[0].Key, stored[1].Key))
	must(t, s.Put(tileOf("fits again", 0, mib)))
	wantTiles(t, s, stored[2:]...)
}

func fillDisk(t *testing.T, s *Store) (stored []Tile) {
	t.Helper()
	for number := range int64(100) {
		tile := tileOf("filler", number, mib)
		if err := s.Put(tile); err != nil {
			wantError(t, err, ErrDiskFull, "troupe checkpoint prune")
			return stored
		}
		stored = append(stored, tile)
	}
	t.Fatal("the disk never filled")
	return nil
}

// Badger copies each value to the heap, so a tile must reach it in pieces.
func TestLargeTileAllocatesLittle(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	tile := Tile{Key{[]byte("large"), 0}, make([]byte, 64*mib)}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must(t, s.Put(tile))
	_, err := s.Get(tile.Key, tile.Data)
	must(t, err)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 16*mib {
		t.Errorf("a 64 MiB tile's round trip allocated %d bytes, want at most 16 MiB", allocated)
	}
}

func TestAQuotaIsAnError(t *testing.T) {
	const quota = writeReserve + 40*mib
	written := int64(0)
	s := open(t, t.TempDir(), Options{exceedsQuota: func(_ string, size int64) bool { return written+size > quota }})
	first := tileOf("a", 0, mib)
	err := s.Put(first)
	for ; err == nil && written < quota; err = s.Put(Tile{Key{first.Key.Fingerprint, written}, first.Data}) {
		written += mib
	}
	wantError(t, err, ErrDiskFull, "quota")
	if written < 36*mib || written > 41*mib {
		t.Errorf("%d bytes were written", written)
	}
	wantTiles(t, s, first)
}
