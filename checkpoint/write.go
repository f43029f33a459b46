package checkpoint

import (
	"errors"

	"github.com/dgraph-io/badger/v4"
)

// A Tile is a tile's bytes under its key.
type Tile struct {
	Key  Key
	Data []byte
}

// Put stores the tiles, replacing any with the same keys. It borrows their data
// until it returns. Many small tiles are much quicker in one call than in many.
//
// Each tile is stored whole or not at all, so after an error some may be stored.
func (s *Store) Put(tiles ...Tile) error {
	for _, tile := range tiles {
		if err := tile.Key.check(); err != nil {
			return s.explain(err)
		}
	}
	if s.options.Limit > 0 {
		return s.putWithinLimit(tiles)
	}
	return s.put(tiles)
}

func (s *Store) put(tiles []Tile) error {
	put := func(b *batch) error {
		for _, tile := range tiles {
			if err := b.put(tile); err != nil {
				return err
			}
		}
		return nil
	}
	err := s.change(writeReserve, put)
	if errors.Is(err, ErrDiskFull) && s.reclaim(anyWaste) == nil {
		err = s.change(writeReserve, put)
	}
	return err
}

// Delete removes the tiles that are stored among those named. Once enough has been
// removed to be worth the work, it gives the disk back before it returns; other
// calls go on meanwhile.
func (s *Store) Delete(keys ...Key) error {
	return s.remove(func(b *batch) error {
		for _, key := range keys {
			if err := errors.Join(key.check(), b.delete(key)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) remove(removal func(*batch) error) error {
	if err := s.change(upkeepReserve, removal); err != nil {
		return err
	}
	return s.reclaim(muchWaste)
}

func (b *batch) put(tile Tile) error {
	key, h := tile.Key, headOf(tile.Data)
	old, err := readHead(b.txn, key)
	// Equal bytes are written in place, since the old ones may be damaged, and
	// the tile stays readable throughout.
	same := err == nil && old.size == h.size && old.sum == h.sum
	if !same && !errors.Is(err, ErrMissing) {
		if err := b.delete(key); err != nil {
			return err
		}
	}
	b.record(key.Fingerprint).LastUsed = b.now
	for i := range h.chunks() {
		b.set(key.chunkKey(i), tile.Data[i*chunkBytes:min(h.size, (i+1)*chunkBytes)])
		if err := b.commitIfFull(); err != nil {
			return err
		}
	}
	// The head comes last: until it is there, the tile is not.
	headKey := key.headKey()
	b.set(headKey, h.encode(headKey))
	if same {
		b.dead += footprint(1, int64(h.size))
	} else {
		b.count(key.Fingerprint, 1, int64(h.size))
	}
	return b.commitIfFull()
}

func (b *batch) delete(key Key) error {
	h, err := readHead(b.txn, key)
	if errors.Is(err, ErrMissing) {
		return nil
	}
	if err != nil && !errors.Is(err, ErrDamaged) {
		return err
	}
	b.unset(key.headKey())
	b.count(key.Fingerprint, -1, -int64(h.size))
	for i := range h.chunks() {
		if err := b.commitIfFull(); err != nil {
			return err
		}
		b.unset(key.chunkKey(i))
	}
	return b.commitIfFull()
}

// drop deletes key by key. Badger's DropPrefix would be quicker, but it forgets
// recent keys without telling the collector, so their disk is never freed.
func (b *batch) drop(fingerprint []byte) error {
	if err := (Key{Fingerprint: fingerprint}).check(); err != nil {
		return err
	}
	err := b.store.db.View(func(txn *badger.Txn) error {
		return scan(txn, keyPrefix(headKind, fingerprint), func(item *badger.Item) error {
			b.unset(item.KeyCopy(nil))
			b.count(fingerprint, -1, -storedSize(item))
			return b.commitIfFull()
		})
	})
	if err != nil {
		return err
	}
	// Going by prefix also finds the chunks of a tile whose Put was cut short.
	err = b.store.db.View(func(txn *badger.Txn) error {
		return scan(txn, keyPrefix(chunkKind, fingerprint), func(item *badger.Item) error {
			b.unset(item.KeyCopy(nil))
			return b.commitIfFull()
		})
	})
	if err != nil {
		return err
	}
	b.forget(fingerprint)
	return b.commitIfFull()
}

// storedSize returns the size of the tile with this head, or 0 if it is damaged.
func storedSize(item *badger.Item) (size int64) {
	_ = item.Value(func(value []byte) error {
		h, err := decodeHead(item.Key(), value)
		size = int64(h.size)
		return err
	})
	return size
}
