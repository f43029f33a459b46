package checkpoint

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"
	"github.com/dustin/go-humanize"
)

// Badger dies of SIGBUS on a full disk, so the store stops short of one. New
// tiles stop first, which leaves room to open the store and prune it.
const (
	writeReserve   = 48 << 20
	upkeepReserve  = 16 << 20
	unlimitedSpace = 1 << 62
)

func (s *Store) requireSpace(need int64) error {
	free, err := s.options.freeSpace(s.dir)
	if err != nil || free >= need && s.withinQuota(need) {
		return err
	}
	const remedy = "free some space, run 'troupe checkpoint prune', or choose another disk"
	if free >= need {
		return fmt.Errorf("%w: %s more would exceed the user's quota; %s", ErrDiskFull, humanize.IBytes(uint64(need)), remedy)
	}
	return fmt.Errorf("%w: %s is free and %s is needed; %s",
		ErrDiskFull, humanize.IBytes(uint64(free)), humanize.IBytes(uint64(need)), remedy)
}

// withinQuota asks the system for more than is needed, so that it need not ask at every write.
func (s *Store) withinQuota(need int64) bool {
	const ahead = 32 << 20
	switch {
	case s.allowed >= need:
	case !s.options.exceedsQuota(s.dir, need+ahead):
		s.allowed = need + ahead
	default:
		return !s.options.exceedsQuota(s.dir, need)
	}
	return true
}

// Closing writes a table, and so needs room even if another program has filled
// the disk. The ballast is a file that holds that room while the store is open.
const (
	ballastFile  = "BALLAST"
	ballastBytes = 2 * memTableBytes
)

func (s *Store) writeBallast() error {
	f, err := os.Create(filepath.Join(s.databasePath(), ballastFile))
	if err != nil {
		return err
	}
	block := make([]byte, 64<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(block) // a file system may compress zeros
	for written := 0; written < ballastBytes && err == nil; written += len(block) {
		_, err = f.Write(block)
	}
	return errors.Join(err, f.Close())
}

func (s *Store) dropBallast() error {
	if err := os.Remove(filepath.Join(s.databasePath(), ballastFile)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// DiskBytes returns the disk space that the store's data takes.
func (s *Store) DiskBytes() int64 {
	var total int64
	entries, _ := os.ReadDir(s.databasePath())
	for _, entry := range entries {
		if entry.Name() != ballastFile {
			total += allocatedBytes(filepath.Join(s.databasePath(), entry.Name()))
		}
	}
	return total
}

// footprint estimates the disk that tiles take.
func footprint(tiles, size int64) int64 { return size + tiles*entryOverhead }

// estimateSpace finds the waste that earlier runs left.
func (s *Store) estimateSpace() error {
	s.live = 0
	err := s.eachRecord(func(r Record) error {
		s.live += footprint(r.Tiles, r.Bytes)
		return nil
	})
	s.dead = max(0, s.DiskBytes()-s.live)
	return err
}

// A wastePolicy says when deleted tiles are worth the work of collecting them.
type wastePolicy struct {
	// deadShare is how much of a value log must be dead for it to be rewritten.
	deadShare float64
	// thorough collects however little there is, even from the log that is being
	// written, which means reopening the database.
	thorough bool
}

var (
	// muchWaste keeps the work in proportion to the bytes deleted, and the store
	// within about twice its tiles.
	muchWaste = wastePolicy{deadShare: 0.5}
	anyWaste  = wastePolicy{deadShare: 0.02, thorough: true}
)

// reclaim gives back the disk of deleted tiles. It is the writer for one value
// log at a time, so that Put and Close need not wait for all of it.
func (s *Store) reclaim(policy wastePolicy) error {
	more := false
	err := s.write(func() error {
		more = s.dead >= max(s.options.logBytes, s.live/4) || policy.thorough && s.dead > 0
		if !more {
			return nil
		}
		return s.compact(policy.thorough)
	})
	for more && err == nil {
		err = s.write(func() (err error) {
			more, err = s.collectLog(policy.deadShare)
			return err
		})
	}
	return err
}

// compact merges the whole index, since only merging tells Badger's collector
// which values are dead. Readers wait: their snapshots would keep values alive.
func (s *Store) compact(reopen bool) error {
	if err := s.saveUses(); err != nil {
		return err
	}
	s.readers.Lock()
	defer s.readers.Unlock()
	if reopen {
		if err := s.requireSpace(upkeepReserve + 2*ballastBytes); err != nil {
			return err
		}
		if err := errors.Join(s.db.Close(), s.reopenDatabase()); err != nil {
			return err
		}
	}
	// Badger flushes its memtable on demand only to drop a prefix that has a key.
	bait := []byte{baitKind}
	if err := s.runBatch(upkeepReserve, func(b *batch) error { b.set(bait, nil); return nil }); err != nil {
		return err
	}
	if err := s.db.DropPrefix(bait); err != nil {
		return err
	}
	s.dead = 0
	return s.db.Flatten(1)
}

func (s *Store) reopenDatabase() error {
	s.db = nil
	return s.openDatabase()
}

// collectLog rewrites the value log with the most waste, if it has enough.
func (s *Store) collectLog(deadShare float64) (rewrote bool, err error) {
	free, err := s.options.freeSpace(s.dir)
	if err != nil || free < upkeepReserve || s.options.exceedsQuota(s.dir, upkeepReserve) {
		return false, err
	}
	// The log's live values are copied before it is deleted, and have to fit.
	fits := float64(free-upkeepReserve) / (1.25 * float64(s.options.logBytes))
	err = s.db.RunValueLogGC(min(max(deadShare, 1-fits), 0.95))
	if errors.Is(err, badger.ErrNoRewrite) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, s.db.Sync()
}
