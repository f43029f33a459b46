package checkpoint

import (
	"bytes"
	"errors"
	"sync"
	"time"

	"github.com/dgraph-io/badger/v4"
)

// A Description says what a fingerprint's tiles are.
type Description struct {
	// Label is for people. Its first 256 bytes are kept.
	Label string
	// Result marks tiles that are worth keeping after their job has ended.
	// [Store.Prune] gives up the others, which are intermediates, first.
	Result bool
}

// A Record sums up the tiles of one fingerprint.
type Record struct {
	Fingerprint []byte
	Description
	// Tiles and Bytes count what is stored now.
	Tiles, Bytes int64
	// LastUsed is about when it was last written, read or looked up.
	LastUsed time.Time
}

// Describe sets a fingerprint's description, before or after its tiles are put.
func (s *Store) Describe(fingerprint []byte, description Description) error {
	if err := (Key{Fingerprint: fingerprint}).check(); err != nil {
		return s.explain(err)
	}
	return s.change(writeReserve, func(b *batch) error {
		r := b.record(fingerprint)
		r.Description, r.LastUsed = description, b.now
		return nil
	})
}

// List returns every record, in an order that depends only on the fingerprints.
func (s *Store) List() (records []Record, err error) {
	err = s.write(func() error {
		records, err = s.listRecords()
		return err
	})
	return records, err
}

func (s *Store) listRecords() (records []Record, err error) {
	if err := s.saveUses(); err != nil {
		return nil, err
	}
	err = s.eachRecord(func(r Record) error {
		records = append(records, r)
		return nil
	})
	return records, err
}

func (s *Store) eachRecord(visit func(Record) error) error {
	return s.db.View(func(txn *badger.Txn) error {
		return scan(txn, []byte{recordKind}, func(item *badger.Item) error {
			r := Record{Fingerprint: bytes.Clone(item.Key()[2:])}
			if err := r.read(item); err != nil {
				return err
			}
			return visit(r)
		})
	})
}

func (r *Record) read(item *badger.Item) error {
	return item.Value(func(value []byte) error {
		r.decode(value)
		return nil
	})
}

// recount makes the records agree with the tiles after part of the index is lost.
func (s *Store) recount() error {
	return s.runBatch(upkeepReserve, func(b *batch) error {
		err := s.eachRecord(func(old Record) error {
			r := b.record(old.Fingerprint)
			r.Tiles, r.Bytes = 0, 0
			return b.commitIfFull()
		})
		if err != nil {
			return err
		}
		return s.db.View(func(txn *badger.Txn) error {
			return scan(txn, []byte{headKind}, func(item *badger.Item) error {
				if key, ok := parseHeadKey(item.Key()); ok {
					b.count(key.Fingerprint, 1, storedSize(item))
				}
				return b.commitIfFull()
			})
		})
	})
}

// A useLog remembers which fingerprints were read, so that reading need not write.
type useLog struct {
	mu   sync.Mutex
	used map[string]bool
}

func (l *useLog) add(fingerprint []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.used == nil {
		l.used = make(map[string]bool)
	}
	if !l.used[string(fingerprint)] { // a lookup allocates no string
		l.used[string(fingerprint)] = true
	}
}

func (l *useLog) take() map[string]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	used := l.used
	l.used = nil
	return used
}

// saveUses moves the use log to the records. On a full disk it is dropped.
func (s *Store) saveUses() error {
	err := s.runBatch(upkeepReserve, func(b *batch) error {
		for fingerprint := range s.uses.take() {
			if _, err := b.txn.Get(keyPrefix(recordKind, []byte(fingerprint))); err == nil {
				b.record([]byte(fingerprint)).LastUsed = b.now
			}
			if err := b.commitIfFull(); err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, ErrDiskFull) {
		return nil
	}
	return err
}
