package checkpoint

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/dgraph-io/badger/v4"
)

// Badger holds all its files open, and each run adds a table and a value log. It merges tables
// only in a run that lasts, and never merges logs. So opening a store merges what has gathered.
const (
	smallFilesLimit = 8
	// A log is small below this share of a full one.
	smallLogShare = 4
	// spareFiles is how many files a process is taken to need beside its store's.
	spareFiles = 24
	// allWaste is more than any log holds.
	allWaste = math.MaxUint32
)

// logSizes has the size of each value log, by number.
func logSizes(dir string) (map[uint64]int64, error) {
	entries, err := os.ReadDir(dir)
	sizes := map[uint64]int64{}
	for _, entry := range entries {
		var number uint64
		if _, scanErr := fmt.Sscanf(entry.Name(), "%d.vlog", &number); scanErr == nil {
			info, err := entry.Info()
			if err != nil {
				return nil, err
			}
			sizes[number] = info.Size()
		}
	}
	return sizes, err
}

// condemnSmallLogs reports whether it has told Badger that the small logs are all waste.
// Nothing else makes its collector move their values to the present log.
func condemnSmallLogs(dir string, logBytes int64) (bool, error) {
	sizes, err := logSizes(dir)
	maps.DeleteFunc(sizes, func(_ uint64, size int64) bool { return size <= logHeaderBytes || size >= logBytes/smallLogShare })
	if err != nil || len(sizes) < smallFilesLimit {
		return false, err
	}
	path := filepath.Join(dir, discardsFile)
	slots, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return false, err
	}
	waste := map[uint64]uint64{}
	for ; len(slots) >= discardSlotBytes && binary.BigEndian.Uint64(slots) != 0; slots = slots[discardSlotBytes:] {
		if dead := binary.BigEndian.Uint64(slots[8:]); dead > 0 {
			waste[binary.BigEndian.Uint64(slots)] = dead
		}
	}
	for number := range sizes {
		waste[number] = allWaste
	}
	slots = nil
	for _, number := range slices.Sorted(maps.Keys(waste)) {
		slots = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(slots, number), waste[number])
	}
	return true, errors.Join(os.WriteFile(path, slots, 0o600), os.Truncate(path, int64(max(discardsBytes, 2*len(slots)))))
}

// merge joins the small tables, and the logs if they are condemned. It needs room, and else waits for a later run.
func (s *Store) merge(logs bool) error {
	if s.requireSpace(writeReserve+2*s.options.logBytes) != nil {
		return nil
	}
	if s.db.Levels()[0].NumTables >= smallFilesLimit {
		if err := s.db.Flatten(1); err != nil {
			return err
		}
	}
	for logs && s.requireSpace(writeReserve+s.options.logBytes) == nil {
		if err := s.db.RunValueLogGC(0.95); errors.Is(err, badger.ErrNoRewrite) {
			return s.db.Sync()
		} else if err != nil {
			return err
		}
	}
	return nil
}

// checkFileLimit refuses a store that the process could not hold open. Badger would wait for ever for a descriptor.
func (s *Store) checkFileLimit() error {
	entries, err := os.ReadDir(s.databasePath())
	if need := uint64(len(entries) + spareFiles); err == nil && need > fileLimit() {
		return fmt.Errorf("it needs %d files open, and this process may have %d; raise that with ulimit -n", need, fileLimit())
	}
	return err
}
