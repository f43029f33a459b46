package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/checkpoint/claim"
)

// Options adjust a store. The zero value is ready to use.
type Options struct {
	// Logger receives warnings about damage, and Badger's messages at debug
	// level. The zero value is silent.
	Logger zerolog.Logger
	// MustExist makes Open fail with [ErrNotStore] instead of creating a store.
	MustExist bool
	// Limit, unless 0, bounds [Store.DiskBytes]. To stay within it the store evicts.
	Limit int64

	// Tests replace the disk and the clock, and scale the store down.
	freeSpace    func(dir string) (int64, error)
	exceedsQuota func(dir string, size int64) bool
	now          func() time.Time
	logBytes     int64 // the size of a value log
}

// A Store holds tiles in a directory. It is safe for concurrent use: reads run
// in parallel with each other and with writes, and writes take turns.
type Store struct {
	dir     string
	options Options
	// claim keeps other processes out, and is nil once closed.
	claim *claim.Claim
	// marker is locked.
	marker *os.File

	// writer is held to change the database. Badger fails a write that meets
	// its maintenance, so that runs under writer too.
	writer sync.Mutex
	// Estimates of the disk that stored and deleted tiles take, under writer.
	live, dead int64
	// allowed is what the quota was last found to leave, less what has been written since.
	allowed int64

	// readers is shared by readers. A writer takes it to be alone.
	readers sync.RWMutex
	// db changes only under both writer and readers, and is nil once closed.
	db *badger.DB

	uses useLog
	// limiter is held from the check of the limit to the end of the write.
	limiter sync.Mutex
}

// Open opens the store in dir. It creates one if dir is missing or empty, and
// refuses any other directory without changing it.
func Open(dir string, options Options) (*Store, error) {
	s := newStore(dir, options)
	if err := s.explain(s.open()); err != nil {
		return nil, err
	}
	return s, nil
}

func newStore(dir string, options Options) *Store {
	if options.freeSpace == nil {
		options.freeSpace = FreeSpace
	}
	if options.exceedsQuota == nil {
		options.exceedsQuota = exceedsQuota
	}
	if options.now == nil {
		options.now = time.Now
	}
	options.logBytes = cmp.Or(options.logBytes, valueLogBytes)
	// Badger opens files by name as it goes, and the working directory may change.
	if absolute, err := filepath.Abs(dir); err == nil && dir != "" {
		dir = absolute
	}
	return &Store{dir: dir, options: options}
}

func (s *Store) open() (err error) {
	if err := s.checkDirectory(); err != nil {
		return err
	}
	if s.marker, err = claim.Lock(filepath.Join(s.dir, storeMarker), os.O_CREATE); err != nil {
		return err
	}
	if err = s.checkFormat(); err == nil {
		claim.MakePrivate(s.dir)
		s.claim, err = claim.Take(s.dir, func(host string) {
			s.options.Logger.Warn().Str("dir", s.dir).Str("host", host).
				Msg("another machine has had the checkpoint store; waiting up to 30 s to see whether its run has ended")
		})
	}
	if err != nil {
		return errors.Join(err, s.marker.Close())
	}
	if err := s.openDatabase(); err != nil {
		return errors.Join(err, s.claim.Release(), s.marker.Close())
	}
	return nil
}

// Dir returns the store's directory.
func (s *Store) Dir() string { return s.dir }

// Sync makes everything that was put so far survive a power failure.
func (s *Store) Sync() error {
	return s.write(func() error { return errors.Join(s.saveUses(), s.db.Sync()) })
}

// Close syncs and closes the store. Calls in
// progress end soon with [ErrClosed]. Closing again does nothing.
func (s *Store) Close() error {
	s.writer.Lock()
	defer s.writer.Unlock()
	s.readers.Lock()
	defer s.readers.Unlock()
	if s.claim == nil {
		return nil
	}
	var err error
	switch {
	case s.db == nil:
	case errors.Is(s.claim.Check(), claim.ErrLost):
		s.db, err = nil, claim.ErrLost // to close it would cut short files that are now another's
	default:
		err = errors.Join(s.saveUses(), s.closeDatabase())
	}
	err = errors.Join(err, s.claim.Release(), s.marker.Close())
	s.claim = nil
	return s.explain(err)
}

// write runs change as the only writer.
func (s *Store) write(change func() error) error {
	s.writer.Lock()
	defer s.writer.Unlock()
	if s.db == nil {
		return s.explain(ErrClosed)
	}
	if err := s.claim.Check(); err != nil {
		return s.explain(err)
	}
	return s.explain(change())
}

// view runs read on a snapshot.
func (s *Store) view(read func(*badger.Txn) error) error {
	s.readers.RLock()
	defer s.readers.RUnlock()
	if s.db == nil {
		return s.explain(ErrClosed)
	}
	return s.explain(s.db.View(read))
}

// explain names the store in an error that leaves the package, and gives the
// system's refusals a remedy.
func (s *Store) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrLocked):
		err = fmt.Errorf("%w; wait for it to end or choose another directory", err)
	case errors.Is(err, os.ErrPermission) || errors.Is(err, errReadOnlyDisk):
		err = fmt.Errorf("%w: %w; change its permissions or choose another directory", ErrReadOnly, err)
	case errors.Is(err, errNoSpace):
		err = fmt.Errorf("%w: %w; free some space or choose another disk", ErrDiskFull, err)
	}
	return fmt.Errorf("checkpoint store %s: %w", s.dir, err)
}
