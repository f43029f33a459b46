package host

import (
	"fmt"
	"sync/atomic"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/checkpoint"
	"github.com/troupe-array/troupe/messages"
)

// store is an [env.Store] in Badger.
type store struct {
	db       *checkpoint.Store
	unsynced atomic.Bool
}

func keyOf(key env.Key) checkpoint.Key {
	return checkpoint.Key{Fingerprint: []byte(key.Name), Tile: int64(key.Index)}
}

func (s *store) Put(records ...env.Record) error {
	defer s.unsynced.Store(true)
	batch, described := make([]checkpoint.Tile, len(records)), map[string]bool{}
	for i, r := range records {
		batch[i] = checkpoint.Tile{Key: keyOf(r.Key), Data: r.Data}
		if r.Label != "" && !described[r.Key.Name] {
			described[r.Key.Name] = true
			if err := s.db.Describe(batch[i].Key.Fingerprint, checkpoint.Description{Label: r.Label, Result: r.Lasting}); err != nil {
				return err
			}
		}
	}
	return s.db.Put(batch...)
}

func (s *store) Get(key env.Key, into []byte) error {
	data, err := s.db.Get(keyOf(key), into)
	if err == nil && len(data) != len(into) {
		err = fmt.Errorf("tile %v is %w: it has %d bytes, not %d", keyOf(key), checkpoint.ErrDamaged, len(data), len(into))
	}
	return err
}

func (s *store) List(name string) (indices []int, err error) {
	set, err := s.db.Stored([]byte(name))
	for index := range set.All() {
		indices = append(indices, int(index))
	}
	return indices, err
}

func (s *store) Delete(keys ...env.Key) error {
	batch := make([]checkpoint.Key, len(keys))
	for i, key := range keys {
		batch[i] = keyOf(key)
	}
	return s.db.Delete(batch...)
}

// disk, sync and close accept a nil store.
func (s *store) disk() *messages.Disk {
	if s == nil {
		return nil
	}
	return &messages.Disk{Bytes: s.db.DiskBytes(), Limit: s.db.Limit()}
}

func (s *store) sync() error {
	if s == nil || !s.unsynced.Swap(false) {
		return nil
	}
	return s.db.Sync()
}

func (s *store) close() error {
	if s == nil {
		return nil
	}
	return s.db.Close()
}
