package checkpoint

import (
	"bytes"
	"cmp"
	"time"

	"github.com/dgraph-io/badger/v4"
)

const (
	// Badger refuses a transaction that would fill 15% of a memtable.
	batchIndexBytes = memTableBytes / 10
	entryOverhead   = 128
	// A value log is mapped at twice its nominal size. A transaction that ran
	// past that would move the mapping under readers.
	batchesPerLog = 8
)

// A batch is a series of transactions by the store's writer. Each carries the
// records of the tiles that it changes, so the two agree after any crash.
type batch struct {
	store   *Store
	reserve int64 // disk to leave free
	now     time.Time

	// The open transaction.
	txn                   *badger.Txn
	records               map[string]*Record
	indexBytes, dataBytes int
	live, dead            int64
	err                   error
}

// change runs fill on a batch as the only writer.
func (s *Store) change(reserve int64, fill func(*batch) error) error {
	return s.write(func() error { return s.runBatch(reserve, fill) })
}

// runBatch is change for a caller that is the writer already.
func (s *Store) runBatch(reserve int64, fill func(*batch) error) error {
	b := &batch{
		store: s, reserve: reserve, now: s.options.now(),
		txn: s.db.NewTransaction(true), records: make(map[string]*Record),
	}
	defer func() { b.txn.Discard() }()
	if err := fill(b); err != nil {
		return err
	}
	return b.commit()
}

// set borrows the key and the value until the next commit, which reports any error.
func (b *batch) set(key, value []byte) {
	b.indexBytes += entryOverhead + len(key)
	if len(value) < indexedBytes {
		b.indexBytes += len(value)
	} else {
		b.dataBytes += len(value)
	}
	b.err = cmp.Or(b.err, b.txn.Set(key, value))
}

func (b *batch) unset(key []byte) {
	b.indexBytes += entryOverhead + len(key)
	b.err = cmp.Or(b.err, b.txn.Delete(key))
}

// record returns the fingerprint's record for the caller to change. It is valid
// until the next commit.
func (b *batch) record(fingerprint []byte) *Record {
	if r, ok := b.records[string(fingerprint)]; ok {
		return r
	}
	r := &Record{Fingerprint: bytes.Clone(fingerprint), LastUsed: b.now}
	if item, err := b.txn.Get(keyPrefix(recordKind, fingerprint)); err == nil {
		b.err = cmp.Or(b.err, r.read(item))
	}
	b.records[string(fingerprint)] = r
	b.indexBytes += entryOverhead + len(fingerprint) + recordOverhead + maxLabel
	return r
}

func (b *batch) forget(fingerprint []byte) {
	delete(b.records, string(fingerprint))
	b.unset(keyPrefix(recordKind, fingerprint))
}

// count notes tiles that were added or, if negative, deleted.
func (b *batch) count(fingerprint []byte, tiles, size int64) {
	r := b.record(fingerprint)
	r.Tiles, r.Bytes = r.Tiles+tiles, r.Bytes+size
	b.live += footprint(tiles, size)
	b.dead += max(0, -footprint(tiles, size))
}

func (b *batch) commitIfFull() error {
	if b.indexBytes < batchIndexBytes && int64(b.dataBytes) < b.store.options.logBytes/batchesPerLog {
		return b.err
	}
	return b.commit()
}

func (b *batch) commit() error {
	if b.indexBytes == 0 {
		return b.err
	}
	s := b.store
	for _, r := range b.records {
		b.err = cmp.Or(b.err, b.txn.Set(keyPrefix(recordKind, r.Fingerprint), r.encode()))
	}
	if err := cmp.Or(b.err, s.requireSpace(b.reserve+int64(b.indexBytes+b.dataBytes))); err != nil {
		return err
	}
	if err := b.txn.Commit(); err != nil {
		return err
	}
	s.allowed -= int64(b.indexBytes + b.dataBytes)
	s.live, s.dead = s.live+b.live, s.dead+b.dead
	clear(b.records)
	b.txn, b.indexBytes, b.dataBytes, b.live, b.dead = s.db.NewTransaction(true), 0, 0, 0, 0
	return nil
}
