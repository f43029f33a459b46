package host

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/checkpoint"
	"github.com/troupe-array/troupe/messages"
)

// store is an [env.Store] in Badger, which is opened at its first use.
type store struct {
	open     func() (*checkpoint.Store, error)
	mu       sync.Mutex
	opened   *checkpoint.Store
	closed   bool
	unsynced atomic.Bool
}

func (s *store) database() (_ *checkpoint.Store, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		err = checkpoint.ErrClosed
	case s.opened == nil:
		s.opened, err = s.open()
	}
	return s.opened, err
}

func keyOf(key env.Key) checkpoint.Key {
	return checkpoint.Key{Fingerprint: []byte(key.Name), Tile: int64(key.Index)}
}

func (s *store) Put(records ...env.Record) error {
	db, err := s.database()
	if err != nil {
		return err
	}
	defer s.unsynced.Store(true)
	batch, described := make([]checkpoint.Tile, len(records)), map[string]bool{}
	for i, r := range records {
		batch[i] = checkpoint.Tile{Key: keyOf(r.Key), Data: r.Data}
		if r.Label != "" && !described[r.Key.Name] {
			described[r.Key.Name] = true
			if err := db.Describe(batch[i].Key.Fingerprint, checkpoint.Description{Label: r.Label, Result: r.Lasting}); err != nil {
				return err
			}
		}
	}
	return db.Put(batch...)
}

func (s *store) Get(key env.Key, into []byte) error {
	db, err := s.database()
	if err != nil {
		return err
	}
	data, err := db.Get(keyOf(key), into)
	if err == nil && len(data) != len(into) {
		err = fmt.Errorf("tile %v is %w: it has %d bytes, not %d", keyOf(key), checkpoint.ErrDamaged, len(data), len(into))
	}
	return err
}

func (s *store) List(name string) (indices []int, err error) {
	db, err := s.database()
	if err != nil {
		return nil, err
	}
	set, err := db.Stored([]byte(name))
	for index := range set.All() {
		indices = append(indices, int(index))
	}
	return indices, err
}

func (s *store) Delete(keys ...env.Key) error {
	db, err := s.database()
	if err != nil {
		return err
	}
	batch := make([]checkpoint.Key, len(keys))
	for i, key := range keys {
		batch[i] = keyOf(key)
	}
	return db.Delete(batch...)
}

// disk, sync and close accept a nil store.
func (s *store) disk(limit int64) *messages.Disk {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	opened := s.opened
	s.mu.Unlock()
	if opened == nil {
		return &messages.Disk{Limit: max(limit, 0)}
	}
	return &messages.Disk{Bytes: opened.DiskBytes(), Limit: opened.Limit()}
}

func (s *store) sync() error {
	if s == nil || !s.unsynced.Swap(false) {
		return nil
	}
	db, err := s.database()
	if err != nil {
		return err
	}
	return db.Sync()
}

func (s *store) close() error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.opened == nil {
		return nil
	}
	return s.opened.Close()
}
