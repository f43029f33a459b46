package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/checkpoint/claim"
)

const (
	memTableBytes = 2 << 20
	valueLogBytes = 64 << 20
	// Values under indexedBytes, which include all heads and records, lie in
	// Badger's index. Reading them never touches a value log.
	indexedBytes = 512

	startAgain = "delete the directory to compute its tiles again"
)

func (s *Store) databasePath() string { return filepath.Join(s.dir, databaseDir) }

// badgerOptions trade Badger's gigabyte of caches and tables for the system's
// page cache, which gives way when memory is short.
func (s *Store) badgerOptions() badger.Options {
	o := badger.DefaultOptions(s.databasePath())
	o.Logger = badgerLogger{&s.options.Logger}
	o.MetricsEnabled = false
	o.BypassLockGuard = true // the marker holds the lock
	o.DetectConflicts = false

	o.MemTableSize, o.NumMemtables = memTableBytes, 1
	// Few tables to a level mean few merges at once, each with its own buffers.
	o.BaseTableSize, o.BaseLevelSize, o.TableSizeMultiplier = memTableBytes, 2*memTableBytes, 1
	o.NumCompactors = 2
	o.NumLevelZeroTablesStall = 30
	o.Compression, o.BlockCacheSize = options.None, 0
	o.ValueThreshold, o.ValueLogFileSize = indexedBytes, s.options.logBytes

	// Badger hides the failure of this check, so tiles carry their own. But
	// without it Badger trusts a damaged length, and panics or leaks a lock.
	o.VerifyValueChecksum = true
	o.ChecksumVerificationMode = options.OnBlockRead
	return o
}

func (s *Store) openDatabase() error {
	if err := cmp.Or(s.dropBallast(), s.resolveLimit(), s.requireSpace(upkeepReserve+ballastBytes)); err != nil {
		return err
	}
	if err := os.Mkdir(s.databasePath(), 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	claim.MakePrivate(s.databasePath()) // the directory above may be another user's
	if err := s.checkFileLimit(); err != nil {
		return err
	}
	// This also proves that files can be created. Badger exits if they cannot.
	err := s.writeBallast()
	if err == nil {
		err = s.startBadger()
	}
	if err != nil {
		_ = s.dropBallast()
	}
	return err
}

func (s *Store) startBadger() error {
	lostTables, err := repairFiles(s.databasePath(), s.options.logBytes)
	if err != nil {
		return err
	}
	condemned, err := condemnSmallLogs(s.databasePath(), s.options.logBytes)
	if err != nil {
		return err
	}
	db, err := badger.Open(s.badgerOptions())
	if err != nil {
		// Badger flattens its errors to text, at times with a stack after it.
		cause, _, _ := strings.Cut(err.Error(), "\n")
		for _, shortage := range []error{syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EFBIG} {
			if strings.Contains(cause, shortage.Error()) {
				return fmt.Errorf("%w; the store is sound, so raise the limit with ulimit and try again", shortage)
			}
		}
		return fmt.Errorf("%w or unreadable: %s; if that persists, %s", ErrDamaged, cause, startAgain)
	}
	s.db = db
	if lostTables > 0 {
		s.options.Logger.Warn().Str("dir", s.dir).Int("files", lostTables).
			Msg("part of the checkpoint store's index is damaged; the tiles that it listed will be computed again")
		err = s.recount()
	}
	if err = errors.Join(err, s.merge(condemned), s.estimateSpace()); err != nil {
		return errors.Join(err, s.closeDatabase())
	}
	return nil
}

func (s *Store) closeDatabase() error {
	db := s.db
	s.db = nil
	return errors.Join(s.dropBallast(), db.Close())
}

// scan visits the keys that have the prefix, in order. The item is valid only
// during the visit.
func scan(txn *badger.Txn, prefix []byte, visit func(*badger.Item) error) error {
	it := txn.NewIterator(badger.IteratorOptions{Prefix: prefix})
	defer it.Close()
	for it.Rewind(); it.Valid(); it.Next() {
		if err := visit(it.Item()); err != nil {
			return err
		}
	}
	return nil
}

// badgerLogger logs everything at debug level: what matters to a user comes
// back as an error.
type badgerLogger struct{ log *zerolog.Logger }

func (l badgerLogger) Errorf(format string, args ...any)   { l.Infof(format, args...) }
func (l badgerLogger) Warningf(format string, args ...any) { l.Infof(format, args...) }
func (l badgerLogger) Debugf(string, ...any)               {}

func (l badgerLogger) Infof(format string, args ...any) {
	l.log.Debug().Str("from", "badger").Msgf(strings.TrimSpace(format), args...)
}
